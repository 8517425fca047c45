"""Parzen window classifiers in random subspaces."""

from __future__ import annotations

from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_number
from pyeoc._features import check_queries
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions, Seed
from pyeoc.outputs import Kind, Outputs, align_rows
from pyeoc.pools.base import TrainingSet
from pyeoc.pools.subspace_pool import LeftOut, SubspacePool
from pyeoc.splitting.groups import encode_groups


class RandomSubspaceParzen(SubspacePool):
    """Members that each sum a Gaussian window on every training row, on a subset of the features.

    A class scores the sum over its rows of exp(−distance² / (2 × bandwidth²)). Distances are
    Euclidean on the features as given, so scale those first if their units differ.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of subspaces. They are distinct where enough exist.
    max_features : int or float, default=0.5
        The number of features in each subspace, or their fraction of all.
    bandwidth : "loo" or float, default="loo"
        With "loo", each member takes the bandwidth with the lowest leave-one-out Brier score, or
        leave-group-out where `fit` is given groups.
    n_probes : int, default=500
        At most this many training rows are left out in turn to choose the bandwidths.
    subspaces : list of lists, default=None
        Each member's columns, as positions, names or masks, in place of `n_estimators` random
        sets of `max_features`.
    classes : array-like, default=None
        The classes, in order. None means the sorted labels of `y`.
    random_state : int, RandomState or Generator, default=None
        Draws the subspaces.

    Attributes
    ----------
    bandwidths_ : ndarray of shape (members,)
        Each member's bandwidth.
    estimators_features_ : list of ndarray
        Each member's column positions.
    member_names_ : list of str
        A name for each member.
    classes_ : ndarray of shape (classes,)
        The labels.

    References
    ----------
    .. [1] T. K. Ho, "The random subspace method for constructing decision forests", IEEE
       Transactions on Pattern Analysis and Machine Intelligence 20(8), 1998.
    .. [2] E. Parzen, "On estimation of a probability density function and mode", The Annals of
       Mathematical Statistics 33(3), 1962.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import RandomSubspaceParzen
    >>> X, y = load_wine(return_X_y=True)
    >>> RandomSubspaceParzen(10).fit_predict_members(X, y).shape
    (178, 10)
    """

    _saved: ClassVar[dict[str, str]] = saved_as("bandwidths_")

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
        random_state: Seed = None,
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
        """Store the training rows and choose the bandwidths.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The training rows, dense and finite.
        y : array-like of shape (samples,)
            Their labels.
        sample_weight : array-like of shape (samples,), default=None
            Multiplies each row's window.
        groups : array-like of shape (samples,), default=None
            Rows that share a value are left out together while the bandwidths are chosen.

        Returns
        -------
        self
            The fitted pool.
        """
        X, y, sample_weight, groups = align_rows(X, y, sample_weight, groups)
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

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        return self.fit(*data).left_out_outputs(kind, data.groups, rows)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "bandwidths_")

    def _check_state(self) -> None:
        super()._check_state()
        widths = self.bandwidths_
        numbers = widths.ndim == 1 and widths.dtype.kind == "f" and np.isfinite(widths).all()
        require(numbers and widths.min() > 0, "bandwidths are not positive numbers")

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

    def _predict(self, X: NDArray[Any], kind: Kind, left_out: LeftOut) -> NDArray[Any]:
        return self._native.outputs(X, kind == "probabilities", *left_out, self.bandwidths_)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._native.summed(check_queries(self, X), weights, self.bandwidths_)
