"""A table's columns as labels: the target, and members' votes."""

import re
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype

from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import show_labels
from pyeoc.readers.table import Table, counted, loosely, text_columns

# 7, +7, 7.0 and 7.0e+00 spell a whole number. Codes such as 007 and 7E1 do not.
_WHOLE = re.compile(r"[-+]?((0|[1-9][0-9]{0,17})(\.0*)?|[0-9]\.[0-9]+[eE][-+](0[0-9]|1[0-7]))")
_MAX_MISSPELT_ROWS = 2


def _whole_number(text: str) -> int | None:
    return int(Decimal(text)) if _WHOLE.fullmatch(text) and Decimal(text) % 1 == 0 else None


def _plain_labels(column: pd.Series) -> pd.Series:
    """A complete column as integers, if all of its labels are whole numbers."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, texts = column.array.codes, column.array.categories.tolist()
        numbers = [_whole_number(str(text)) for text in texts]
        is_whole = np.array([number is not None for number in numbers])
        if is_whole.any() and is_whole[codes].all():
            values = np.array([number or 0 for number in numbers], np.int64)[codes]
            return pd.Series(values, column.index, name=column.name)
    if is_float_dtype(column) and ((column % 1 == 0) & (column.abs() < 2**53)).all():
        return column.astype(np.int64)
    return column


def label_cells(table: Table, name: str) -> pd.Series:
    """A column of labels, with its gaps. They are text, unless the format stores numbers."""
    column = table.frame[name]
    is_typed = column.dtype.kind in "biuf" and table.is_typed
    is_fraction = column.dtype.kind == "f" and (column.dropna() % 1 != 0).any()
    return column if is_typed or is_fraction else table.as_text([name])[name]


def key_cells(table: Table, target: str, groups: str | int | None) -> pd.DataFrame:
    """The labels, with their gaps. The last column holds the groups, if there are any."""
    keys = pd.DataFrame({target: label_cells(table, target)})
    if groups is not None:
        group = table.find(groups, "groups")
        keys[group] = table.as_text([group])[group]
    return keys


def as_target(table: Table, cells: pd.Series) -> pd.Series:
    """The labels of these complete `cells`, which must look like classes."""
    y = _plain_labels(cells)
    counts = y.value_counts()[lambda counts: counts > 0]
    if is_float_dtype(y):
        odd = y % 1 != 0
        raise _no_target(f"holds {y[odd.idxmax()]} ({table.first_cell(odd)}), which is not a class")
    if len(counts) < 2:
        raise _no_target(f"{y.name!r} has one class only")
    if len(counts) > max(20, len(y) / 2):
        raise _no_target(
            f"{y.name!r} has {len(counts):,} different values in {len(y):,} rows, so it holds no "
            "classes"
        )
    _check_spellings(table, y, counts)
    return y


def _no_target(cause: str) -> ParameterError:
    return ParameterError(f"The target {cause}.", "Check {target}.")


def _check_spellings(table: Table, y: pd.Series, counts: pd.Series) -> None:
    """Refuse a label that a slip of the hand would make a class of its own."""
    usual: dict[str, Any] = {}
    for label, count in counts.items():
        other = usual.setdefault(loosely(str(label)), label)
        # Single letters, as in a set of handwriting, do differ by case.
        if other == label or len(str(label)) == 1 == len(str(other)):
            continue
        if count <= _MAX_MISSPELT_ROWS < counts[other]:
            raise ValueError(
                f"The label {label!r} ({table.first_cell(y == label)}) is spelled {other!r} "
                "elsewhere. Spell both alike."
            )
        table.notes.append(f"{other!r} and {label!r} count as different classes.")


def as_votes(table: Table, frame: pd.DataFrame, as_text: bool) -> pd.DataFrame:
    """Members' complete columns in the type of their labels. Probabilities stay numbers."""
    labels = pd.DataFrame({name: _plain_labels(column) for name, column in frame.items()})
    is_text = text_columns(labels) or (as_text and not any(map(is_float_dtype, labels.dtypes)))
    return table.as_text(frame.columns).loc[frame.index] if is_text else labels


def check_votes(table: Table, votes: pd.DataFrame, y: pd.Series) -> None:
    """Refuse a misspelt vote, and a column that is not a member's. Note other votes outside `y`."""
    if any(map(is_float_dtype, votes.dtypes)):
        return
    classes = y.unique().tolist()
    spellings = {loosely(str(label)): label for label in classes}
    strange: list[Any] = []
    for name, column in votes.items():
        cast = column.unique().tolist()
        if set(cast).isdisjoint(classes):
            raise ParameterError(
                f"Column {name!r} shares no label with the target ({show_labels(classes)}).",
                "If it is not a member, pass {drop}.",
                drop=[name],
            )
        for vote in set(cast).difference(classes, strange):
            if loosely(str(vote)) in spellings:
                raise ValueError(
                    f"The vote {vote!r} ({table.first_cell(column == vote)}) is spelled "
                    f"{spellings[loosely(str(vote))]!r} in the target. Spell both alike."
                )
            strange.append(vote)
    if strange:
        found = counted(votes.isin(strange).to_numpy().sum(), "vote")
        labels = show_labels(sorted(strange))
        table.notes.append(f"{found} for labels outside the target: {labels}.")


def as_classes(cells: pd.Series, classes: Any) -> pd.Series:
    """Each cell as the class that it spells, if any, whatever the other cells hold."""
    if cells.dtype == "category" and cells.isin(classes).all():
        return cells
    known = {_meaning(label): label for label in classes.tolist()}
    exact = {str(label): label for label in classes.tolist()}
    found = {
        cell: exact.get(str(cell), known.get(_meaning(cell), cell))
        for cell in cells.unique().tolist()
    }
    return cells.astype(object).map(found)


def _meaning(label: Any) -> Any:
    text = str(label)
    if text.lower() in ("true", "false"):
        return text.lower() == "true"
    number = _whole_number(text)
    return text if number is None else number
