"""The nearest-neighbour pool beside faiss, scikit-learn and SciPy."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.ensemble import BaggingClassifier
from sklearn.neighbors import KNeighborsClassifier
from threadpoolctl import threadpool_limits

from bench.harness import Cell, Contest, main, nearly_same_answer, same_answer
from bench.peers.neighbors import PeerPool
from pyeoc.pools import RandomSubspaceKNN

INEXACT_IN_PEERS = ("integers", "unscaled", "heavy tails")


@dataclass(frozen=True)
class Shape:
    """Fit and predict, unless there are so few queries that a fitted pool is what matters."""

    rows: int
    features: int
    k: int = 1
    queries: int = 10_000
    members: int = 8
    classes: int = 10
    data: str = "float32"
    output: str = "votes"

    def __str__(self) -> str:
        queries = f"{self.queries:,} queries" if self.queries else "leave-one-out"
        return (
            f"{self.members} × {self.features} features, {self.rows:,} rows, k={self.k}, "
            f"{queries}, {self.classes:,} classes, {self.data}, {self.output}"
        )

    def draw(self) -> tuple[Any, NDArray[Any], Any]:
        rng = np.random.default_rng(self.rows + self.features)
        n, width = self.rows + self.queries, max(8, self.features * 3 // 2)
        y = rng.permutation(n) % self.classes
        X: Any = rng.standard_normal((n, width), dtype=np.float32)
        X += rng.standard_normal((self.classes, width), dtype=np.float32)[y] / 2
        if self.data == "unscaled":
            X = X * np.geomspace(1e-3, 1e3, width)
        elif self.data == "heavy tails":
            X = np.exp(2 * X)
        elif self.data == "integers":
            X = np.rint(3 * X).astype(np.int64)
        elif self.data == "duplicates":
            originals = rng.integers(0, n // 50, n)
            X, y = X[originals], y[originals]
            y[: self.classes] = np.arange(self.classes)
        elif self.data != "float32":
            X = X.astype(np.float64)
        train, queries = X[: self.rows], X[self.rows :] if self.queries else X
        if self.data == "DataFrame":
            return pd.DataFrame(train), y[: self.rows], pd.DataFrame(queries)
        return train, y[: self.rows], queries

    def peers(self) -> list[str]:
        """Leaves out peers that would take minutes to lose."""
        narrow = self.features <= 8 or self.data == "unscaled"
        pairs = self.rows * (self.queries or self.rows) * self.members
        return [
            *(["faiss"] if pairs < 5e9 or not narrow else []),
            *(["cKDTree"] if narrow or pairs < 1e7 else []),
            *(["scikit-learn brute"] if pairs * (16 + self.features) < 1e10 else []),
            *(["scikit-learn k-d tree"] if narrow and pairs < 1e9 else []),
        ]


def prepare_shape(shape: Shape, _: Path | None) -> Contest:
    X, y, queries = shape.draw()
    pool = RandomSubspaceKNN(shape.members, shape.features, shape.k, random_state=0)
    subspaces = pool.fit(X, y).estimators_features_
    proba = shape.output == "probabilities"
    predict = pool.predict_members_proba if proba else pool.predict_members
    exact = PeerPool("exact", X, y, subspaces[:1], shape.k)
    expected = exact.members(queries[:10], proba, not shape.queries)
    # The peers break ties as they like, and faiss rounds to float32.
    close = nearly_same_answer(0.9 if shape.data in INEXACT_IN_PEERS else 0.03)

    def agree(ours: Any, theirs: Any) -> bool:
        return same_answer(ours[:10, :1], expected) and close(ours, theirs)

    if 0 < shape.queries <= 100:
        fitted = {name: PeerPool(name, X, y, subspaces, shape.k) for name in shape.peers()}
        peers = {name: partial(peer.members, queries, proba) for name, peer in fitted.items()}
        return Contest(partial(predict, queries), peers, agree)

    def ours() -> Any:
        if shape.queries:
            pool.fit(X, y)
            return predict(queries)
        return (pool.fit_predict_members_proba if proba else pool.fit_predict_members)(X, y)

    def theirs(name: str) -> Any:
        return PeerPool(name, X, y, subspaces, shape.k).members(queries, proba, not shape.queries)

    return Contest(ours, {name: partial(theirs, name) for name in shape.peers()}, agree)


def paper_workload(data_dir: Path | None) -> tuple[RandomSubspaceKNN, Any, Any, Any]:
    assert data_dir is not None
    with np.load(data_dir / "digits132.npz") as data:
        X, y = data["X"], data["y"]
    pool = RandomSubspaceKNN(100, 32, random_state=0).fit(X[:5000], y[:5000])
    return pool, X[:5000], y[:5000], X[5000:]


def prepare_paper(data_dir: Path | None) -> Contest:
    pool, X, y, queries = paper_workload(data_dir)
    subspaces = pool.estimators_features_
    return Contest(
        lambda: pool.fit(X, y).predict_members(queries),
        {"faiss": lambda: PeerPool("faiss", X, y, subspaces, 1).members(queries)},
        nearly_same_answer(1e-5),
    )


def prepare_threads(data_dir: Path | None) -> Contest:
    pool, X, y, queries = paper_workload(data_dir)

    def run(threads: int) -> Any:
        with threadpool_limits(threads):
            return pool.fit(X, y).predict_members(queries)

    return Contest(partial(run, 2), {"pyeoc on one thread": partial(run, 1)})


def prepare_one_row(data_dir: Path | None) -> Contest:
    pool, X, y, queries = paper_workload(data_dir)
    bagged = BaggingClassifier(KNeighborsClassifier(1), 100, max_features=32, bootstrap=False)
    row = queries[:1]
    return Contest(
        partial(pool.predict, row), {"bagged KNN": partial(bagged.fit(X, y).predict, row)}
    )


SHAPES = [
    Shape(200, 8, 5, 1, 50),
    Shape(200, 32, 5, 100_000, 4, data="float64"),
    Shape(200, 400, 1, 1000, data="float64"),
    Shape(1000, 4, 33, 10_000, data="DataFrame"),
    Shape(1000, 100, 33, 0, output="probabilities"),
    Shape(5000, 2, 1, 100_000, 4, classes=2),
    Shape(5000, 3, 5, 0, data="integers"),
    Shape(5000, 8, 5, data="float64"),
    Shape(5000, 16, 1, data="DataFrame"),
    Shape(5000, 16, 33, data="integers"),
    Shape(5000, 32, 1, 1, 100),
    Shape(5000, 32, 1, classes=1000),
    Shape(5000, 32, 5, 2000, classes=1000, output="probabilities"),
    Shape(5000, 32, 1, data="unscaled"),
    Shape(5000, 32, 1, data="heavy tails"),
    Shape(5000, 32, 5, data="duplicates"),
    Shape(5000, 400, 1, 5000, 4),
    Shape(5000, 400, 33, 0, 2, data="float64"),
    Shape(20_000, 6, 5, data="heavy tails"),
    Shape(20_000, 12, 5, 0, 4),
    Shape(20_000, 100, 5, 5000, 2, data="heavy tails"),
    Shape(20_000, 100, 33, 5000, 2, data="unscaled"),
    Shape(50_000, 4, 33, 0, 2, data="duplicates"),
    Shape(50_000, 8, 1, 20_000, 2, data="float64"),
    Shape(50_000, 64, 1, 1),
    Shape(50_000, 64, 33, 5000, 2, data="duplicates"),
    Shape(100_000, 400, 5, 1000, 2),
    Shape(500_000, 2, 1, 1, 4),
    Shape(500_000, 2, 5, 100_000, 2, data="float64"),
    Shape(500_000, 4, 1, 0, 2, classes=2),
    Shape(500_000, 8, 33, 5000, 2),
    Shape(500_000, 32, 1, 2000, 2),
    Shape(500_000, 32, 5, 100, 2),
]

CELLS = [
    Cell("Paper's pool: fit and predict_members", prepare_paper, needs_data=True),
    Cell("Paper's pool: two threads", prepare_threads, needs_data=True),
    Cell("Paper's pool: predict one row", prepare_one_row, needs_data=True),
    *(Cell(str(shape), partial(prepare_shape, shape)) for shape in SHAPES),
]

if __name__ == "__main__":
    main(CELLS)
