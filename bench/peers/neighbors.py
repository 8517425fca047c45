"""A pool of nearest-neighbour members from faiss, scikit-learn or SciPy, a member at a time."""

import os
from collections.abc import Callable, Sequence
from typing import Any

import faiss
import numpy as np
from numpy.typing import NDArray
from scipy.spatial import cKDTree
from scipy.spatial.distance import cdist
from sklearn.neighbors import NearestNeighbors

Array = NDArray[Any]
Search = Callable[[Array, int], Array]
THREADS = int(os.environ.get("OMP_NUM_THREADS", os.cpu_count() or 1))


def faiss_search(rows: Array) -> Search:
    index = faiss.IndexFlatL2(rows.shape[1])
    index.add(rows)
    return lambda queries, k: index.search(queries, k)[1]


def scipy_search(rows: Array) -> Search:
    tree = cKDTree(rows, balanced_tree=False)
    return lambda queries, k: tree.query(queries, k, workers=THREADS if len(queries) > 500 else 1)[
        1
    ].reshape(-1, k)


def sklearn_search(algorithm: str) -> Callable[[Array], Search]:
    def build(rows: Array) -> Search:
        jobs = THREADS if algorithm == "kd_tree" else None
        model = NearestNeighbors(algorithm=algorithm, n_jobs=jobs).fit(rows)
        return lambda queries, k: model.kneighbors(queries, k, return_distance=False)

    return build


def exact_search(rows: Array) -> Search:
    return lambda queries, k: cdist(queries, rows, "sqeuclidean").argsort(1, kind="stable")[:, :k]


SEARCHES = {
    "exact": exact_search,
    "faiss": faiss_search,
    "cKDTree": scipy_search,
    "scikit-learn brute": sklearn_search("brute"),
    "scikit-learn k-d tree": sklearn_search("kd_tree"),
}


class PeerPool:
    def __init__(self, name: str, X: Any, y: Array, subspaces: Sequence[Array], k: int) -> None:
        self.dtype = np.float32 if name == "faiss" else None
        self.y, self.subspaces, self.k = y, subspaces, k
        self.n_classes = int(y.max()) + 1
        rows = np.ascontiguousarray(X, self.dtype)
        self.searches = [SEARCHES[name](rows.take(features, axis=1)) for features in subspaces]

    def members(self, X: Any, probabilities: bool = False, leave_one_out: bool = False) -> Array:
        queries = np.ascontiguousarray(X, self.dtype)
        outputs = []
        for features, search in zip(self.subspaces, self.searches, strict=True):
            nearest = search(queries.take(features, axis=1), self.k + leave_one_out)
            labels = self.y[_without_self(nearest) if leave_one_out else nearest]
            if probabilities:
                outputs.append(self._counts(labels) / self.k)
            else:
                outputs.append(labels[:, 0] if self.k == 1 else self._counts(labels).argmax(axis=1))
        return np.stack(outputs, axis=1)

    def _counts(self, labels: Array) -> Array:
        cells = labels + self.n_classes * np.arange(len(labels))[:, None]
        counts = np.bincount(cells.ravel(), minlength=len(labels) * self.n_classes)
        return counts.reshape(len(labels), self.n_classes)


def _without_self(nearest: Array) -> Array:
    others = nearest != np.arange(len(nearest))[:, None]
    others[others.all(axis=1), -1] = False
    return nearest[others].reshape(len(nearest), -1)
