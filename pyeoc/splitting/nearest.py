"""Neighbours among points: for a few probes, or approximately for all."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._types import Positions
from pyeoc.splitting.groups import encode_groups
from pyeoc.splitting.points import Coordinates

_MAX_LEAF_SIZE = 16_384
# The offsets to the neighbours of so many rows fit in the cache.
_ROWS_PER_BATCH = 256


class Neighborhoods(NamedTuple):
    """Some rows, and for each its neighbours, nearest first."""

    rows: Positions
    neighbors: Positions

    def offsets(self, points: Coordinates) -> Coordinates:
        """From each row to each of its neighbours, of shape (rows, neighbours, dimensions)."""
        return points.take(self.neighbors, axis=0) - points[self.rows, None]


def find_nearest(
    points: Coordinates, rows: Positions, k: int, groups: NDArray[Any] | None = None
) -> Neighborhoods:
    """The `k` nearest points outside the group of each of `rows`, or as many as there are.

    A row that has none is its own neighbour.
    """
    numbers = encode_groups(groups, len(points))
    k = min(k, len(points) - np.bincount(numbers)[numbers[rows]].max())
    if k == 0:
        return Neighborhoods(rows, rows[:, None])
    left_out = numbers, numbers[rows]
    return Neighborhoods(rows, _core.NeighborSearch(points, k).find(points[rows], left_out)[1])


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
            neighbors = part[find_nearest(own, np.arange(len(part)), k).neighbors]
            for start in range(0, len(part), _ROWS_PER_BATCH):
                batch = slice(start, start + _ROWS_PER_BATCH)
                yield Neighborhoods(part[batch], neighbors[batch])
        else:
            order = (own @ rng.randn(own.shape[1]).astype(np.float32)).argsort(kind="stable")
            parts += np.array_split(part[order], 2)
