"""Distributions of features, each chosen to break a shortcut of the neighbour search."""

import numpy as np

N_TRAIN, N_QUERIES = 700, 70


def with_outlier(rng, shape):
    X = rng.normal(size=shape)
    X[[5, -1], 0] = 1e30
    return X


def far_queries(rng, shape):
    X = rng.normal(size=shape)
    X[-N_QUERIES:] *= np.geomspace(1, 1e6, N_QUERIES)[:, None]
    return X


def corners(rng, shape):
    """Rows of one length, and queries around the length at which narrow sums would wrap."""
    X = rng.choice([-1, 0, 1], shape, p=[0.45, 0.1, 0.45]) + rng.normal(size=shape) / 50
    X[-N_QUERIES:] = -X[:N_QUERIES] * np.linspace(1, 1.6, N_QUERIES)[:, None]
    return X


FEATURES = {
    "normal": lambda rng, shape: rng.normal(size=shape),
    "offset_float32": lambda rng, shape: (rng.random(shape) + 1e4).astype(np.float32),
    "offset_float64": lambda rng, shape: rng.random(shape) + 1e14,
    "one_huge_feature": lambda rng, shape: rng.random(shape) * np.r_[1e6, np.ones(shape[1] - 1)],
    "unscaled": lambda rng, shape: rng.normal(size=shape) * np.geomspace(0.02, 1, shape[1]),
    "far_clusters": lambda rng, shape: rng.random(shape) + 1e9 * rng.integers(0, 2, (shape[0], 1)),
    "heavy_tails": lambda rng, shape: rng.standard_cauchy(shape) ** 3,
    "outlier": with_outlier,
    "far_queries": far_queries,
    "corners": corners,
    "integers": lambda rng, shape: rng.integers(0, 3, shape).astype(float),
    "tenths": lambda rng, shape: rng.integers(0, 4, shape) * 0.1,
    "copies": lambda rng, shape: rng.normal(size=(20, shape[1]))[rng.integers(0, 20, shape[0])],
    "mostly_zero": lambda rng, shape: rng.random(shape) * (rng.random(shape) < 0.01),
    "all_equal": lambda rng, shape: np.full(shape, 0.3),
    "last_bits": lambda rng, shape: 0.71259 + rng.integers(0, 9, shape) * 2.0**-53,
    "underflowing": lambda rng, shape: rng.normal(size=shape) * 1e-162,
    "huge": lambda rng, shape: rng.normal(size=shape) * 1e150,
}
