"""Output codes' definitions, written out pair by pair."""

from itertools import combinations, product
from math import comb

import numpy as np

LOSSES = {
    "hamming": lambda z: (1 - np.sign(z)) / 2,
    "hinge": lambda z: np.maximum(0, 1 - z),
    "exponential": lambda z: np.exp(-z),
    "squared": lambda z: (1 - z) ** 2,
    "logistic": lambda z: np.logaddexp(0, -z),
}


def distance(u, v):
    return sum((1 - int(a) * int(b)) / 2 for a, b in zip(u, v, strict=True))


def row_distances(code):
    return [distance(u, v) for u, v in combinations(code, 2)]


def column_distances(code):
    return [min(distance(u, v), distance(u, -v)) for u, v in combinations(code.T, 2)]


def exact_accuracy(code, error_rate):
    """Of Hamming decoding under independent errors, over every pattern of errors."""
    accuracy = 0.0
    for truth, flips in product(range(len(code)), product([1, -1], repeat=code.shape[1])):
        chance = np.prod([error_rate if flip < 0 else 1 - error_rate for flip in flips])
        distances = np.array([distance(code[truth] * flips, word) for word in code])
        nearest = np.flatnonzero(distances == distances.min())
        accuracy += chance * (truth in nearest) / len(nearest) / len(code)
    return accuracy


def plotkin_bound(n_classes, n_columns):
    """The largest minimum distance that the mean distance allows."""

    def allowed(d):
        pairs = (n_classes // 2) * ((n_classes + 1) // 2)
        return (d + d % 2) * comb(n_classes, 2) <= (n_columns + d % 2) * pairs

    return max(filter(allowed, range(n_columns + 1)))


def total_losses(code, outputs, loss):
    """Samples × classes, for outputs of shape (columns, samples)."""
    return np.array([LOSSES[loss](word[:, None] * outputs).sum(axis=0) for word in code]).T


def softmin(losses):
    scores = np.exp(losses.min(axis=1, keepdims=True) - losses)
    return scores / scores.sum(axis=1, keepdims=True)
