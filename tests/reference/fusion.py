"""Each fusion rule, one row at a time. Votes and labels are codes below `n_classes`."""

from collections import defaultdict
from itertools import combinations

import numpy as np


def normalized(scores):
    scores = np.asarray(scores, dtype=float)
    scores = np.where(scores.any(axis=-1, keepdims=True), scores, 1)
    return scores / scores.sum(axis=-1, keepdims=True)


def softmax(logs):
    return normalized(np.exp(logs - logs.max(axis=-1, keepdims=True)))


def leaders(scores):
    return scores >= scores.max(axis=-1, keepdims=True) * (1 - 1e-12)


def majority_vote(votes, n_classes, member_weight=None):
    return normalized([np.bincount(row, member_weight, n_classes) for row in votes])


def cell_counts(votes, y, n_classes, weights):
    """The weight of each class, for each combination of these members' votes."""
    counts = defaultdict(lambda: np.zeros(n_classes))
    for row, label, weight in zip(votes.tolist(), y, weights, strict=True):
        counts[tuple(row)][label] += weight
    return counts


def group_probabilities(votes, y, queries, n_classes, weights, order=2):
    """Shape (queries, groups, classes)."""
    groups = []
    for group in combinations(range(votes.shape[1]), min(order, votes.shape[1])):
        counts = cell_counts(votes[:, group], y, n_classes, weights)
        cells = [tuple(row) for row in queries[:, group].tolist()]
        groups.append(
            [counts[c] if counts[c].any() else np.bincount(c, minlength=n_classes) for c in cells]
        )
    return normalized(groups).swapaxes(0, 1)


def pairwise_confusion(votes, y, queries, n_classes, weights, rule, order=2):
    groups = group_probabilities(votes, y, queries, n_classes, weights, order)
    return (groups if rule == "sum" else normalized(leaders(groups))).mean(axis=1)


def naive_bayes(votes, y, queries, n_classes, weights):
    sizes = np.bincount(y, weights, n_classes)
    with np.errstate(divide="ignore"):
        logs = np.tile(np.log(sizes / sizes.sum()), (len(queries), 1))
    for member in range(votes.shape[1]):
        counts = np.zeros((n_classes, n_classes))
        np.add.at(counts, (votes[:, member], y), weights)
        logs += np.log((counts[queries[:, member]] + 1 / n_classes) / (sizes + 1))
    return softmax(logs)


def fixed_rule(probabilities, rule, member_weight=None):
    probabilities = probabilities.astype(float)
    if rule == "product":
        return softmax(np.log(np.maximum(probabilities, 1e-300)).sum(axis=1))
    if rule == "sum":
        return normalized(np.average(probabilities, axis=1, weights=member_weight))
    reduce = {"minimum": np.min, "maximum": np.max, "median": np.median}[rule]
    return normalized(reduce(probabilities, axis=1))
