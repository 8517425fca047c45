"""Diversity in NumPy, with the pair counts on BLAS."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


def pair_tables(wrong: Array) -> tuple[Array, Array, Array, Array]:
    """The shares a, b, c and d of every pair."""
    failures = wrong.astype(np.float32, copy=False)
    d = (failures.T @ failures).astype(np.float64) / len(wrong)
    c = d.diagonal()[:, None] - d
    b = c.T
    return 1 - b - c - d, b, c, d


def pair_measure(tables: tuple[Array, Array, Array, Array], measure: str) -> Array:
    a, b, c, d = tables
    if measure == "disagreement":
        return b + c
    errors = d.diagonal()
    spread = np.sqrt(errors * (1 - errors))
    together, apart = a * d, b * c
    scale = together + apart if measure == "q" else np.outer(spread, spread)
    return np.divide(together - apart, scale, out=np.zeros_like(a), where=scale > 0)


def log_factors(wrong: Array, measure: str) -> tuple[Array, Array]:
    """The logarithms of the error rates and similarities; the latter's diagonal is zero."""
    tables = pair_tables(wrong)
    values = pair_measure(tables, measure)
    floor = 0.5 / len(wrong)
    pairs = np.log(np.maximum(1 - values if measure == "disagreement" else (1 + values) / 2, floor))
    np.fill_diagonal(pairs, 0)
    return np.log(np.maximum(tables[3].diagonal(), floor)), pairs


def pairwise_q(votes: Array, y: Array) -> Array:
    return pair_measure(pair_tables(votes != y[:, None]), "q")


def weighted_pairwise_q(votes: Array, y: Array, weights: Array) -> Array:
    roots = np.sqrt(weights / weights.mean(), dtype=np.float32)
    return pair_measure(pair_tables((votes != y[:, None]) * roots[:, None]), "q")


def entropy(votes: Array, y: Array) -> float:
    size = votes.shape[1]
    failures = np.einsum("sm->s", (votes != y[:, None]).view(np.uint8), dtype=np.uint16)
    return float(np.minimum(failures, size - failures).mean() / (size // 2))


def compound_correlation(votes: Array, y: Array) -> float:
    errors, pairs = log_factors(votes != y[:, None], "correlation")
    size = len(errors)
    return float(size / (size - 1) * np.exp(errors.mean() + pairs.sum() / (size * (size - 1))))


def kappa(votes: Array) -> float:
    columns = np.ascontiguousarray(votes.T, dtype=np.int16)
    n_classes = columns.max() + 1
    frequencies = np.array([np.bincount(c, minlength=n_classes) for c in columns]) / len(votes)
    by_chance = (frequencies @ frequencies.T)[np.triu_indices(len(columns), 1)]
    equal = (columns[i + 1 :] == column for i, column in enumerate(columns))
    observed = np.concatenate(
        [same.view(np.uint8).sum(axis=1, dtype=np.uint32) for same in equal]
    ) / len(votes)
    return float(np.mean((observed - by_chance) / (1 - by_chance)))


def summary(votes: Array, y: Array) -> list[float]:
    """The measures in pyeoc's order, and the oracle."""
    wrong = votes != y[:, None]
    size = votes.shape[1]
    tables = pair_tables(wrong)
    pairs = (pair_measure(tables, measure) for measure in ("q", "correlation"))
    q, correlation = ((values.sum() - values.trace()) / (size * (size - 1)) for values in pairs)
    f = np.arange(size + 1)
    failures = np.einsum("sm->s", wrong.view(np.uint8), dtype=np.uint16)
    shares = np.bincount(failures, minlength=size + 1) / len(y)
    error, split = shares @ f / size, shares @ (f * (size - f))
    double_fault = shares @ (f * (f - 1)) / (size * (size - 1))
    return [
        2 * split / (size * (size - 1)),
        double_fault,
        q,
        correlation,
        shares @ np.minimum(f, size - f) / (size // 2),
        split / size**2,
        1 - split / (size * (size - 1) * error * (1 - error)),
        error * (1 - error) - split / size**2,
        1 - double_fault / error,
        shares[1:] @ (size - f[1:]) / (size - 1) / (1 - shares[0]),
        kappa(votes),
        1 - shares[-1],
    ]
