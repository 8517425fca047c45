"""The columns' outputs on training rows that they have not seen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.model_selection import GroupKFold, check_cv

from pyeoc import _core
from pyeoc._checks import check_count
from pyeoc._jobs import run_jobs
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.columns import ColumnOutputs, Scale, read_column, scale_to_read
from pyeoc.ecoc.training import Training

Fold = tuple[NDArray[np.intp], NDArray[np.intp]]  # The rows to fit on, and the rows held out.


@dataclass(frozen=True)
class HeldOut:
    """Outputs on each fold's held-out rows, one fold after another, with those rows' classes."""

    outputs: dict[Scale, ColumnOutputs]
    target: NDArray[Any]
    weights: NDArray[np.float64] | None


def make_folds(cv: Any, training: Training, groups: NDArray[np.int32] | None) -> list[Fold]:
    """The folds of `cv`, without the rows that have no weight."""
    folds = [(np.asarray(fit), np.asarray(held)) for fit, held in _split(cv, training, groups)]
    if training.weights is not None:
        counts = training.weights > 0
        folds = [(fit[counts[fit]], held[counts[held]]) for fit, held in folds]
    folds = [(fit, held) for fit, held in folds if len(fit) and len(held)]
    if not folds:
        raise ValueError("cv gives no fold with weighted rows both to fit on and to hold out.")
    return folds


def _split(cv: Any, training: Training, groups: NDArray[np.int32] | None) -> Any:
    if not isinstance(cv, Integral):
        return check_cv(cv).split(training.X, training.target, groups)
    n_folds = check_count("cv", cv, 2)
    if groups is not None:
        return GroupKFold(n_folds).split(training.target, groups=groups)
    fold = deal_folds(training.target, n_folds, training.seed)
    return [(np.flatnonzero(fold != k), np.flatnonzero(fold == k)) for k in range(fold.max() + 1)]


def deal_folds(target: NDArray[Any], n_folds: int, seed: int) -> NDArray[np.intp]:
    """Each row's fold. Stratified, and unlike scikit-learn's, content with classes of one row."""
    shuffled = np.random.default_rng(seed).permutation(len(target))
    fold = np.empty(len(target), dtype=np.intp)
    fold[shuffled[np.argsort(target[shuffled], kind="stable")]] = np.arange(len(target)) % n_folds
    return fold


def hold_out(
    training: Training,
    codes: Sequence[Code],
    folds: Sequence[Fold],
    scales: Collection[Scale],
    n_jobs: int | None,
) -> list[HeldOut | ValueError]:
    """For each code its outputs, or the error with which the estimator refused some column."""
    read = {scale: scale_to_read(training.estimator, scale) for scale in scales}
    distinct = sorted(set(read.values()))
    rows = np.concatenate([held for _, held in folds])
    n_values = len(distinct) * len(rows) * sum(code.shape[1] for code in codes)
    _core.require_memory(16.0 * n_values, "The columns' out-of-fold outputs")
    columns = [numbered for code in codes for numbered in enumerate(code.T)]
    results = list(run_jobs(partial(_cross_fit, training, folds, distinct), columns, n_jobs))

    weights = None if training.weights is None else training.weights[rows]
    found: list[HeldOut | ValueError] = []
    for code in codes:
        own, results = results[: code.shape[1]], results[code.shape[1] :]
        if refusals := [result for result in own if isinstance(result, ValueError)]:
            found.append(refusals[0])
            continue
        stacked = dict(zip(distinct, np.stack(own, axis=1), strict=True))
        outputs = {scale: stacked[source] for scale, source in read.items()}
        found.append(HeldOut(outputs, training.target[rows], weights))
    return found


def _cross_fit(
    training: Training, folds: Sequence[Fold], scales: Sequence[Scale], numbered: tuple[int, Code]
) -> Any:
    """One column's outputs, scales × held-out rows, or the ValueError that it met."""
    parts = []
    for fit, held in folds:
        sides = numbered[1][training.target[fit]]
        if sides.min() > -1 or sides.max() < 1:
            # A rare class can leave a fold with one side only, and then the column says nothing.
            parts.append(np.zeros((len(scales), len(held))))
            continue
        queries = training.take(held)
        try:
            model = training.fit_column(numbered, fit)
            parts.append(np.array([read_column(model, queries, scale) for scale in scales], float))
        except ValueError as error:
            return error
    return np.hstack(parts)
