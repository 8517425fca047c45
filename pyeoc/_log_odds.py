"""Probabilities as a softmax of non-negatively weighted scores, and the fitting of the weights."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from pyeoc._blas import one_blas_thread
from pyeoc._types import Floats
from pyeoc.outputs import LabelledOutputs
from pyeoc.splitting import sample_rows

# Shared among the classes and added before the logarithm, so that a member's 0 is no veto.
FLOOR = 2e-3
_INTERCEPT_PENALTY = 0.5
_MAX_VALUES = 10_000_000
_MIN_ROWS, _MAX_ROWS = 2000, 100_000


def softmax(scores: NDArray[Any]) -> NDArray[Any]:
    """Over the last axis. SciPy's own takes several times as long on one row."""
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    powers /= powers.sum(axis=-1, keepdims=True)
    return powers


def with_first_class(scores: NDArray[Any]) -> NDArray[Any]:
    """A column of log odds as scores for two classes. Other scores stay as they are."""
    return np.hstack([np.zeros_like(scores), scores]) if scores.shape[1] == 1 else scores


def floored_logs(probabilities: NDArray[Any]) -> Floats:
    floored = np.add(probabilities, FLOOR / probabilities.shape[-1], dtype=np.float64)
    return np.log(floored, out=floored)


def limit_rows(rows: LabelledOutputs, max_values: int = _MAX_VALUES) -> LabelledOutputs:
    """A fixed sample that is enough to fit a few weights, of about this many probabilities."""
    values_per_row = rows.outputs.n_members * rows.outputs.n_classes
    affordable = int(np.clip(max_values // values_per_row, _MIN_ROWS, _MAX_ROWS))
    kept, weights = sample_rows(rows.target, affordable, np.random.RandomState(0), rows.weights)
    return rows if kept is None else replace(rows.take(kept), weights=weights)


def cross_entropy(
    scores: NDArray[Any], target: NDArray[Any], weights: NDArray[Any]
) -> tuple[float, NDArray[Any]]:
    """The summed log loss of the softmax, and its gradient. `scores` is (classes, samples).

    With the classes first, every reduction runs along whole rows, which is far quicker in NumPy.
    """
    shifted = scores - scores.max(axis=0)
    gradient = np.exp(shifted)
    totals = gradient.sum(axis=0)
    rows = np.arange(len(target))
    loss = (weights * (np.log(totals) - shifted[target, rows])).sum(dtype=np.float64)
    gradient *= weights / totals
    gradient[target, rows] -= weights
    return float(loss), gradient


@one_blas_thread()
def fit_weights(
    scores: NDArray[Any],
    target: NDArray[Any],
    sample_weight: Floats | None,
    prior: Floats,
    shrinkage: float,
) -> tuple[Floats, Floats]:
    """Each member's weight and each class's intercept, for scores (samples, members, classes).

    They minimise the summed log loss plus `shrinkage` / 2 times the squared distance from the
    weights to `prior`.
    """
    n_samples, n_members, n_classes = scores.shape
    weights = np.ones(n_samples) if sample_weight is None else sample_weight
    weights = weights / weights[weights > 0].mean()
    # A softmax depends only on differences, so the first class needs no scores.
    by_class = scores.transpose(1, 2, 0)
    by_member = np.subtract(by_class[:, 1:], by_class[:, :1], dtype=np.float64, order="C")
    start = np.r_[prior, np.zeros(n_classes)]
    penalties = np.r_[np.full(n_members, shrinkage), np.full(n_classes, _INTERCEPT_PENALTY)]

    def objective(values: Floats) -> tuple[float, Floats]:
        # einsum, unlike BLAS, sums in the same order on any number of threads.
        summed = np.repeat(values[n_members:, None], n_samples, axis=1)
        summed[1:] += np.einsum("m,mcs->cs", values[:n_members], by_member)
        loss, slopes = cross_entropy(summed, target, weights)
        gradient = np.r_[np.einsum("mcs,cs->m", by_member, slopes[1:]), slopes.sum(axis=1)]
        pull = penalties * (values - start)
        return (loss + pull @ (values - start) / 2) / n_samples, (gradient + pull) / n_samples

    bounds = [(0, None)] * n_members + [(None, None)] * n_classes
    options = {"ftol": 1e-7, "gtol": 1e-5, "maxiter": 200, "maxcor": 20}
    found = minimize(objective, start, jac=True, method="L-BFGS-B", bounds=bounds, options=options)
    return found.x[:n_members], found.x[n_members:]
