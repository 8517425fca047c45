"""A file as features or votes, and labels. What is doubtful is an error that names an option."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_float_dtype, is_numeric_dtype

from pyeoc._atomic import StrPath
from pyeoc._checks import check_choice
from pyeoc.outputs.labels import show_labels
from pyeoc.readers.columns import (
    as_feature,
    as_labels,
    as_text,
    check_finite,
    check_no_identifier,
    check_votes,
)
from pyeoc.readers.files import read_table
from pyeoc.readers.table import Dialect, Table, counted, text_columns

MISSING_POLICIES = ("error", "drop-rows", "impute")


@dataclass(frozen=True)
class Dataset:
    """`X` is a DataFrame, or a 3-D array of members' probabilities. `notes` tell of changes."""

    X: Any
    y: NDArray[Any]
    groups: NDArray[Any] | None = None
    target: str = "y"
    votes: bool = False
    notes: tuple[str, ...] = ()

    @property
    def needs_encoding(self) -> bool:
        """Whether there are text or missing features, which `TableEncoder` makes numbers."""
        if self.votes:
            return False
        return bool(text_columns(self.X) or self.X.isna().any(axis=None))

    def describe(self) -> str:
        counts = pd.Series(self.y).value_counts().sort_index()
        sizes = [f"{label} ({count:,})" for label, count in counts.items()]
        shown = ", ".join(sizes if len(sizes) <= 10 else [*sizes[:8], "...", sizes[-1]])
        columns = counted(self.X.shape[1], "member" if self.votes else "feature")
        summary = (
            f"{counted(len(self.y), 'row')}, {columns}, target {self.target!r} with "
            f"{len(sizes):,} classes: {shown}."
        )
        return " ".join([summary, *self.notes])


def read_dataset(
    path: StrPath,
    target: str | int | None = None,
    *,
    votes: bool = False,
    groups: str | int | None = None,
    drop: Sequence[str | int] = (),
    keep: Sequence[str | int] = (),
    missing: str = "error",
    one_hot: bool = False,
    file_format: str | None = None,
    dialect: Dialect | None = None,
) -> Dataset:
    """Read a CSV, TSV, ARFF, LIBSVM or .npz file. The keywords mirror the command line's options.

    Columns are given by name or by position from 1. `target` holds the labels; it may be left out
    if the file marks it. With `votes` the other columns are members' predictions. `groups` holds
    the rows' groups. `drop` lists columns to leave out, and `keep` those to use although they look
    like identifiers. `missing` is "error", "drop-rows" or "impute"; `one_hot` accepts text.
    Imputing and encoding are left to `TableEncoder`, so that they learn from training rows only.
    """
    check_choice("--missing", missing, MISSING_POLICIES)
    table = read_table(path, file_format, dialect)
    label = _find_target(table, target)
    keys = [label] if groups is None else [label, table.find(groups, "--groups")]
    dropped = {*keys, *(table.find(column, "--drop") for column in drop)}
    names = [name for name in table.frame.columns if name not in dropped]
    if not names:
        raise ValueError(f"There is no column besides {label!r}. Check --delimiter and --drop.")
    if table.depth > 1 and not votes:
        raise ValueError("X has three axes. Flatten it, or pass --votes if it holds probabilities.")

    X = table.frame[names] if votes else _features(table, names)
    check_no_identifier(X, [table.find(column, "--keep") for column in keep])
    check_finite(table, X)
    if not votes:
        _check_text(table, X, one_hot)
    complete = _complete_rows(table, X, keys, missing, can_impute=not votes)
    X, key_columns = X if complete.all() else X[complete], table.frame.loc[complete, keys]

    y = _check_target(table, as_labels(key_columns[[label]])[label])
    if votes:
        X = as_votes(X, table.depth, spelled=not is_numeric_dtype(y))
    if votes and table.depth == 1:
        y = y.astype(str) if text_columns(X) else y
        check_votes(table, X, y)
    return Dataset(
        X=X if table.depth > 1 else X.reset_index(drop=True),
        y=y.to_numpy(),
        groups=None if groups is None else pd.factorize(key_columns.iloc[:, 1])[0],
        target=label,
        votes=votes,
        notes=tuple(table.notes),
    )


def as_votes(frame: pd.DataFrame, depth: int, spelled: bool) -> Any:
    """Members' columns in the type of their labels. Probabilities stay numbers."""
    if depth > 1:
        return frame.to_numpy().reshape(len(frame), -1, depth)
    labels = as_labels(frame)
    return as_text(labels) if spelled and not any(map(is_float_dtype, labels.dtypes)) else labels


def _find_target(table: Table, target: str | int | None) -> str:
    if target is not None:
        return table.find(target, "--target")
    if table.target is None:
        raise ValueError(
            "Say which column holds the labels, with --target and a name, a position, first or "
            f"last. The columns are {show_labels(table.frame.columns)}."
        )
    return table.target


def _features(table: Table, names: list[str]) -> pd.DataFrame:
    frame = table.frame[names].copy(deep=False)
    for name in text_columns(frame):
        frame[name] = as_feature(table, name)
    return frame


def _check_text(table: Table, X: pd.DataFrame, one_hot: bool) -> None:
    text = text_columns(X)
    undeclared = [name for name in text if name not in table.nominal]
    if undeclared and not one_hot:
        raise ValueError(
            f"Some features hold text, such as {X[undeclared[0]].dropna().iloc[0]!r}: "
            f"{show_labels(undeclared)}. Pass --one-hot to use them as categories, --drop to leave "
            "them out, or --votes if the columns are members' predictions."
        )
    if text:
        table.notes.append(f"One-hot encoding {counted(len(text), 'text feature')}.")


def _complete_rows(
    table: Table, X: pd.DataFrame, keys: list[str], policy: str, can_impute: bool
) -> "pd.Series[bool]":
    gaps, key_gaps = X.isna(), table.frame[keys].isna()
    for flags, option in ((key_gaps, "--target"), (gaps, "--drop")):
        if empty := list(flags.columns[flags.all()]):
            raise ValueError(f"There are no values in {show_labels(empty)}; see {option}.")
    if policy == "drop-rows":
        complete = ~(gaps.any(axis=1) | key_gaps.any(axis=1))
        if not complete.any():
            raise ValueError("Every row has a missing value; pass --missing impute, or --drop.")
        if n_dropped := int((~complete).sum()):
            table.notes.append(f"Dropped {counted(n_dropped, 'row')} with missing values.")
        return complete
    if key_gaps.any(axis=None):
        raise ValueError(
            f"A label or group is missing ({table.first_flag(key_gaps)}). Pass --missing "
            "drop-rows, or --na '' if it is a real label such as NA."
        )
    if n_gaps := int(gaps.to_numpy().sum()):
        if policy == "error" or not can_impute:
            raise ValueError(
                f"Found {counted(n_gaps, 'missing value')} (the first: {table.first_flag(gaps)}). "
                f"Pass --missing drop-rows{' or --missing impute' * can_impute}."
            )
        table.notes.append(f"Imputing {counted(n_gaps, 'missing value')}.")
    return pd.Series(True, X.index)


def _check_target(table: Table, y: pd.Series) -> pd.Series:
    n_classes = y.nunique()
    if is_float_dtype(y):
        odd = y % 1 != 0
        raise ValueError(
            f"The target holds {y[odd.idxmax()]} ({table.first_cell(odd)}), which is not a class. "
            "Check --target."
        )
    if n_classes < 2:
        raise ValueError(f"The target {y.name!r} has one class only. Check --target.")
    if n_classes > max(20, len(y) / 2):
        raise ValueError(
            f"The target {y.name!r} has {n_classes:,} different values in {len(y):,} rows, so it "
            "holds no classes. Check --target."
        )
    return y
