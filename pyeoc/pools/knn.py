"""Nearest-neighbour members in random subspaces."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count
from pyeoc._features import check_queries
from pyeoc.outputs import Kind
from pyeoc.pools.subspace_pool import SubspacePool
from pyeoc.splitting.groups import LeftOut


class RandomSubspaceKNN(SubspacePool):
    """k-nearest-neighbour classifiers that each see a random subset of the features.

    The pool of Ko, Sabourin and Britto (2006), after Ho (1998). Neighbours are exactly those of
    brute force in float64 on the features as given, with ties going to the earlier training row.

    Parameters
    ----------
    n_estimators : int
        The number of subspaces. They are distinct where enough exist.
    max_features : int or float
        Features in each subspace: a count, or a share of all.
    n_neighbors : int or list of int
        With a list, each subspace gives one member for each k, from one search.
    weights : "uniform" or "distance"
        With "distance" a neighbour counts 1 / distance, and any at distance 0 share the vote.
    subspaces : list of lists of column positions or names, optional
        Replaces `n_estimators` and `max_features`.
    classes : list of labels, optional
        The classes and their order. By default, the sorted labels of `y`.
    random_state : None, int, RandomState or Generator
    dtype : "float64" or "float32"
        Of the members' probabilities. "float32" halves their memory.

    Attributes
    ----------
    estimators_features_, estimators_neighbors_, estimators_weights_, member_names_ : lists
        Each member's columns, k, weighting and name.
    classes_ : array

    `sample_weight` multiplies a row's vote; a row of weight 0 is never a neighbour.
    """

    _per_member = (*SubspacePool._per_member, "estimators_neighbors_", "estimators_weights_")

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | float = 0.5,
        n_neighbors: int | Sequence[int] = 1,
        *,
        weights: str = "uniform",
        subspaces: Any = None,
        classes: ArrayLike | None = None,
        random_state: Any = None,
        dtype: str = "float64",
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.n_neighbors = n_neighbors
        self.weights = weights
        self.subspaces = subspaces
        self.classes = classes
        self.random_state = random_state
        self.dtype = dtype

    def _fit_members(self) -> None:
        check_choice("dtype", self.dtype, ("float64", "float32"))
        weighting = check_choice("weights", self.weights, ("uniform", "distance"))
        given: list[Any] = np.asarray(self.n_neighbors, dtype=object).ravel().tolist()
        sizes = list(dict.fromkeys(check_count("n_neighbors", k) for k in given))
        subspaces = self.estimators_features_
        suffixes = [f"_k{k}" for k in sizes] if len(sizes) > 1 else [""]
        self.member_names_ = [f"knn_{i}{end}" for i in range(len(subspaces)) for end in suffixes]
        self.estimators_features_ = [features for features in subspaces for _ in sizes]
        self.estimators_neighbors_ = sizes * len(subspaces)
        self.estimators_weights_ = [weighting] * len(self.member_names_)

    def _build_native(self) -> _core.NeighborPool:
        return _core.NeighborPool(
            self.training_rows_,
            self.training_codes_,
            self.training_weights_,
            len(self.classes_),
            self.estimators_features_,
            self.estimators_neighbors_,
            [weighting == "distance" for weighting in self.estimators_weights_],
        )

    def _predict(self, X: NDArray[Any], kind: Kind, left_out: LeftOut | None) -> NDArray[Any]:
        groups = left_out and (left_out.training_groups, left_out.query_groups)
        if kind == "votes":
            return self._native.votes(X, groups)
        if self.dtype == "float32":
            return self._native.probabilities32(X, groups)
        return self._native.probabilities(X, groups)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        queries = check_queries(self, X)
        return self._native.mean_probabilities(queries, None, weights)

    def merged_with(self, other: object) -> "RandomSubspaceKNN | None":
        """One pool of both pools' members, if they were fitted on the same rows."""
        shared = ("training_rows_", "training_codes_", "training_weights_", "classes_")
        if not isinstance(other, RandomSubspaceKNN) or self.dtype != other.dtype:
            return None
        if not all(np.array_equal(getattr(self, name), getattr(other, name)) for name in shared):
            return None
        merged = self._shallow_copy()
        for name in self._per_member:
            setattr(merged, name, getattr(self, name) + getattr(other, name))
        merged._attach_native()
        return merged
