"""The QDC, Parzen and tree pools, in vectorised NumPy and in scikit-learn."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from os import cpu_count
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.preprocessing import StandardScaler

Array = NDArray[Any]

# Intermediate results of this many values stay in the cache.
_VALUES_PER_STEP = 1 << 19


class NumpyQDC:
    """One scatter per class, batched factorisations, and one matrix product per member."""

    def __init__(self, X: Array, y: Array, subspaces: Sequence[Array]) -> None:
        self.scaler = StandardScaler().fit(X.astype(float))
        rows = self.scaler.transform(X.astype(float))
        self.sizes = np.bincount(y)
        parts = np.split(rows[y.argsort()], self.sizes.cumsum()[:-1])
        means = np.array([part.mean(axis=0) for part in parts])
        centered = [part - mean for part, mean in zip(parts, means, strict=True)]
        scatters = np.array([part.T @ part for part in centered])
        self.members = []
        for subspace in subspaces:
            columns = subspace[self.scaler.var_[subspace] > 0]
            matrices = scatters[:, columns[:, None], columns] + np.eye(len(columns))
            factors = np.linalg.cholesky(matrices)
            whiten = np.linalg.inv(factors)
            affine = np.concatenate([whiten, -whiten @ means[:, columns, None]], axis=2)
            log_determinants = 2 * np.log(factors.diagonal(0, 1, 2)).sum(axis=1)
            self.members.append((np.r_[columns, X.shape[1]], affine, log_determinants))

    def scores(self, member: int, points: Array, left_out: Array | None) -> Array:
        """Classes by queries. `points` is features by queries, with a last row of ones."""
        columns, affine, log_determinants = self.members[member]
        n_classes, size = affine.shape[:2]
        distances = np.empty((n_classes, points.shape[1]))
        step = max(64, _VALUES_PER_STEP // (n_classes * size))
        for start in range(0, points.shape[1], step):
            whitened = affine.reshape(-1, size + 1) @ points[columns, start : start + step]
            whitened = whitened.reshape(n_classes, size, -1)
            distances[:, start : start + step] = np.einsum("cdq,cdq->cq", whitened, whitened)
        scores = _score(self.sizes[:, None], size, log_determinants[:, None], distances)
        if left_out is not None:
            own, sizes = (left_out, np.arange(len(left_out))), self.sizes[left_out]
            stretch = sizes / (sizes - 1)
            shrinkage = 1 - stretch * distances[own]
            moved = stretch**2 * distances[own] / shrinkage
            scores[own] = _score(
                sizes - 1, size, log_determinants[left_out] + np.log(shrinkage), moved
            )
        return scores

    def outputs(self, queries: Array, probabilities: bool, left_out: Array | None = None) -> Array:
        points = np.ones((queries.shape[1] + 1, len(queries)))
        points[:-1] = ((queries - self.scaler.mean_) / self.scaler.scale_).T
        answers = []
        for member in range(len(self.members)):
            scores = self.scores(member, points, left_out)
            if probabilities:
                scores = np.exp(np.maximum(scores - scores.max(axis=0), -700))
                scores /= scores.sum(axis=0)
            answers.append(scores if probabilities else scores.argmax(axis=0))
        return np.moveaxis(np.array(answers), -1, 0)


def _score(sizes: Array, size: int, log_determinants: Array, distances: Array) -> Array:
    offsets = np.log(sizes) + (size * np.log(sizes + 1) - log_determinants) / 2
    return offsets - (sizes + 1) / 2 * distances


def sklearn_qdc_votes(X: Array, y: Array, subspaces: Sequence[Array], queries: Array) -> Array:
    """Its regularisation is the same for all classes, so it matches where their sizes do."""
    scaler = StandardScaler().fit(X)
    rows, points = scaler.transform(X), scaler.transform(queries)
    model = QuadraticDiscriminantAnalysis(reg_param=1 / (1 + np.bincount(y).mean()))
    return np.transpose([model.fit(rows[:, s], y).predict(points[:, s]) for s in subspaces])


class NumpyParzen:
    """Distances by one float32 matrix product, which is faster and less exact than differences."""

    def __init__(self, X: Array, y: Array, subspaces: Sequence[Array]) -> None:
        order = y.argsort(kind="stable")
        self.positions, self.center, self.subspaces = order.argsort(), X.mean(axis=0), subspaces
        self.columns = np.ascontiguousarray((X[order] - self.center).T, dtype=np.float32)
        self.starts = np.searchsorted(y[order], np.arange(y.max() + 1))

    def member(
        self, subspace: Array, queries: Array, bandwidths: Array, left_out: Array | None
    ) -> Array:
        """Bandwidths by queries by classes. `left_out` holds the queries' training rows."""
        rows = self.columns[subspace]
        rows = np.r_[rows, -0.5 * np.einsum("dn,dn->n", rows, rows)[None]]
        points = np.ones((len(queries), len(rows)), dtype=np.float32)
        points[:, :-1] = queries[:, subspace] - self.center[subspace]
        sums = np.empty((len(bandwidths), len(queries), len(self.starts)), dtype=np.float32)
        step = max(16, _VALUES_PER_STEP // rows.shape[1])
        windows = np.empty((min(step, len(queries)), rows.shape[1]), dtype=np.float32)
        for start in range(0, len(queries), step):
            part = slice(start, start + step)
            exponents = points[part] @ rows
            if left_out is not None:
                exponents[np.arange(len(exponents)), self.positions[left_out[part]]] = -np.inf
            exponents -= exponents.max(axis=1, keepdims=True)
            for b, bandwidth in enumerate(bandwidths):
                out = np.multiply(exponents, float(bandwidth) ** -2, out=windows[: len(exponents)])
                # Subnormal results would be slow.
                np.exp(np.maximum(out, -80, out=out), out=out)
                sums[b, part] = np.add.reduceat(out, self.starts, axis=1)
        return sums / sums.sum(axis=2, keepdims=True)

    def probabilities(
        self, queries: Array, bandwidths: Array, left_out: Array | None = None
    ) -> Array:
        members = zip(self.subspaces, bandwidths[:, None], strict=True)
        return np.stack([self.member(s, queries, h, left_out)[0] for s, h in members], axis=1)

    def best_bandwidths(self, X: Array, y: Array, grids: Array) -> Array:
        """Each member's best of its grid, by the Brier score of up to 500 left-out rows."""
        probes = np.arange(min(500, len(y))) * len(y) // min(500, len(y))
        truth = np.eye(len(self.starts), dtype=np.float32)[y[probes]]
        return np.array(
            [
                grid[((self.member(s, X[probes], grid, probes) - truth) ** 2).sum((1, 2)).argmin()]
                for s, grid in zip(self.subspaces, grids, strict=True)
            ]
        )


def sklearn_tree_votes(forest: Any, queries: Array) -> Array:
    """Checks the rows once, finds leaves on all cores, and looks their votes up."""
    rows = np.ascontiguousarray(queries, dtype=np.float32)

    def votes(tree: Any) -> Array:
        leaves = tree.apply(rows, check_input=False)
        values = tree.tree_.value[:, 0]
        return values.argmax(1)[leaves] if len(values) < len(rows) else values[leaves].argmax(1)

    if len(rows) < 500:
        return np.transpose([votes(tree) for tree in forest.estimators_])
    with ThreadPoolExecutor(cpu_count()) as threads:
        return np.transpose(list(threads.map(votes, forest.estimators_)))
