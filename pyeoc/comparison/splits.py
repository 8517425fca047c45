"""A data set of a comparison, and the splits that every estimator gets."""

from collections.abc import Mapping
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.model_selection import check_cv

from pyeoc._features import check_target
from pyeoc._rows import as_indexable, count_rows, take_rows
from pyeoc.outputs import Codes, align_rows
from pyeoc.splitting import find_dependence, make_folds
from pyeoc.splitting.groups import encode_groups


@dataclass(frozen=True)
class Dataset:
    """`X` may be a dict of members' outputs, each with a row for every sample."""

    X: Any
    codes: Codes
    classes: NDArray[Any]
    groups: NDArray[Any] | None

    def take(self, rows: NDArray[np.intp]) -> tuple[Any, NDArray[Any]]:
        """These rows of X, and their labels."""
        labels = self.classes[self.codes[rows]]
        if isinstance(self.X, Mapping):
            return {name: take_rows(part, rows) for name, part in self.X.items()}, labels
        return take_rows(self.X, rows), labels

    def as_table(self) -> Any:
        """X, with the parts of a dict side by side."""
        if not isinstance(self.X, Mapping):
            return self.X
        parts = [pd.DataFrame(np.asarray(part)) for part in self.X.values()]
        return pd.concat(parts, axis=1, ignore_index=True)


@dataclass(frozen=True)
class Split:
    repeat: int
    fold: int
    train: NDArray[np.intp]
    test: NDArray[np.intp]


def check_dataset(data: Any) -> Dataset:
    if not isinstance(data, tuple | list) or len(data) not in (2, 3):
        raise ValueError(f"it must be (X, y) or (X, y, groups); got a {type(data).__name__}.")
    X, y, _, groups = align_rows(data[0], data[1], groups=data[2] if len(data) == 3 else None)
    X = X if isinstance(X, Mapping) else as_indexable(X)
    lengths = {len(part) for part in X.values()} if isinstance(X, Mapping) else {count_rows(X)}
    if len(lengths) != 1:
        raise ValueError(f"the parts of X must have one number of rows; got {sorted(lengths)}.")
    codes, classes = check_target(y, lengths.pop())
    if len(classes) < 2:
        raise ValueError("y holds only one class.")
    return Dataset(X, codes, classes, None if groups is None else np.asarray(groups))


def make_splits(
    data: Dataset, cv: Any, n_repeats: int, dependence: str, seed: int
) -> tuple[list[Split], str]:
    """The splits, and a sentence on the rows that were found to depend on each other."""
    if not isinstance(cv, Integral):
        return _users_splits(data, cv), ""
    found = find_dependence(data.as_table(), data.codes, data.groups, check=dependence)
    # Rows that were made from other rows would give those away, in training or in a test.
    rows = np.arange(len(data.codes)) if found.weights is None else np.flatnonzero(found.weights)
    groups = None if found.groups is None else found.groups[rows]
    splits = [
        Split(repeat, fold, rows[train], rows[test])
        for repeat in range(n_repeats)
        for fold, (train, test) in enumerate(
            make_folds(cv, None, data.codes[rows], groups, seed + repeat)
        )
    ]
    return splits, found.description


def _users_splits(data: Dataset, cv: Any) -> list[Split]:
    rows, labels = np.arange(len(data.codes)), data.classes[data.codes]
    splitter = check_cv(cv, labels, classifier=True)
    pairs = [(rows[a], rows[b]) for a, b in splitter.split(data.as_table(), labels, data.groups)]
    if not pairs:
        raise ValueError("cv gives no splits.")
    numbers = encode_groups(data.groups, len(rows))
    if any(np.isin(numbers[test], numbers[train]).any() for train, test in pairs):
        raise ValueError(
            "cv puts a row or a group on both sides of a split. Pass a number of folds and "
            "n_repeats, or a splitter that keeps groups whole, such as StratifiedGroupKFold."
        )
    n_folds = len(pairs) // getattr(splitter, "n_repeats", 1)
    return [Split(*divmod(number, n_folds), *pair) for number, pair in enumerate(pairs)]
