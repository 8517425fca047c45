"""Small LightGBM boosters, and rows that try each kind of split."""

import lightgbm
import numpy as np

N_LEVELS = 3000


def table(n, seed):
    """Three numbers, of which one has gaps and one many zeros, and two categories."""
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, 5))
    X[:, 2] *= rng.random(n) < 0.6
    X[:, 3] = rng.integers(6, size=n)
    X[:, 4] = rng.integers(150, size=n) * (N_LEVELS // 150)
    score = X[:, :2].sum(axis=1) + (X[:, 2] == 0) + X[:, 3] % 2 + 2 * np.sin(X[:, 4])
    X[rng.random(n) < 0.2, 1] = np.nan
    X[rng.random(n) < 0.1, 3] = np.nan
    return X, score


def train(n_classes=2, rounds=12, seed=0, **parameters):
    X, score = table(1500, seed)
    y = np.digitize(score, np.quantile(score, np.arange(1, n_classes) / n_classes))
    task = {"objective": "multiclass", "num_class": n_classes} if n_classes > 2 else {}
    settings = {"objective": "binary", "verbose": -1, "num_threads": 1, "min_data_per_group": 5}
    data = lightgbm.Dataset(X, y, categorical_feature=[3, 4])
    return lightgbm.train(settings | task | parameters, data, rounds)


def awkward_rows(trees):
    """Rows with values at and beside the thresholds, and with every kind of odd value."""
    rng = np.random.default_rng(1)
    X = table(2000, 2)[0]
    for split in np.flatnonzero(trees.level_counts == 0):
        at = trees.thresholds[split]
        beside = [np.nextafter(at, -np.inf), at, np.nextafter(at, np.inf)]
        X[rng.integers(len(X), size=3), trees.features[split]] = beside
    zero = float(np.float32(1e-35))
    odd = [np.nan, np.inf, -np.inf, 0, -0.0, zero, -zero, 1e-40, -1, -0.5, 2.5, N_LEVELS, 1e12]
    return np.where(rng.random(X.shape) < 0.15, rng.choice(odd, X.shape), X)
