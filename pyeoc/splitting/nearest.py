"""Neighbours among points: for a few probes, or approximately for all."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc.splitting.points import Coordinates

Rows = NDArray[np.intp]

_QUERIES_PER_TILE, _POINTS_PER_TILE = 256, 8192
_MAX_LEAF_SIZE = 1024


class Neighborhoods(NamedTuple):
    """Some rows, and for each its neighbours, nearest first."""

    rows: Rows
    neighbors: Rows

    def offsets(self, points: Coordinates) -> Coordinates:
        """From each row to each of its neighbours, of shape (rows, neighbours, dimensions)."""
        return points[self.neighbors] - points[self.rows, None]


def find_nearest(
    points: Coordinates, rows: Rows, k: int, groups: NDArray[Any] | None = None
) -> Neighborhoods:
    """The `k` nearest other points of each of `rows`, from other `groups` as far as possible."""
    k = max(min(k, len(points) - 1), 1)
    groups = np.arange(len(points), dtype=np.int32) if groups is None else groups
    found = []
    for start in range(0, len(rows), _QUERIES_PER_TILE):
        queries = rows[start : start + _QUERIES_PER_TILE]
        nearest, scores = np.empty((len(queries), 0), np.intp), np.empty((len(queries), 0), "f")
        for first in range(0, len(points), _POINTS_PER_TILE):
            tile = slice(first, first + _POINTS_PER_TILE)
            # The query's own norm does not change the order.
            new = (-2 * points[queries]) @ points[tile].T
            new += np.einsum("pd,pd->p", points[tile], points[tile])
            np.putmask(new, groups[queries, None] == groups[tile], np.inf)
            best = _lowest(new, k)
            nearest, scores = np.c_[nearest, best + first], np.c_[scores, _pick(new, best)]
        found.append(_pick(nearest, np.argsort(scores, axis=1, kind="stable")[:, :k]))
    return Neighborhoods(rows, np.concatenate(found))


def all_nearest(points: Coordinates, k: int, n_trees: int = 3) -> Iterator[Neighborhoods]:
    """Every point's neighbours, in batches, and in time that grows as n log n.

    Many points are split at the medians of random directions, and searched within the parts. A
    point then comes once for each tree, since a split may cut it off from a neighbour.
    """
    rng = np.random.RandomState(0)
    everything = np.arange(len(points))
    is_small = len(points) <= n_trees * _MAX_LEAF_SIZE
    parts = [everything] * (1 if is_small else n_trees)
    while parts:
        part = parts.pop()
        own = points[part]
        if is_small or len(part) <= _MAX_LEAF_SIZE:
            for rows in np.array_split(np.arange(len(part)), 1 + len(part) // _QUERIES_PER_TILE):
                yield Neighborhoods(part[rows], part[find_nearest(own, rows, k).neighbors])
        else:
            order = (own @ rng.randn(own.shape[1]).astype(np.float32)).argsort(kind="stable")
            parts += np.array_split(part[order], 2)


def _lowest(scores: NDArray[Any], k: int) -> Rows:
    if k == 1:
        return scores.argmin(axis=1)[:, None]
    k = min(k, scores.shape[1])
    # Which of several tied points `argpartition` takes depends on the processor.
    cut = np.partition(scores, k - 1, axis=1)[:, k - 1 : k]
    rows, columns = np.divmod(np.flatnonzero(scores <= cut), scores.shape[1])
    order = np.lexsort((scores[rows, columns] == cut[rows, 0], rows))
    return columns[order[np.searchsorted(rows, np.arange(len(scores)))[:, None] + np.arange(k)]]


def _pick(values: NDArray[Any], positions: Rows) -> NDArray[Any]:
    return np.take_along_axis(values, positions, axis=1)
