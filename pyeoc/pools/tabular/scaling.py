"""Numbers on a common scale, whatever their skew, outliers and gaps."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Positions

# Finer in the tails, where a straight line between quantiles fits worst.
_LEVELS = np.r_[0, 0.002, 0.008, np.linspace(0, 1, 33)[1:-1], 0.992, 0.998, 1]
_MAX_ROWS = 5000
_MAX_DEVIATIONS = 3.0


@dataclass(frozen=True, eq=False)
class Scaling:
    """A piecewise linear map of each number, to a mean near 0 and a deviation near 1.

    It is the mean of two maps: the rank, and the standard score with its tails compressed. A gap
    becomes the median. Categories pass through, with -1 for an unseen one.

    Attributes
    ----------
    numbers, categories : positions of the two kinds of column.
    gapped : positions of the numbers that had gaps in training.
    medians : what fills each number's gaps.
    knots, values : each number's map, which is constant beyond the outer knots.
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    numbers: Positions
    categories: Positions
    gapped: Positions
    medians: Floats
    knots: Floats
    values: Floats

    @classmethod
    def fit(cls, X: Floats, n_levels: Positions) -> Self:
        numbers = np.flatnonzero(n_levels == 0)
        ordered = np.sort(X[:: 1 + len(X) // _MAX_ROWS].T[numbers], axis=1)
        known = np.maximum(np.count_nonzero(ordered == ordered, axis=1), 1)
        at = np.rint(np.outer(known - 1, _LEVELS)).astype(np.intp)
        knots = np.nan_to_num(np.take_along_axis(ordered, at, axis=1))
        medians = knots[:, len(_LEVELS) // 2].copy()
        values = _standardized(_standardized(_ranks(knots)) + _standardized(_compressed(knots)))
        gapped = np.intersect1d(numbers, np.flatnonzero(np.isnan(X).any(axis=0)))
        return cls(numbers, np.flatnonzero(n_levels), gapped, medians, knots, values)

    def scaled_numbers(self, X: Floats) -> NDArray[np.float32]:
        numbers = X.take(self.numbers, axis=1)
        np.copyto(numbers, self.medians, where=np.isnan(numbers))
        return _core.interpolate(numbers, self.knots, self.values)

    def codes(self, X: Floats) -> NDArray[np.float32]:
        """The categories, and then whether each of the `gapped` numbers is missing."""
        levels = np.fmax(X.take(self.categories, axis=1), -1)
        return np.concatenate([levels, np.isnan(X.take(self.gapped, axis=1))], 1, dtype=np.float32)


def _ranks(knots: Floats) -> Floats:
    """Equal knots share the middle of their levels."""
    rises = knots[:, 1:] > knots[:, :-1]
    starts = np.where(np.pad(rises, ((0, 0), (1, 0))), _LEVELS, 0)
    ends = np.where(np.pad(rises, ((0, 0), (0, 1))), _LEVELS, 1)
    last = np.minimum.accumulate(ends[:, ::-1], axis=1)[:, ::-1]
    return (np.maximum.accumulate(starts, axis=1) + last) / 2


def _compressed(knots: Floats) -> Floats:
    # Dividing first keeps the squares of huge and tiny numbers finite.
    largest = np.abs(knots).max(axis=1, keepdims=True)
    scores = _standardized(knots / np.where(largest > 0, largest, 1))
    scores -= scores[:, [len(_LEVELS) // 2]]
    return scores / np.hypot(1, scores / _MAX_DEVIATIONS)


def _standardized(values: Floats) -> Floats:
    """Each row's values at the knots, over their deviation among the training rows."""
    shares = np.convolve(np.diff(_LEVELS), [0.5, 0.5])
    centered = values - values[:, :1]
    centered -= np.einsum("fk,k->f", centered, shares)[:, None]
    deviations = np.sqrt(np.einsum("fk,fk,k->f", centered, centered, shares))[:, None]
    return centered / np.where(deviations > 0, deviations, 1)
