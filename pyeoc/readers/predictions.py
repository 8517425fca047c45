"""Files of predictions made elsewhere, one for each model, joined on their identifiers."""

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_float_dtype, is_integer_dtype

from pyeoc._compression import CODECS
from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import show_labels
from pyeoc.readers.columns import as_numbers
from pyeoc.readers.files import SUFFIXES
from pyeoc.readers.labels import as_classes
from pyeoc.readers.table import Table, counted, loosely, positional_name

_ROLE = re.compile(r"(?i)oofs?|train|val(id(ation)?)?|test|pred(iction)?s?|sub(mission)?|proba?s?")
_CLASS_PREFIX = r"(?i)^(probability|proba?|pred(iction)?|class|label|target|oof|p)[ _.]?"
_FOLD = re.compile(r"(?i)(k|cv_?)?fold(_?id)?")
# Probabilities that were rounded to two decimals may miss 1 by this much each.
_ROUNDING = 0.005


def model_files(paths: Iterable[str], aside: Collection[str | None] = ()) -> dict[str, str]:
    """Each model's file by its name. A folder stands for its tables, but for those `aside`."""
    skipped = {Path(path).resolve() for path in aside if path}
    files: dict[str, str] = {}
    for path in map(Path, paths):
        listed = (f for f in path.iterdir() if _is_table(f) and f.resolve() not in skipped)
        found = sorted(listed) if path.is_dir() else [path]
        if not found:
            raise ValueError(f"{path} holds no CSV, Parquet or .npy file.")
        for file in found:
            if (name := _model_name(file)) in files:
                raise ValueError(
                    f"{files[name]} and {file} both stand for the model {name!r}. Give the "
                    "out-of-fold files and the test files apart, with one of each for a model."
                )
            files[name] = str(file)
    return files


def _unpacked(file: Path) -> Path:
    return file.with_suffix("") if file.suffix.lower() in (*CODECS, ".zip") else file


def _is_table(file: Path) -> bool:
    return _unpacked(file).suffix.lower() in SUFFIXES and not file.name.startswith((".", "~$"))


def _model_name(file: Path) -> str:
    """The name without words such as "oof" and "test"; or if that leaves none, the folder's."""
    for name in (_unpacked(file).stem, file.absolute().parent.name):
        if words := [word for word in re.split(r"[-_. ]+", name) if not _ROLE.fullmatch(word)]:
            return "_".join(words)
    return "model"


@dataclass(frozen=True)
class Rows:
    """How many rows a file has, and their identifiers as written and as whole numbers, if any."""

    path: str
    count: int
    ids: pd.Index | None = None
    numbers: pd.Series | None = None

    def has_order_of(self, other: "Rows") -> bool:
        return self.ids is not None and self.ids.equals(other.ids)

    def order_of(self, other: "Rows") -> NDArray[np.intp]:
        """Where each of the other file's rows stands in this one. Both must have the same rows."""
        if self.ids is None and self.count != other.count:
            raise ValueError(
                f"{self.path}: It has {self.count:,} rows and no ids, and {other.path} has "
                f"{other.count:,} rows."
            )
        if self.ids is None or self.has_order_of(other):
            return np.arange(self.count)
        if other.ids is None:
            raise ValueError(f"{self.path}: It has ids, but {other.path} has none to join them to.")
        ids, wanted = self.ids.str.strip(), other.ids.str.strip()
        order, problems = ids.get_indexer(wanted), []
        if len(lacked := wanted[order < 0]):
            problems += [
                f"lacks {counted(len(lacked), 'id')} of {other.path}: {show_labels(lacked)}"
            ]
        if len(extra := ids.delete(order[order >= 0])):
            problems += [f"has {counted(len(extra), 'extra id')}: {show_labels(extra)}"]
        if problems:
            raise ValueError(f"{self.path}: It {'; and it '.join(problems)}.")
        return order


def read_rows(path: str, table: Table, id_column: str | None, like: Rows | None = None) -> Rows:
    """The table's rows. They have no ids if no column is given, or the format has no names.

    Ids are slow to read as text, so those of `like` serve if they are the same whole numbers
    in the same order.
    """
    if id_column is None or (table.is_typed and not table.named):
        return Rows(path, len(table.frame))
    name = table.find(id_column, "id")
    parsed = table.frame[name]
    numbers = parsed.reset_index(drop=True) if is_integer_dtype(parsed) else None
    if like and like.ids is not None and numbers is not None and numbers.equals(like.numbers):
        return replace(like, path=path, ids=like.ids.rename(name))
    written = table.as_written([name])[name]
    keys = written.str.strip()
    if (keys == "").any():
        raise ValueError(f"An id is empty ({table.first_cell(keys == '')}).")
    if (repeated := keys.duplicated()).any():
        raise ValueError(
            f"{counted(repeated.sum(), 'id')} repeated, such as {keys[repeated].iloc[0]!r} "
            f"({table.first_cell(repeated)})."
        )
    return Rows(path, len(written), pd.Index(written, dtype=str), numbers)


def class_columns(names: Sequence[str], classes: NDArray[Any]) -> list[int]:
    """The position of each column's class: by name, as in "cat" or "p_cat", or else in order.

    A lone column is the last class's, unless it is named after the first.
    """
    named = _named_classes(names, classes)
    # A column called "0" or "pred_0" may be merely numbered.
    telling = [name for name in named if not name[-1].isdigit() or re.match("(?i)p_|prob", name)]
    if len(names) == 1:
        return [named[telling[0]] if telling else len(classes) - 1]
    if len(named) == len(names):
        return [named[name] for name in names]
    if any(not name[-1].isdigit() for name in named):
        raise ValueError(
            f"The columns {show_labels(names)} name only some of {show_labels(classes)}."
        )
    return list(range(len(names)))


def _named_classes(names: Sequence[str], classes: NDArray[Any]) -> dict[str, int]:
    found: dict[str, int] = {}
    spellings: list[Callable[[str], str]] = [str, loosely]
    for prefix, spell in product(("^", _CLASS_PREFIX), spellings):
        positions = {spell(str(label)): i for i, label in enumerate(classes.tolist())}
        for name in names:
            position = positions.get(spell(re.sub(prefix, "", name)))
            if position is not None and name not in found and position not in found.values():
                found[name] = position
    return found


def prediction_columns(table: Table, aside: Collection[str | None]) -> list[str]:
    """The columns that may hold predictions, of those that are not `aside`."""
    # pandas writes its row numbers as a first column without a name.
    unused = {*aside, positional_name(1) if table.named else None}
    return [n for n in table.frame.columns if n not in unused and not _FOLD.fullmatch(n)]


def refuse_ids(table: Table, names: list[str]) -> None:
    """Refuse to match rows by position while one of these columns seems to identify them."""
    for name in names:
        if not is_float_dtype(table.frame[name]) and table.frame[name].is_unique:
            advice = "Join the files on it with {id}, or leave it out with {drop}."
            raise ParameterError(f"{name!r} seems to hold ids.", advice, id=name, drop=[name])


def read_probabilities(
    table: Table, names: list[str], classes: NDArray[Any], target: str | None
) -> NDArray[np.float64]:
    """One model's probabilities, of shape (rows, classes), from these columns.

    A column named like the `target` holds predictions if it stands alone, and else the true labels.
    """
    names = [name for name in names if name != target] or names
    if len(named := _named_classes(names, classes)) == len(classes):
        names = list(named)
    if len(names) not in (1, len(classes)):
        raise ParameterError(
            f"The columns {show_labels(names)} are not one for each of the {len(classes)} classes.",
            "Leave out others with {drop}, or list all the classes with {classes}.",
        )
    if (gaps := table.frame[names].isna()).any(axis=None):
        raise ValueError(f"A prediction is missing ({table.first_flag(gaps)}).")
    positions = class_columns(names, classes)
    if len(names) > 1:
        return _summing_to_one(table, _fractions(table, names))[:, np.argsort(positions)]
    if not is_float_dtype(table.frame[names[0]]) or len(classes) > 2:
        votes = pd.Index(classes, dtype=object).get_indexer(
            as_classes(table.frame[names[0]], classes)
        )
        if (votes >= 0).all():
            return np.eye(len(classes))[votes]
    if len(classes) > 2:
        raise ValueError(
            f"{names[0]!r} holds no labels, and {len(classes)} classes need a column each."
        )
    chance = _fractions(table, names)[:, 0]
    return np.column_stack([1 - chance, chance] if positions[0] else [chance, 1 - chance])


def _fractions(table: Table, names: list[str]) -> NDArray[np.float64]:
    numbers = pd.DataFrame({name: as_numbers(table, name) for name in names}).astype(np.float64)
    # The mean of several folds' float32 probabilities can pass 1 in its last digit.
    if (outside := (numbers < -1e-6) | (numbers > 1 + 1e-6)).any(axis=None):
        raise ValueError(f"A probability is not between 0 and 1 ({table.first_flag(outside)}).")
    return numbers.to_numpy().clip(0, 1)


def _summing_to_one(table: Table, proba: NDArray[np.float64]) -> NDArray[np.float64]:
    sums = proba.sum(axis=1)
    if (wrong := np.abs(sums - 1) > min(_ROUNDING * proba.shape[1], 0.1) + 1e-9).any():
        raise ParameterError(
            f"The probabilities of {table.row_word} {table.frame.index[wrong][0]} sum to "
            f"{sums[wrong][0]:.4g}, not 1.",
            "If a column is not a class's probability, leave it out with {drop}.",
        )
    return proba / sums[:, None]
