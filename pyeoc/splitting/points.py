"""Any table's rows as points in a few scaled dimensions, in which neighbours can be found."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pyeoc._rows import count_rows
from pyeoc.splitting.cells import Block, count_columns, read_blocks

Coordinates = NDArray[np.float32]

MAX_DIMENSIONS = 64
_SAMPLED_VALUES = 512
_MAX_IDENTIFIERS = 3
# In standard deviations from the median. A gap gets a place that no value is likely to share.
_GAP, _FARTHEST = -2.71828, 1e6


@dataclass(frozen=True)
class Points:
    """`coordinates` has a row for each row of the table.

    Each dimension is a linear function of the columns, and identifiers are left out. `fractional`
    tells which dimensions hold more than whole numbers and texts. `units` has factors that restore
    their sizes beside each other, and 0 for texts. `columns` has each dimension's column, or -1
    where several were added up.
    """

    coordinates: Coordinates
    fractional: NDArray[np.bool_]
    units: Coordinates
    columns: NDArray[np.intp]


def as_table(X: Any) -> Any:
    """`X`, or the counts of its words if it is one column of documents."""
    if hasattr(X, "tocsr") or getattr(X, "ndim", 1) != 1 or hasattr(X, "columns"):
        return X
    if not all(isinstance(cell, str) for cell in X):
        return X
    from sklearn.feature_extraction.text import HashingVectorizer

    return HashingVectorizer(analyzer=str.split, norm=None, n_features=2**16).transform(
        map(str.lower, X)
    )


def table_blocks(X: Any) -> Iterator[Block]:
    """The columns of any table. Of a sparse one, the fullest thousand."""
    if not hasattr(X, "tocsc"):
        return read_blocks(X, parse=True)
    table = X.tocsc()
    fullest = np.argsort(-np.diff(table.indptr), kind="stable")[:1000]
    return (Block(position, table[:, position].toarray()) for position in fullest[:, None])


def as_points(X: Any) -> Points:
    """The rows as points. The columns of a wide table are added up, with random factors."""
    n_rows, width = count_rows(X), count_columns(X)
    is_wide = width > MAX_DIMENSIONS
    blocks = [Block(np.arange(MAX_DIMENSIONS), _folded(X, width))] if is_wide else table_blocks(X)
    coordinates = np.zeros((np.clip(width, 1, MAX_DIMENSIONS), n_rows), np.float32)
    fractional, is_sure_id, is_possible_id = np.zeros((3, len(coordinates)), bool)
    units = np.zeros(len(coordinates))
    sampled = np.random.RandomState(0).permutation(n_rows)[:_SAMPLED_VALUES]
    for positions, block, text_hashes in blocks:
        is_text = text_hashes is not None
        for j, column in zip(positions, block.T, strict=True):
            values = column.astype(np.float64)
            values[np.isinf(values)] = np.nan
            fractional[j] = (values[sampled] % 1 > 0).any()
            coordinates[j], scale = _scaled(values, values[sampled])
            units[j] = scale if not is_text and np.isfinite(scale) else 0
            if _is_nearly_unique(values[sampled]):
                is_possible_id[j] = not fractional[j] and _is_nearly_unique(values)
                is_sure_id[j] = is_monotone(values) or (is_possible_id[j] and is_text)
    # A table has few identifiers. If many columns look like one, they are measurements in whole
    # units, or functions of the column by which the table is sorted.
    kept = np.ones(len(coordinates), bool)
    for identifiers in (is_sure_id, is_sure_id | is_possible_id):
        if identifiers.sum() <= min(_MAX_IDENTIFIERS, len(kept) // 2):
            kept = ~identifiers
    coordinates[~kept] = 0
    columns = np.full(len(kept), -1) if is_wide else np.arange(len(kept))
    units = np.where(kept, units, 0) / units[kept].max(initial=1e-300)
    return Points(coordinates.T.copy(), fractional & kept, units.astype(np.float32), columns)


def is_monotone(values: NDArray[Any], within: NDArray[np.bool_] | None = None) -> bool:
    """Whether the values never fall, or never rise, over the steps that `within` marks."""
    rises, falls = values[1:] > values[:-1], values[1:] < values[:-1]
    steps = slice(None) if within is None else within
    return bool(rises[steps].any() != falls[steps].any())


def _folded(X: Any, width: int) -> NDArray[np.float64]:
    """Each column times a random factor, added to one of `MAX_DIMENSIONS` sums."""
    rng = np.random.RandomState(0)
    factors, targets = rng.uniform(1, 2, width), rng.permutation(width) % MAX_DIMENSIONS
    factors *= rng.choice([-1, 1], width)
    if hasattr(X, "tocsr"):
        cells = X.tocsr()
        finite = sparse.csr_matrix((_finite(cells.data), cells.indices, cells.indptr), X.shape)
        fold = sparse.csr_matrix((factors, (np.arange(width), targets)), (width, MAX_DIMENSIONS))
        return (finite @ fold).toarray()
    folded = np.zeros((MAX_DIMENSIONS, count_rows(X)))
    for positions, values, _ in read_blocks(X, parse=True):
        terms = np.multiply(_finite(values).T, factors[positions, None], order="C")
        for target, term in zip(targets[positions], terms, strict=True):
            folded[target] += term
    return folded.T


def _finite(values: NDArray[Any]) -> NDArray[Any]:
    return np.where(np.isfinite(values), values, _GAP)


def _scaled(values: NDArray[np.float64], sample: NDArray[np.float64]) -> tuple[NDArray[Any], float]:
    """The values less their median, in units of a robust standard deviation, and that unit.

    Both come from the sample, unless it is constant.
    """
    with np.errstate(over="ignore", invalid="ignore"):
        for known in (sample, values):
            known = np.sort(known[~np.isnan(known)])
            centre = known[len(known) // 2] if len(known) else 0.0
            deviations = np.sort(np.abs(known[known != centre] - centre))
            if len(deviations):
                cap = deviations[int(0.98 * (len(deviations) - 1))]
                scale = cap * np.sqrt((np.minimum(deviations / cap, 1) ** 2).sum() / len(known))
                break
        else:
            scale = 1.0
        scaled = ((values - centre) / scale).clip(-_FARTHEST, _FARTHEST)
    scaled[np.isnan(scaled)] = _GAP
    return scaled, scale


def _is_nearly_unique(values: NDArray[np.float64]) -> bool:
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] > ordered[:-1])) >= 0.95 * (len(values) - 1)
