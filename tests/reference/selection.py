"""The objectives and the greedy search, slowly. Outputs are votes or probabilities, y is codes."""

from itertools import combinations

import numpy as np
from sklearn.metrics import average_precision_score, f1_score, roc_auc_score

from tests.reference import diversity
from tests.reference.fusion import leaders, winners

SCORES_OF_LABELS = ("accuracy", "balanced_accuracy", "f1")
MAXIMIZED = {*diversity.HIGHER, "roc_auc", *SCORES_OF_LABELS, "average_precision"}


def pcm_predictions(votes, y, n_classes, sample_weight):
    """Each sample is classified from the counts of all the others."""
    n_samples, n_members = votes.shape
    others = ~np.eye(n_samples, dtype=bool)
    truth = np.eye(n_classes)[y] * sample_weight[:, None]
    scores = np.zeros((n_samples, n_classes))
    for i, j in list(combinations(range(n_members), 2)) or [(0, 0)]:
        same_cell = (votes[:, [i]] == votes[:, i]) & (votes[:, [j]] == votes[:, j])
        counts = (same_cell & others) @ truth
        own = (np.eye(n_classes)[votes[:, i]] + np.eye(n_classes)[votes[:, j]]) / 2
        shared = leaders(counts) / leaders(counts).sum(axis=1, keepdims=True)
        scores += np.where(counts.any(axis=1, keepdims=True), shared, own)
    return winners(scores)


def value(name, outputs, y, weights, sample_weight=None):
    weights = np.asarray(weights, dtype=float)
    n_classes = outputs.shape[2] if outputs.ndim == 3 else max(outputs.max(), y.max()) + 1
    votes = outputs.argmax(axis=2) if outputs.ndim == 3 else outputs
    right = (votes == y[:, None])[:, weights > 0]
    w = np.ones(len(y)) if sample_weight is None else sample_weight
    if name in ("accuracy", "balanced_accuracy"):
        return 1 - value(name.replace("accuracy", "error"), outputs, y, weights, sample_weight)
    if name == "pcm_error":
        return np.average(pcm_predictions(votes[:, weights > 0], y, n_classes, w) != y, weights=w)
    one_hot = np.eye(n_classes)
    cube = one_hot[votes] if name == "vote_error" or outputs.ndim == 2 else outputs.astype(float)
    mean = np.einsum("smc,m->sc", cube, weights / weights.sum())
    wrong = winners(mean) != y
    if name in ("vote_error", "error"):
        return np.average(wrong, weights=w)
    present = np.unique(y[w > 0])
    if name == "balanced_error":
        return np.mean([np.average(wrong[y == c], weights=w[y == c]) for c in present])
    if name == "log_loss":
        return np.average(-np.log(np.maximum(mean[np.arange(len(y)), y], 1e-15)), weights=w)
    if name == "brier":
        squares = ((mean - one_hot[y]) ** 2).sum(axis=1)
        return np.average(squares, weights=w) / (2 if n_classes == 2 else 1)
    if name == "f1":
        labels = [1] if n_classes == 2 else np.union1d(present, winners(mean)[w > 0])
        return f1_score(y, winners(mean), labels=labels, average="macro", sample_weight=w)
    if name in ("roc_auc", "average_precision"):
        area = roc_auc_score if name == "roc_auc" else average_precision_score
        judged = [1] if n_classes == 2 else present
        return np.mean([area(y == c, mean[:, c].round(12), sample_weight=w) for c in judged])
    right = np.repeat(right, w.astype(int), axis=0)
    if name.endswith("kappa"):
        pairs = diversity.kappa(votes[:, weights > 0], w)[np.triu_indices(right.shape[1], 1)]
        return pairs.mean() if name == "kappa" else diversity.compound_of(right, (1 + pairs) / 2)
    if name.startswith("compound_"):
        return diversity.compound(right, name.removeprefix("compound_"))
    return diversity.score(right, name)


def loss(name, *arguments):
    return (-1 if name in MAXIMIZED else 1) * value(name, *arguments)


def first_lowest(losses):
    return int(np.argmax(np.asarray(losses) <= np.min(losses) + 1e-12))


def greedy(name, outputs, y, n_rounds, sample_weight=None, replace=True):
    """The member added in each round, and the loss after it."""
    counts, unit = np.zeros(outputs.shape[1]), np.eye(outputs.shape[1])
    path, losses = [], []
    for _ in range(n_rounds):
        candidates = np.flatnonzero(replace | (counts == 0))
        tried = [loss(name, outputs, y, counts + unit[m], sample_weight) for m in candidates]
        path.append(candidates[first_lowest(tried)])
        losses.append(min(tried))
        counts[path[-1]] += 1
    return path, np.array(losses)
