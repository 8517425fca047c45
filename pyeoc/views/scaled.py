"""Features on a common scale."""

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_number
from pyeoc._features import check_training_rows
from pyeoc._saved import require, saved_as
from pyeoc.views.base import Floats, View

_QUANTILES = 31
_SAMPLED_ROWS = 4096


class ScaledView(View):
    """Maps each feature's training values to between 0 and 1, by range, by rank or by a blend.

    New values may go half the range further on either side, and are clipped there.

    Parameters
    ----------
    rank_share : float, default=0.0
        0 is min-max scaling. 1 replaces a value by its rank, which undoes skew and outliers.

    Attributes
    ----------
    knots_, values_ : ndarray of shape (features, knots)
        Each feature's piecewise linear map, from `knots_` to `values_`.

    Examples
    --------
    >>> from pyeoc.views import ScaledView
    >>> ScaledView().fit([[10], [30]]).transform([[15], [1000]]).tolist()
    [[0.25], [1.5]]
    """

    _saved: ClassVar[dict[str, str]] = saved_as("knots_", "values_")

    def __init__(self, rank_share: float = 0.0) -> None:
        self.rank_share = rank_share

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find each feature's range and quantiles.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            Dense and finite numbers.
        y : None
            Ignored.

        Returns
        -------
        self
            The fitted view.
        """
        share = check_number("rank_share", self.rank_share, 0, 1)
        rows = check_training_rows(self, X)
        low, high = (end(rows, axis=0).astype(np.float64)[:, None] for end in (np.min, np.max))
        half_range = high / 2 - low / 2
        inner, ranks = _quantiles(rows) if share else (np.empty((len(low), 0)),) * 2
        largest = np.finfo(np.float64).max
        with np.errstate(over="ignore"):
            knots = np.hstack([low - half_range, low, inner, high, high + half_range])
        self.knots_ = knots.clip(-largest, largest)
        by_range = (self.knots_ / 2 - low / 2) / np.where(half_range > 0, half_range, 1)
        by_rank = np.pad(ranks, ((0, 0), (2, 2)), "edge") if share else 0
        self.values_ = (1 - share) * by_range + share * by_rank
        return self

    def _check_state(self) -> None:
        super()._check_state()
        require(self.knots_.shape == self.values_.shape, "knots_ and values_ differ in shape")
        require(self.knots_.shape[:-1] == (self.n_features_in_,), "knots_ has another shape")

    def _map(self, rows: NDArray[Any]) -> Floats:
        return _core.interpolate(rows, self.knots_, self.values_)


def _quantiles(rows: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each feature's quantiles and their ranks. Equal quantiles share their mean rank."""
    if len(rows) > _SAMPLED_ROWS:
        rows = rows[np.random.RandomState(0).randint(len(rows), size=_SAMPLED_ROWS)]
    levels = np.linspace(0, 1, _QUANTILES)
    knots = np.sort(rows.T, axis=1)[:, np.rint(levels * (len(rows) - 1)).astype(int)]
    equal = knots[:, :, None] == knots[:, None, :]
    return knots.astype(np.float64), (equal * levels).sum(axis=2) / equal.sum(axis=2)
