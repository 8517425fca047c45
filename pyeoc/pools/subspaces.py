"""Drawing and checking the members' sets of features."""

from itertools import combinations
from math import comb
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._errors import ParameterError

Subspace = NDArray[np.intp]


def subspace_size(max_features: Any, n_features: int) -> int:
    """`max_features` as a count: it is one already, or a fraction of the features."""
    if isinstance(max_features, Integral) and not isinstance(max_features, bool):
        if 1 <= int(max_features) <= n_features:
            return int(max_features)
    elif isinstance(max_features, Real) and 0 < float(max_features) <= 1:
        return max(1, int(float(max_features) * n_features))
    raise ParameterError(
        f"max_features must be a count between 1 and n_features={n_features}, or a fraction in "
        f"(0, 1]; got {max_features!r}.",
        parameter="max_features",
    )


def draw_subspaces(
    n_subspaces: int, size: int, n_features: int, rng: np.random.RandomState
) -> list[Subspace]:
    """Random sorted subspaces. None repeats until every possible one has been used."""
    _core.require_memory(n_subspaces * (200.0 + 16 * size), f"A pool of {n_subspaces:,} members")
    if comb(n_features, min(size, n_features - size, 64)) <= 2 * n_subspaces:
        every = np.array(list(combinations(range(n_features), size)), dtype=np.intp)
        return list(every[np.resize(rng.permutation(len(every)), n_subspaces)])
    drawn: dict[bytes, Subspace] = {}
    while len(drawn) < n_subspaces:
        count = min(n_subspaces - len(drawn), 1 + 2**20 // n_features)
        order = rng.random_sample((count, n_features)).argsort(axis=1)
        drawn.update((features.tobytes(), features) for features in np.sort(order[:, :size]))
    return list(drawn.values())


def check_subspaces(
    subspaces: Any, n_features: int, feature_names: NDArray[Any] | None
) -> list[Subspace]:
    """The user's subspaces (column positions, names or masks) as sorted positions."""
    if not hasattr(subspaces, "__len__") or not len(subspaces):
        raise ValueError(f"subspaces must be a list of lists of columns; got {subspaces!r}.")
    position = {} if feature_names is None else {name: i for i, name in enumerate(feature_names)}
    checked = []
    for member, columns in enumerate(subspaces):
        features = np.asarray(columns)
        if features.dtype == bool and features.shape == (n_features,):
            features = np.flatnonzero(features)
        elif features.ndim == 1 and features.dtype.kind in "UO":
            features = np.array([position.get(name, name) for name in features.tolist()])
        if not (
            features.ndim == 1
            and features.dtype.kind in "iu"
            and 0 < len(features) == len(np.unique(features))
            and 0 <= features.min() <= features.max() < n_features
        ):
            raise ValueError(
                f"Subspace {member} must list distinct columns, by name or by position from 0 to "
                f"{n_features - 1}; got {columns!r}."
            )
        checked.append(np.sort(features).astype(np.intp))
    return checked
