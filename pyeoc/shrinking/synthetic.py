"""New rows that resemble the training rows, on which a model shows how it generalises."""

from collections.abc import Iterator
from itertools import count

import numpy as np
from numpy.typing import NDArray

from pyeoc.trees import AdditiveTrees

_SWAPPED_FRACTION = 0.3
# A row's partner is at most this many places from it, when the rows are sorted by leaf.
_MAX_OFFSET = 5
_MAX_GUIDING_TREES = 32


def mixed_rows(
    rows: NDArray[np.float64], trees: AdditiveTrees, n_rows: int, rng: np.random.RandomState
) -> Iterator[NDArray[np.float64]]:
    """Yields batches of `n_rows` rows in all. Each is a row with some cells of a row near it.

    Rows are near if one of the trees puts them in the same leaf or in adjacent ones. That needs no
    scaling, and serves categories and gaps too.
    """
    leaves = trees.take(rng.permutation(trees.n_trees)[:_MAX_GUIDING_TREES]).leaves(rows)
    for batch, done in zip(count(), range(0, n_rows, len(rows))):
        shuffled = rng.permutation(len(rows))
        order = shuffled[leaves[batch % len(leaves), shuffled].argsort(kind="stable")]
        places = rng.permutation(len(rows))[: n_rows - done]
        offsets = rng.randint(1, _MAX_OFFSET + 1, len(places)) * rng.choice([-1, 1], len(places))
        partners = order.take(places + offsets, mode="clip")
        swapped = rng.random_sample((len(places), rows.shape[1])) < _SWAPPED_FRACTION
        yield np.where(swapped, rows[partners], rows[order[places]])
