"""What every pool offers, on top of the few methods that each kind supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._checks import check_weights
from pyeoc._classifier_mixin import ClassifierMixin
from pyeoc._features import check_input_description
from pyeoc._rows import row_batches
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions
from pyeoc.outputs import Kind, Outputs, align_rows, member_mean
from pyeoc.outputs.labels import check_classes
from pyeoc.pools.contract import PoolLike


class TrainingSet(NamedTuple):
    """The arguments of a fit, with their rows in one order."""

    X: Any
    y: ArrayLike
    sample_weight: ArrayLike | None = None
    groups: ArrayLike | None = None


class Pool(ClassifierMixin, BaseEstimator, ABC):
    """A set of member classifiers, and itself a classifier: the mean of their probabilities.

    This is the base class of the built-in pools. A pool of your own need not derive from it; see
    `PoolProtocol`. `first + second` is the pool of both pools' members.

    Attributes
    ----------
    classes_ : ndarray of shape (classes,)
        The labels, in the order of the probabilities' last axis.
    member_names_ : list of str
        A distinct name for each member.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import RandomSubspaceKNN, RandomSubspaceQDC
    >>> X, y = load_wine(return_X_y=True)
    >>> pool = RandomSubspaceKNN(3, random_state=0) + RandomSubspaceQDC(2, random_state=0)
    >>> pool.fit_predict_members_proba(X, y).shape
    (178, 5, 3)
    >>> pool.subset([0, 4]).member_names_
    ['knn_0', 'qdc_1']
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "classes_", "member_names_", "n_features_in_", "feature_names_in_"
    )

    classes_: NDArray[Any]
    member_names_: list[str]

    # The fitted attributes that have one entry for each member.
    _per_member: ClassVar[tuple[str, ...]] = ("member_names_",)
    # False for a pool whose X holds its members' outputs.
    reads_features: ClassVar[bool] = True
    # What `+` calls. The union derives from this class, so its module fills this in.
    union_of: ClassVar[Callable[..., Pool]]

    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        rows: Positions | None = None,
    ) -> Outputs:
        """Fit, and give each row the outputs of members that saw neither it nor its group.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The training rows.
        y : array-like of shape (samples,)
            Their labels.
        kind : {"votes", "probabilities"}
            The kind of outputs.
        groups : array-like of shape (samples,), default=None
            Rows that share a value are left out together.
        sample_weight : array-like of shape (samples,), default=None
            How much each row counts in training.
        rows : ndarray of int, default=None
            Return only the outputs of the rows at these positions, which saves some pools work.

        Returns
        -------
        Outputs
            The out-of-sample outputs, encoded.
        """
        return self._fit_outputs(TrainingSet(*align_rows(X, y, sample_weight, groups)), kind, rows)

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        raise NotImplementedError

    @abstractmethod
    def outputs(self, X: Any, kind: Kind) -> Outputs:
        """Run the members on new rows.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The rows to predict.
        kind : {"votes", "probabilities"}
            The kind of outputs.

        Returns
        -------
        Outputs
            The members' outputs, encoded.
        """

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        return self._copy_of_members(indices, self._per_member)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Train the members.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The training rows.
        y : array-like of shape (samples,)
            Their labels.
        sample_weight : array-like of shape (samples,), default=None
            How much each row counts.

        Returns
        -------
        self
            The fitted pool.
        """
        self.fit_outputs(X, y, "votes", None, sample_weight)
        return self

    @property
    def prefitted(self) -> bool:
        """Whether any member was fitted elsewhere, and so is not changed by `fit`."""
        return False

    @property
    def learns_from_rows(self) -> bool:
        """Whether `fit` trains any member, so that one row can shape another's outputs."""
        return not self.prefitted

    @property
    def member_weight_(self) -> NDArray[np.float64] | None:
        """The weights that the members came with, such as AdaBoost's. None if all count alike."""
        return None

    @property
    def is_certain(self) -> bool:
        """Whether every member is known to give its vote probability 1, so that votes tell all."""
        return False

    def single_learner(self) -> Pool | None:
        """Make the baseline that this pool should beat: its learner on all rows and features.

        Returns
        -------
        Pool or None
            An unfitted pool, or None if the members do not come from one learner.
        """
        return None

    def subset(self, indices: ArrayLike) -> Self:
        """Keep some of the members.

        Parameters
        ----------
        indices : array-like of int or bool
            The members' positions, in the order wanted, or a mask.

        Returns
        -------
        Pool
            A fitted pool that holds these members and no others.
        """
        self._check_fitted()
        try:
            chosen = np.arange(len(self.member_names_))[np.asarray(indices)]
        except IndexError as error:
            raise ValueError(f"Cannot take these members of the pool: {error}.") from None
        if chosen.ndim != 1 or not len(chosen) or len(np.unique(chosen)) < len(chosen):
            raise ValueError("A subset needs a list of at least one member, each named once.")
        return self._subset(chosen)

    def fit_predict_members(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Fit, and give each row the votes of members that saw neither it nor its group.

        Parameters
        ----------
        X, y, groups, sample_weight
            As in `fit_outputs`.

        Returns
        -------
        ndarray of shape (samples, members)
            Out-of-sample votes, in the labels of `y`.
        """
        return self.fit_outputs(X, y, "votes", groups, sample_weight).decoded()

    def fit_predict_members_proba(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Fit, and give each row the probabilities of members that saw neither it nor its group.

        Parameters
        ----------
        X, y, groups, sample_weight
            As in `fit_outputs`.

        Returns
        -------
        ndarray of shape (samples, members, classes)
            Out-of-sample probabilities.
        """
        return self.fit_outputs(X, y, "probabilities", groups, sample_weight).decoded()

    def predict_members(self, X: Any) -> NDArray[Any]:
        """Give each member's vote.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (samples, members)
            Labels from `classes_`.
        """
        return self.outputs(X, "votes").decoded()

    def predict_members_proba(self, X: Any) -> NDArray[Any]:
        """Give each member's probabilities.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (samples, members, classes)
            In the order of `classes_`.
        """
        return self.outputs(X, "probabilities").decoded()

    def predict_proba(self, X: Any, member_weight: ArrayLike | None = None) -> NDArray[np.float64]:
        """Average the members' probabilities.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The rows to predict.
        member_weight : array-like of shape (members,), default=None
            How much each member counts. None means `member_weight_`, or else equal weights.

        Returns
        -------
        ndarray of shape (samples, classes)
            In the order of `classes_`.
        """
        self._check_fitted()
        n_members = len(self.member_names_)
        given = self.member_weight_ if member_weight is None else member_weight
        weights = check_weights("member_weight", given, n_members)
        totals = self._summed_probabilities(X, np.ones(n_members) if weights is None else weights)
        return _core.normalize_scores(totals)

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the class of the highest mean probability, the first in `classes_` on a tie.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            The rows to predict.

        Returns
        -------
        ndarray of shape (samples,)
            Labels from `classes_`.
        """
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        """The weighted sum of the members' probabilities, or any multiple of it."""
        batches = row_batches(X, len(weights) * len(self.classes_))
        return np.concatenate(
            [member_mean(self.outputs(batch, "probabilities"), weights) for batch in batches]
        )

    def _named(self, values: Outputs | NDArray[Any], kind: Kind) -> Outputs:
        """Class codes or probabilities as this pool's outputs of this kind."""
        if not isinstance(values, Outputs):
            values = Outputs(np.ascontiguousarray(values), self.classes_)
        return Outputs(getattr(values, kind), self.classes_, tuple(self.member_names_))

    def _check_fitted(self) -> None:
        # check_is_fitted gathers the tags of all nested pools, which outlasts predicting a row.
        if not self.__sklearn_is_fitted__():
            check_is_fitted(self)

    def _check_state(self) -> None:
        require(isinstance(self.classes_, np.ndarray), "classes_ is not an array")
        check_classes(self.classes_)
        require(all(isinstance(name, str) for name in self.member_names_), "members lack names")
        counts = {name: len(getattr(self, name)) for name in self._per_member}
        require(len(set(counts.values())) == 1, f"members are counted differently: {counts}")
        check_input_description(self)

    def _shallow_copy(self) -> Self:
        # copy.copy would go through __getstate__ and rebuild the native state.
        copied = object.__new__(type(self))
        copied.__dict__ = vars(self).copy()
        return copied

    def _copy_of_members(self, indices: NDArray[np.intp], attributes: Iterable[str]) -> Self:
        """A shallow copy with these entries of the attributes that have one for each member."""
        kept = self._shallow_copy()
        for name in attributes:
            values = getattr(self, name)
            chosen = [values[i] for i in indices] if isinstance(values, list) else values[indices]
            setattr(kept, name, chosen)
        return kept

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "member_names_")

    def __add__(self, other: PoolLike) -> Pool:
        return Pool.union_of(self, other) if hasattr(other, "subset") else NotImplemented

    def __radd__(self, other: PoolLike) -> Pool:
        return Pool.union_of(other, self) if hasattr(other, "subset") else NotImplemented


def outputs_at(outputs: Outputs, rows: Positions | None) -> Outputs:
    return outputs if rows is None else outputs.take_samples(rows)
