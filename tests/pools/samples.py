"""Seeded features for the density pools' tests."""

import numpy as np


def blobs(n_samples, n_features, n_classes, seed=0):
    """Overlapping classes of different shapes and sizes."""
    rng = np.random.default_rng(seed)
    others = rng.zipf(1.5, n_samples - n_classes) % n_classes
    y = rng.permutation(np.r_[np.arange(n_classes), others])
    spreads = rng.uniform(0.7, 1.4, (n_classes, n_features))
    centers = rng.normal(size=(n_classes, n_features)) * 1.5 / np.sqrt(n_features)
    return centers[y] + spreads[y] * rng.normal(size=(len(y), n_features)), y
