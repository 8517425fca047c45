"""Parzen window classifiers in random subspaces."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_number
from pyeoc._features import check_queries
from pyeoc.outputs import Kind
from pyeoc.pools.subspace_pool import SubspacePool
from pyeoc.splitting.groups import LeftOut, encode_groups


class RandomSubspaceParzen(SubspacePool):
    """Members that each sum a Gaussian window on every training row, on a subset of the features.

    A class scores the sum over its rows of exp(−distance² / (2 × bandwidth²)). Distances are
    Euclidean on the features as given, so scale those first if their units differ.

    Parameters
    ----------
    n_estimators : int
        The number of members.
    max_features : int or float
        Each member's number of features, or its share of them.
    bandwidth : "loo" or float
        With "loo", each member takes the bandwidth with the lowest leave-one-out Brier score, or
        leave-group-out where `fit` is given groups.
    n_probes : int
        At most this many training rows are left out in turn to choose the bandwidths.
    subspaces : list, optional
        Each member's columns, in place of `n_estimators` random sets of `max_features`.
    classes : array-like, optional
        The classes, in order. By default, the sorted labels of `y`.
    random_state : int, RandomState or Generator, optional
        Draws the subspaces.

    Attributes
    ----------
    bandwidths_ : array of shape (members,)
    estimators_features_ : list of arrays
        Each member's column positions.
    member_names_ : list of str
    classes_ : array
    """

    _per_member = (*SubspacePool._per_member, "bandwidths_")

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | float = 0.5,
        *,
        bandwidth: str | float = "loo",
        n_probes: int = 500,
        subspaces: Any = None,
        classes: ArrayLike | None = None,
        random_state: Any = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.bandwidth = bandwidth
        self.n_probes = n_probes
        self.subspaces = subspaces
        self.classes = classes
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        n_probes = check_count("n_probes", self.n_probes)
        if isinstance(self.bandwidth, str):
            check_choice("bandwidth", self.bandwidth, ["loo"])
        else:
            check_number("bandwidth", self.bandwidth, 1e-150, 1e150)
        # An interrupted choice must not leave the bandwidths of an earlier fit in place.
        self.__dict__.pop("bandwidths_", None)
        super().fit(X, y, sample_weight)
        if isinstance(self.bandwidth, str):
            self.bandwidths_ = self._choose_bandwidths(n_probes, groups)
        else:
            self.bandwidths_ = np.full(len(self.member_names_), float(self.bandwidth))
        return self

    def _fit_grouped(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None, groups: ArrayLike | None
    ) -> Self:
        return self.fit(X, y, sample_weight, groups)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "bandwidths_")

    def _choose_bandwidths(self, n_probes: int, groups: ArrayLike | None) -> NDArray[np.float64]:
        codes = self.training_codes_
        numbers = encode_groups(groups, len(codes))
        weights = np.ones(len(codes)) if self.training_weights_ is None else self.training_weights_
        # Even steps through the rows in class order give each class its share of the probes.
        by_class = np.argsort(codes, kind="stable")
        by_class = by_class[weights[by_class] > 0]
        count = min(n_probes, len(by_class))
        probes = by_class[np.arange(count) * len(by_class) // count]
        return self._native.choose_bandwidths(
            self.training_rows_[probes], codes[probes], weights[probes], numbers[probes], numbers
        )

    def _fit_members(self) -> None:
        self.member_names_ = [f"parzen_{i}" for i in range(len(self.estimators_features_))]

    def _build_native(self) -> _core.ParzenPool:
        return _core.ParzenPool(
            self.training_rows_,
            self.training_codes_,
            self.training_weights_,
            len(self.classes_),
            self.estimators_features_,
        )

    def _predict(self, X: NDArray[Any], kind: Kind, left_out: LeftOut | None) -> NDArray[Any]:
        groups = (left_out.query_groups, left_out.training_groups) if left_out else (None, None)
        return self._native.outputs(X, kind == "probabilities", *groups, self.bandwidths_)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._native.summed(check_queries(self, X), weights, self.bandwidths_)
