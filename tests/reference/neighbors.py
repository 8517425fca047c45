"""Nearest neighbours by brute force, one query at a time."""

import numpy as np


def nearest(train, queries, k, groups=None):
    """Distances and indices. With `groups`, the queries are the training rows."""
    train, queries = np.asarray(train, np.float64), np.asarray(queries, np.float64)
    squared = np.zeros((len(queries), len(train)))
    for f in range(train.shape[1]):
        squared += (queries[:, f, None] - train[:, f]) ** 2
    if groups is not None:
        squared[groups[:, None] == groups] = np.inf
    indices = np.argsort(squared, axis=1, kind="stable")[:, :k]
    return np.sqrt(np.take_along_axis(squared, indices, axis=1)), indices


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
        found = rows[np.argsort(distances[rows], kind="stable")[:k]]
        votes = row_weights[found].astype(float)
        if weights == "distance":
            at_zero = distances[found] == 0
            votes = votes * at_zero if at_zero.any() else votes / np.sqrt(distances[found])
        np.add.at(result[q], y[found], votes / votes.sum())
    return result
