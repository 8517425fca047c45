"""Kuncheva's evolutionary algorithm in NumPy, a whole population at a time."""

import numpy as np
from numpy.typing import NDArray


def _hamming(codes: NDArray[np.float32]) -> NDArray[np.floating]:
    count, n_classes, n_columns = codes.shape
    flipped = np.ascontiguousarray(codes.transpose(0, 2, 1))
    rows = (codes @ flipped).reshape(count, -1)
    columns = np.abs(flipped @ codes).reshape(count, -1)
    rows[:, :: n_classes + 1] = -n_columns
    columns[:, :: n_columns + 1] = 0
    return (n_columns - rows.max(axis=1) + n_classes - columns.max(axis=1)) / 2


def _diversity(codes: NDArray[np.float32]) -> NDArray[np.floating]:
    _, n_classes, n_columns = codes.shape
    sums = np.ones(n_classes, dtype=np.float32) @ codes
    rows = (n_classes**2 - sums**2).sum(axis=1) / (2 * n_classes * (n_classes - 1) * n_columns)
    products = np.abs(codes.transpose(0, 2, 1) @ codes).sum(axis=(1, 2)) - n_classes * n_columns
    columns = (1 - products / (n_columns * (n_columns - 1) * n_classes)) / 2
    return (rows + columns) / 2


def evolve(n_classes: int, n_columns: int, criterion: str, seed: int) -> float:
    """The best score after 100 generations of 10, mutating with probability 0.15."""
    rng = np.random.default_rng(seed)
    score = {"hamming": _hamming, "diversity": _diversity}[criterion]
    codes = rng.choice(np.array([-1, 1], dtype=np.float32), (10, n_classes, n_columns))
    scores = score(codes)
    for _ in range(100):
        offspring = codes * np.sign(rng.random(codes.shape, dtype=np.float32) - np.float32(0.15))
        codes = np.concatenate([codes, offspring])
        scores = np.concatenate([scores, score(offspring)])
        best = np.argsort(-scores, kind="stable")[:10]
        codes, scores = codes[best], scores[best]
    return float(scores[0])
