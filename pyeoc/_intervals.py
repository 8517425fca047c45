"""Standard errors, intervals and tests that count groups and uneven weights.

A group of rows is one observation. Variances are cluster-robust, and few groups widen an interval
through Student's t.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, ndtri, stdtrit

from pyeoc._scores import Score
from pyeoc._types import Floats, Integers
from pyeoc.splitting.folds import deal_groups

_JACKKNIFE_BLOCKS = 20
_NEGLIGIBLE = 1e-12


@dataclass(frozen=True)
class Estimate:
    """A measured value, with its standard error and confidence interval."""

    value: float
    error: float
    interval: tuple[float, float]


@dataclass(frozen=True)
class Spread:
    """A weighted mean with its plain standard error, which may be zero."""

    mean: float
    error: float
    n_groups: float

    def critical_value(self, level: float) -> float:
        """The multiple of the error below which a deviation falls with probability `level`."""
        return float(stdtrit(max(self.n_groups - 1, 1), level))


def spread(values: NDArray[Any], weights: Floats | None, groups: Integers | None) -> Spread:
    """The mean of one value for each row. `n_groups` is Kish's effective number of groups."""
    fractions = _fractions(len(values), weights)
    mean = float(np.average(values, weights=weights))
    sizes, deviations = _by_group(fractions, groups), _by_group(fractions * (values - mean), groups)
    # A heavy group pulls the mean toward itself, which hides part of its deviation.
    variance = (deviations**2 / np.maximum(1 - sizes, _NEGLIGIBLE)).sum()
    return Spread(mean, float(np.sqrt(variance)), float(1 / (sizes**2).sum()))


def estimate_proportion(
    hits: NDArray[Any],
    weights: Floats | None = None,
    groups: Integers | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """A mean of values between 0 and 1, such as an accuracy.

    The interval is Wilson's, on the number of independent rows that would be as precise (Korn and
    Graubard, 1998).
    """
    n_rows = _effective_size(_fractions(len(hits), weights))
    found = spread(hits, weights, groups)
    value = min(max(found.mean, 0.0), 1.0)
    # Rows that are all right, or all wrong, show no variance; each group then counts once.
    size = value * (1 - value) / found.error**2 + 1 if found.error > _NEGLIGIBLE else found.n_groups
    size = min(size, n_rows) / _widening(found.n_groups, n_rows, confidence) ** 2
    low, high = wilson_interval(value * size, size, confidence)
    error = (high - low) / (2 * _normal(confidence))
    return Estimate(value, error, (min(low, value), max(high, value)))


def score_terms(
    score: Score,
    target: Integers,
    proba: Floats,
    weights: Floats | None = None,
    groups: Integers | None = None,
    predicted: Integers | None = None,
) -> tuple[Floats, Integers | None]:
    """A term for each row, whose weighted mean is the score, and the groups that vary together.

    A score that is no mean over rows, such as ROC AUC, gets the jackknife's pseudo-values.
    """
    if score.row_losses is not None:
        return score.row_losses(target, proba), groups
    codes = proba.argmax(axis=1) if predicted is None else predicted
    if score.name == "accuracy":
        return (codes == target).astype(np.float64), groups

    def on_rows(rows: Any) -> float:
        kept = None if weights is None else weights[rows]
        return score(target[rows], proba[rows], kept, codes[rows])

    blocks = deal_groups(target, groups, _JACKKNIFE_BLOCKS)
    return _pseudo_values(on_rows, blocks, weights), blocks


def compare_hits(
    hits: NDArray[np.bool_],
    other_hits: NDArray[np.bool_],
    weights: Floats | None = None,
    groups: Integers | None = None,
    confidence: float = 0.95,
) -> tuple[Estimate, float]:
    """The gain in accuracy of `hits` over `other_hits` on the same rows, and its p-value.

    On independent rows the interval is Agresti and Min's and the test is McNemar's exact one. Both
    take a group's net gain in place of a row's.
    """
    fractions = _fractions(len(hits), weights)
    differences = hits.astype(np.float64) - other_hits
    gain = float(np.average(differences, weights=weights))
    gains = _by_group(fractions * differences, groups)
    n = _effective_size(_by_group(fractions, groups))
    # Half a won and half a lost observation keep the interval from shrinking to a point.
    unit = n * (gains**2).sum() / np.abs(gains).sum() if gains.any() else 1.0
    centre = gain * n / (n + 2)
    error = float(np.sqrt(max(n**2 * (gains**2).sum() + unit**2 - n * gain * centre, unit**2)))
    error /= n + 2
    margin = _widening(n, _effective_size(fractions), confidence) * _normal(confidence) * error
    interval = max(-1.0, min(centre - margin, gain)), min(1.0, max(centre + margin, gain))
    return Estimate(gain, error, interval), _sign_test(gains)


def wilson_interval(
    n_right: float, n_samples: float, confidence: float = 0.95
) -> tuple[float, float]:
    """Wilson's interval for a proportion of independent rows."""
    z = _normal(confidence)
    centre, scale = n_right + z**2 / 2, n_samples + z**2
    margin = z * float(np.sqrt(max(n_right * (n_samples - n_right), 0) / n_samples + z**2 / 4))
    low, high, accuracy = (centre - margin) / scale, (centre + margin) / scale, n_right / n_samples
    # Rounding could otherwise leave an accuracy of 0 or 1 outside its own interval.
    return min(max(low, 0.0), accuracy), max(min(high, 1.0), accuracy)


def _widening(n_groups: float, n_rows: float, confidence: float) -> float:
    """How much wider an interval must be because its variance is judged from few groups."""
    few, many = stdtrit(np.maximum([n_groups - 1, n_rows - 1], 1), (1 + confidence) / 2)
    return max(float(few / many), 1.0)


def _pseudo_values(
    statistic: Callable[[Any], float], blocks: Integers, weights: Floats | None
) -> Floats:
    whole = statistic(slice(None))
    sizes = np.bincount(blocks, _fractions(len(blocks), weights))
    shifts = np.zeros(len(sizes))
    for block in np.flatnonzero((sizes > 0) & (sizes < sizes.sum())):
        shifts[block] = (whole - statistic(blocks != block)) * (1 - sizes[block]) / sizes[block]
    # The score is undefined without a block that holds a whole class.
    shifts = np.nan_to_num(shifts)
    return whole + (shifts - sizes @ shifts)[blocks]


def _sign_test(gains: Floats) -> float:
    """Two-sided, on as many gains of one size as have the same sum of sizes and of squares."""
    total = np.abs(gains).sum()
    if not total:
        return 1.0
    n = _effective_size(np.abs(gains))
    fewer = n * (total - abs(gains.sum())) / (2 * total)
    return min(1.0, 2 * float(betainc(n - fewer, fewer + 1, 0.5)))


def _normal(confidence: float) -> float:
    return float(ndtri((1 + confidence) / 2))


def _fractions(n_rows: int, weights: Floats | None) -> Floats:
    return np.full(n_rows, 1 / n_rows) if weights is None else weights / weights.sum()


def _by_group(values: Floats, groups: Integers | None) -> Floats:
    return values if groups is None else np.bincount(groups, values).astype(np.float64)


def _effective_size(weights: Floats) -> float:
    return float(weights.sum() ** 2 / (weights**2).sum())
