"""Which training rows are left out together."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.sparse import coo_matrix
from scipy.sparse.csgraph import connected_components


def encode_groups(groups: ArrayLike | None, n_samples: int) -> NDArray[np.int32]:
    """Group numbers from 0. Without `groups`, each row is a group of its own."""
    if groups is None:
        return np.arange(n_samples, dtype=np.int32)
    if isinstance(groups, str):
        raise ValueError(f"groups takes a value for each row, such as X[{groups!r}]; got a name.")
    values = np.asarray(groups)
    if values.shape != (n_samples,):
        raise ValueError(f"groups must have shape ({n_samples},); got {values.shape}.")
    try:
        names, numbers = np.unique(values, return_inverse=True)
        complete = not (names != names).any()
    except TypeError:
        complete = False
    if not complete:
        raise ValueError("groups contains missing values, or mixes strings and numbers.")
    return numbers.astype(np.int32)


def group_labels(codes: NDArray[Any], groups: NDArray[Any]) -> NDArray[Any]:
    """The rarest class in each group, so that stratifying the groups spreads the rare classes."""
    by_rarity = np.argsort(np.bincount(codes)[codes], kind="stable")
    return codes[by_rarity[np.unique(groups[by_rarity], return_index=True)[1]]]


def connect(n_items: int, first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.int32]:
    """A number from 0 for each item, shared by those that the pairs link, directly or not."""
    links = coo_matrix((np.ones(len(first)), (first, second)), shape=(n_items, n_items))
    return connected_components(links, directed=False)[1].astype(np.int32)
