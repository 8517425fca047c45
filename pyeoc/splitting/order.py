"""Rows in time order, whose neighbours in the file give their labels away.

Sorting by the class or by columns also brings neighbours together. So the file's order is compared
with others that are sorted in the same way, and counts only if it does better than they do.
"""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Positions
from pyeoc.splitting.distinct import DistinctRows
from pyeoc.splitting.nearest import find_nearest
from pyeoc.splitting.points import Coordinates, Points, is_monotone, table_blocks

_BLOCK_COUNTS, _BLOCKS_PER_CLUMPED_CLASS = (20, 10, 5), 5
# The part of the probes whose neighbour outside their block may lie just across its edge.
_MAX_ACROSS_EDGES = 0.3
_MIN_ROWS, _N_PROBES = 100, 1000
# The part of the file on either side of a row that counts as close to it.
_WINDOW = 0.025
# The part of the probes whose neighbours are close, beyond what chance or sorting explains.
_MIN_EXCESS = 0.1
_MIN_LEAK, _STANDARD_ERRORS = 0.04, 2.5
_MIN_RUN_LENGTH = 5
# Files that are sorted by class list its clusters and curves in turn too, which is no time order.
# They count only if, in more dimensions than a drawn curve has, neighbours are lines apart.
_MAX_RUNS_PER_CLASS, _MAX_DRAWN_DIMENSIONS = 6, 3
_SORTED_WINDOWS, _MIN_SORTED_EXCESS = 4, 0.5


class Sorting(NamedTuple):
    """The columns by which a file is sorted, and the runs of rows that tie in them.

    `by_measurement` says that within the runs it is sorted by a column that is no plain counter.
    """

    columns: list[int]
    runs: NDArray[np.intp]
    by_measurement: bool


def make_blocks(points: Points, codes: NDArray[Any]) -> NDArray[np.int32]:
    """As many blocks as the drift allows: more make a steadier estimate, but their edges leak."""
    n_rows = len(codes)
    probes = np.random.RandomState(0).permutation(n_rows)[: _N_PROBES // 2]
    for n_blocks in _BLOCK_COUNTS:
        blocks = np.arange(n_rows) * n_blocks // n_rows
        nearest = find_nearest(points.coordinates, probes, 1, blocks).neighbors[:, 0]
        if np.mean(np.abs(nearest - probes) < n_rows / n_blocks / 2) <= _MAX_ACROSS_EDGES:
            break
    return _blocks(codes, n_blocks)


def _blocks(codes: NDArray[Any], n_blocks: int) -> NDArray[np.int32]:
    """Numbers for blocks of consecutive rows. A class that is mostly in one gets its own blocks."""
    blocks = np.arange(len(codes)) * n_blocks // len(codes)
    for code in np.unique(codes):
        rows = np.flatnonzero(codes == code)
        if np.bincount(blocks[rows]).max() > len(rows) / 2:
            pieces = np.arange(len(rows)) * _BLOCKS_PER_CLUMPED_CLASS // len(rows)
            blocks[rows] = blocks.max() + 1 + pieces
    return np.unique(blocks, return_inverse=True)[1].astype(np.int32)


def sit_together(table: DistinctRows, copies: NDArray[Any] | None) -> bool:
    """A quick test that shuffled rows fail: whether neighbours are often close in the file."""
    n_rows = len(table.of_row)
    if len(table.points) < _MIN_ROWS:
        return False
    row_of = np.empty(len(table.points), np.intp)
    row_of[table.of_row] = np.arange(n_rows)
    rows, neighbors = row_of[table.probes.rows], row_of[table.probes.neighbors]
    rank = 0 if copies is None else (copies[neighbors] != copies[rows, None]).argmax(axis=1)
    close = np.abs(rows - neighbors[np.arange(len(rows)), rank]) <= _WINDOW * n_rows
    chance = 2 * _WINDOW
    return bool(close.mean() > chance + 4 * np.sqrt(chance / len(close)))


def leaks_through_order(
    X: Any, rows: Positions, points: Points, codes: NDArray[Any], groups: NDArray[Any] | None
) -> bool:
    """Whether holding out blocks lowers the nearest neighbour's accuracy, and sorting is not why.

    `points`, `codes` and `groups` are those of these `rows` of `X`.
    """
    rng = np.random.RandomState(0)
    sorting = _find_sorting(_sortable_columns(X, rows), codes)
    coordinates = points.coordinates
    if (is_key := np.isin(points.columns, sorting.columns)).any():
        coordinates = coordinates[:, ~is_key]
    is_by_class = np.count_nonzero(np.diff(codes)) < _MAX_RUNS_PER_CLASS * len(np.unique(codes))
    if coordinates.any(axis=0).sum() <= is_by_class * _MAX_DRAWN_DIMENSIONS:
        return False
    probes = rng.permutation(len(codes))[:_N_PROBES]
    # Of several equally near points the first is taken, which must not favour any place.
    shuffled = rng.permutation(len(codes))
    mixed, places = coordinates[shuffled], shuffled.argsort()

    def nearest_outside(numbers: NDArray[Any] | None) -> Positions:
        numbers = None if numbers is None else numbers[shuffled]
        return shuffled[find_nearest(mixed, places[probes], 1, numbers).neighbors[:, 0]]

    nearest = nearest_outside(groups)
    windows = 2 ** np.arange(int(np.log2(_WINDOW * len(codes))) + 1)
    min_excess = _MIN_EXCESS
    if is_by_class:
        windows, min_excess = windows[:_SORTED_WINDOWS], _MIN_SORTED_EXCESS

    def closeness(positions: Positions) -> NDArray[np.float64]:
        return (np.abs(positions[0] - positions[1])[:, None] <= windows).mean(axis=0)

    pairs = np.array([probes, nearest])
    actual = closeness(pairs)
    explained = np.zeros(len(windows))
    for positions in _like_orders(pairs, sorting, coordinates, codes, rng):
        explained = np.maximum(explained, closeness(positions))
        if (actual - explained).max() < min_excess:
            return False
    distant = nearest_outside(_blocks(codes, _BLOCK_COUNTS[1]))
    leaks = (codes[nearest] == codes[probes]).astype(float) - (codes[distant] == codes[probes])
    error = leaks.std() / np.sqrt(len(leaks))
    return bool(leaks.mean() > max(_MIN_LEAK, _STANDARD_ERRORS * error))


def _sortable_columns(X: Any, rows: Positions) -> dict[int, NDArray[np.float64]]:
    """The columns that mostly keep to one direction or one value, by their positions."""
    columns = {}
    for positions, block, _ in table_blocks(X):
        values = np.nan_to_num(block[rows], copy=False, nan=float(np.finfo(np.float32).max))
        rises = (values[1:] > values[:-1]).mean(axis=0)
        falls = (values[1:] < values[:-1]).mean(axis=0)
        for j in np.flatnonzero((np.minimum(rises, falls) < 0.3) & (rises + falls > 0)):
            columns[int(positions[j])] = values[:, j].astype(np.float64)
    return columns


def _find_sorting(columns: dict[int, NDArray[np.float64]], codes: NDArray[Any]) -> Sorting:
    """The sort keys in turn: each is a coarse column that is sorted within the runs so far."""
    candidates = columns | {-1: codes.astype(np.float64)}
    keys: list[int] = []
    tied = np.ones(len(codes) - 1, bool)
    while True:
        runs = np.r_[0, np.cumsum(~tied)]
        changes = {
            j: tied & (values[1:] != values[:-1])
            for j, values in candidates.items()
            if _is_sorted(values, tied, runs)
        }
        coarse = [j for j in changes if (tied & ~changes[j]).sum() >= len(codes) / 2]
        if not coarse:
            steps = (np.diff(candidates[j])[tied] for j in changes)
            counts = [np.isclose(step, np.median(step)).mean() > 0.9 for step in steps]
            return Sorting([j for j in [*keys, *changes] if j >= 0], runs, not all(counts))
        for j in coarse:
            keys.append(j)
            tied &= ~changes[j]
            del candidates[j]


def _is_sorted(values: NDArray[np.float64], tied: NDArray[np.bool_], runs: Positions) -> bool:
    """Whether, within the runs, the values are monotone or the rows of each value are adjacent."""
    if is_monotone(values, tied):
        return True
    starts = np.flatnonzero(np.r_[True, ~tied | (values[1:] != values[:-1])])
    if not runs[-1] + 1 < len(starts) <= len(values) / _MIN_RUN_LENGTH:
        return False
    # A one-hot column has zeros on both sides of its ones.
    starts = starts[values[starts] != 0]
    return len(set(zip(runs[starts].tolist(), values[starts].tolist(), strict=True))) == len(starts)


def _like_orders(
    rows: Positions, sorting: Sorting, coordinates: Coordinates, codes: NDArray[Any], rng: Any
) -> Iterator[Positions]:
    """Where `rows` would stand in files that keep every place's class and run, but not its time.

    A sort by a measurement leaves nothing to shuffle, so the other columns stand in for it.
    """
    places = np.lexsort((codes, sorting.runs))
    ties = rng.random_sample(len(codes))
    cells = np.unique(sorting.runs * (codes.max() + 1) + codes, return_inverse=True)[1]
    for column in [ties, *(coordinates.T if sorting.by_measurement else ())]:
        # One key that orders the rows by run and class, and then by the column.
        keys = cells + np.arctan(column, dtype=np.float64) / 4
        ordered = np.sort(keys)
        first, end = (ordered.searchsorted(keys[rows], side) for side in ("left", "right"))
        yield places[first + (ties[rows] * (end - first)).astype(np.intp)]
