"""A table's distinct points, which the searches for dependent rows share."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Positions
from pyeoc.splitting.duplicates import hash_rows
from pyeoc.splitting.nearest import Neighborhoods, find_nearest
from pyeoc.splitting.points import Coordinates, Points
from pyeoc.splitting.samples import sample_rows

N_NEIGHBORS = 40

_N_PROBES = 256


@dataclass(frozen=True)
class DistinctRows:
    """Each distinct point with its first row's class and its number of rows.

    `of_row` has each row's point. `probes` are a few points from every class, with their
    neighbours: they show at little cost whether a search of all the rows would find anything.
    """

    points: Coordinates
    fractional: NDArray[np.bool_]
    codes: NDArray[Any]
    counts: NDArray[np.intp]
    of_row: Positions
    probes: Neighborhoods

    @classmethod
    def of(cls, rows: Points, codes: NDArray[Any]) -> "DistinctRows":
        points = rows.coordinates
        _, first, of_row = np.unique(hash_rows(points), return_index=True, return_inverse=True)
        if len(first) == len(points):
            of_row = np.arange(len(first))
        else:
            points, codes = points[first], codes[first]
        equal_classes = 1 / np.bincount(codes)[codes]
        probed = sample_rows(codes, _N_PROBES, np.random.RandomState(0), equal_classes).rows
        probed = np.arange(len(codes)) if probed is None else probed
        probes = find_nearest(points, probed, N_NEIGHBORS)
        return cls(points, rows.fractional, codes, np.bincount(of_row), of_row, probes)

    def by_class(self, is_hit: NDArray[np.bool_]) -> tuple[NDArray[Any], NDArray[Any]]:
        """For each class, how many probes are hits, and how many there are."""
        codes = self.codes[self.probes.rows]
        return np.bincount(codes, is_hit), np.bincount(codes)
