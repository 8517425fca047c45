"""Output codes: `python -m bench.ecoc`."""

from functools import partial
from pathlib import Path
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_blobs, make_classification
from sklearn.linear_model import LogisticRegression
from sklearn.multiclass import OutputCodeClassifier
from sklearn.tree import DecisionTreeClassifier

from bench.harness import Cell, Contest, main, nearly_same_answer
from bench.peers import ecoc as peers
from pyeoc import ECOCClassifier, ecoc

_NOISE = np.random.default_rng(0).normal(size=200_000)


class Replay(ClassifierMixin, BaseEstimator):
    """Answers with stored numbers at no cost, so that only the decoding is timed.

    The first feature must number the rows, since they may arrive in batches.
    """

    def fit(self, X: Any, y: NDArray[Any]) -> Self:
        self.offset_ = int(np.flatnonzero(y > 0).sum()) % (len(_NOISE) // 2)
        return self

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        return _NOISE[self.offset_ + int(X[0, 0]) :][: len(X)]

    def predict(self, X: Any) -> NDArray[np.bool_]:
        return self.decision_function(X) > 0


LEARNERS = {
    "stored outputs": Replay(),
    "logistic regression": LogisticRegression(),
    "trees": DecisionTreeClassifier(random_state=0),
}


def blobs(n_samples: int, n_classes: int) -> tuple[NDArray[np.float64], NDArray[Any]]:
    X, y = make_blobs(n_samples, 16, centers=n_classes, cluster_std=3, random_state=0)
    return X / X.std(), y


def rivals(learner: str, X: Any, y: Any) -> tuple[ECOCClassifier, OutputCodeClassifier]:
    """Both fitted, with one code. The least squared loss is scikit-learn's nearest word."""
    theirs = OutputCodeClassifier(LEARNERS[learner], code_size=1.5, random_state=0).fit(X, y)
    ours = ECOCClassifier(LEARNERS[learner], theirs.code_book_, decoder="loss", loss="squared")
    return ours.fit(X, y), theirs


def defaults(learner: str, n_samples: int, n_classes: int, _: Path | None) -> Contest:
    """Ours chooses a code, and so fits more learners. In return its error must be no higher."""
    X, y = make_classification(
        n_samples + 4000, 20, n_informative=10, n_classes=n_classes, random_state=0
    )
    ours, theirs = (
        partial(kind(LEARNERS[learner], random_state=0).fit, X[:n_samples], y[:n_samples])
        for kind in (ECOCClassifier, OutputCodeClassifier)
    )
    test = (X[n_samples:], y[n_samples:])
    return Contest(ours, {"scikit-learn": theirs}, lambda a, b: a.score(*test) >= b.score(*test))


def predicting(learner: str, n_samples: int, n_classes: int, _: Path | None) -> Contest:
    X, y = blobs(n_samples + 10 * n_classes, n_classes)
    if learner == "stored outputs":
        X[:, 0] = np.arange(len(X))
    ours, theirs = rivals(learner, X[n_samples:], y[n_samples:])
    return Contest(
        partial(ours.predict, X[:n_samples]),
        {"scikit-learn": partial(theirs.predict, X[:n_samples])},
        nearly_same_answer(0.01),
    )


def evolving(criterion: str, n_classes: int, n_columns: int, _: Path | None) -> Contest:
    """The two draw different random numbers, so the mean scores of ten runs must agree."""
    size = (n_classes, n_columns, criterion)
    return Contest(
        lambda: np.mean([ecoc.evolve_code(*size, random_state=s).history[-1] for s in range(10)]),
        {"NumPy": lambda: np.mean([peers.evolve(*size, seed) for seed in range(10)])},
        lambda ours, theirs: bool(abs(ours / theirs - 1) < 0.03),
    )


CELLS = [
    *(
        Cell(
            f"evolve_code × 10, {name}, {rows} × {columns}", partial(evolving, name, rows, columns)
        )
        for name in ("hamming", "diversity")
        for rows, columns in [(50, 15), (100, 150)]
    ),
    *(
        Cell(
            f"ECOC predict, {name}, {n:,} × {classes} classes",
            partial(predicting, name, n, classes),
        )
        for name in LEARNERS
        for n, classes in [(1, 26), (100_000, 100)]
    ),
    *(
        Cell(
            f"ECOC defaults, {name}, {n:,} × {classes} classes", partial(defaults, name, n, classes)
        )
        for name in ("logistic regression", "trees")
        for n, classes in [(3000, 4), (3000, 6), (3000, 20)]
    ),
]

if __name__ == "__main__":
    main(CELLS)
