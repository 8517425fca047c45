"""Predicting from a booster's trees, beside LightGBM itself."""

from functools import partial
from pathlib import Path

import lightgbm
import numpy as np
from scipy import sparse

from bench.harness import Cell, Contest, main
from pyeoc.trees.additive import AdditiveTrees, Matrix

TRAINING_ROWS, FEATURES, ROUNDS = 3000, 30, 300


def booster_contest(n_leaves: int, n_categories: int, n_rows: int, _: Path | None) -> Contest:
    """A table with categories also has gaps."""
    rng = np.random.default_rng(0)
    X = rng.normal(size=(TRAINING_ROWS + n_rows, FEATURES))
    X[:, :n_categories] = rng.integers(40, size=(len(X), n_categories))
    y = np.sin(X).sum(axis=1) + X[:, -1] * X[:, -2] + rng.normal(size=len(X)) > 0
    X[rng.random(X.shape) < 0.1 * (n_categories > 0)] = np.nan
    data = lightgbm.Dataset(X[n_rows:], y[n_rows:], categorical_feature=list(range(n_categories)))
    settings = {"objective": "binary", "num_leaves": n_leaves, "verbose": -1}
    return _contest(lightgbm.train(settings, data, ROUNDS), X[:n_rows])


def sparse_contest(_: Path | None) -> Contest:
    """Rows of 60 word counts among 20,000 words."""
    rng = np.random.default_rng(0)
    words = rng.zipf(1.2, size=(TRAINING_ROWS + 20_000, 60)) % 20_000
    X = sparse.csr_matrix((np.ones(words.size), words.ravel(), 60 * np.arange(len(words) + 1)))
    X.sum_duplicates()
    data = lightgbm.Dataset(X[:TRAINING_ROWS], np.sin(words[:TRAINING_ROWS]).sum(axis=1))
    booster = lightgbm.train({"verbose": -1}, data, ROUNDS)
    return _contest(booster, X[TRAINING_ROWS:])


def _contest(booster: lightgbm.Booster, rows: Matrix) -> Contest:
    trees = AdditiveTrees.from_lightgbm(booster)
    return Contest(
        lambda: trees.raw_scores(rows)[:, 0],
        {"LightGBM": lambda: booster.predict(rows, raw_score=True)},
        np.array_equal,
    )


CELLS = [
    Cell("300 trees of 31 leaves, 20,000 rows", partial(booster_contest, 31, 0, 20_000)),
    Cell("300 trees of 4 leaves, 20,000 rows", partial(booster_contest, 4, 0, 20_000)),
    Cell(
        "300 trees with categories and gaps, 20,000 rows", partial(booster_contest, 31, 8, 20_000)
    ),
    Cell("300 trees with categories and gaps, one row", partial(booster_contest, 31, 8, 1)),
    Cell("300 trees on sparse text, 20,000 rows", sparse_contest),
]

if __name__ == "__main__":
    main(CELLS)
