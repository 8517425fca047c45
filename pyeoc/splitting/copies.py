"""Rows that are copies of each other, exactly or nearly, and not by chance.

A set of rows counts as copies if it is far tighter than its surroundings, and if the frequencies
of the rows' own values make such an agreement unlikely, as in Fellegi and Sunter's record linkage.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Mask, Positions
from pyeoc.splitting.distinct import N_NEIGHBORS, DistinctRows
from pyeoc.splitting.groups import connect
from pyeoc.splitting.nearest import Neighborhoods, all_nearest

Floats = NDArray[np.floating[Any]]


class Sign(NamedTuple):
    """One way for the probes to show copies.

    A probe is a hit if its set's ratio is at most `max_ratio`, and the log odds against chance
    exceed `min_evidence`. A class, or the whole table, needs `min_hits` hits and `min_rate` of its
    probes. Labels may differ within the sets at most `max_disputed` times as often as between them.
    """

    max_ratio: float
    min_evidence: float
    min_hits: int
    min_rate: float
    max_disputed: float = 0.3


# Ordinary tables have some rows that look alike, so a weak sign must be common.
_SIGNS = (Sign(0.03, 10.0, 4, 0.05), Sign(0.0, 3.0, 16, 0.15, 0.05), Sign(0.35, 5.0, 16, 0.3))
# Once copies are shown, sets up to this ratio may be taken.
_MAX_RATIO = 0.55
# With so much evidence, copies need not share their labels.
_CERTAIN = 20.0
# The bonus in log odds for a tie in a continuous column, which is rarer than 1 in n.
_CONTINUOUS_TIE = 4.0
# A class was oversampled if so many of its probes, and this fraction of them, are repeats.
_MIN_OVERSAMPLED, _MIN_OVERSAMPLED_RATE = 8, 0.35
_MIN_POINTS_TO_SEE_REPETITION = 20
_MIN_DIMENSIONS_TO_TRIM = 6
# Distinct rows that occur this often on average may be draws from a few things.
_MIN_DRAWS = 8
_MAX_CLUSTERS, _MIN_CLUSTER_SIZE, _MIN_CLUSTER_RATIO = 80, 14, 0.1
# The fraction of the probes that must be in loose sets.
_MIN_LOOSE_RATE = 0.65
# How often chance may give a set that is taken for tight, and one that is taken for loose.
_RARELY, _SELDOM = 0.002, 0.3


class TightSets(NamedTuple):
    """For each point, how many of its sorted `neighbors` form a set with it and its equals.

    `ratios` has the set's radius over the distance to the next point, and infinity for no set.
    """

    rows: Positions
    neighbors: Positions
    sizes: NDArray[np.intp]
    ratios: Floats

    def member(self, position: NDArray[np.intp]) -> Positions:
        """The point itself at position 0, then its neighbours."""
        return np.c_[self.rows, self.neighbors][np.arange(len(self.rows)), position]


def find_copies(
    table: DistinctRows, codes: NDArray[Any], assumed: bool = False
) -> NDArray[np.int32] | None:
    """A group number for each row, or None without copies. `assumed` copies need no evidence."""
    n_points = len(table.points)
    if n_points < 2 or (_are_drawn(table.counts) and not assumed):
        return None
    # The probes tell whether there are copies, and how tight and large their sets are.
    growth, sizes = _growth(table), np.arange(1, 2 * N_NEIGHBORS + 4)
    max_ratios = np.minimum(_RARELY ** (growth / sizes), _SIGNS[-1].max_ratio)
    sets = _tight_sets(table, table.probes, max_ratios)
    hits = np.isfinite(sets.ratios) if assumed else _convincing(table, sets, codes)
    if is_loose := not hits.any():
        max_ratios = (_SELDOM / sizes**2) ** (growth / sizes)
        sets = _tight_sets(table, table.probes, max_ratios)
        hits = _leaking(table, sets)
    if not assumed and _are_clusters(sets.sizes[hits] + 1, sets.ratios[hits], n_points):
        hits[:] = False
    # If every row occurs twice, say, the table was repeated, however coarse its values are.
    repetitions = np.gcd.reduce(table.counts) if n_points >= _MIN_POINTS_TO_SEE_REPETITION else 1
    if not (assumed or hits.any() or repetitions > 1):
        return None

    # A point that stands for several equal rows is paired with itself.
    first = second = np.flatnonzero(table.counts > 1)
    if (near := hits & (sets.sizes > 0)).any():
        if not is_loose:
            max_ratios = np.clip(5 * np.quantile(sets.ratios[near], [0.9]), 0.05, _MAX_RATIO)
        pairs = _near_pairs(table, 2 * sets.sizes[near].max() + 4, max_ratios, is_loose)
        first, second = np.r_[first, pairs[0]], np.r_[second, pairs[1]]
    if not assumed:
        unlikely = _is_unlikely(table, first, second)
        unlikely |= (first == second) & (table.counts[first] == repetitions)
        first, second = first[unlikely], second[unlikely]
    numbers = connect(n_points, first, second)[table.of_row]
    together = np.isin(table.of_row, np.r_[first, second])
    together &= assumed or ~_too_large(numbers, codes, together)
    numbers = np.where(together, numbers, n_points + np.arange(len(codes)))
    return np.unique(numbers, return_inverse=True)[1].astype(np.int32) if together.any() else None


def _near_pairs(
    table: DistinctRows, k: int, max_ratios: Floats, is_loose: bool
) -> tuple[Positions, Positions]:
    """The pairs of points that share a set, from a search of every point's `k` neighbours."""
    links = []
    for batch in all_nearest(table.points, k):
        sets = _tight_sets(table, batch, max_ratios)
        at, rank = np.nonzero(np.arange(sets.neighbors.shape[1]) < sets.sizes[:, None])
        links.append(np.array([sets.rows[at], sets.neighbors[at, rank]]))
        if is_loose:
            # The edge of a loose set is blurred, but a row's nearest is nearly always in it.
            nearest = np.array([sets.rows, sets.neighbors[:, 0]])
            links += [nearest, nearest[::-1]]
    first, second = np.concatenate(links, axis=1)
    # Loose sets would chain, unless each of two points must be in the other's set.
    merge, n_points = np.intersect1d if is_loose else np.union1d, len(table.points)
    first, second = np.divmod(merge(first * n_points + second, second * n_points + first), n_points)
    return first[first < second], second[first < second]


def _distances(table: DistinctRows, batch: Neighborhoods) -> Floats:
    squares = batch.offsets(table.points) ** 2
    total = np.einsum("rnd->rn", squares)
    if table.fractional.sum() >= _MIN_DIMENSIONS_TO_TRIM:
        # A copy may have one cell of its own, such as the batch that it came in.
        rest = np.maximum(total - (largest := squares.max(axis=2)), 0)
        total = np.where(rest < 1e-4 * largest, rest + 1e-4 * largest, total)
    return np.sqrt(total)


def _are_drawn(counts: NDArray[np.intp]) -> bool:
    """Whether the rows are random draws from a few, such as products, as new rows will be."""
    return bool(counts.mean() >= _MIN_DRAWS and counts.mean() / 2 < counts.var())


def _are_clusters(sizes: NDArray[np.intp], ratios: Floats, n_points: int) -> bool:
    """Whether the sets are few, large and of some width, so that new rows will fall into them."""
    min_size = max(_MIN_CLUSTER_SIZE, n_points / _MAX_CLUSTERS)
    is_cluster = (sizes >= min_size) & (ratios > _MIN_CLUSTER_RATIO)
    return bool(2 * is_cluster.sum() > len(sizes))


def _growth(table: DistinctRows) -> float:
    """One over the number of dimensions that the points fill near each other.

    In D dimensions, the k-th distance over the next is below r with probability r ** (k * D), and
    doubling k multiplies the distance by 2 ** (1 / D).
    """
    distances = np.sort(_distances(table, table.probes), axis=1).astype(np.float64) + 1e-30
    growth = np.median(distances[:, -1] / distances[:, (distances.shape[1] - 1) // 2])
    return float(min(np.log2(growth), 1))


def _tight_sets(table: DistinctRows, batch: Neighborhoods, max_ratios: Floats) -> TightSets:
    distances = _distances(table, batch)
    order = distances.argsort(axis=1, kind="stable")
    distances = np.take_along_axis(distances, order, axis=1) + 1e-30
    # Larger sets are the table's own clusters, which new rows will fall into as well.
    k = min(distances.shape[1] - 1, max(2, len(table.points) // 30))
    ratios = distances[:, :k] / distances[:, 1 : k + 1]
    # The set ends at the gap that chance explains least.
    margins = np.arange(1, k + 1) * np.log(np.resize(max_ratios, k) / (ratios + 1e-30))
    sizes = np.c_[np.zeros(len(ratios)), margins].argmax(axis=1)
    alone = np.where(table.counts[batch.rows] > 1, 0, np.inf)
    chosen = np.c_[alone, ratios][np.arange(len(sizes)), sizes]
    return TightSets(batch.rows, np.take_along_axis(batch.neighbors, order, axis=1), sizes, chosen)


def _convincing(table: DistinctRows, sets: TightSets, codes: NDArray[Any]) -> Mask:
    """The probes that show copies. None does unless there are enough of them."""
    is_set = np.isfinite(sets.ratios)
    # In a single column, a value's frequency is the row's, so chance explains any repeat.
    if table.points.any(axis=0).sum() < 2:
        return np.zeros_like(is_set)
    last, following = sets.member(sets.sizes), sets.member(sets.sizes + 1)
    inner, outer = np.zeros((2, len(is_set)))
    pairs = np.tile(sets.rows[is_set], 2), np.r_[last[is_set], following[is_set]]
    inner[is_set], outer[is_set] = _surprise(table, *pairs).reshape(2, -1)
    # The log odds against the set, of chance and of the row that is next nearest.
    evidence = inner - np.maximum(outer, np.log(len(codes)))

    # Equal rows with different labels are separate observations.
    own = table.codes[sets.rows]
    disputed = np.bincount(table.of_row, codes != table.codes[table.of_row])[sets.rows] > 0
    disputed |= table.codes[last] != own
    convincing = _oversampled(table, (table.counts[sets.rows] > 1) & (inner > _unlikely(table)))
    for sign in _SIGNS:
        hits = (sets.ratios <= sign.max_ratio) & (evidence > sign.min_evidence)
        if disputed[hits].sum() > sign.max_disputed * (table.codes[following] != own)[hits].sum():
            hits &= evidence > _CERTAIN
        found, tried = (np.r_[counts, counts.sum()] for counts in table.by_class(hits))
        if (found >= np.maximum(sign.min_hits, sign.min_rate * tried)).any():
            convincing |= hits
    return convincing


def _leaking(table: DistinctRows, sets: TightSets) -> Mask:
    """The probes in loose sets, if most are in one and share its label but not the next row's.

    In few dimensions, jittered copies are hardly nearer than other rows, and only this shows them.
    """
    own, last = table.codes[sets.rows], sets.member(sets.sizes)
    is_jittered = (table.points[last] != table.points[sets.rows]).mean(axis=1) >= 2 / 3
    hits = (sets.sizes > 0) & (sets.ratios <= _MAX_RATIO) & is_jittered
    disputed = (table.codes[sets.neighbors[:, 0]] != own)[hits].sum()
    differing = (table.codes[sets.member(sets.sizes + 1)] != own)[hits].sum()
    if hits.mean() < _MIN_LOOSE_RATE or differing < max(_SIGNS[-1].min_hits, 4 * disputed):
        return np.zeros_like(hits)
    hits &= _is_unlikely(table, sets.rows, last)
    return hits & (hits.mean() >= 0.5)


def _oversampled(table: DistinctRows, is_repeated: Mask) -> Mask:
    """The repeats, if one class has far more than another. That shows even on a coarse grid."""
    found, tried = table.by_class(is_repeated)
    rates = found / np.maximum(tried, 1)
    usual = rates[np.bincount(table.codes).argmax()]
    stands_out = (found >= _MIN_OVERSAMPLED) & (rates >= max(_MIN_OVERSAMPLED_RATE, 4 * usual))
    return is_repeated & stands_out.any()


def _surprise(
    table: DistinctRows, first: Positions, second: Positions, enough: float = np.inf
) -> Floats:
    """Minus the log of the chance that a row falls between two points in every dimension.

    The dimensions are taken to be independent. The pair's own rows are not counted, or copies
    would make themselves look frequent. A pair's sum stops once it exceeds `enough`.
    """
    surprise = np.zeros(len(first))
    for column, fractional in zip(table.points.T, table.fractional, strict=True):
        if not len(pending := np.flatnonzero(surprise <= enough)):
            break
        a, b = first[pending], second[pending]
        values = np.sort(column.repeat(table.counts))
        low, high = np.minimum(column[a], column[b]), np.maximum(column[a], column[b])
        own = table.counts[a] + np.where(a == b, 0, table.counts[b])
        others = values.searchsorted(high, "right") - values.searchsorted(low) - own
        if fractional and 2 * np.count_nonzero(np.diff(values)) > len(column):
            surprise[pending] += _CONTINUOUS_TIE * ((a == b) & (others == 0))
        surprise[pending] -= np.log((others + 1) / (len(values) - own + 1))
    return surprise


def _unlikely(table: DistinctRows) -> float:
    """The surprise beyond which chance would give well under one such row in this table."""
    return float(np.log(len(table.of_row)) + 1)


def _is_unlikely(table: DistinctRows, first: Positions, second: Positions) -> Mask:
    return _surprise(table, first, second, enough=_unlikely(table)) > _unlikely(table)


def _too_large(numbers: NDArray[Any], codes: NDArray[Any], together: Mask) -> Mask:
    """The rows of sets that are most of a class, or dwarf its other sets, as a blank row may."""
    cells = numbers.astype(np.int64) * (int(codes.max()) + 1) + codes
    _, first, cell, sizes = np.unique(cells, True, True, True)
    classes, limits = codes[first], np.bincount(codes) / 2
    for code in np.unique(classes[together[first]]):
        limits[code] = min(limits[code], 20 * np.median(sizes[together[first] & (classes == code)]))
    return np.isin(numbers, numbers[(sizes > np.maximum(limits[classes], 1))[cell]])
