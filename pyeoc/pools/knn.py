"""Nearest-neighbour members in random subspaces."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count
from pyeoc._errors import ParameterError
from pyeoc._features import check_queries
from pyeoc._saved import saved_as
from pyeoc._types import Seed
from pyeoc.outputs import Kind
from pyeoc.pools.subspace_pool import LeftOut, SubspacePool


class RandomSubspaceKNN(SubspacePool):
    """k-nearest-neighbour classifiers that each see a random subset of the features.

    The pool of Ko, Sabourin and Britto (2006), after Ho (1998). Neighbours are exactly those of
    brute force in float64 on the features as given, with ties going to the earlier training row.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of subspaces. They are distinct where enough exist.
    max_features : int or float, default=0.5
        The number of features in each subspace, or their fraction of all.
    n_neighbors : int or list of int, default=1
        With a list, each subspace gives one member for each k, from one search.
    weights : {"uniform", "distance"}, default="uniform"
        With "distance" a neighbour counts 1 / distance, and any at distance 0 share the vote.
    subspaces : list of lists, default=None
        Each member's columns, as positions, names or masks, in place of `n_estimators` random
        sets of `max_features`.
    classes : array-like, default=None
        The classes, in order. None means the sorted labels of `y`.
    random_state : int, RandomState or Generator, default=None
        Draws the subspaces.
    dtype : {"float64", "float32"}, default="float64"
        The type of the members' probabilities. "float32" halves their memory.

    Attributes
    ----------
    estimators_features_ : list of ndarray
        Each member's column positions.
    member_names_ : list of str
        A name for each member.
    classes_ : ndarray of shape (classes,)
        The labels.
    estimators_neighbors_ : list of int
        Each member's k.
    estimators_weights_ : list of str
        Each member's weighting.

    Notes
    -----
    Features must be dense and finite, and should be on comparable scales. Out-of-sample outputs
    leave the row or its group out of the search. A sample weight multiplies a row's vote, and a
    row of weight 0 is never a neighbour.

    References
    ----------
    .. [1] T. K. Ho, "The random subspace method for constructing decision forests", IEEE
       Transactions on Pattern Analysis and Machine Intelligence 20(8), 1998.
    .. [2] A. H.-R. Ko, R. Sabourin and A. de Souza Britto, "Evolving ensemble of classifiers
       in random subspace", GECCO, 2006.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import RandomSubspaceKNN
    >>> X, y = load_wine(return_X_y=True)
    >>> RandomSubspaceKNN(10, n_neighbors=[1, 5]).fit_predict_members(X, y).shape
    (178, 20)
    """

    _saved: ClassVar[dict[str, str]] = saved_as("estimators_neighbors_", "estimators_weights_")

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
        random_state: Seed = None,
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
        if max(sizes, default=0) > len(self.training_rows_):
            raise ParameterError(
                f"n_neighbors must be between 1 and the n_samples={len(self.training_rows_)} "
                f"training rows; got {max(sizes)}.",
                parameter="n_neighbors",
            )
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

    def _predict(self, X: NDArray[Any], kind: Kind, left_out: LeftOut) -> NDArray[Any]:
        # This part of the core takes the training rows' groups first.
        groups = None if left_out[0] is None else left_out[::-1]
        if kind == "votes":
            return self._native.votes(X, groups)
        if self.dtype == "float32":
            return self._native.probabilities32(X, groups)
        return self._native.probabilities(X, groups)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._native.mean_probabilities(check_queries(self, X), None, weights)

    def merged_with(self, other: object) -> RandomSubspaceKNN | None:
        """Join two fitted pools, so that members with the same subspace share one search.

        Parameters
        ----------
        other : Pool
            Any fitted pool.

        Returns
        -------
        RandomSubspaceKNN or None
            The members of both, or None unless `other` is of this kind and has the same rows.
        """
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
