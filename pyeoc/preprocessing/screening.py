"""Columns that cannot help to classify a new row: empty ones, constants and identifiers."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from pyeoc.preprocessing.categories import GAP

EMPTY, CONSTANT, KEY, UNIQUE_TEXT = "empty", "constant", "integer key", "unique text"

KEY_NAME = re.compile(
    r"(?i:(.*[_ .-])?(id|key|no\.?|nr|number)|id[_ .-].*|index|row(_?n\w*)?|unnamed: 0)"
    r"|.*[a-z](I[dD]|Key|No|Number)"
)
_MIN_DISTINCT_FRACTION = 0.95
MIN_ROWS = 20
# In fewer rows, 0, 1, 2, ... under a plain name is more often the feature of a toy example.
_MIN_ROWS_WITHOUT_KEY_NAME = 50
# Independent draws avoid so many expected repeats once in three million times.
_MIN_EXPECTED_REPEATS = 15
_FIRST_ROWS = 1000


def screen_levels(counts: Counter[str]) -> str:
    """Why a category is to be left out, or "" if it is not."""
    if len(counts) == 1:
        return EMPTY if GAP in counts else CONSTANT
    n_filled, n_levels = counts.total() - counts[GAP], len(counts) - (GAP in counts)
    # In a column that is mostly gaps, having a value at all may say something.
    is_filled = n_filled >= max(MIN_ROWS, counts[GAP])
    return UNIQUE_TEXT if is_filled and n_levels > _MIN_DISTINCT_FRACTION * n_filled else ""


def screen_numbers(
    block: NDArray[np.float64], names: Sequence[str] | None, starts_table: bool
) -> NDArray[np.object_]:
    """The same for each column of a block whose gaps are NaN. Without `names`, none is a key."""
    is_gap = np.isnan(block)
    reasons = np.full(block.shape[1], "", object)
    if names is not None and len(block) >= MIN_ROWS:
        candidates = np.flatnonzero(are_distinct_integers(block[:_FIRST_ROWS]))
        candidates = candidates[are_distinct_integers(block[:, candidates])]
        is_named = np.array([KEY_NAME.fullmatch(names[i]) for i in candidates.tolist()], np.bool_)
        reasons[candidates[is_named | _avoid_repeats(block[:, candidates])]] = KEY
        # Record numbers may skip many values, and give the class away if the file is sorted by it.
        leads = starts_table and 0 in candidates and len(block) >= _MIN_ROWS_WITHOUT_KEY_NAME
        if leads and (np.diff(block[:, 0]) > 0).all():
            reasons[0] = KEY
    reasons[(block == block[0]).all(axis=0)] = CONSTANT
    reasons[is_gap.all(axis=0)] = EMPTY
    return reasons


def are_distinct_integers(
    block: NDArray[np.float64], fraction: float = _MIN_DISTINCT_FRACTION
) -> NDArray[np.bool_]:
    """Whether each column holds whole numbers, of which more than this fraction are distinct."""
    found = np.asarray(~((block > np.floor(block)) | (np.abs(block) >= 2.0**63)).any(axis=0))
    n_distinct = 1 + (np.diff(np.sort(block[:, found], axis=0), axis=0) > 0).sum(axis=0)
    found[found] = n_distinct > fraction * len(block)
    return found


def _avoid_repeats(block: NDArray[np.float64]) -> NDArray[np.bool_]:
    """Whether integers repeat far less often than measurements over their range must.

    This is the birthday problem. It finds row numbers even after a shuffle and a split.
    """
    if len(block) < _MIN_ROWS_WITHOUT_KEY_NAME:
        return np.zeros(block.shape[1], bool)
    steps = np.diff(np.sort(block, axis=0), axis=0)
    n_repeats = (steps == 0).sum(axis=0)
    steps = np.nan_to_num(steps).clip(max=2.0**62)
    n_possible = 1 + steps.sum(axis=0) / np.gcd.reduce(steps.astype(np.int64), axis=0)
    expected = len(block) ** 2 / (2 * n_possible)
    return expected >= _MIN_EXPECTED_REPEATS + 10 * n_repeats
