"""Quadratic discriminant classifiers in random subspaces."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_number
from pyeoc._features import check_queries
from pyeoc._saved import saved_as
from pyeoc._types import Seed
from pyeoc.outputs import Kind
from pyeoc.pools.subspace_pool import LeftOut, SubspacePool


class RandomSubspaceQDC(SubspacePool):
    """Members that each fit one Gaussian per class, on a subset of the features.

    Out-of-sample outputs leave a row or its group out by downdating the fitted Gaussians. Scaling
    or shifting a feature changes nothing, and constant features are ignored. Features must be
    dense and finite.

    Parameters
    ----------
    n_estimators : int, default=100
        The number of subspaces. They are distinct where enough exist.
    max_features : int or float, default=0.5
        The number of features in each subspace, or their fraction of all.
    regularization : float, default=1.0
        A class's covariance is (scatter + r × D) / (rows + r), where D is diagonal and holds each
        feature's variance. So r counts imagined rows, and matters most to small classes. Sample
        weights count as rows too. From 1e-6 to 1e12.
    subspaces : list of lists, default=None
        Each member's columns, as positions, names or masks, in place of `n_estimators` random
        sets of `max_features`.
    classes : array-like, default=None
        The classes, in order. None means the sorted labels of `y`.
    random_state : int, RandomState or Generator, default=None
        Draws the subspaces.

    Attributes
    ----------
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

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import RandomSubspaceQDC
    >>> X, y = load_wine(return_X_y=True)
    >>> RandomSubspaceQDC(10).fit_predict_members(X, y).shape
    (178, 10)
    """

    _saved: ClassVar[dict[str, str]] = saved_as("regularization_")

    def __init__(
        self,
        n_estimators: int = 100,
        max_features: int | float = 0.5,
        *,
        regularization: float = 1.0,
        subspaces: Any = None,
        classes: ArrayLike | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.regularization = regularization
        self.subspaces = subspaces
        self.classes = classes
        self.random_state = random_state

    def _fit_members(self) -> None:
        self.regularization_ = check_number("regularization", self.regularization, 1e-6, 1e12)
        self.member_names_ = [f"qdc_{i}" for i in range(len(self.estimators_features_))]

    def _build_native(self) -> _core.QdcPool:
        return _core.QdcPool(
            self.training_rows_,
            self.training_codes_,
            self.training_weights_,
            len(self.classes_),
            self.estimators_features_,
            self.regularization_,
        )

    def _predict(self, X: NDArray[Any], kind: Kind, left_out: LeftOut) -> NDArray[Any]:
        return self._native.outputs(X, kind == "probabilities", *left_out)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return self._native.summed(check_queries(self, X), weights)
