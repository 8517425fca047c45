"""The selection objectives in NumPy. Each scores a float32 matrix of subsets, mostly on BLAS."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bench.peers.diversity import log_factors, pair_measure, pair_tables

Array = NDArray[Any]
Losses = Callable[[Array], Array]

_LARGEST_TABLE = 2e8


def rival_leads(scores: Array, y: Array) -> Array:
    """Members x rivals x samples: each wrong class's score less the true one's, and a tie-break."""
    n_samples, _, n_classes = scores.shape
    rows = np.arange(n_samples)
    rivals = (y + np.arange(1, n_classes)[:, None]) % n_classes
    leads = scores[rows, :, rivals] - scores[rows, :, y]
    leads += np.where(rivals < y, np.float32(1e-6), np.float32(-1e-6))[:, :, None]
    return np.ascontiguousarray(leads.transpose(2, 0, 1))


def error(scores: Array, y: Array) -> Losses:
    # Blocks of samples keep the products in the cache.
    step = max(64, 10_000 // scores.shape[2])
    blocks = [rival_leads(scores[i : i + step], y[i : i + step]) for i in range(0, len(y), step)]

    def losses(subsets: Array) -> Array:
        return np.sum([count_lost(np.tensordot(subsets, b, 1)) for b in blocks], axis=0) / len(y)

    return losses


def count_lost(leads: Array) -> Array:
    worst = leads[:, 0] if leads.shape[1] == 1 else leads.max(axis=1)
    return np.count_nonzero(worst > 0, axis=1)


def vote_error(votes: Array, y: Array) -> Losses:
    n_classes = max(votes.max(), y.max()) + 1
    if votes.size * n_classes <= _LARGEST_TABLE:
        return error(np.eye(n_classes, dtype=np.float32)[votes], y)
    cells = np.ascontiguousarray(votes.T) + n_classes * np.arange(len(y))

    def one(subset: Array) -> float:
        counts = np.bincount(cells[subset > 0].ravel(), minlength=len(y) * n_classes)
        return float(np.mean(counts.reshape(len(y), -1).argmax(axis=1) != y))

    return lambda subsets: np.array([one(subset) for subset in subsets])


def pcm_error(votes: Array, y: Array) -> Losses:
    n_classes = max(votes.max(), y.max()) + 1
    first, second = np.triu_indices(votes.shape[1], 1)
    one_hot = np.eye(n_classes, dtype=np.float32)
    shares = np.empty((len(first), len(y), n_classes), dtype=np.float32)
    for pair, (i, j) in enumerate(zip(first, second, strict=True)):
        keys = (votes[:, i] * n_classes + votes[:, j]) * n_classes + y
        counts = np.bincount(keys, minlength=n_classes**3).reshape(-1, n_classes)
        left_out = (counts[:, None] - one_hot).reshape(-1, n_classes)
        own = np.repeat((one_hot[:, None] + one_hot).reshape(-1, n_classes) > 0, n_classes, axis=0)
        most = left_out.max(axis=1, keepdims=True)
        leaders = np.where(most > 0, left_out == most, own)
        shares[pair] = (leaders / leaders.sum(axis=1, keepdims=True))[keys]
    of_pairs = error(shares.swapaxes(0, 1), y)
    return lambda subsets: of_pairs(subsets[:, first] * subsets[:, second])


def _pair_means(subsets: Array, pairs: Array) -> Array:
    size = subsets.sum(axis=1)
    return np.einsum("pm,pm->p", subsets @ pairs, subsets) / (size * (size - 1))


def q(votes: Array, y: Array) -> Losses:
    pairs = pair_measure(pair_tables(votes != y[:, None]), "q").astype(np.float32)
    np.fill_diagonal(pairs, 0)
    return lambda subsets: _pair_means(subsets, pairs)


def compound_correlation(votes: Array, y: Array) -> Losses:
    errors, pairs = (x.astype(np.float32) for x in log_factors(votes != y[:, None], "correlation"))

    def losses(subsets: Array) -> Array:
        size = subsets.sum(axis=1)
        return size / (size - 1) * np.exp(subsets @ errors / size + _pair_means(subsets, pairs))

    return losses


def entropy(votes: Array, y: Array) -> Losses:
    wrong = (votes != y[:, None]).astype(np.float32).T

    def losses(subsets: Array) -> Array:
        size, failures = subsets.sum(axis=1), subsets @ wrong
        return -np.minimum(failures, size[:, None] - failures).mean(axis=1) / (size // 2)

    return losses


def true_class(probabilities: Array, y: Array) -> Array:
    """Members x samples."""
    return np.ascontiguousarray(probabilities[np.arange(len(y)), :, y].T)


def mean_log_loss(means: Array) -> Array:
    return -np.log(np.maximum(means, 1e-15, out=means), out=means).mean(axis=1)


def log_loss(probabilities: Array, y: Array) -> Losses:
    truth = true_class(probabilities, y)
    return lambda subsets: mean_log_loss(subsets / subsets.sum(axis=1, keepdims=True) @ truth)


def residuals(probabilities: Array, y: Array) -> tuple[Array, float]:
    """Members x (samples x classes), and what turns their products into Brier scores."""
    by_member = np.ascontiguousarray(probabilities.swapaxes(0, 1))
    by_member[:, np.arange(len(y)), y] -= 1
    scale = (0.5 if probabilities.shape[2] == 2 else 1) / len(y)
    return by_member.reshape(len(by_member), -1), scale


def brier(probabilities: Array, y: Array) -> Losses:
    rows, scale = residuals(probabilities, y)
    gram = rows @ rows.T * scale
    return lambda subsets: np.einsum("pm,pm->p", subsets @ gram, subsets) / subsets.sum(axis=1) ** 2


def class_scores(probabilities: Array) -> Array:
    """Members x judged classes x samples."""
    judged = probabilities[:, :, 1:] if probabilities.shape[2] == 2 else probabilities
    return np.ascontiguousarray(judged.transpose(1, 2, 0))


def mean_auc(scores: Array, y: Array) -> Array:
    """Of ensembles x judged classes x samples."""
    n_judged = scores.shape[1]
    areas = np.zeros(len(scores))
    for c in range(n_judged):
        positive = y == c + (n_judged == 1)
        highs, lows = (
            np.sort(scores[:, c].compress(side, axis=1)) for side in (positive, ~positive)
        )
        for i, (high, low) in enumerate(zip(highs, lows, strict=True)):
            wins = low.searchsorted(high).sum() + low.searchsorted(high, "right").sum()
            areas[i] += wins / (2 * len(high) * len(low))
    return areas / n_judged


def roc_auc(probabilities: Array, y: Array) -> Losses:
    scores = class_scores(probabilities)
    return lambda subsets: -mean_auc(np.tensordot(subsets, scores, 1), y)
