"""The four-way split of the rows."""

from __future__ import annotations

from collections.abc import Sequence
from numbers import Integral, Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import indexable

from pyeoc._checks import draw_numpy_generator
from pyeoc._errors import ParameterError
from pyeoc._rows import take_rows
from pyeoc._types import Positions, Seed
from pyeoc.outputs import Codes, align_rows, encode_target
from pyeoc.splitting import Dependence, find_dependence
from pyeoc.splitting.groups import encode_groups, group_labels

Sizes = Sequence[int | float]

PAPER_SIZES = (5_000, 10_000, 10_000)
DEFAULT_SIZES = (0.4, 0.2, 0.2)

_PIECES_OF_TIME = 20


class Split(NamedTuple):
    """Row numbers of a study's four parts.

    Attributes
    ----------
    train : ndarray of int
        Trains the pool. Its out-of-sample outputs choose the recommendation.
    search : ndarray of int
        Drives the search.
    validation : ndarray of int
        Chooses among the ensembles that a search finds, and trains the rules.
    test : ndarray of int
        Is only ever scored.

    Examples
    --------
    >>> from pyeoc.study import split_rows
    >>> split_rows([0, 1] * 3, (3, 1, 1), shuffle=False).take(list("abcdef"))
    [['a', 'b', 'c'], ['d'], ['e'], ['f']]
    """

    train: Positions
    search: Positions
    validation: Positions
    test: Positions

    def take(self, values: Any) -> list[Any]:
        """Cut anything with a row for each sample into the four parts.

        Parameters
        ----------
        values : array, DataFrame or list

        Returns
        -------
        list
            The four parts, each of the same type as `values`.
        """
        return [take_rows(values, rows) for rows in self]


def split_rows(
    y: ArrayLike,
    sizes: Sizes = DEFAULT_SIZES,
    *,
    shuffle: bool = True,
    X: Any = None,
    groups: ArrayLike | None = None,
    dependence: str = "auto",
    random_state: Seed = 0,
) -> Split:
    """Split rows into the four parts of a study.

    Rows that are held out together stay in one part, and the sizes are then met as nearly as
    possible.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        The labels.
    sizes : sequence of 3 or 4 int or float, default=(0.4, 0.2, 0.2)
        Counts or shares for train, search, validation and test. With three, the rest is tested.
    shuffle : bool, default=True
        True draws parts that are stratified by `y`. False follows the rows' order.
    X : table of shape (n_samples, n_features), default=None
        If given, its copies and its blocks in time stay together, and rows made by SMOTE are in
        no part.
    groups : array-like of shape (n_samples,), default=None
        Rows of one group stay in one part.
    dependence : {"auto", "copies", "order", "none"}, default="auto"
        What to look for in `X`, as for `pyeoc.splitting.find_dependence`.
    random_state : int, RandomState, Generator or None, default=0
        Seeds the shuffling.

    Returns
    -------
    split : Split
        The row numbers of each part.

    Examples
    --------
    >>> from pyeoc.study import split_rows
    >>> [len(rows) for rows in split_rows([0, 1] * 50)]
    [40, 20, 20, 20]
    """
    X, y, _, groups = align_rows(X, y, None, groups)
    codes, _ = encode_target(y)
    table = codes if X is None else indexable(X, codes)[0]
    found = find_dependence(table, codes, groups, check="none" if X is None else dependence)
    return split_dependent_rows(codes, sizes, shuffle, groups, found, random_state)


def split_dependent_rows(
    codes: Codes,
    sizes: Sizes,
    shuffle: bool,
    groups: ArrayLike | None,
    dependence: Dependence,
    random_state: Seed,
) -> Split:
    """`split_rows`, once the dependence among the rows is known."""
    # Parts that follow the rows' order are blocks in time already, and keep their exact sizes.
    together = groups if dependence.ordered and not shuffle else dependence.groups
    used = np.flatnonzero(np.ones(len(codes)) if dependence.weights is None else dependence.weights)
    numbers = encode_groups(encode_groups(together, len(codes))[used], len(used))
    counts = _part_sizes(sizes, len(used))
    _, first_rows, group_sizes = np.unique(numbers, return_index=True, return_counts=True)
    if shuffle:
        rng = draw_numpy_generator(random_state)
        order = _stratified_order(group_labels(codes[used], numbers), group_sizes, rng)
    else:
        order = first_rows.argsort()
    middles = np.empty(len(order))
    middles[order] = group_sizes[order].cumsum() - group_sizes[order] / 2
    part_of_row = np.searchsorted(np.cumsum(counts), middles)[numbers]
    split = Split(*(used[part_of_row == part] for part in range(4)))
    for name, rows, wanted in zip(Split._fields, split, counts, strict=True):
        if 4 * len(rows) < wanted:
            overruling = ", or pass {dependence:none} if these rows are independent"
            raise ParameterError(
                f"The {len(used):,} rows form {len(order):,} groups, which leaves {len(rows):,} "
                f"for the {name} part. {dependence.description}".rstrip(),
                f"Change the split{overruling if dependence.description else ''}.",
            )
    return split


def interval_groups(dependence: Dependence) -> NDArray[np.int32] | None:
    """The groups that count as observations. A part has too few blocks in time, so they are cut."""
    groups = dependence.groups
    if groups is None or not dependence.ordered:
        return groups
    pieces = np.arange(len(groups)) * _PIECES_OF_TIME // len(groups)
    return encode_groups(groups * _PIECES_OF_TIME + pieces, len(groups))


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


def _stratified_order(
    classes: Codes, sizes: NDArray[np.intp], rng: np.random.RandomState
) -> Positions:
    """A random order of the groups that spreads each class evenly, with one group of each first."""
    order = np.lexsort((rng.random_sample(len(classes)), classes))
    totals = np.bincount(classes, sizes)
    rows_before = sizes[order].cumsum() - sizes[order] - (totals.cumsum() - totals)[classes[order]]
    progress = rows_before / totals[classes[order]]
    return order[np.lexsort((rng.random_sample(len(order)), progress))]
