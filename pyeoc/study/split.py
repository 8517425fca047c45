"""The four-way split of the rows."""

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import indexable

from pyeoc._checks import draw_numpy_generator
from pyeoc._rows import take_rows
from pyeoc.outputs import Codes, encode_target
from pyeoc.pools.base import Rows
from pyeoc.splitting.dependence import group_copies
from pyeoc.splitting.groups import encode_groups

Sizes = Sequence[int | float]

PAPER_SIZES = (5_000, 10_000, 10_000)
DEFAULT_SIZES = (0.4, 0.2, 0.2)


class Split(NamedTuple):
    """Row numbers of the four parts.

    `train` trains the pool, `search` drives the search, `validation` feeds the archive and trains
    the rules, and `test` is only ever scored.
    """

    train: Rows
    search: Rows
    validation: Rows
    test: Rows

    def take(self, values: Any) -> list[Any]:
        """The four parts of an array, DataFrame or list."""
        return [take_rows(values, rows) for rows in self]


def split_rows(
    y: ArrayLike,
    sizes: Sizes = DEFAULT_SIZES,
    *,
    shuffle: bool = True,
    X: Any = None,
    groups: ArrayLike | None = None,
    random_state: Any = 0,
) -> Split:
    """Split rows into parts of these `sizes`, as counts or shares; with three, the rest is tested.

    A shuffled split is stratified by `y`; otherwise the parts follow the rows' order. The rows of
    one group stay in one part, and so do copies of a row of `X` if it is given; the sizes are then
    met as nearly as possible.
    """
    codes, _ = encode_target(y)
    counts = _part_sizes(sizes, len(codes))
    if X is not None:
        groups = group_copies(indexable(X, codes)[0], codes, groups)
    numbers = encode_groups(groups, len(codes))
    _, first_rows, group_sizes = np.unique(numbers, return_index=True, return_counts=True)
    if shuffle:
        rng = draw_numpy_generator(random_state)
        order = _stratified_order(codes[first_rows], group_sizes, rng)
    else:
        order = first_rows.argsort()
    middles = np.empty(len(order))
    middles[order] = group_sizes[order].cumsum() - group_sizes[order] / 2
    part_of_row = np.searchsorted(np.cumsum(counts), middles)[numbers]
    split = Split(*(np.flatnonzero(part_of_row == part) for part in range(4)))
    for name, rows, wanted in zip(Split._fields, split, counts, strict=True):
        if 4 * len(rows) < wanted:
            raise ValueError(
                f"The {len(codes):,} rows form {len(order):,} groups or sets of equal rows, which "
                f"leaves {len(rows):,} for the {name} part. Change the split or, if equal rows are "
                "separate cases, pass --part-copies (keep_copies_together=False)."
            )
    return split


def _part_sizes(sizes: Sizes, n_rows: int) -> list[int]:
    if isinstance(sizes, str) or not hasattr(sizes, "__len__") or len(sizes) not in (3, 4):
        raise ValueError(
            f"The split needs 3 or 4 sizes (train, search, validation, test); got {sizes!r}."
        )
    if all(isinstance(size, Integral) for size in sizes):
        counts = [int(size) for size in sizes]
    elif all(isinstance(size, Real) and 0 < float(size) < 1 for size in sizes):
        counts = np.diff(np.round(np.cumsum([0, *sizes]) * n_rows)).astype(int).tolist()
    else:
        raise ValueError(
            f"The split's sizes must be all counts, or all shares in (0, 1); got {sizes!r}."
        )
    counts = counts if len(counts) == 4 else [*counts, n_rows - sum(counts)]
    if min(counts) < 1 or sum(counts) > n_rows:
        raise ValueError(
            f"The split {tuple(sizes)} does not fit {n_rows:,} rows: each of its four parts needs "
            "at least one."
        )
    return counts


def _stratified_order(classes: Codes, sizes: NDArray[np.intp], rng: np.random.RandomState) -> Rows:
    """A random order of the groups that spreads each class evenly, with one group of each first."""
    order = np.lexsort((rng.random_sample(len(classes)), classes))
    totals = np.bincount(classes, sizes)
    rows_before = sizes[order].cumsum() - sizes[order] - (totals.cumsum() - totals)[classes[order]]
    progress = rows_before / totals[classes[order]]
    return order[np.lexsort((rng.random_sample(len(order)), progress))]
