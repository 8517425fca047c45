"""The columns' outputs on training rows that they have not seen."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._jobs import run_jobs
from pyeoc._rows import count_rows, take_columns, take_rows
from pyeoc._types import Positions
from pyeoc.ecoc.checks import Code, leading_signs
from pyeoc.ecoc.columns import SCALES, ColumnOutputs, Scale, read_column
from pyeoc.ecoc.splits import Split
from pyeoc.ecoc.training import ColumnTrainer, rows_of_column


@dataclass(frozen=True)
class HeldOut:
    """Outputs on each fold's held-out rows, fold after fold, and what is known of those rows."""

    outputs: ColumnOutputs
    target: NDArray[Any]
    weights: NDArray[np.float64]
    groups: NDArray[np.int32]


class HeldOutColumns:
    """Fits each dichotomy once on each fold, however many codes have it."""

    def __init__(self, trainer: ColumnTrainer, n_jobs: int | None) -> None:
        self.trainer, self.n_jobs = trainer, n_jobs
        self._known: dict[tuple[Split, bytes], dict[Scale, NDArray[np.float64]]] = {}

    def fit(self, code: Code, folds: Sequence[Split]) -> None:
        """Raises the ValueError with which the estimator refused a column, if it did."""
        n_values = sum(len(fold.held) for fold in folds) * code.shape[1]
        _core.require_memory(48.0 * n_values, "The columns' out-of-fold outputs")
        columns = list(enumerate((code * leading_signs(code)).T))
        for fold in folds:
            if new := [(i, c) for i, c in columns if (fold, c.tobytes()) not in self._known]:
                queries = take_rows(self.trainer.X, fold.held)
                job = partial(_fit_and_read, self.trainer, fold.fit, queries)
                for (_, column), found in zip(new, run_jobs(job, new, self.n_jobs), strict=True):
                    self._known[fold, column.tobytes()] = found

    def hold_out(self, code: Code, folds: Sequence[Split], scale: Scale) -> HeldOut:
        self.fit(code, folds)
        signs = leading_signs(code)
        keys = [column.tobytes() for column in (code * signs).T]
        outputs = np.block([[self._known[fold, key][scale] for fold in folds] for key in keys])
        return HeldOut(
            outputs * signs[:, None],
            np.concatenate([self.trainer.target[fold.held] for fold in folds]),
            np.concatenate([fold.weights for fold in folds]),
            np.concatenate([fold.groups for fold in folds]),
        )


def _fit_and_read(
    trainer: ColumnTrainer, rows: Positions, queries: Any, numbered: tuple[int, Code]
) -> dict[Scale, NDArray[np.float64]]:
    sides = numbered[1][trainer.target[rows]]
    if sides.min() > -1 or sides.max() < 1:
        # A rare class can leave a fold with one side only, and then the column says nothing.
        return dict.fromkeys(SCALES, np.zeros(count_rows(queries)))
    model = trainer.fit_column(numbered, rows)
    if trainer.pairwise:
        queries = take_columns(queries, rows_of_column(numbered[1], trainer.target, rows))
    return read_column(model, queries, SCALES)
