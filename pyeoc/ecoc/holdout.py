"""The columns' outputs on training rows that they have not seen."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._jobs import run_jobs
from pyeoc._rows import count_rows, take_columns, take_rows
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.columns import ColumnOutputs, Scale, read_column, scale_to_read
from pyeoc.ecoc.training import ColumnTrainer, Rows, rows_of_column


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to fit on, and held-out rows with the weights by which they are scored."""

    fit: Rows
    held: Rows
    weights: NDArray[np.float64]


@dataclass(frozen=True)
class HeldOut:
    """Outputs on each split's held-out rows, split after split, and what is known of those rows."""

    outputs: dict[Scale, ColumnOutputs]
    rows: Rows
    target: NDArray[Any]
    weights: NDArray[np.float64]


class HeldOutColumns:
    """Fits each dichotomy once on each split, however many codes have it."""

    def __init__(
        self,
        trainer: ColumnTrainer,
        scales: Collection[Scale],
        reads_training_rows: bool,
        n_jobs: int | None,
    ) -> None:
        self.trainer, self.n_jobs = trainer, n_jobs
        self._reads_training_rows = reads_training_rows
        self._sources = {scale: scale_to_read(trainer.estimator, scale) for scale in scales}
        self._read = sorted(set(self._sources.values()))
        self._known: dict[tuple[Split, bytes], Any] = {}

    def hold_out(self, code: Code, splits: Sequence[Split]) -> HeldOut:
        """Raises the ValueError with which the estimator refused a column, if it did."""
        rows = np.concatenate([split.held for split in splits])
        n_values = len(self._read) * len(rows) * code.shape[1]
        _core.require_memory(72.0 * n_values, "The columns' out-of-fold outputs")
        parts = [self._outputs(code, split)[:, :, : len(split.held)] for split in splits]
        read = dict(zip(self._read, np.concatenate(parts, axis=2), strict=True))
        outputs = {scale: read[source] for scale, source in self._sources.items()}
        weights = np.concatenate([split.weights for split in splits])
        return HeldOut(outputs, rows, self.trainer.target[rows], weights)

    def training_margins(self, code: Code, split: Split) -> ColumnOutputs:
        """The same columns' margins on the rows that they were fitted on."""
        return self._outputs(code, split)[self._read.index("margin"), :, len(split.held) :]

    def _outputs(self, code: Code, split: Split) -> NDArray[np.float64]:
        """Of shape (scales, columns, rows): the held-out rows, then any training rows."""
        signs = leading_signs(code)
        columns = (code * signs).T
        keys = [(split, column.tobytes()) for column in columns]
        if new := [(i, columns[i]) for i, key in enumerate(keys) if key not in self._known]:
            rows = np.r_[split.held, split.fit] if self._reads_training_rows else split.held
            queries = take_rows(self.trainer.X, rows)
            job = partial(_fit_and_read, self.trainer, split.fit, queries, self._read)
            for (i, _), found in zip(new, run_jobs(job, new, self.n_jobs), strict=True):
                self._known[keys[i]] = found
        return np.stack([self._known[key] for key in keys], axis=1) * signs[:, None]


def leading_signs(code: Code) -> NDArray[np.int8]:
    """Each column's first entry that is not 0. Times this, complementary columns are equal."""
    return code[(code != 0).argmax(axis=0), np.arange(code.shape[1])]


def _fit_and_read(
    trainer: ColumnTrainer,
    rows: Rows,
    queries: Any,
    scales: Sequence[Scale],
    numbered: tuple[int, Code],
) -> NDArray[np.float64]:
    sides = numbered[1][trainer.target[rows]]
    if sides.min() > -1 or sides.max() < 1:
        # A rare class can leave a split with one side only, and then the column says nothing.
        return np.zeros((len(scales), count_rows(queries)))
    model = trainer.fit_column(numbered, rows)
    if trainer.pairwise:
        queries = take_columns(queries, rows_of_column(numbered[1], trainer.target, rows))
    return read_column(model, queries, scales)
