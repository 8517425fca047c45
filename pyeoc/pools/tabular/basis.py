"""The inputs of linear and network members: lines, ramps and indicators."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc._saved import saved_as
from pyeoc._types import Floats, Floats32, Positions
from pyeoc.pools.tabular.scaling import Scaling
from pyeoc.pools.tabular.table import Fold, TrainingTable

# The sizes of lines and ramps beside an indicator's 1. They set how hard each is penalised.
LINE_HEIGHT = 0.5
RAMP_HEIGHT = 0.7
_MAX_RAMPS = 1000
_MAX_INDICATORS = 1000
_MAX_TRAINING_CELLS = 20_000_000
_ROWS_PER_BATCH = 8192


@dataclass(frozen=True, eq=False)
class Basis:
    """Each scaled number as a line and as ramps between its quantiles, and one-hot levels.

    Ramps let a linear model bend (Gorishniy, Rubachev and Babenko, 2022).

    Attributes
    ----------
    scaling : gives the scaled numbers and the codes.
    ramp_sources, ramp_starts, ramp_slopes : a ramp is (number - start) * slope, clipped to between
        0 and `RAMP_HEIGHT`.
    indicator_sources, indicator_levels : an indicator is 1 where this code equals this level.
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    scaling: Scaling
    ramp_sources: Positions
    ramp_starts: Floats32
    ramp_slopes: Floats32
    indicator_sources: Positions
    indicator_levels: Floats32

    @classmethod
    def fit(cls, X: Floats, n_levels: Positions, n_ramps: int, max_levels: int) -> Self:
        """Wide tables get fewer ramps and levels than were asked for."""
        scaling = Scaling.fit(X, n_levels)
        n_ramps = min(n_ramps, _MAX_RAMPS // max(len(scaling.numbers), 1))
        at = np.linspace(0, len(X) - 1, n_ramps + 1 if n_ramps > 1 else 0).round().astype(np.intp)
        quantiles = np.sort(scaling.scaled_numbers(X).T, axis=1)[:, at]
        widths = np.diff(quantiles, axis=1)
        ramps = np.nonzero(widths > 1e-4)

        max_levels = min(max_levels, max(2, _MAX_INDICATORS // max(len(scaling.categories), 1)))
        counts = np.minimum(n_levels[scaling.categories], max_levels)
        sources, levels = np.nonzero(np.arange(max_levels) < counts[:, None])
        flags = len(counts) + np.arange(len(scaling.gapped))
        return cls(
            scaling,
            ramps[0],
            quantiles[ramps],
            RAMP_HEIGHT / widths[ramps],
            np.r_[sources, flags],
            np.r_[levels, np.ones(len(flags))].astype(np.float32),
        )

    @property
    def width(self) -> int:
        return len(self.scaling.numbers) + len(self.ramp_sources) + len(self.indicator_sources)

    def transform(self, X: Floats) -> Floats32:
        numbers = self.scaling.scaled_numbers(X)
        ramps = numbers.take(self.ramp_sources, axis=1)
        ramps -= self.ramp_starts
        ramps *= self.ramp_slopes
        np.minimum(np.maximum(ramps, 0, out=ramps), RAMP_HEIGHT, out=ramps)
        codes = self.scaling.codes(X).take(self.indicator_sources, axis=1)
        parts = [numbers * LINE_HEIGHT, ramps, codes == self.indicator_levels]
        return np.concatenate(parts, axis=1, dtype=np.float32)

    def training_rows(
        self, fold: Fold, table: TrainingTable
    ) -> tuple[Floats32, Floats32, NDArray[Any], Floats32]:
        """The fold's centred inputs, their means, and its labels and weights."""
        max_rows = max(2000, _MAX_TRAINING_CELLS // max(self.width, 100, 4 * table.n_classes))
        rows, weights = table.sample(fold.train, max_rows, fold.seed)
        inputs = self.transform(fold.read(table, rows))
        means = inputs.mean(axis=0, dtype=np.float64).astype(np.float32)
        inputs -= means
        return inputs, means, table.target[rows], weights.astype(np.float32)

    def test_batches(self, fold: Fold, table: TrainingTable) -> Iterator[Floats32]:
        for start in range(0, len(fold.test), _ROWS_PER_BATCH):
            yield self.transform(fold.read(table, fold.test[start : start + _ROWS_PER_BATCH]))
