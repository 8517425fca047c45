"""Predicting from a booster's trees, beside LightGBM itself."""

from functools import partial
from pathlib import Path

import lightgbm
import numpy as np

from bench.harness import Cell, Contest, main
from pyeoc.trees import AdditiveTrees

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
    booster = lightgbm.train(settings, data, ROUNDS)
    trees, rows = AdditiveTrees.from_lightgbm(booster), X[:n_rows]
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
]

if __name__ == "__main__":
    main(CELLS)
