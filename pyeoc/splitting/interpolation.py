"""Rows made by interpolating between two rows of their class, as SMOTE and ADASYN make them.

Such rows tie a whole class together, so no grouping stops them from leaking their parents' labels.
"""

import numpy as np
from numpy.typing import NDArray

from pyeoc.splitting.distinct import DistinctRows
from pyeoc.splitting.nearest import Neighborhoods, all_nearest
from pyeoc.splitting.points import Coordinates

_N_NEIGHBORS = 24
_MIN_HITS, _MIN_HIT_RATE = 3, 0.08
# A class with so many probes and no hit is not searched.
_ENOUGH_PROBES = 30
_MIN_PARENTS = 3


def find_interpolated(table: DistinctRows, units: Coordinates) -> NDArray[np.bool_] | None:
    """Which rows lie on the line between two others of their class, or None if few do.

    Only the fractional dimensions count, since whole numbers and categories are rounded off.
    """
    probes, fractional = table.probes, table.fractional
    if fractional.sum() < 2 or len(table.points) <= _MIN_PARENTS:
        return None
    nearest = Neighborhoods(probes.rows, probes.neighbors[:, :_N_NEIGHBORS])
    offsets = nearest.offsets(table.points)[:, :, fractional]
    offsets[table.codes[nearest.neighbors] != table.codes[nearest.rows, None]] = 0
    hits, tried = table.by_class(_is_between(offsets, offsets.shape[2]))
    rates = hits / np.maximum(tried, 1)
    # Oversampling leaves the largest class alone, whereas a grid or a curve runs through all.
    if hits.sum() < _MIN_HITS or rates.max() < max(_MIN_HIT_RATE, 8 * rates[tried > 0].min()):
        return None

    made = np.zeros(len(table.points), bool)
    for code in np.flatnonzero((hits > 0) | (tried > 0) & (tried < _ENOUGH_PROBES)):
        members = np.flatnonzero(table.codes == code)
        inner = _peel(table.points[members], fractional, units)
        if inner.mean() >= _MIN_HIT_RATE and (~inner).sum() >= _MIN_PARENTS:
            made[members[inner]] = True
    return made[table.of_row] if made.sum() >= _MIN_HITS else None


def _peel(
    points: Coordinates, fractional: NDArray[np.bool_], units: Coordinates
) -> NDArray[np.bool_]:
    """The points between others. Each round's removals bring farther parents within reach."""
    inner = np.zeros(len(points), bool)
    values = points[:, fractional]
    # On a grid, points are in line by chance, but they share their values with other points.
    novel = sum(_occurs_once(column) for column in values.T) >= 2
    # Columns that are nearly proportional, such as a duration and its price, span one dimension.
    bounded = values.clip(-10, 10).astype(np.float64)
    spreads = np.linalg.svd(bounded - bounded.mean(axis=0), compute_uv=False)
    rank = int(np.count_nonzero(spreads > 0.05 * spreads[0]))
    while True:
        before = inner.sum()
        # Parents are neighbours in the table's own units, unless it was scaled afterwards.
        for factors in (units, 1):
            left = np.flatnonzero(~inner)
            remaining = values[left]
            for batch in all_nearest(points[left] * factors, _N_NEIGHBORS, n_trees=1):
                inner[left[batch.rows]] = _is_between(batch.offsets(remaining), rank)
            inner &= novel
        if inner.sum() - before <= 0.002 * (len(points) - before):
            return inner


def _is_between(offsets: Coordinates, rank: int) -> NDArray[np.bool_]:
    """Whether two of each point's neighbours lie in opposite directions."""
    directions = offsets.astype(np.float64)
    n_differing = np.minimum(np.count_nonzero(offsets, axis=2), rank)
    directions[n_differing < 2] = 0
    directions /= np.maximum(np.linalg.norm(directions, axis=2, keepdims=True), 1e-300)
    # In a plane, chance comes much closer to a straight angle than it does in space.
    max_angles = np.where(n_differing > 2, 1e-3, 5e-5)
    cosines = (directions @ directions.transpose(0, 2, 1)).min(axis=2)
    return (cosines < -np.cos(max_angles)).any(axis=1)


def _occurs_once(values: NDArray[np.float32]) -> NDArray[np.bool_]:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse] == 1
