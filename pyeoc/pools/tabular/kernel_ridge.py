"""Kernel ridge regression in parts, with exact leave-group-out predictions."""

from dataclasses import dataclass
from math import ceil, log2
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import lapack

from pyeoc._context import FitContext
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Floats32, Positions
from pyeoc.pools.tabular.laplace import LaplaceKernel, cholesky, pack, pad

_LANDMARKS = 64
# A part also learns from this share of the rows just beyond each of its borders.
_OVERLAP = 0.08


@dataclass(frozen=True, eq=False)
class KernelRidge:
    """Solving is cubic in the rows, so a balanced tree of cuts divides a large table into parts.

    Attributes
    ----------
    kernel : the kernel.
    landmarks, directions, thresholds : node i sends a row to node 2i + 2 if its kernel with the
        packed landmarks, times `directions[i]`, is above `thresholds[i]`; else to node 2i + 1.
    parts : each leaf's packed rows and their coefficients.
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    kernel: LaplaceKernel
    landmarks: Floats32
    directions: Floats32
    thresholds: Floats
    parts: list[tuple[Floats32, Floats32]]

    def predict(self, rows: Floats32) -> Floats:
        if len(self.parts) == 1:
            return self.kernel.sums(rows, *self.parts[0])
        leaves = self._leaves(rows)
        scores = np.empty((len(rows), len(self.parts[0][1])))
        for leaf in np.unique(leaves):
            own = np.flatnonzero(leaves == leaf)
            scores[own] = self.kernel.sums(rows[own], *self.parts[leaf])
        return scores

    def _leaves(self, rows: Floats32) -> Positions:
        above = self.kernel.sums(rows, self.landmarks, self.directions) > self.thresholds
        nodes, every = np.zeros(len(rows), np.intp), np.arange(len(rows))
        for _ in range(len(self.thresholds).bit_length()):
            nodes = 2 * nodes + 1 + above[every, nodes]
        return nodes - len(self.thresholds)


def fit_kernel_ridge(
    kernel: LaplaceKernel,
    rows: Floats32,
    targets: Floats32,
    ridges: Floats,
    groups: NDArray[np.int32],
    asked: Positions,
    part_rows: int,
    rng: np.random.RandomState,
    context: FitContext,
) -> tuple[KernelRidge, Floats]:
    """The model of all rows, and its predictions for the `asked` groups, each without itself."""
    model, leaves = _divide(kernel, rows, part_rows, rng)
    is_asked = np.zeros(len(rows), bool)
    is_asked[asked] = True
    predictions = np.empty(targets.shape)
    for home, own in leaves:
        context.check()
        # With the asked rows last, only the last block of the factor needs inverting.
        tail = own[is_asked[own]]
        own, first = np.r_[own[~is_asked[own]], tail], len(own) - len(tail)
        factor = cholesky(kernel.matrix(rows[own], rows[own]), ridges[own])
        coefficients, _ = lapack.spotrs(factor, targets[own], lower=True)
        model.parts.append((pack(rows[own]), np.ascontiguousarray(pad(coefficients).T)))
        errors = _left_out_errors(factor[first:, first:], coefficients[first:], groups[tail])
        inside = np.isin(tail, home)
        predictions[tail[inside]] = (targets[tail] - errors)[inside]
    return model, predictions[asked]


def _divide(
    kernel: LaplaceKernel, rows: Floats32, part_rows: int, rng: np.random.RandomState
) -> tuple[KernelRidge, list[tuple[Positions, Positions]]]:
    """A model without parts, and for each leaf its own rows and those that it learns from.

    Each cut is at the median of the main direction in which the rows' kernel with a few landmarks
    varies, as in the trees of xRFM (Beaglehole and others, 2025).
    """
    order = rng.permutation(len(rows))
    n_cuts = 2 ** max(0, ceil(log2(len(rows) / part_rows))) - 1
    landmarks = rows[order[: _LANDMARKS if n_cuts else 0]]
    embedding = kernel.matrix(rows, landmarks)
    directions, thresholds = np.zeros((len(landmarks), n_cuts)), np.zeros(n_cuts)
    nodes = [(order, order)]
    for node in range(n_cuts):
        home, own = nodes[node]
        directions[:, node] = np.linalg.eigh(np.cov(embedding[home[:2000]].T))[1][:, -1]
        scores = embedding[own] @ directions[:, node]
        ranked = scores.argsort(kind="stable")
        places = np.flatnonzero(np.isin(own[ranked], home))
        middle = places[len(places) // 2]
        thresholds[node] = scores[ranked[middle - 1 : middle + 1]].mean()
        margin = round(_OVERLAP * len(home) / 2)
        for side, beside in [
            (places[places < middle], ranked[: middle + margin]),
            (places[places >= middle], ranked[max(middle - margin, 0) :]),
        ]:
            nodes.append((rng.permutation(own[ranked[side]]), own[beside]))
    packed = np.ascontiguousarray(pad(directions).T)
    return KernelRidge(kernel, pack(landmarks), packed, thresholds, []), nodes[n_cuts:]


def _left_out_errors(
    factor: Floats32, coefficients: Floats32, groups: NDArray[np.int32]
) -> Floats32:
    """A group's errors solve its block of the inverse kernel matrix against its coefficients."""
    if not len(groups):
        return coefficients
    root, _ = lapack.strtri(factor, lower=True)
    errors = coefficients / np.einsum("ij,ij->j", root, root)[:, None]
    order = groups.argsort(kind="stable")
    _, starts, sizes = np.unique(groups[order], return_index=True, return_counts=True)
    for start, size in zip(starts[sizes > 1], sizes[sizes > 1], strict=True):
        own = order[start : start + size]
        columns = root[:, own].astype(np.float64)
        errors[own] = np.linalg.solve(columns.T @ columns, coefficients[own])
    return errors
