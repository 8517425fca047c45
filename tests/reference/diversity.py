"""The diversity measures, straight from their definitions. `right` is samples x members."""

from itertools import combinations

import numpy as np

HIGHER = {"disagreement", "entropy", "kohavi_wolpert", "generalized", "coincident_failure"}


def pair(first, second, name):
    a, b = np.mean(first & second), np.mean(first & ~second)
    c, d = np.mean(~first & second), np.mean(~first & ~second)
    if name == "disagreement":
        return b + c
    if name == "double_fault":
        return d
    if name not in ("q", "correlation"):
        return score(np.column_stack([first, second]), name)
    scale = a * d + b * c if name == "q" else np.sqrt((a + b) * (c + d) * (a + c) * (b + d))
    return (a * d - b * c) / scale if scale else float(np.array_equal(first, second))


def pairwise(right, name):
    return np.array([[pair(first, second, name) for second in right.T] for first in right.T])


def score(right, name):
    size = right.shape[1]
    if name in ("disagreement", "double_fault", "q", "correlation"):
        return np.mean([pair(first, second, name) for first, second in combinations(right.T, 2)])
    hits, p = right.sum(axis=1), right.mean()
    i = np.arange(size + 1)
    q = np.bincount(size - hits, minlength=size + 1) / len(right)
    if name == "entropy":
        return np.minimum(hits, size - hits).mean() / (size - np.ceil(size / 2))
    if name == "kohavi_wolpert":
        return np.mean(hits * (size - hits)) / size**2
    if name == "interrater_agreement":
        scale = size * (size - 1) * p * (1 - p)
        return 1 - np.mean(hits * (size - hits)) / scale if scale else 1.0
    if name == "difficulty":
        return np.var(hits / size)
    if p == 1:
        return 0.0
    if name == "generalized":
        return 1 - (i * (i - 1) @ q / (size * (size - 1))) / (i @ q / size)
    return (size - i[1:]) @ q[1:] / (size - 1) / (1 - q[0])


def kappa(votes, sample_weight=None):
    """Cohen's kappa of the labels of every two members."""
    certain = votes[:, :, None] == np.unique(votes)
    frequencies = np.average(certain, axis=0, weights=sample_weight)
    by_chance = frequencies @ frequencies.T
    observed = np.average(votes[:, :, None] == votes[:, None], axis=0, weights=sample_weight)
    return np.divide(
        observed - by_chance, 1 - by_chance, np.ones_like(observed), where=by_chance < 1
    )


def compound(right, name):
    values = np.array([pair(first, second, name) for first, second in combinations(right.T, 2)])
    if name in HIGHER:
        values = 1 - values
    elif name in ("q", "correlation", "interrater_agreement"):
        values = (1 + values) / 2
    return compound_of(right, values)


def compound_of(right, values):
    """From the pairs' similarities."""
    n_samples, size = right.shape

    def geometric_mean(factors):
        return np.exp(np.log(np.maximum(factors, 0.5 / n_samples)).mean())

    return size / (size - 1) * geometric_mean(1 - right.mean(axis=0)) * geometric_mean(values)
