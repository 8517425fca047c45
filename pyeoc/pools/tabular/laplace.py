"""The Laplace kernel over numbers and categories, and the learning of its feature weights."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from pyeoc import _core
from pyeoc._context import FitContext
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Floats32

_BATCH_ROWS = 320
_STEP_SIZE = 0.35
# Pulls the logarithms of the weights toward their mean.
_PENALTY = 0.15
_MIN_RIDGE = 2e-3


@dataclass(frozen=True, eq=False)
class LaplaceKernel:
    """exp(-distance) between rows whose first `n_numbers` features are numbers and the rest codes.

    The distance sums the weighted differences of numbers and mismatches of codes. If `euclidean`,
    the differences are squared and the distance is the sum's root.
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    weights: Floats32
    n_numbers: int
    euclidean: bool

    @classmethod
    def fit(cls, rows: Floats32, n_numbers: int, euclidean: bool) -> Self:
        """Equal weights for the features that vary, which put a typical pair of rows near 1 / e."""
        weights = np.where(np.arange(rows.shape[1]) < n_numbers, 1.0, 2.0 if euclidean else 1.5)
        weights *= np.ptp(rows, axis=0) > 0
        sample = rows[:: 1 + len(rows) // 64]
        unit = cls(weights.astype(np.float32), n_numbers, euclidean)
        typical = weights @ unit.feature_sums(sample, np.ones((len(sample),) * 2, np.float32))
        scale = max(float(typical) / len(sample) ** 2, 0.1) * (4 if euclidean else 1)
        return replace(unit, weights=(weights / scale).astype(np.float32))

    def matrix(self, queries: Floats32, rows: Floats32) -> Floats32:
        return _core.laplace_matrix(self._metric, queries, pack(rows), len(rows))

    def sums(self, queries: Floats32, panels: Floats32, coefficients: Floats32) -> Floats:
        """The kernel with packed rows, times coefficients of shape (outputs, padded rows)."""
        return _core.laplace_sums(self._metric, queries, panels, coefficients)

    def feature_sums(self, rows: Floats32, factors: Floats32) -> Floats:
        """Each feature's unweighted part of the distances, summed over pairs with these factors."""
        return _core.laplace_feature_sums(self._metric, rows, pack(rows), factors)

    @property
    def _metric(self) -> tuple[Floats32, int, bool]:
        return self.weights, self.n_numbers, self.euclidean


def pad(rows: NDArray[Any]) -> Floats32:
    """With rows of zeros up to a whole number of the core's panels."""
    padded = np.zeros(
        (len(rows) + -len(rows) % _core.LAPLACE_PANEL_ROWS, rows.shape[1]), np.float32
    )
    padded[: len(rows)] = rows
    return padded


def pack(rows: Floats32) -> Floats32:
    padded = pad(rows)
    shape = (len(padded) // _core.LAPLACE_PANEL_ROWS, _core.LAPLACE_PANEL_ROWS, rows.shape[1])
    return np.ascontiguousarray(padded.reshape(shape).transpose(0, 2, 1))


def cholesky(matrix: Floats32, ridges: NDArray[Any]) -> Floats32:
    """The lower factor of the symmetric matrix plus this diagonal. The matrix is overwritten."""
    matrix.flat[:: len(matrix) + 1] += ridges
    factor, failed = lapack.spotrf(matrix.T, lower=True, overwrite_a=True)
    if failed:
        raise np.linalg.LinAlgError("The kernel matrix is not positive definite.")
    return factor


def learn_weights(
    kernel: LaplaceKernel,
    ridge: float,
    rows: Floats32,
    targets: Floats32,
    sample_weight: Floats,
    n_steps: int,
    rng: np.random.RandomState,
    context: FitContext,
) -> tuple[LaplaceKernel, float]:
    """Ascend the marginal likelihood of a Gaussian process, on small batches of the rows.

    This is automatic relevance determination (Rasmussen and Williams, 2006, section 5.4), with
    normalised steps in the logarithms of the weights and of the ridge.
    """
    start, varied = kernel.weights, kernel.weights > 0
    if not varied.any():
        return kernel, ridge
    logs, momentum, power = np.zeros((3, len(start) + 1))
    learnt, learnt_ridge = kernel, ridge
    for step in range(1, n_steps + 1):
        context.check()
        batch = _draw_batch(targets, rng)
        ridges = ridges_for(learnt_ridge, sample_weight[batch])
        slope = _slope(learnt, ridges, rows[batch], targets[batch])
        pull = _PENALTY * len(batch) / len(rows) * (logs[:-1] - logs[:-1][varied].mean())
        slope[:-1] -= pull * varied
        momentum += 0.4 * (slope - momentum)
        power += 0.1 * (slope**2 - power)
        sizes = np.sqrt(power / (1 - 0.9**step)) + 1e-9
        # A feature whose slope is small beside the others' moves less.
        sizes[:-1] = (sizes[:-1] + 0.5 * sizes[:-1][varied].mean()) / 1.5
        rate = _STEP_SIZE * min(1, 2 * (1 - step / (n_steps + 1)))
        logs += rate * momentum / (1 - 0.6**step) / sizes
        learnt = replace(kernel, weights=(start * np.exp(logs[:-1])).astype(np.float32))
        learnt_ridge = max(ridge * float(np.exp(logs[-1])), _MIN_RIDGE)
    return learnt, learnt_ridge


def ridges_for(ridge: float, sample_weight: Floats) -> Floats:
    """A heavy row is fitted more closely, as far as float32 allows."""
    return np.clip(ridge / sample_weight, _MIN_RIDGE, 1e6)


def _draw_batch(targets: Floats32, rng: np.random.RandomState) -> NDArray[np.intp]:
    """Rows of rare classes, whose centred targets are the longest, are drawn more often."""
    chances = np.sqrt(np.abs(targets).max(axis=1)) + 1e-9
    keys = rng.standard_exponential(len(targets)) / chances
    return np.sort(np.argpartition(keys, min(_BATCH_ROWS, len(keys)) - 1)[:_BATCH_ROWS])


def _slope(kernel: LaplaceKernel, ridges: Floats, rows: Floats32, targets: Floats32) -> Floats:
    """Of the log likelihood, in the logarithm of each weight and then of the ridge."""
    matrix = kernel.matrix(rows, rows)
    root, _ = lapack.strtri(cholesky(matrix.copy(), ridges), lower=True, overwrite_c=True)
    inverse = root.T @ root
    solved = inverse @ targets
    variance = max(float((solved * targets).sum()) / len(rows), 1e-12)
    factors = solved @ solved.T / variance - inverse
    by_ridge = factors.diagonal() @ ridges / 2
    factors *= matrix / (1e-3 - 2 * np.log(matrix)) if kernel.euclidean else matrix
    by_weight = -kernel.feature_sums(rows, factors) * kernel.weights / 2
    return np.r_[by_weight * np.sqrt(targets.shape[1]), by_ridge]
