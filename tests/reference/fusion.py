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


def winners(scores):
    return leaders(scores).argmax(axis=-1)


def majority_vote(votes, n_classes, member_weight=None):
    return normalized([np.bincount(row, member_weight, n_classes) for row in votes])


def cell_counts(votes, y, n_classes, weights):
    """The weight of each class, for each combination of these members' votes."""
    counts = defaultdict(lambda: np.zeros(n_classes))
    for row, label, weight in zip(votes.tolist(), y, weights, strict=True):
        counts[tuple(row)][label] += weight
    return counts


def tuple_probabilities(votes, y, queries, n_classes, weights, order=2):
    """Shape (queries, tuples, classes)."""
    tuples = []
    for members in combinations(range(votes.shape[1]), min(order, votes.shape[1])):
        counts = cell_counts(votes[:, members], y, n_classes, weights)
        cells = [tuple(row) for row in queries[:, members].tolist()]
        tuples.append(
            [counts[c] if counts[c].any() else np.bincount(c, minlength=n_classes) for c in cells]
        )
    return normalized(tuples).swapaxes(0, 1)


def pairwise_confusion(votes, y, queries, n_classes, weights, rule, order=2):
    tuples = tuple_probabilities(votes, y, queries, n_classes, weights, order)
    return (tuples if rule == "sum" else normalized(leaders(tuples))).mean(axis=1)


def naive_bayes(votes, y, queries, n_classes, weights):
    sizes = np.bincount(y, weights, n_classes)
    with np.errstate(divide="ignore"):
        logs = np.tile(np.log(sizes / sizes.sum()), (len(queries), 1))
    for member in range(votes.shape[1]):
        counts = np.zeros((n_classes, n_classes))
        np.add.at(counts, (votes[:, member], y), weights)
        logs += np.log((counts[queries[:, member]] + 1 / n_classes) / (sizes + 1))
    return softmax(logs)


def fixed_rule(probabilities, rule, member_weight=None, fallback="mean"):
    results = reduced(probabilities, rule, member_weight)
    if fallback == "mean":
        means = reduced(probabilities, "sum", member_weight)
        for result, mean, tied in zip(results, means, leaders(results), strict=True):
            result[tied] = result[tied].sum() * mean[tied] / mean[tied].sum()
    return results


def reduced(probabilities, rule, member_weight):
    probabilities = probabilities.astype(float)
    if rule == "product":
        return softmax(np.log(np.maximum(probabilities, 1e-300)).sum(axis=1))
    if rule == "sum":
        return normalized(np.average(probabilities, axis=1, weights=member_weight))
    reduce = {"minimum": np.min, "maximum": np.max, "median": np.median}[rule]
    return normalized(reduce(probabilities, axis=1))


def behavior_knowledge_space(votes, y, queries, n_classes, weights):
    counts = cell_counts(votes, y, n_classes, weights)
    cells = [counts[tuple(row)] for row in queries.tolist()]
    plurality = majority_vote(queries, n_classes)
    clear = [[cell.any() and leaders(cell).sum() == 1] for cell in cells]
    return np.where(clear, normalized(cells), plurality)


def wilson_interval(count, total, z=1.959963984540054):
    share = count / total
    reach = z * np.sqrt(share * (1 - share) / total + z**2 / (4 * total**2))
    return (share + z**2 / (2 * total) + np.array([-reach, reach])) / (1 + z**2 / total)


def wernecke(votes, y, queries, n_classes, weights, fallback="mean"):
    counts = cell_counts(votes, y, n_classes, weights)
    scores = np.zeros((len(queries), n_classes))
    for row, score in zip(queries.tolist(), scores, strict=True):
        cell = counts[tuple(row)]
        if cell.any():
            low, high = wilson_interval(cell, cell.sum())
            if low[cell.argmax()] > np.delete(high, cell.argmax()).max():
                score[:] = cell
                continue
        if fallback == "mean":
            score[:] = np.bincount(row, minlength=n_classes)
            continue
        for member, vote in enumerate(row):
            gave = weights * (votes[:, member] == vote)
            right = gave[y == vote].sum() / gave.sum() if gave.any() else 0
            score[vote] = max(score[vote], right + 1e-12)
    return normalized(scores)


def decision_templates(probabilities, y, queries, n_classes, weights):
    distances = np.full((len(queries), n_classes), np.inf)
    scatter = 0
    for label in np.unique(y[weights > 0]):
        own = y == label
        template = np.average(probabilities[own], axis=0, weights=weights[own])
        distances[:, label] = ((queries - template) ** 2).sum(axis=(1, 2))
        scatter += weights[own] @ ((probabilities[own] - template) ** 2).sum(axis=(1, 2))
    return softmax(-distances / (scatter / weights.sum()))


def cross_fitted_tuples(votes, y, n_classes, weights, n_folds, order=2):
    """Each row's pair probabilities, from counts on the other folds. All weights are positive."""
    folds = np.argsort(np.argsort(y, kind="stable")) % n_folds
    rows = [None] * len(y)
    for fold in range(n_folds):
        rest, held = folds != fold, np.flatnonzero(folds == fold)
        tuples = tuple_probabilities(
            votes[rest], y[rest], votes[held], n_classes, weights[rest], order
        )
        for row, probabilities in zip(held, tuples, strict=True):
            rows[row] = probabilities
    return np.array(rows)
