"""Groups that keep a row's copies from vouching for it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_matrix

from pyeoc._checks import check_choice
from pyeoc.outputs import Codes
from pyeoc.splitting.duplicates import hash_rows
from pyeoc.splitting.groups import encode_groups

CHECKS = ("auto", "copies", "order", "none")


@dataclass(frozen=True)
class Dependence:
    """Which rows are held out together."""

    groups: NDArray[np.int32] | None = None
    weights: NDArray[np.float64] | None = None
    description: str = ""


def find_dependence(
    X: Any, codes: Codes, groups: ArrayLike | None = None, *, check: str = "auto"
) -> Dependence:
    """The user's `groups`, joined wherever rows depend on each other."""
    if check_choice("dependence", check, CHECKS) != "none":
        joined = group_copies(X, codes, groups)
        if joined is not groups:
            return Dependence(encode_groups(joined, len(codes)), None, "Some rows are copies.")
    return Dependence(None if groups is None else encode_groups(groups, len(codes)))


def group_copies(X: Any, codes: Codes, groups: ArrayLike | None) -> ArrayLike | None:
    """`groups`, joined wherever rows are copies. Returns it untouched if that changes nothing."""
    n = len(codes)
    own = encode_groups(groups, n)
    _, first, row_of = np.unique(hash_rows(X), return_index=True, return_inverse=True)
    if len(first) == n or _repeats_by_nature(X, first, n):
        return groups
    from scipy.sparse.csgraph import connected_components

    # Equal rows with different labels are separate observations. Leaving out only those that
    # share a row's label would leave it the other labels alone, and teach the opposite.
    disputed = np.bincount(row_of, codes != codes[first][row_of]) > 0
    original = np.where(disputed[row_of], np.arange(n), first[row_of])
    links = coo_matrix((np.ones(n), (own, own[original])), shape=(own.max() + 1,) * 2)
    count, joined = connected_components(links, directed=False)
    return joined[own] if 1 < count <= own.max() else groups


def _repeats_by_nature(X: Any, distinct: NDArray[np.intp], n_rows: int) -> bool:
    """Whether the features allow so few rows that new ones will repeat these as well."""
    if hasattr(X, "tocsr") or 3 * len(distinct) > n_rows or len(getattr(X, "shape", ())) != 2:
        return False
    table = np.asarray(X)[distinct]
    possible = sum(np.log(len(np.unique(hash_rows(column)))) for column in table.T)
    return bool(possible <= np.log(4 * len(distinct)))
