"""Cross-validation folds that predict every row once and never cut a group."""

import warnings
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._checks import check_count
from pyeoc.splitting.groups import encode_groups

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]

# Balancing the classes group by group takes scikit-learn a millisecond each, and gains little
# once groups are many.
_FEW_GROUPS = 200


def make_folds(cv: Any, X: Any, codes: NDArray[Any], groups: ArrayLike | None) -> list[Fold]:
    """Training and test rows for a number of folds, a splitter or a list of such pairs."""
    numbers = encode_groups(groups, len(codes))
    if numbers.max() == 0:
        raise ValueError("Out-of-fold outputs need at least two groups; got 1 sample or group.")
    with warnings.catch_warnings():
        # Members cope with a missing class, and cut groups are mended below.
        warnings.filterwarnings("ignore", "The least populated class|The groups parameter is ign")
        if isinstance(cv, Integral):
            folds = _stratified(check_count("cv", cv, 2), codes, numbers)
        else:
            folds = _users_folds(cv, X, codes, groups, numbers)
    tested = np.concatenate([test for _, test in folds]) if folds else np.empty(0)
    if not np.array_equal(np.sort(tested), np.arange(len(codes))):
        raise ValueError("cv must put every row in exactly one test fold, as KFold does.")
    folds = [(train[~np.isin(numbers[train], numbers[test])], test) for train, test in folds]
    if not all(len(train) for train, _ in folds):
        raise ValueError("cv leaves a fold no training rows outside the groups that it tests.")
    return [fold for fold in folds if len(fold[1])]


def _stratified(n_folds: int, codes: NDArray[Any], numbers: NDArray[Any]) -> list[Fold]:
    n_groups = int(numbers.max()) + 1
    if n_groups == len(codes):
        numbers = np.arange(n_groups)
    elif n_groups <= _FEW_GROUPS and np.bincount(codes).max() >= n_folds:
        from sklearn.model_selection import StratifiedGroupKFold

        return list(StratifiedGroupKFold(min(n_folds, n_groups)).split(codes, codes, numbers))
    dealt = _deal(_group_labels(codes, numbers), n_folds)[numbers]
    return [(np.flatnonzero(dealt != k), np.flatnonzero(dealt == k)) for k in np.unique(dealt)]


def _deal(labels: NDArray[Any], n_folds: int) -> NDArray[np.intp]:
    """Each label's fold, as StratifiedKFold would have it; but no class need fill the folds."""
    _, first, classes = np.unique(labels, return_index=True, return_inverse=True)
    first_seen = first[classes]
    order = first_seen.argsort(kind="stable")
    in_turn = np.arange(len(labels)) % n_folds
    dealt = np.empty(len(labels), np.intp)
    dealt[order] = in_turn[np.lexsort((in_turn, first_seen[order]))]
    return dealt


def _users_folds(
    cv: Any, X: Any, codes: NDArray[Any], groups: ArrayLike | None, numbers: NDArray[Any]
) -> list[Fold]:
    from sklearn.model_selection import check_cv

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


def _group_labels(codes: NDArray[Any], numbers: NDArray[Any]) -> NDArray[Any]:
    return codes[np.unique(numbers, return_index=True)[1]]


def _split_groups(splitter: Any, codes: NDArray[Any], numbers: NDArray[Any]) -> list[Fold]:
    """The splitter applied to whole groups, each with the label of its first row."""
    labels = _group_labels(codes, numbers)
    return [
        (np.flatnonzero(np.isin(numbers, train)), np.flatnonzero(np.isin(numbers, test)))
        for train, test in splitter.split(labels[:, None], labels)
    ]
