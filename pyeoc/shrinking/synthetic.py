"""New rows that resemble the training rows, on which a model shows how it generalises."""

from collections.abc import Iterator

import numpy as np
from scipy import sparse

from pyeoc.trees.additive import AdditiveTrees, Matrix

_SWAPPED_FRACTION = 0.3
# A row's partner is at most this many places from it, when the rows are sorted by leaf.
_MAX_OFFSET = 5
_MAX_GUIDING_TREES = 32


def mixed_rows(
    rows: Matrix, trees: AdditiveTrees, n_rows: int, rng: np.random.RandomState
) -> Iterator[Matrix]:
    """Yields batches of `n_rows` rows in all. Each is a row with some cells of a row near it.

    Rows are near if one of the trees puts them in the same leaf or in adjacent ones. That needs no
    scaling, and serves categories and gaps too.
    """
    n_real, used = rows.shape[0], np.unique(trees.features)
    starts = range(0, n_rows, n_real)
    guides = rng.permutation(trees.n_trees)[: min(len(starts), _MAX_GUIDING_TREES)]
    leaves = trees.take(guides).leaves(rows)
    for batch, start in enumerate(starts):
        shuffled = rng.permutation(n_real)
        order = shuffled[leaves[batch % len(leaves), shuffled].argsort(kind="stable")]
        places = rng.permutation(n_real)[: n_rows - start]
        offsets = rng.randint(1, _MAX_OFFSET + 1, len(places)) * rng.choice([-1, 1], len(places))
        partners = order.take(places + offsets, mode="clip")
        mixed = rows[order[places]]
        if sparse.issparse(rows):
            changes = rows[partners] - mixed
            changes.data[rng.random_sample(changes.nnz) >= _SWAPPED_FRACTION] = 0
            mixed = mixed + changes
        else:
            is_swapped = rng.random_sample((len(places), len(used))) < _SWAPPED_FRACTION
            row, column = np.divmod(np.flatnonzero(is_swapped), len(used))
            mixed[row, used[column]] = rows[partners[row], used[column]]
        yield mixed
