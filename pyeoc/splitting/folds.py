"""Cross-validation folds that predict every row once and never cut a group."""

from __future__ import annotations

import warnings
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.model_selection import StratifiedGroupKFold, StratifiedKFold, check_cv

from pyeoc._checks import check_count
from pyeoc.splitting.groups import encode_groups, group_labels

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]

# Balancing the classes group by group takes scikit-learn 60 microseconds for each group and fold,
# and gains little once groups are many.
_MAX_GROUPS_TIMES_FOLDS = 500
# Members cope with a missing class, and groups that a splitter cuts are mended.
_HARMLESS_WARNINGS = "The least populated class|The groups parameter is ign|The number of unique cl"


def make_folds(
    cv: Any, X: Any, y: ArrayLike, groups: ArrayLike | None = None, seed: int = 0
) -> list[Fold]:
    """Make folds that test every row once and never cut a group.

    Parameters
    ----------
    cv : int, splitter or list of (train, test) rows
        A number gives that many stratified folds, or fewer if there are fewer groups. A splitter
        that would cut groups is applied to whole groups. Given folds lose the training rows whose
        group they test.
    X : table of shape (n_samples, n_features) or None
        Only a splitter reads it.
    y : array-like of shape (n_samples,)
        The labels.
    groups : array-like of shape (n_samples,), default=None
        Rows that share a value are held out together.
    seed : int, default=0
        Shuffles the rows if `cv` is a number.

    Returns
    -------
    list of (train, test)
        The positions of each fold's rows. scikit-learn accepts the list as `cv`.

    Examples
    --------
    >>> from pyeoc.splitting import make_folds
    >>> folds = make_folds(2, None, ["no", "yes", "no", "yes"], groups=["a", "a", "b", "b"])
    >>> [test.tolist() for train, test in folds]
    [[0, 1], [2, 3]]
    """
    codes = pd.factorize(np.asarray(y), sort=True, use_na_sentinel=False)[0]
    numbers = encode_groups(groups, len(codes))
    if numbers.max() == 0:
        raise ValueError("Out-of-fold outputs need at least two groups; got 1 sample or group.")
    if isinstance(cv, Integral):
        dealt = deal_groups(codes, numbers, check_count("cv", cv, 2), seed)
        return [(np.flatnonzero(dealt != k), np.flatnonzero(dealt == k)) for k in np.unique(dealt)]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _HARMLESS_WARNINGS)
        folds = _users_folds(cv, X, codes, groups, numbers)
    tested = np.concatenate([test for _, test in folds]) if folds else np.empty(0)
    if not np.array_equal(np.sort(tested), np.arange(len(codes))):
        raise ValueError("cv must put every row in exactly one test fold, as KFold does.")
    folds = [(train[~np.isin(numbers[train], numbers[test])], test) for train, test in folds]
    if not all(len(train) for train, _ in folds):
        raise ValueError("cv leaves a fold no training rows outside the groups that it tests.")
    return [fold for fold in folds if len(fold[1])]


def deal_groups(
    codes: NDArray[Any], groups: NDArray[Any] | None, n_folds: int, seed: int = 0
) -> NDArray[np.intp]:
    """Each row's fold, from 0: shuffled, stratified, and the same for the rows of a group."""
    numbers = encode_groups(groups, len(codes))
    n_groups = int(numbers.max()) + 1
    if n_groups <= n_folds:
        return numbers.astype(np.intp)
    if n_groups == len(codes):
        return _deal(codes, None, n_folds, seed)
    if n_groups * n_folds <= _MAX_GROUPS_TIMES_FOLDS and np.bincount(codes).max() >= n_folds:
        return _deal(codes, numbers, n_folds, seed)
    return _deal(group_labels(codes, numbers), None, n_folds, seed)[numbers]


def _deal(
    labels: NDArray[Any], groups: NDArray[Any] | None, n_folds: int, seed: int
) -> NDArray[np.intp]:
    dealt = np.empty(len(labels), np.intp)
    if np.bincount(labels).max() < n_folds:
        # scikit-learn refuses classes that are all smaller than the number of folds.
        dealt[labels.argsort(kind="stable")] = np.arange(len(labels)) % n_folds
        return dealt
    # Unshuffled folds of a file that is sorted by a feature would each test an unseen range.
    splitter = (
        StratifiedKFold(n_folds, shuffle=True, random_state=seed % 2**32)
        if groups is None
        else StratifiedGroupKFold(n_folds)
    )
    if groups is not None:
        # It breaks ties in the order of the groups, so renumbering them shuffles the folds.
        groups = np.random.RandomState(seed % 2**32).permutation(groups.max() + 1)[groups]
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", _HARMLESS_WARNINGS)
        for fold, (_, test) in enumerate(splitter.split(labels, labels, groups)):
            dealt[test] = fold
    return dealt


def _users_folds(
    cv: Any, X: Any, codes: NDArray[Any], groups: ArrayLike | None, numbers: NDArray[Any]
) -> list[Fold]:
    rows = np.arange(len(codes))
    splits = check_cv(cv, codes, classifier=True).split(X, codes, groups)
    try:
        folds = [(rows[train], rows[test]) for train, test in splits]
    except IndexError as error:
        raise ValueError(f"cv does not give rows of X: {error}.") from None
    cuts_groups = any(np.isin(numbers[train], numbers[test]).any() for train, test in folds)
    if cuts_groups and hasattr(cv, "split") and not hasattr(cv, "test_fold"):
        return _split_groups(cv, codes, numbers)
    return folds


def _split_groups(splitter: Any, codes: NDArray[Any], numbers: NDArray[Any]) -> list[Fold]:
    """The splitter applied to whole groups, each with the label of its rarest class."""
    labels = group_labels(codes, numbers)
    return [
        (np.flatnonzero(np.isin(numbers, train)), np.flatnonzero(np.isin(numbers, test)))
        for train, test in splitter.split(labels[:, None], labels)
    ]
