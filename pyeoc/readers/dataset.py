"""A file as features or votes, and labels. What is doubtful is an error that names a parameter."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from pyeoc._atomic import StrPath
from pyeoc._checks import check_choice
from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import show_labels
from pyeoc.readers.columns import check_finite, check_no_identifier, check_text, read_numbers
from pyeoc.readers.files import read_table
from pyeoc.readers.labels import as_target, as_votes, check_votes, key_cells
from pyeoc.readers.table import Dialect, Table, counted, text_columns

MISSING_POLICIES = ("error", "drop-rows", "drop-unlabelled", "impute")


@dataclass(frozen=True)
class Dataset:
    """A file's features or votes with their labels, as `read_dataset` returns them.

    Attributes
    ----------
    X : DataFrame or ndarray
        The features or votes; or members' probabilities, of shape (samples, members, classes).
    y : ndarray of shape (samples,)
        The labels: integers if all are whole numbers, and else text.
    groups : ndarray of shape (samples,) or None
        A number for each row's group.
    target : str
        The name of the column that held the labels.
    votes : bool
        Whether `X` holds members' predictions.
    notes : tuple of str
        Sentences on what was skipped or assumed.
    weights : ndarray of shape (samples,) or None
        The rows' weights, if an ARFF file gives any.
    kept : tuple of str
        The names of the features that were asked for with `keep`.

    Examples
    --------
    >>> import numpy as np, pandas as pd
    >>> from pyeoc.readers import Dataset
    >>> Dataset(pd.DataFrame({"width": [1.5, 2.0]}), np.array(["oak", "fir"])).describe()
    "2 rows, 1 feature, target 'y' with 2 classes: fir (1), oak (1)."
    """

    X: Any
    y: NDArray[Any]
    groups: NDArray[Any] | None = None
    target: str = "y"
    votes: bool = False
    notes: tuple[str, ...] = ()
    weights: NDArray[np.float64] | None = None
    kept: tuple[str, ...] = ()

    @property
    def needs_encoding(self) -> bool:
        """Whether there are text, dates or gaps, which `TableEncoder` makes numbers."""
        if self.votes:
            return False
        return not all(map(is_numeric_dtype, self.X.dtypes)) or bool(self.X.isna().any(axis=None))

    def describe(self) -> str:
        """The numbers of rows, columns and classes, and then the notes."""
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
    missing: str | None = None,
    one_hot: bool = False,
    raw: bool = False,
    file_format: str | None = None,
    dialect: Dialect | None = None,
) -> Dataset:
    """Read a file's features and labels.

    A column is given by name, or by position: 1, 2, ..., "first" or "last". Nothing is imputed or
    encoded here, so that a model learns those steps from its training rows alone.

    Parameters
    ----------
    path : str or path
        A file that `read_table` can read.
    target : str or int, optional
        The column of labels. It may be left out for .npz, LIBSVM and KEEL files, which mark theirs.
    votes : bool, default=False
        Whether the other columns are members' predictions.
    groups : str or int, optional
        The column that says which rows belong together.
    drop : sequence of columns, default=()
        Columns to leave out.
    keep : sequence of columns, default=()
        Columns to use although they look like identifiers.
    missing : {"error", "drop-rows", "drop-unlabelled", "impute"}, optional
        "error" refuses any gap, and "drop-rows" leaves out each row that has one. "impute" leaves
        the features' gaps to the model. "drop-unlabelled" does so too, and leaves out the rows
        without a label or group. The default is "impute" if `raw`, and else "error".
    one_hot : bool, default=False
        Whether to accept text features, for `TableEncoder`.
    raw : bool, default=False
        Whether to hand over text, dates, identifiers and spoilt numbers as they are, for a model
        that reads those itself, as the default `EnsembleClassifier` does.
    file_format, dialect : optional
        As for `read_table`.

    Returns
    -------
    Dataset

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pyeoc.readers import read_dataset
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "trees.csv")
    ...     _ = path.write_text("width,soil,kind\\n1.5,clay,oak\\n?,sand,fir\\n")
    ...     data = read_dataset(path, "kind", raw=True)
    >>> data.X.shape, data.y.tolist()
    ((2, 2), ['oak', 'fir'])
    """
    policy = check_choice("missing", missing or ("impute" if raw else "error"), MISSING_POLICIES)
    table = read_table(path, file_format, dialect)
    label = _find_target(table, target)
    _skip_empty_rows(table)
    keys = key_cells(table, label, groups)
    dropped = {*keys, *(table.find(column, "drop") for column in drop)}
    kept = [table.find(column, "keep") for column in keep]
    if table.depth > 1 and not votes:
        raise ParameterError(
            "X has three axes.", "Flatten it, or pass {votes:True} if it holds probabilities."
        )

    X = _feature_columns(table, dropped, label, raw)
    undeclared = pd.Index(text_columns(X)).difference(table.nominal, sort=False).tolist()
    if votes:
        check_no_identifier(X, kept)
    elif raw:
        X = X.astype(dict.fromkeys(undeclared, object)) if undeclared else X
    else:
        dates = read_numbers(table, X, undeclared, strict=policy == "error")
        check_no_identifier(X, [*kept, *dates])
        check_text(table, X, dates, one_hot)
    if votes or not raw:
        check_finite(table, X)
    complete = _complete_rows(table, X, keys, policy, can_impute=not votes)
    X, keys = (X, keys) if complete.all() else (X[complete], keys[complete])

    y = as_target(table, keys[label])
    if votes and table.depth == 1:
        X = as_votes(table, X, as_text=not is_numeric_dtype(y))
        y = table.as_text([label]).loc[y.index, label] if text_columns(X) else y
        check_votes(table, X, y)
    return Dataset(
        X=X.to_numpy().reshape(len(X), -1, table.depth)
        if table.depth > 1
        else X.reset_index(drop=True),
        y=y.to_numpy(),
        groups=None if groups is None else pd.factorize(keys.iloc[:, -1])[0],
        target=label,
        votes=votes,
        notes=tuple(table.notes),
        weights=None if table.weights is None else table.weights[y.index].to_numpy(),
        kept=tuple(name for name in kept if name in X.columns),
    )


def _find_target(table: Table, target: str | int | None) -> str:
    if target is not None:
        return table.find(target, "target")
    if table.target is None:
        raise ParameterError(
            f"Say which column holds the labels, of {show_labels(table.frame.columns)}.",
            "Give {target} a name, a position, first or last.",
        )
    return table.target


def _skip_empty_rows(table: Table) -> None:
    if table.frame.iloc[:, 0].notna().all():
        return
    filled = table.frame.notna().any(axis=1)
    if n_empty := int((~filled).sum()):
        table.frame = table.frame[filled]
        table.notes.append(f"Skipped {counted(n_empty, table.row_word)} without any value.")


def _feature_columns(table: Table, dropped: Collection[str], label: str, raw: bool) -> pd.DataFrame:
    X = table.frame.drop(columns=list(dropped))
    empty = X.columns[X.isna().all()]
    if len(empty) == X.shape[1]:
        raise ParameterError(
            f"There is no column with values besides {label!r}.", "Check {delimiter} and {drop}."
        )
    if raw or empty.empty:
        return X
    table.notes.append(f"Left out for having no values: {show_labels(empty)}.")
    return X.drop(columns=empty)


def _complete_rows(
    table: Table, X: pd.DataFrame, keys: pd.DataFrame, policy: str, can_impute: bool
) -> "pd.Series[bool]":
    gaps, key_gaps = X.isna(), keys.isna()
    if empty := list(keys.columns[key_gaps.all()]):
        raise ParameterError(f"There are no values in {show_labels(empty)}.", "Check {target}.")
    incomplete = key_gaps.any(axis=1)
    if policy == "drop-rows":
        incomplete |= gaps.any(axis=1)
        if incomplete.all():
            raise ParameterError(
                "Every row has a missing value.", "Pass {missing:impute}, or {drop}."
            )
    if incomplete.any() and not policy.startswith("drop"):
        raise ParameterError(
            f"A label or group is missing ({table.first_flag(key_gaps)}).",
            "Pass {missing:drop-unlabelled}, or {missing_marks} if it is a real label such as NA.",
            missing_marks=[""],
        )
    if incomplete.any():
        table.notes.append(f"Dropped {counted(int(incomplete.sum()), 'row')} with missing values.")
        gaps = gaps[~incomplete]
    if n_gaps := int(gaps.to_numpy().sum()):
        found = f"Found {counted(n_gaps, 'missing value')}"
        if policy == "error" or not can_impute:
            raise ParameterError(
                f"{found} (the first: {table.first_flag(gaps)}).",
                "Pass {missing:drop-rows}" + " or {missing:impute}" * can_impute + ".",
            )
        table.notes.append(f"{found}.")
    return ~incomplete
