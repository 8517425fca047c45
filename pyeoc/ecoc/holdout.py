"""The columns' outputs on training rows that they have not seen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._jobs import run_jobs
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.columns import ColumnOutputs, Scale, read_column, scale_to_read
from pyeoc.ecoc.training import Training
from pyeoc.splitting.folds import Fold


@dataclass(frozen=True)
class HeldOut:
    """Outputs on each fold's held-out rows, fold after fold, and what is known of those rows."""

    outputs: dict[Scale, ColumnOutputs]
    target: NDArray[Any]
    weights: NDArray[np.float64] | None
    groups: NDArray[np.int32]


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
        found.append(HeldOut(outputs, training.target[rows], weights, training.groups[rows]))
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
