"""Nearest neighbours by brute force, one query at a time."""

import numpy as np


def member_probabilities(
    train, y, queries, features, k, weights="uniform", groups=None, sample_weight=None
):
    """With `groups`, the queries are the training rows and each leaves its own group out."""
    train, queries = np.asarray(train, np.float64), np.asarray(queries, np.float64)
    row_weights = np.ones(len(y)) if sample_weight is None else sample_weight
    squared = np.zeros((len(queries), len(train)))
    for f in sorted(features):
        squared += (queries[:, f, None] - train[:, f]) ** 2
    result = np.zeros((len(queries), y.max() + 1))
    for q, distances in enumerate(squared):
        allowed = row_weights > 0
        if groups is not None:
            allowed &= groups != groups[q]
        rows = np.flatnonzero(allowed)
        nearest = rows[np.argsort(distances[rows], kind="stable")[:k]]
        votes = row_weights[nearest].astype(float)
        if weights == "distance":
            at_zero = distances[nearest] == 0
            votes = votes * at_zero if at_zero.any() else votes / np.sqrt(distances[nearest])
        np.add.at(result[q], y[nearest], votes / votes.sum())
    return result
