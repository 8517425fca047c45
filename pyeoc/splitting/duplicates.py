"""Finding equal rows, within a table and between two."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._rows import count_rows
from pyeoc.splitting.cells import count_columns, read_blocks

Hashes = NDArray[np.uint64]

_VALUES_PER_BATCH = 1 << 16
# The part of the new rows that may match beyond what chance explains.
_TOLERATED_OVERLAP = 0.05
_STANDARD_ERRORS = 4
_MIN_ROWS_FOR_EQUAL_SETS = 20


def hash_rows(X: Any) -> Hashes:
    """One hash for each row, with numbers rounded to single precision.

    It is the same for a frame, an array, a list and a sparse matrix, and for every kind of gap.
    """
    # Every row starts as a row of zeros, so a sparse one needs only its stored cells.
    hashes = np.full(count_rows(X), _mix(_salts(np.arange(count_columns(X)))).sum(), np.uint64)
    if hasattr(X, "tocoo"):
        cells = X.tocoo(copy=True)
        cells.sum_duplicates()
        np.add.at(hashes, cells.row, _hash_cells(_bits(cells.data), cells.col))
        return _mix(hashes)
    for positions, values, texts in read_blocks(X):
        step = 1 + _VALUES_PER_BATCH // max(1, len(positions))
        for start in range(0, len(values), step):
            rows = slice(start, start + step)
            bits = _bits(values[rows])
            bits = bits if texts is None else np.where(texts[rows], texts[rows], bits)
            hashes[rows] += _hash_cells(bits, positions).sum(axis=1)
    return _mix(hashes)


def count_repeated(old: Hashes, new: Hashes) -> int:
    """How many `new` rows are among the `old`, or 0 if chance explains them.

    New rows may match old ones as often as the old ones match each other.
    """
    if not len(old) or not len(new):
        return 0
    distinct, counts = np.unique(old, return_counts=True)
    matched = np.isin(new, distinct)
    # Good and Turing's estimate of how often a new row equals none of the old.
    novel = np.count_nonzero(counts == 1) / len(old)
    error = np.sqrt(novel * (1 - novel) * (1 / len(new) + 2 / len(old)))
    lacking = novel - (1 - matched.mean())
    overlaps = lacking > _STANDARD_ERRORS * error + max(_TOLERATED_OVERLAP, 2 / len(new))
    # Two samples of a few distinct rows can be equal by chance.
    is_same = len(distinct) >= _MIN_ROWS_FOR_EQUAL_SETS and np.array_equal(
        np.sort(old), np.sort(new)
    )
    in_order = len(distinct) > 1 and len(old) >= _MIN_ROWS_FOR_EQUAL_SETS
    is_repeated = overlaps or is_same or (in_order and np.array_equal(old, new))
    return int(matched.sum()) if is_repeated else 0


def refuse_repeated_rows(X: Any, X_val: Any) -> None:
    """Raise a ValueError if `X_val` repeats the rows of `X`, whole or in part, in any order."""
    if n_repeated := count_repeated(hash_rows(X), hash_rows(X_val)):
        raise ValueError(
            f"X_val repeats X: {n_repeated:,} of its {count_rows(X_val):,} rows are also there. "
            "Scores on such rows are too high, so pass rows that are not in X."
        )


def _bits(values: NDArray[Any]) -> Hashes:
    with np.errstate(over="ignore"):
        # Adding zero makes the two signs of zero alike.
        rounded = values.astype(np.float32).astype(np.float64) + 0.0
    rounded[np.isnan(rounded)] = np.nan
    return rounded.view(np.uint64)


def _hash_cells(bits: Hashes, columns: NDArray[Any]) -> Hashes:
    """What each cell adds to its row's sum, beyond what a zero does."""
    return _mix(bits + _salts(columns)) - _mix(_salts(columns))


def _salts(columns: NDArray[Any]) -> Hashes:
    return (columns.astype(np.uint64) + np.uint64(1)) * np.uint64(0x9E3779B97F4A7C15)


def _mix(bits: Hashes) -> Hashes:
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(31)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
