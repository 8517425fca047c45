"""The one decision on which rows are held out together."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice
from pyeoc._rows import count_rows
from pyeoc.splitting.cells import count_columns
from pyeoc.splitting.copies import find_copies
from pyeoc.splitting.distinct import DistinctRows
from pyeoc.splitting.groups import connect, encode_groups
from pyeoc.splitting.interpolation import find_interpolated
from pyeoc.splitting.order import leaks_through_order, make_blocks, sit_together
from pyeoc.splitting.points import MAX_DIMENSIONS, as_points, as_table

Groups = NDArray[np.int32]

CHECKS = ("auto", "copies", "order", "none")

_MIN_ROWS = 4


@dataclass(frozen=True)
class Dependence:
    """Which rows are held out together, and why.

    Attributes
    ----------
    groups : ndarray of shape (n_samples,) or None
        Each row's group, as a number from 0. None if every row is a group of its own.
    weights : ndarray of shape (n_samples,) or None
        A factor for each row's weight, or None if all are 1. It is 0 for rows that leak however
        they are grouped. These must not be trained on, and the rows that they were made from
        carry their weight.
    description : str
        What was found, in a sentence or two. Empty if nothing was.
    ordered : bool
        Whether the groups are blocks of consecutive rows.

    Examples
    --------
    >>> from pyeoc.splitting import find_dependence
    >>> find_dependence([[1], [2], [3]], [0, 1, 1], groups=["b", "a", "b"]).groups.tolist()
    [1, 0, 1]
    """

    groups: Groups | None = None
    weights: NDArray[np.float64] | None = None
    description: str = ""
    ordered: bool = False


def find_dependence(
    X: Any, y: ArrayLike, groups: ArrayLike | None = None, *, check: str = "auto"
) -> Dependence:
    """Find the rows that would give each other's labels away in cross-validation.

    These are copies, exact or near; rows interpolated between others, as by SMOTE; and neighbours
    in time. Repeats that the values' own frequencies make likely are ordinary data, and so is a
    file that is merely sorted by the class or by columns.

    Parameters
    ----------
    X : table of shape (n_samples, n_features), or list of texts
        An array, a sparse matrix, or a pandas or polars frame. It may hold text and gaps.
    y : array-like of shape (n_samples,)
        The labels.
    groups : array-like of shape (n_samples,), default=None
        Rows that are known to belong together. They stay together, whatever is found.
    check : {"auto", "copies", "order", "none"}, default="auto"
        "auto" looks for all three kinds. "copies" holds all equal and nearly equal rows together,
        and ignores the order. "order" takes the rows to be in time order. "none" looks for nothing.

    Returns
    -------
    dependence : Dependence
        The groups, the weights and a description.

    Examples
    --------
    >>> import numpy as np
    >>> from pyeoc.splitting import find_dependence
    >>> X = np.random.RandomState(0).normal(size=(100, 5))
    >>> y = np.arange(100) % 2
    >>> find_dependence(X, y).groups is None
    True
    >>> print(find_dependence(np.r_[X, X.round(2)], np.r_[y, y]).description)
    200 rows are copies or near copies, in 100 sets; each set is held out whole.
    """
    check_choice("dependence", check, CHECKS)
    codes = pd.factorize(np.asarray(y), use_na_sentinel=False)[0]
    n_rows = len(codes)
    if count_rows(X) != n_rows:
        raise ValueError(f"X has {count_rows(X):,} rows, but y has {n_rows:,}.")
    given = None if groups is None else encode_groups(groups, n_rows)
    if check == "none" or n_rows < _MIN_ROWS:
        return Dependence(given)
    X = as_table(X)
    # The points are held a few times over, and each class's probes have offsets to neighbours.
    width = min(count_columns(X), MAX_DIMENSIONS) + 6
    size = 20.0 * n_rows + 500.0 * min(n_rows, 5 * (codes.max() + 1))
    _core.require_memory(size * width, "Looking for dependent rows")
    points, real = as_points(X), np.arange(n_rows)
    table = DistinctRows.of(points, codes)
    findings, weights, ordered = [], np.ones(n_rows), False

    if (made := find_interpolated(table, codes, points.units)) is not None:
        real, weights = np.flatnonzero(~made), _passed_on(weights, made, codes)
        points = replace(points, coordinates=points.coordinates[real])
        table = DistinctRows.of(points, codes[real])
        findings.append(
            f"{made.sum():,} rows were made from others of their class, as by SMOTE; "
            "they are left out, and the class's other rows carry their weight."
        )

    copies = find_copies(table, codes[real], assumed=check == "copies")
    joined = encode_groups(given, n_rows)
    if copies is not None:
        sizes = np.bincount(copies)
        sizes = sizes[sizes > 1]
        sets = "one set" if len(sizes) == 1 else f"{len(sizes):,} sets"
        findings.append(
            f"{sizes.sum():,} rows are copies or near copies, in {sets}; "
            "each set is held out whole."
        )
        originals = np.arange(n_rows)
        originals[real] = real[_first_rows(copies)]
        joined, weights = _join_copies(joined, originals, weights, codes)
        if (strays := np.count_nonzero(weights[real] == 0)) > 0:
            findings.append(
                f"{strays:,} of them would chain most groups into one, so they are left out and "
                "the rest of their class carries their weight."
            )

    if check == "order" or (
        check == "auto"
        and sit_together(table, copies)
        and leaks_through_order(X, real, points, codes[real], joined[real])
    ):
        blocks = np.zeros(n_rows, np.int32)
        blocks[real] = make_blocks(points, codes[real])
        blocks = encode_groups(blocks[_first_rows(joined)], n_rows)
        if _is_balanced(blocks[real]):
            joined, ordered = blocks, True
            findings.append(
                f"The rows {'are taken to be' if check == 'order' else 'seem to be'} in time "
                f"order, so they are held out in {blocks.max() + 1} blocks of consecutive rows."
            )
    return Dependence(
        given if joined.max() + 1 == n_rows else joined,
        None if weights.all() else weights,
        " ".join(findings),
        ordered,
    )


def _join_copies(
    groups: Groups, originals: NDArray[np.intp], weights: NDArray[np.float64], codes: NDArray[Any]
) -> tuple[Groups, NDArray[np.float64]]:
    """The groups joined through copies or, if that leaves too few, the weights without them."""
    joined = connect(groups.max() + 1, groups, groups[originals])[groups]
    if _is_balanced(joined) or joined.max() == groups.max():
        return joined, weights
    return groups, _passed_on(weights, groups != groups[originals], codes)


def _passed_on(
    weights: NDArray[np.float64], dropped: NDArray[np.bool_], codes: NDArray[Any]
) -> NDArray[np.float64]:
    """Zero for the dropped rows, with each class's total as before."""
    kept = np.where(dropped, 0.0, weights)
    return kept * (np.bincount(codes, weights) / np.maximum(np.bincount(codes, kept), 1))[codes]


def _first_rows(groups: Groups) -> NDArray[np.intp]:
    return np.unique(groups, return_index=True)[1][groups]


def _is_balanced(groups: Groups) -> bool:
    return bool(np.bincount(groups).max() <= len(groups) / 2)
