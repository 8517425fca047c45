"""Metrics under which a row's neighbours share its class.

Both views ascend the criterion of neighbourhood components analysis (Goldberger, Roweis, Hinton
and Salakhutdinov, 2004) on small random batches, so their cost does not grow with the rows.
"""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_count, draw_numpy_generator
from pyeoc._saved import require, saved_as
from pyeoc._types import Seed
from pyeoc.outputs import Codes
from pyeoc.views.base import Floats, LearntView, ProjectionView
from pyeoc.views.directions import principal_directions

_ANCHORS = 128
_BATCH_ROWS = 768
# The starting scale puts a row's tenth neighbour this far, in log-odds, behind its first.
_STARTING_CONTRAST = 2.5


class RelevanceView(LearntView):
    """Multiplies each feature by a learnt weight, and orders them by falling importance.

    Parameters
    ----------
    n_steps : int, default=25
        Gradient steps on the criterion of neighbourhood components analysis, on 768 rows each.
    random_state : int, RandomState or Generator, default=None
        Draws the rows that the view learns from.

    Attributes
    ----------
    weights_ : ndarray of shape (features,)
        Each input feature's weight.
    order_ : ndarray of shape (features,)
        The input feature behind each output.
    center_ : ndarray of shape (features,)
        The mean row, which is subtracted first.

    References
    ----------
    .. [1] J. Goldberger, S. Roweis, G. Hinton and R. Salakhutdinov, "Neighbourhood components
       analysis", Advances in Neural Information Processing Systems 17, 2004.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.views import RelevanceView, ScaledView
    >>> X, y = load_wine(return_X_y=True)
    >>> RelevanceView().fit_transform(ScaledView().fit_transform(X), y).shape
    (178, 13)
    """

    _saved: ClassVar[dict[str, str]] = saved_as("weights_", "order_")

    def __init__(self, n_steps: int = 25, *, random_state: Seed = None) -> None:
        self.n_steps = n_steps
        self.random_state = random_state

    def _learn(self, centered: Floats, codes: Codes, weights: Floats) -> None:
        ascent = _Ascent(centered, codes, weights, draw_numpy_generator(self.random_state))
        start = np.ones(centered.shape[1], np.float32)
        self.weights_ = ascent.run(start, self.n_steps, rate=0.2, penalty=1.0)
        self.order_ = np.argsort(-self.weights_ * centered[:4096].std(axis=0), kind="stable")

    def _check_state(self) -> None:
        super()._check_state()
        require(self.weights_.shape == self.center_.shape, "weights_ has another length")
        require(sorted(self.order_) == list(range(len(self.center_))), "order_ is no permutation")

    def _map(self, rows: NDArray[Any]) -> Floats:
        return (self._centered(rows) * self.weights_).take(self.order_, axis=1)


class NeighborhoodView(ProjectionView):
    """A learnt linear map, started from the principal components and kept in their order.

    Parameters
    ----------
    n_components : int, default=2
        The number of outputs.
    n_steps : int, default=30
        Gradient steps on the criterion of neighbourhood components analysis, on 768 rows each.
        With 0, the view is the principal components themselves.
    random_state : int, RandomState or Generator, default=None
        Draws the rows that the view learns from.

    Attributes
    ----------
    components_ : ndarray of shape (features, n_components)
        The linear map.
    center_ : ndarray of shape (features,)
        The mean row, which is subtracted first.

    References
    ----------
    .. [1] J. Goldberger, S. Roweis, G. Hinton and R. Salakhutdinov, "Neighbourhood components
       analysis", Advances in Neural Information Processing Systems 17, 2004.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.views import NeighborhoodView, ScaledView
    >>> X, y = load_wine(return_X_y=True)
    >>> NeighborhoodView(3).fit_transform(ScaledView().fit_transform(X), y).shape
    (178, 3)
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self, n_components: int = 2, n_steps: int = 30, *, random_state: Seed = None
    ) -> None:
        self.n_components = n_components
        self.n_steps = n_steps
        self.random_state = random_state

    def _learn(self, centered: Floats, codes: Codes, weights: Floats) -> None:
        count = check_count("n_components", self.n_components, 1, 1024)
        rng = draw_numpy_generator(self.random_state)
        start = principal_directions(centered[rng.permutation(len(codes))[:2048]], count, rng)
        ascent = _Ascent(centered, codes, weights, rng)
        self.components_ = ascent.run(start, self.n_steps, rate=0.1, penalty=0.0)


class _Ascent:
    """Improves a map, a vector of feature weights or a matrix, by normalised gradient steps."""

    def __init__(
        self, rows: Floats, codes: Codes, weights: Floats, rng: np.random.RandomState
    ) -> None:
        self.rows, self.codes, self.weights, self.rng = rows, codes, weights, rng

    def run(self, start: Floats, n_steps: int, rate: float, penalty: float) -> Floats:
        n_steps = check_count("n_steps", n_steps, 0)
        if len(self.rows) < 4 or not start.any():
            return start
        mapping = start * self._starting_scale(start)
        unit = np.sqrt((mapping**2).mean())
        momentum, power = np.zeros_like(mapping), 0.0
        for step in range(1, n_steps + 1):
            slope = self._slope(mapping) - np.float32(penalty / len(self.rows) / unit**2) * mapping
            momentum = 0.7 * momentum + 0.3 * slope
            power = 0.9 * power + 0.1 * float(np.square(slope, dtype=np.float64).mean())
            size = np.sqrt(power / (1 - 0.9**step)) * (1 - 0.7**step) + 1e-20
            mapping = mapping + momentum / np.float32(size) * (rate * unit)
            if mapping.ndim == 1:
                mapping = np.maximum(mapping, 0)
        return mapping

    def _batch(self) -> NDArray[np.intp]:
        n = len(self.rows)
        if n < 8 * _BATCH_ROWS:
            return self.rng.permutation(n)[:_BATCH_ROWS]
        return self.rng.permutation(np.unique(self.rng.randint(n, size=_BATCH_ROWS)))

    def _starting_scale(self, mapping: Floats) -> np.float32:
        mapped = _apply(self.rows[self._batch()], mapping)
        nearest = -np.sort(-_closeness(mapped), axis=1)[:, : min(10, len(mapped) - 1)]
        gap = float(np.median(nearest[:, 0] - nearest[:, -1]))
        # Among copies or evenly spaced values the gap is nothing but rounding.
        floor = 1e-3 * float((mapped**2).sum(axis=1).mean())
        return np.float32(np.sqrt(_STARTING_CONTRAST / max(gap, floor, 1e-20)))

    def _slope(self, mapping: Floats) -> Floats:
        """The gradient of the anchors' mean log(0.1 + chance of picking their own class)."""
        batch = self._batch()
        rows, codes = self.rows[batch], self.codes[batch]
        mapped = _apply(rows, mapping)
        picks = _closeness(mapped)
        n = len(picks)
        picks -= picks.max(axis=1, keepdims=True)
        np.exp(np.maximum(picks, -40, out=picks), out=picks)
        picks /= picks.sum(axis=1, keepdims=True)
        same = (codes[:n, None] == codes).astype(np.float32)
        right = (picks * same).sum(axis=1, keepdims=True)
        same -= right
        picks *= same
        picks *= self.weights[batch[:n], None] / (n * (right + 0.1))
        pull = _core.multiply(picks.T, mapped[:n]) - picks.sum(axis=0)[:, None] * mapped
        pull[:n] += _core.multiply(picks, mapped)
        return (rows * pull).sum(axis=0) if mapping.ndim == 1 else _core.multiply(rows.T, pull)


def _apply(rows: Floats, mapping: Floats) -> Floats:
    return rows * mapping if mapping.ndim == 1 else _core.multiply(rows, mapping)


def _closeness(mapped: Floats) -> Floats:
    """Minus the squared distances from the first rows to all, up to a constant for each."""
    closeness = _core.multiply(2 * mapped[:_ANCHORS], mapped.T)
    closeness -= np.einsum("ij,ij->i", mapped, mapped)
    np.fill_diagonal(closeness, -np.inf)
    return closeness
