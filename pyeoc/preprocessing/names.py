"""Finding columns by name."""

from collections import Counter
from collections.abc import Container
from numbers import Integral
from typing import Any

import numpy as np

from pyeoc._types import Positions
from pyeoc.preprocessing.cells import MAX_NAMES_SHOWN, quoted


def match_names(
    trained: list[str] | None, labels: list[Any] | None, left_out: Container[int]
) -> Positions | None:
    """Each training column's place among `labels`, or None if columns go by position."""
    if not trained or not labels or labels == trained:
        return None
    names = [str(label) for label in labels]
    places = {name: place for place, name in enumerate(names)}
    # Columns that are merely numbered, on either side, have no names to match.
    if _are_numbered(names) != _are_numbered(trained) and places.keys().isdisjoint(trained):
        return None
    needed = [name for position, name in enumerate(trained) if position not in left_out]
    if missing := [name for name in needed if name not in places]:
        shown = quoted(missing, MAX_NAMES_SHOWN)
        raise ValueError(f"X lacks columns that were used in training: {shown}.")
    refuse_repeated(names, needed)
    return np.array([places.get(name, 0) for name in trained])


def refuse_repeated(names: list[str], needed: list[str]) -> None:
    counts = Counter(names)
    if repeated := sorted({name for name in needed if counts[name] > 1}):
        raise ValueError(f"X has more than one column named {quoted(repeated, MAX_NAMES_SHOWN)}.")


def positions_of(parameter: str, columns: Any, names: list[str]) -> set[int]:
    if columns is None:
        return set()
    if isinstance(columns, str) or not np.iterable(columns):
        raise ValueError(f"{parameter} must be a list of names or positions; got {columns!r}.")
    places = {name: place for place, name in enumerate(names)}
    found = {c: int(c) if isinstance(c, Integral) else places.get(c, -1) for c in columns}
    if unknown := [column for column, place in found.items() if not 0 <= place < len(names)]:
        raise ValueError(f"{parameter} lists columns that X does not have: {quoted(unknown)}.")
    return set(found.values())


def _are_numbered(names: list[str]) -> bool:
    return all(name == str(position) for position, name in enumerate(names))
