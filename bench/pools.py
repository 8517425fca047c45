"""The QDC, Parzen and estimator pools beside NumPy and scikit-learn."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import RandomForestClassifier

from bench.harness import Cell, Contest, main, nearly_same_answer
from bench.peers.pools import NumpyParzen, NumpyQDC, sklearn_qdc_votes, sklearn_tree_votes
from pyeoc.pools import EstimatorPool, RandomSubspaceParzen, RandomSubspaceQDC

Array = NDArray[Any]


@dataclass(frozen=True)
class Shape:
    """No number of features means the 132 features of digits."""

    members: int
    size: int
    rows: int
    queries: int
    features: int | None = None
    classes: int = 10

    def __str__(self) -> str:
        data = f"{self.features} features, {self.classes} classes" if self.features else "digits"
        return f"{self.members} members × {self.size}; {self.rows:,} × {self.queries:,}; {data}"

    def load(self, data_dir: Path | None) -> tuple[Array, Array, Array]:
        if self.features is None:
            assert data_dir is not None
            with np.load(data_dir / "digits132.npz") as digits:
                X, y = digits["X"], digits["y"].astype(np.intp)
        else:
            rng = np.random.default_rng(0)
            y = np.arange(self.rows + self.queries) % self.classes
            centers = rng.normal(size=(self.classes, self.features)) * 3 / np.sqrt(self.features)
            X = centers[y] + rng.normal(size=(len(y), self.features))
        return X[: self.rows], y[: self.rows], X[self.rows : self.rows + self.queries]


def close_probabilities(ours: Array, theirs: Array) -> bool:
    return bool(np.abs(ours - theirs).max() < 5e-3)


def qdc_votes(shape: Shape, X: Array, y: Array, queries: Array) -> Contest:
    pool = RandomSubspaceQDC(shape.members, shape.size, random_state=0).fit(X, y)
    subspaces = pool.estimators_features_
    peers = {"NumPy": lambda: NumpyQDC(X, y, subspaces).outputs(queries, False)}
    comparable = shape.features is not None and shape.rows > 10 * shape.size * shape.classes
    if comparable:
        peers["scikit-learn"] = lambda: sklearn_qdc_votes(X, y, subspaces, queries)
    agree = nearly_same_answer(0.02 if comparable else 1e-6)
    return Contest(lambda: pool.fit(X, y).predict_members(queries), peers, agree)


def qdc_left_out(shape: Shape, X: Array, y: Array, queries: Array) -> Contest:
    pool = RandomSubspaceQDC(shape.members, shape.size, random_state=0).fit(X, y)
    return Contest(
        lambda: pool.fit_predict_members_proba(X, y),
        {"NumPy": lambda: NumpyQDC(X, y, pool.estimators_features_).outputs(X, True, y)},
    )


def qdc_fitted(shape: Shape, X: Array, y: Array, queries: Array) -> Contest:
    pool = RandomSubspaceQDC(shape.members, shape.size, random_state=0).fit(X, y)
    peer = NumpyQDC(X, y, pool.estimators_features_)
    return Contest(
        lambda: pool.predict_proba(queries), {"NumPy": lambda: peer.outputs(queries, True).mean(1)}
    )


def parzen_fitted(shape: Shape, X: Array, y: Array, queries: Array) -> Contest:
    pool = RandomSubspaceParzen(shape.members, shape.size, random_state=0).fit(X, y)
    peer = NumpyParzen(X, y, pool.estimators_features_)
    return Contest(
        lambda: pool.predict_members_proba(queries),
        {"NumPy": lambda: peer.probabilities(queries, pool.bandwidths_)},
        close_probabilities,
    )


def parzen_left_out(shape: Shape, X: Array, y: Array, queries: Array) -> Contest:
    """The peer searches as many bandwidths, then answers with ours so that the two compare."""
    pool = RandomSubspaceParzen(shape.members, shape.size, random_state=0).fit(X, y)
    bandwidths = pool.bandwidths_

    def numpy_version() -> Array:
        peer = NumpyParzen(X, y, pool.estimators_features_)
        peer.best_bandwidths(X, y, np.outer(bandwidths, np.geomspace(0.5, 4, 8)))
        return peer.probabilities(X, bandwidths, np.arange(len(y)))

    return Contest(
        lambda: pool.fit_predict_members_proba(X, y), {"NumPy": numpy_version}, close_probabilities
    )


def grow_forest(shape: Shape, X: Array, y: Array) -> RandomForestClassifier:
    forest = RandomForestClassifier(shape.members, max_features=shape.size, random_state=0)
    return forest.set_params(n_jobs=-1).fit(X, y)


def forest_votes(shape: Shape, X: Array, y: Array, queries: Array) -> Contest:
    forest = grow_forest(shape, X, y)
    pool = EstimatorPool.from_fitted(forest)
    return Contest(
        lambda: pool.predict_members(queries),
        {"scikit-learn": lambda: sklearn_tree_votes(forest, queries)},
    )


def forest_mean(shape: Shape, X: Array, y: Array, queries: Array) -> Contest:
    forest = grow_forest(shape, X, y).set_params(n_jobs=-1 if len(queries) > 500 else 1)
    pool = EstimatorPool.from_fitted(forest)
    return Contest(
        lambda: pool.predict_proba(queries), {"scikit-learn": lambda: forest.predict_proba(queries)}
    )


Builder = Callable[[Shape, Array, Array, Array], Contest]

WORK: dict[str, tuple[Builder, list[Shape]]] = {
    "QDC fit and votes": (
        qdc_votes,
        [
            Shape(100, 32, 5_000, 20_000),
            Shape(100, 4, 300, 300, 8, 2),
            Shape(20, 8, 200_000, 20_000, 16, 3),
            Shape(10, 200, 4_000, 2_000, 400, 5),
            Shape(5, 300, 800, 800, 600, 26),
            Shape(10, 10, 10_000, 1_000, 20, 1_000),
        ],
    ),
    "QDC leave-one-out": (
        qdc_left_out,
        [Shape(100, 32, 5_000, 0), Shape(50, 8, 10_000, 0, 16, 26)],
    ),
    "QDC predict_proba": (qdc_fitted, [Shape(100, 32, 5_000, 1), Shape(100, 32, 5_000, 5_000)]),
    "Parzen probabilities": (
        parzen_fitted,
        [
            Shape(20, 32, 5_000, 3_000),
            Shape(100, 32, 5_000, 1),
            Shape(100, 4, 300, 300, 8, 2),
            Shape(4, 3, 100_000, 500, 6, 3),
            Shape(10, 66, 5_000, 2_000),
            Shape(4, 300, 4_000, 2_000, 600, 5),
            Shape(10, 10, 5_000, 1_000, 20, 1_000),
        ],
    ),
    "Parzen fit and leave-one-out": (
        parzen_left_out,
        [Shape(10, 32, 5_000, 0), Shape(100, 4, 300, 0, 8, 2)],
    ),
    "Forest's votes": (forest_votes, [Shape(100, 4, 5_000, 65_000), Shape(100, 4, 5_000, 1)]),
    "Forest's mean": (forest_mean, [Shape(100, 4, 5_000, 65_000), Shape(100, 3, 500, 500, 10, 2)]),
}


def prepare(build: Builder, shape: Shape, data_dir: Path | None) -> Contest:
    return build(shape, *shape.load(data_dir))


CELLS = [
    Cell(f"{work}: {shape}", partial(prepare, build, shape), needs_data=shape.features is None)
    for work, (build, shapes) in WORK.items()
    for shape in shapes
]

if __name__ == "__main__":
    main(CELLS)
