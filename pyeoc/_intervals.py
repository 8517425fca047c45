"""Standard errors, intervals and tests that count groups and uneven weights.

A group of rows is one observation. Variances are cluster-robust, and few groups widen an interval
through Student's t.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import betainc, expit, logit, ndtri, stdtrit

from pyeoc._scores import Score
from pyeoc.splitting.folds import deal_groups

Floats = NDArray[np.float64]
Integers = NDArray[np.integer[Any]]

_JACKKNIFE_BLOCKS = 20
_CLASS_AVERAGES = ("roc_auc", "average_precision", "balanced_accuracy", "f1")
# The loss of a confident mistake: the log loss of giving the true class 5%.
_LARGE_LOSS = 3.0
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
    return _bounded(spread(hits, weights, groups), n_rows, confidence)


def estimate_score(
    score: Score,
    target: Integers,
    proba: Floats,
    weights: Floats | None = None,
    groups: Integers | None = None,
    predicted: Integers | None = None,
    confidence: float = 0.95,
) -> Estimate:
    """Any score of these answers. `predicted` replaces the most probable classes."""
    terms, units = score_terms(score, target, proba, weights, groups, predicted)
    if np.isnan(terms).any():
        return Estimate(np.nan, np.nan, (np.nan, np.nan))
    if score.name == "accuracy":
        return estimate_proportion(terms, weights, units, confidence)
    found, fractions = spread(terms, weights, units), _fractions(len(target), weights)
    if score.name in _CLASS_AVERAGES:
        totals = np.bincount(target, weights)
        return _class_average(
            found, fractions / np.where(totals, totals, 1)[target], groups, confidence
        )
    if score.row_losses is not None:
        ceiling = np.inf if score.name == "log_loss" else 1.0 if proba.shape[1] == 2 else 2.0
        return _mean_loss(found, _effective_size(fractions), ceiling, confidence)
    # Rows that all score alike do not show that the next one will.
    error = found.error if found.error > _NEGLIGIBLE else 1 / (found.n_groups + 2)
    margin = found.critical_value((1 + confidence) / 2) * error
    return Estimate(found.mean, error, (found.mean - margin, found.mean + margin))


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


def _bounded(
    found: Spread, n_rows: float, confidence: float, n_groups: float | None = None
) -> Estimate:
    value = min(max(found.mean, 0.0), 1.0)
    fewest = found.n_groups if n_groups is None else n_groups
    size = value * (1 - value) / found.error**2 + 1 if found.error > _NEGLIGIBLE else fewest
    size = min(size, n_rows) / _widening(found.n_groups, n_rows, confidence) ** 2
    low, high = wilson_interval(value * size, size, confidence)
    error = (high - low) / (2 * _normal(confidence))
    return Estimate(value, error, (min(low, value), max(high, value)))


def _class_average(
    found: Spread, balanced: Floats, groups: Integers | None, confidence: float
) -> Estimate:
    """For a score in which each class counts alike, so that the rare ones bound its precision."""
    sizes = _effective_size(balanced), _effective_size(_by_group(balanced, groups))
    wilson = _bounded(found, sizes[0], confidence, sizes[1])
    value, (low, high) = wilson.value, wilson.interval
    if _NEGLIGIBLE < value < 1 - _NEGLIGIBLE:
        # The spread of such a score shrinks toward the ends faster than a proportion's does.
        margin = found.critical_value((1 + confidence) / 2) * found.error / (value * (1 - value))
        ends = expit(logit(value) + np.array([-margin, margin]))
        low, high = min(low, float(ends[0])), max(high, float(ends[1]))
    return Estimate(value, wilson.error, (low, high))


def _mean_loss(found: Spread, n_rows: float, ceiling: float, confidence: float) -> Estimate:
    """Losses are skewed: rare mistakes carry much of the mean, and the rows may hold none."""
    n = n_rows if found.error > _NEGLIGIBLE else found.n_groups
    error = float(np.hypot(found.error, min(_LARGE_LOSS, ceiling) / (n + 2)))
    margin = found.critical_value((1 + confidence) / 2) * error
    # The interval is symmetric in the logarithm, until its margin reaches the mean.
    factor = float(np.exp(margin / max(found.mean, margin)))
    low = found.mean / factor if margin < found.mean else 0.0
    high = min(max(found.mean * factor, found.mean + margin), ceiling)
    return Estimate(found.mean, error, (low, high))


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
