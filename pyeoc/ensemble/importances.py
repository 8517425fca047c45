"""How much a model's predictions depend on each column, by permutation.

Shuffling a column of new rows raises a calibrated model's log loss, on average, by the divergence
between its answers before and after. That needs no labels. Training rows would not do, since
members that remember them react to any change. So the probes are rows that never occurred: training
rows with some cells taken from other rows of their class.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import numpy as np

from pyeoc._cells import draw_swaps, gather_cells
from pyeoc._rows import take_rows
from pyeoc._types import Floats, Integers, Positions
from pyeoc.splitting import sample_rows

_MAX_PROBES, _MIN_PROBES = 600, 12
_MAX_PREDICTED_ROWS = 16_000
_MAX_PREDICTED_CELLS = 40_000_000
_CELLS_PER_BATCH = 4_000_000
_FLOOR = 1e-3
# A wider table is searched in blocks of columns, of which the weightiest are split again.
_MAX_SINGLE_COLUMNS = 400
_BLOCKS, _BLOCKS_SPLIT, _PARTS = 32, 8, 4


@dataclass(frozen=True)
class Probes:
    """A sample of the training rows, in the form that the model reads."""

    X: Any
    target: Integers
    weights: Floats | None

    @classmethod
    def draw(cls, X: Any, target: Integers, weights: Floats | None) -> Self | None:
        """None unless X is a dense table."""
        if len(getattr(X, "shape", ())) != 2 or hasattr(X, "tocsr"):
            return None
        width = X.shape[1]
        passes = width if width <= _MAX_SINGLE_COLUMNS else _BLOCKS * np.log(width) / np.log(_PARTS)
        affordable = min(_MAX_PREDICTED_ROWS, _MAX_PREDICTED_CELLS / width) / passes
        size = int(np.clip(affordable, _MIN_PROBES, _MAX_PROBES))
        rows, weights = sample_rows(target, size, np.random.RandomState(0), weights)
        rows = np.arange(len(target)) if rows is None else rows
        return cls(take_rows(X, rows), target[rows], weights)

    def importances(self, predict_proba: Callable[[Any], Floats]) -> Floats:
        """Shares that sum to 1, or zeros if the model ignores every column."""
        rng = np.random.RandomState(0)
        n_rows, width = self.X.shape
        shares = np.full(n_rows, 1.0) if self.weights is None else self.weights
        shares = shares / shares.sum()
        sources = draw_swaps(self.target, width, rng)
        before = predict_proba(gather_cells(self.X, sources)) + _FLOOR

        def divergences(blocks: list[Positions]) -> Floats:
            shuffled = np.tile(sources, (len(blocks), 1, 1))
            for copy, block in zip(shuffled, blocks, strict=True):
                copy[:, block] = rng.choice(n_rows, n_rows, p=shares)[:, None]
            after = predict_proba(gather_cells(self.X, shuffled.reshape(-1, width))) + _FLOOR
            return (before * np.log(before / after.reshape(-1, *before.shape))).sum(axis=2) @ shares

        values = np.zeros(width)
        blocks = np.array_split(
            np.arange(width), width if width <= _MAX_SINGLE_COLUMNS else _BLOCKS
        )
        step = max(1, _CELLS_PER_BATCH // sources.size)
        while blocks:
            found = np.concatenate(
                [divergences(blocks[i : i + step]) for i in range(0, len(blocks), step)]
            )
            for block, value in zip(blocks, found, strict=True):
                values[block] = max(value, 0) / len(block)
            heavy = [blocks[i] for i in np.argsort(-found)[:_BLOCKS_SPLIT] if len(blocks[i]) > 1]
            blocks = [part for b in heavy for part in np.array_split(b, min(_PARTS, len(b)))]
        return values / values.sum() if values.sum() > 1e-12 else np.zeros(width)
