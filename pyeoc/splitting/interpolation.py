"""Rows made by interpolating between two rows of their class, as SMOTE and ADASYN make them.

Such rows tie a whole class together, so no grouping stops them from leaking their parents' labels.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Mask, Positions
from pyeoc.splitting.distinct import DistinctRows
from pyeoc.splitting.nearest import Neighborhoods, all_nearest, find_nearest
from pyeoc.splitting.points import Coordinates

_N_NEIGHBORS, _N_PROBES = 24, 256
# A hit is a probe that lies between two neighbours. Rounded values give more by chance.
_MIN_HITS, _MIN_HIT_RATE, _MIN_ROUNDED_HIT_RATE = 3, 0.08, 0.25
# A class with so many probes and no hit is not searched.
_ENOUGH_PROBES = 30
_MIN_PARENTS = 3
# In standard deviations. Columns that are rounded more coarsely say nothing about a line.
_MAX_STEPS = (1e-4, 0.3)
# How often two neighbours may be in line with a point by chance.
_CHANCE = 5e-5
# What single precision may add to a step, in standard deviations.
_MAX_STEP_ERROR = 1e-5
_MIN_APPENDED, _MIN_FRACTION_NEARER, _STANDARD_ERRORS = 20, 0.65, 4


def find_interpolated(table: DistinctRows, codes: NDArray[Any], units: Coordinates) -> Mask | None:
    """Which rows were made from others of their class, or None if few were."""
    steps = np.array([_step(column) for column in table.points.T])
    exact, rounded = ((units > 0) & (steps <= max_step) for max_step in _MAX_STEPS)
    made, appended = _in_line(table, units, steps, exact), _appended(table, codes)
    # A run at the end may be the real rows, so it counts only if most rows in line are within it.
    if 2 * (made & appended).sum() >= made.sum():
        made |= appended
    if not made.any():
        made = _in_line(table, units, steps, rounded)
    return made if made.sum() >= _MIN_HITS else None


def _appended(table: DistinctRows, codes: NDArray[Any]) -> Mask:
    """The runs of one class at the file's end, if they are nearer its earlier rows than is natural.

    Oversamplers put their rows there, and this shows them however coarsely they were rounded.
    """
    made, end = np.zeros(len(codes), bool), len(codes)
    for start in np.flatnonzero(codes[1:] != codes[:-1])[::-1] + 1:
        earlier, run = np.flatnonzero(codes[:start] == codes[start]), np.arange(start, end)
        if len(run) < _MIN_APPENDED or len(earlier) < _MIN_PARENTS:
            break
        parents, children = np.unique(table.of_row[earlier]), table.of_row[run]
        # Exact copies can be grouped, which keeps them all.
        if np.isin(children, parents).mean() > 0.5 or not _are_nearer(table, children, parents):
            break
        made[run], end = True, start
    # Oversampling leaves the largest class alone, and fills the others up to about its size.
    sizes, grown = np.bincount(codes), np.bincount(codes, made) > 0
    return made & (sizes[grown].max(initial=0) <= 1.2 * sizes[~grown].max(initial=0))


def _are_nearer(table: DistinctRows, children: NDArray[Any], parents: NDArray[Any]) -> bool:
    """Whether the children are nearer to the parents than those are to each other."""
    children = children[:: 1 + len(children) // _N_PROBES]
    points, n_parents = table.points[np.r_[parents, children]], len(parents)
    rows = np.arange(len(points))
    # The children are one group, so that their neighbours are parents.
    to_parent = find_nearest(points, rows[n_parents:], 1, np.minimum(rows, n_parents))
    among = find_nearest(points[:n_parents], rows[: n_parents : 1 + n_parents // _N_PROBES], 1)
    found, usual = (np.linalg.norm(near.offsets(points), axis=2) for near in (to_parent, among))
    error = np.sqrt((1 / len(usual) + 1 / len(found)) / 12)
    nearer = (found < usual.T).mean()
    return bool(nearer > max(_MIN_FRACTION_NEARER, 0.5 + _STANDARD_ERRORS * error))


def _step(values: NDArray[np.float32]) -> float:
    """The unit to which the values were rounded: their least difference."""
    return float(np.diff(np.unique(values[:: 1 + len(values) // 4096])).min(initial=np.inf))


def _in_line(table: DistinctRows, units: Coordinates, steps: NDArray[Any], fine: Mask) -> Mask:
    """The rows on the line between two others of their class, in the `fine` dimensions."""
    made = np.zeros(len(table.points), bool)
    if fine.sum() < 2 or len(table.points) <= _MIN_PARENTS:
        return made[table.of_row]
    rounding = float(np.linalg.norm(steps[fine]))
    min_rate = _MIN_HIT_RATE if rounding < 0.01 else _MIN_ROUNDED_HIT_RATE
    for code in _suspect_classes(table, fine, rounding, min_rate):
        members = np.flatnonzero(table.codes == code)
        inner = _peel(table.points[members], fine, units, rounding)
        # Nobody oversamples a class that is the largest already.
        largest_other = np.delete(np.bincount(table.codes[table.of_row]), code).max()
        if inner.mean() >= min_rate and _MIN_PARENTS <= (~inner).sum() < largest_other:
            made[members[inner]] = True
    return made[table.of_row]


def _suspect_classes(
    table: DistinctRows, fine: Mask, rounding: float, min_rate: float
) -> Positions:
    """The classes to search in full. There are none unless one has many probes in line."""
    nearest = Neighborhoods(table.probes.rows, table.probes.neighbors[:, :_N_NEIGHBORS])
    offsets, classes = nearest.offsets(table.points)[:, :, fine], table.codes[nearest.rows]
    offsets[table.codes[nearest.neighbors] != classes[:, None]] = 0
    is_hit = _is_between(offsets, fine.sum(), rounding)
    hits, tried = table.by_class(is_hit)
    # Oversampling leaves the largest class alone, whereas a grid or a curve runs through all.
    min_rate = max(min_rate, 8 * (hits[tried > 0] / tried[tried > 0]).min())
    if not (hits > min_rate * tried).any():
        return np.arange(0)
    is_hit[is_hit] = _is_between(_off_grid(offsets, classes, is_hit), fine.sum(), rounding)
    hits, _ = table.by_class(is_hit)
    if hits.sum() < _MIN_HITS or not (hits > min_rate * tried).any():
        return np.arange(0)
    return np.flatnonzero((hits > 0) | (tried > 0) & (tried < _ENOUGH_PROBES))


def _off_grid(offsets: Coordinates, classes: NDArray[Any], chosen: Mask) -> Coordinates:
    """The chosen probes' offsets, with 0 for those that also occur in another class.

    Rounded values lie on a grid, whose lines survive a linear map such as principal components.
    A grid has the same steps everywhere, whereas an interpolated row is at a random place.
    """
    _, k, width = offsets.shape
    steps, asked = offsets.reshape(-1, width), np.flatnonzero(chosen.repeat(k))
    most_alike = find_nearest(steps, asked, 1, classes.repeat(k))
    differences = np.linalg.norm(most_alike.offsets(steps), axis=2).reshape(-1, k, 1)
    return np.where(differences < _MAX_STEP_ERROR, 0, offsets[chosen])


def _peel(points: Coordinates, fine: Mask, units: Coordinates, rounding: float) -> Mask:
    """The points between others. Each round's removals bring farther parents within reach."""
    inner = np.zeros(len(points), bool)
    values = points[:, fine]
    # On a grid, points are in line by chance, but only in a few dimensions at once.
    min_differing = np.where(sum(_occurs_once(column) for column in values.T) >= 2, 2, 4)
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
                rows, offsets = left[batch.rows], batch.offsets(remaining)
                inner[rows] = _is_between(offsets, rank, rounding, min_differing[rows, None])
        if inner.sum() - before <= 0.002 * (len(points) - before):
            return inner


def _is_between(offsets: Coordinates, rank: int, rounding: float, min_differing: Any = 2) -> Mask:
    """Whether two of each point's neighbours lie in opposite directions, but for rounding."""
    directions = offsets.astype(np.float64)
    n_differing = np.minimum(np.count_nonzero(offsets, axis=2), rank)
    directions[n_differing < min_differing] = 0
    lengths = np.maximum(np.linalg.norm(directions, axis=2), 1e-30)
    directions /= lengths[:, :, None]
    # In a plane, chance comes much closer to a straight angle than it does in space.
    by_chance = _CHANCE ** (1 / np.maximum(n_differing - 1, 1))
    max_angles = np.minimum(by_chance, 1e-3 + 1.5 * rounding / lengths)
    cosines = (directions @ directions.transpose(0, 2, 1)).min(axis=2)
    return (cosines < -np.cos(max_angles)).any(axis=1)


def _occurs_once(values: NDArray[np.float32]) -> Mask:
    _, inverse, counts = np.unique(values, return_inverse=True, return_counts=True)
    return counts[inverse] == 1
