"""Samples of rows that keep the rare classes."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

# At least this part of a sample is shared equally among the classes.
_EQUAL_PART = 0.25
_MIN_ROWS_PER_CLASS = 5


class Sample(NamedTuple):
    """Sorted positions, or None for all rows, and the weights that undo the sample's bias.

    The weights, one for each sampled row, include the user's. They are None if all would be 1.
    """

    rows: NDArray[np.intp] | None
    weights: NDArray[np.float64] | None


def sample_rows(
    codes: NDArray[Any],
    max_rows: int,
    rng: np.random.RandomState | np.random.Generator,
    weights: NDArray[np.float64] | None = None,
    groups: NDArray[Any] | None = None,
) -> Sample:
    """Draw `max_rows` rows, with rare classes and heavy rows more likely than the rest.

    Every class that has weight is in the sample, which grows to five rows a class if need be. The
    rows are spread over the `groups`, so the sample is no holdout: use `make_folds` for that.
    """
    row_weights = np.ones(len(codes)) if weights is None else weights
    totals = np.bincount(codes, row_weights)
    n_classes, n_usable = int(np.count_nonzero(totals)), int(np.count_nonzero(row_weights))
    size = max(max_rows, _MIN_ROWS_PER_CLASS * n_classes)
    if len(codes) <= size:
        return Sample(None, weights)
    if n_usable <= size:
        return Sample(np.flatnonzero(row_weights), row_weights[row_weights > 0])

    quotas = np.maximum(totals / totals.sum(), _EQUAL_PART / n_classes)
    chances = _capped(row_weights * (quotas / np.where(totals, totals, 1))[codes], size)
    # Equal steps through the rows, ordered by class and group, give each its due.
    shuffled = rng.permutation(len(codes))
    keys = [codes[shuffled]] if groups is None else [groups[shuffled], codes[shuffled]]
    order = shuffled[np.lexsort(keys)]
    order = order[chances[order] > 0]
    steps = np.searchsorted(chances[order].cumsum(), rng.uniform(0.01, 0.99) + np.arange(size))
    rows = np.unique(order[steps])
    undone = row_weights[rows] / chances[rows] * size / n_usable
    return Sample(rows, None if np.allclose(undone, 1) else undone)


def _capped(sizes: NDArray[np.float64], total: int) -> NDArray[np.float64]:
    """Chances in proportion to `sizes`, but at most 1, that add up to `total`."""
    descending = np.sort(sizes)[::-1]
    remaining = descending[::-1].cumsum()[::-1][:total]
    scales = (total - np.arange(total)) / remaining
    return np.minimum(sizes * scales[np.argmax(descending[:total] * scales <= 1)], 1)
