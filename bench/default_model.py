"""The default classifier on one row and on a very wide table, and a blend by a metric function."""

from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import matthews_corrcoef

from bench.harness import Cell, Contest, main, nearly_same_answer
from pyeoc import EnsembleClassifier


def mixed_table(n_rows: int, seed: int = 0) -> tuple[pd.DataFrame, Any]:
    """35 numbers, some with gaps, 14 categories of 3 to 3,000 levels, and a date."""
    rng = np.random.default_rng(seed)
    numbers = rng.normal(size=(35, n_rows))
    score = numbers[1] * numbers[2] + numbers[4] - np.abs(numbers[5]) + rng.logistic(size=n_rows)
    numbers[::3][rng.random((12, n_rows)) < 0.02] = np.nan
    columns: dict[str, Any] = {f"number {i}": values for i, values in enumerate(numbers)}
    for i in range(14):
        n_levels = (3, 10, 50, 3000)[i % 4]
        codes = rng.integers(n_levels, size=n_rows)
        columns[f"text {i}"] = np.array([f"level {k}" for k in range(n_levels)], object)[codes]
        score += (i < 5) * np.random.default_rng(i).normal(0, 0.5, n_levels)[codes]
    days = rng.integers(1000, size=n_rows).astype("timedelta64[D]")
    return pd.DataFrame(columns | {"date": np.datetime64("2020-01-01") + days}), score > 0


def one_row(_: Path | None) -> Contest:
    X, y = mixed_table(3000)
    X = X.iloc[:, np.r_[:12, 35:43]]
    ours = EnsembleClassifier(random_state=0).fit(X, y)
    # LightGBM needs its text as categories, which is not counted in its time.
    typed = X.astype(dict.fromkeys(X.columns[12:], "category"))
    theirs = LGBMClassifier(verbose=-1).fit(typed, y)
    row, typed_row = X[:1], typed[:1]
    return Contest(
        lambda: ours.predict_proba(row),
        {"LGBMClassifier": lambda: theirs.predict_proba(typed_row)},
        lambda a, b: a.shape == b.shape,
    )


def wide_fit(_: Path | None) -> Contest:
    X, y = make_classification(
        400, 20_000, n_informative=10, n_redundant=20, class_sep=2, random_state=0
    )
    ours, forest = EnsembleClassifier(random_state=0), RandomForestClassifier(n_jobs=-1)
    return Contest(
        lambda: ours.fit(X[:100], y[:100]),
        {"a forest of 100": lambda: forest.set_params(random_state=0).fit(X[:100], y[:100])},
        lambda a, b: a.score(X[100:], y[100:]) > b.score(X[100:], y[100:]) - 0.03,
    )


def blend_by_function(_: Path | None) -> Contest:
    rng = np.random.default_rng(0)
    y = rng.integers(8, size=20_000)
    signal = 1.5 * np.eye(8)[y] + rng.normal(size=(20_000, 8))
    outputs = softmax(signal[:, None] + rng.normal(size=(20_000, 30, 8)), axis=2)

    def blend(scoring: Any) -> Any:
        return EnsembleClassifier("precomputed", scoring=scoring).fit(outputs, y).predict(outputs)

    return Contest(
        lambda: blend(matthews_corrcoef),
        {'the built-in "f1"': lambda: blend("f1")},
        nearly_same_answer(0.1),
    )


CELLS = [
    Cell("Default model: one row of 20 columns with text", one_row),
    Cell("Default model: fit on 100 × 20,000", wide_fit),
    Cell("Blend by Matthews' coefficient: 20,000 × 30, 8 classes", blend_by_function),
]

if __name__ == "__main__":
    main(CELLS)
