"""`compare` beside a loop of `cross_validate`. Both wait for the same estimators."""

from functools import partial
from pathlib import Path

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.datasets import make_classification
from sklearn.model_selection import StratifiedKFold, cross_validate
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier

from bench.harness import Cell, Contest, main
from pyeoc import compare

SCORES = ["accuracy", "f1_macro", "roc_auc", "neg_log_loss"]


def contest(model: BaseEstimator, n_datasets: int, n_rows: int, _: Path | None) -> Contest:
    datasets = {
        str(seed): make_classification(n_rows, random_state=seed) for seed in range(n_datasets)
    }
    cv = StratifiedKFold(5, shuffle=True, random_state=0)

    def loop() -> list[float]:
        results = [cross_validate(model, X, y, cv=cv, scoring=SCORES) for X, y in datasets.values()]
        return [result["test_accuracy"].mean() for result in results]

    return Contest(
        lambda: compare({"model": model}, datasets, cv=cv, scoring=SCORES).table()["model"],
        {"cross_validate": loop},
        np.allclose,
    )


CELLS = [
    Cell("Naive Bayes on 30 sets of 200 rows", partial(contest, GaussianNB(), 30, 200)),
    Cell("Nearest neighbours on 10,000 rows", partial(contest, KNeighborsClassifier(), 1, 10_000)),
]

if __name__ == "__main__":
    main(CELLS)
