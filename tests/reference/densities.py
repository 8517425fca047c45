"""One QDC or Parzen member, straight from its definition."""

import numpy as np
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax


def qdc(X, y, weights, queries, n_classes, regularization, variances):
    varying = variances > 0
    X, queries = X[:, varying], queries[:, varying]
    scores = np.full((len(queries), n_classes), -np.inf)
    for c in np.unique(y[weights > 0]):
        rows, w = X[y == c], weights[y == c]
        mean = w @ rows / w.sum()
        scatter = (w * (rows - mean).T) @ (rows - mean)
        prior = regularization * np.diag(variances[varying])
        covariance = (scatter + prior) / (w.sum() + regularization)
        distances = ((queries - mean) @ np.linalg.inv(covariance) * (queries - mean)).sum(axis=1)
        scores[:, c] = np.log(w.sum()) - (np.linalg.slogdet(covariance)[1] + distances) / 2
    return softmax(scores, axis=1)


def variances(X, weights):
    spread = np.average((X - np.average(X, 0, weights)) ** 2, 0, weights)
    return np.where(np.ptp(X[weights > 0], axis=0) > 0, spread, 0)


def parzen(X, y, weights, queries, n_classes, bandwidth):
    X, y, weights = X[weights > 0], y[weights > 0], weights[weights > 0]
    distances = cdist(queries, X, "sqeuclidean")
    exponents = (distances.min(axis=1, keepdims=True) - distances) / (2 * bandwidth**2)
    scores = np.full((len(queries), n_classes), -np.inf)
    for c in np.unique(y):
        scores[:, c] = logsumexp(exponents[:, y == c], axis=1, b=weights[y == c])
    return softmax(scores, axis=1)


def leave_groups_out(member, X, y, weights, groups):
    """`member(X, y, weights, queries)` refitted without each group in turn."""
    parts = {
        group: iter(member(X, y, weights * (groups != group), X[groups == group]))
        for group in np.unique(groups)
    }
    return np.array([next(parts[group]) for group in groups])
