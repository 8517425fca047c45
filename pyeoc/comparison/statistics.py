"""Tests over data sets. `merits` has a row for each data set and a column for each estimator;
greater is better, and a failure is minus infinity."""

import warnings
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy import stats

from pyeoc._types import Floats

# Equal means of different folds' scores can differ in their last bits.
DECIMALS = 12
# Up to this many data sets, Wilcoxon's test tries every choice of signs, as SciPy's does.
_MAX_ENUMERATED = 13


class FriedmanResult(NamedTuple):
    statistic: float
    pvalue: float


def rank(merits: Floats) -> Floats:
    return stats.rankdata(-merits, axis=1)


def friedman(merits: Floats) -> FriedmanResult:
    if merits.shape[1] < 3 or len(merits) < 2:
        raise ValueError(
            "Friedman's test needs at least 3 estimators and 2 data sets; got "
            f"{merits.shape[1]} and {len(merits)}. Wilcoxon's test compares two estimators."
        )
    if (merits == merits[:, :1]).all():
        return FriedmanResult(0.0, 1.0)
    return FriedmanResult(*map(float, stats.friedmanchisquare(*rank(merits).T)))


def differences(first: Floats, second: Floats) -> Floats:
    """A difference against a failure is larger than any other."""
    gains = np.subtract(first, second, out=np.zeros(len(first)), where=first != second)
    largest = 1 + np.abs(gains[np.isfinite(gains)]).sum()
    return gains.clip(-largest, largest).round(DECIMALS)


def wilcoxon(gains: Floats) -> tuple[float, float]:
    if not gains.any():
        return 0.0, 1.0
    if 1 < len(gains) <= _MAX_ENUMERATED:
        # With ties, stats.wilcoxon would rank the gains again for each choice of signs.
        ranks = np.sign(gains) * (stats.rankdata(abs(gains)) - np.sum(gains == 0))
        pvalue = stats.permutation_test((ranks,), np.sum, permutation_type="samples").pvalue
        return float(min(ranks[ranks > 0].sum(), abs(ranks[ranks < 0].sum()))), float(pvalue)
    with warnings.catch_warnings():
        # Older versions of SciPy warn when ties make them approximate.
        warnings.filterwarnings("ignore", "Exact p-value|Sample size too small")
        result = stats.wilcoxon(gains)
    return float(result.statistic), float(result.pvalue)


def holm(pvalues: Floats) -> Floats:
    order = np.argsort(pvalues)
    adjusted = np.empty(len(pvalues))
    adjusted[order] = np.maximum.accumulate(pvalues[order] * np.arange(len(pvalues), 0, -1))
    return np.minimum(adjusted, 1)


def nemenyi_difference(n_estimators: int, n_datasets: int, alpha: float) -> float:
    quantile = stats.studentized_range.ppf(1 - alpha, n_estimators, np.inf) / np.sqrt(2)
    return float(quantile * np.sqrt(n_estimators * (n_estimators + 1) / (6 * n_datasets)))


def runs_without_difference(ranked: list[str], differing: set[frozenset[str]]) -> list[list[str]]:
    """The longest runs of two or more neighbours in rank, within which no pair differs."""
    runs, stop = [], 1
    for start in range(len(ranked)):
        covered = stop = max(stop, start + 1)
        while stop < len(ranked) and differing.isdisjoint(
            map(frozenset, combinations(ranked[start : stop + 1], 2))
        ):
            stop += 1
        if stop > covered:
            runs.append(ranked[start:stop])
    return runs
