"""What every built-in rule offers, on top of two methods that each supplies."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError
from sklearn.utils import Tags
from sklearn.utils.metaestimators import available_if

from pyeoc._checks import check_weights
from pyeoc._classifier_mixin import ClassifierMixin
from pyeoc._saved import require, saved_as
from pyeoc.outputs import Kind, LabelledOutputs, Outputs, decode_labels, encode_fitted
from pyeoc.outputs.labelled import encode_labelled
from pyeoc.outputs.labels import check_classes

MemberWeight = ArrayLike | Mapping[str, float] | None

_BYTES_PER_BATCH = 1 << 24


class FusionRule(ClassifierMixin, BaseEstimator, ABC):
    """The base class of rules: classifiers whose features are members' votes or probabilities.

    A subclass defines two methods. `_learn(training)` gets the `LabelledOutputs` of the members
    that have weight, after the attributes below are set. `_decide(outputs, proba)` returns
    probabilities if `proba` is true, and else the code of each row's first most probable class. It
    must treat each row on its own. A subclass with parameters of its own takes `classes` as well.

    Parameters
    ----------
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    input_kind : {"probabilities", "votes"}
        The kind of output that ensembles, studies and `PairFusion` make for the rule. A rule that
        reads only votes sets "votes", which saves time and memory. Every rule accepts both.
    trainable : bool
        False if `fit` learns only the classes, the members and their weights.
    pairs_as_votes : bool
        True if `PairFusion` should give the rule votes, whatever its `input_kind`. Rules that hold
        all their training rows at once set this, because pairs' probabilities would not fit.
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of `predict_proba`'s columns.
    n_features_in_ : int
        The number of members.
    feature_names_in_ : ndarray of shape (n_members,)
        Their names, if they had any.
    support_ : ndarray of shape (n_members,)
        A mask of the members that have weight. The rule reads no others.
    member_weight_ : ndarray or None
        The weights of the members in `support_`, or None if none were given.
    fitted_kind_ : {"votes", "probabilities"}
        The kind of output that `fit` got.

    Examples
    --------
    >>> import numpy as np
    >>> from pyeoc.fusion import FusionRule
    >>> class BestMember(FusionRule):
    ...     input_kind = "votes"
    ...
    ...     def _learn(self, training):
    ...         right = training.outputs.votes == training.target[:, None]
    ...         self.best_ = np.average(right, axis=0, weights=training.weights).argmax()
    ...
    ...     def _decide(self, outputs, proba):
    ...         codes = outputs.votes[:, self.best_]
    ...         return np.eye(outputs.n_classes)[codes] if proba else codes
    >>> BestMember().fit([["a", "b"], ["a", "a"]], ["b", "a"]).predict([["a", "b"]]).tolist()
    ['b']
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "classes_",
        "n_features_in_",
        "feature_names_in_",
        "support_",
        "member_weight_",
        "fitted_kind_",
    )
    input_kind: Kind = "probabilities"
    trainable: bool = True
    pairs_as_votes: bool = False

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    @abstractmethod
    def _learn(self, training: LabelledOutputs) -> None: ...

    @abstractmethod
    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]: ...

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        member_weight: MemberWeight = None,
    ) -> Self:
        """Learn from outputs that the members made for rows they were not trained on.

        Parameters
        ----------
        X : array-like, DataFrame, dict, list or Outputs
            The members' votes or probabilities, in any form that :doc:`/api/outputs` lists.
        y : array-like of shape (n_samples,)
            The true labels. Pandas objects that are indexed by the same ids are matched by them.
        sample_weight : array-like of shape (n_samples,), default=None
            A weight of 2 counts as two rows.
        member_weight : array-like of shape (n_members,), dict or Series, default=None
            In the members' order, or by name. A member of weight 0 is left out. The other weights
            count wherever the rule takes a vote or a mean.

        Returns
        -------
        self

        Examples
        --------
        >>> from pyeoc.fusion import MajorityVote
        >>> votes = {"tree": ["cat", "dog"], "svm": ["dog", "dog"]}
        >>> rule = MajorityVote().fit(votes, ["cat", "dog"], member_weight={"tree": 1, "svm": 3})
        >>> rule.predict(votes).tolist()
        ['dog', 'dog']
        """
        return self.fit_labelled(encode_labelled(X, y, sample_weight, self.classes), member_weight)

    def fit_labelled(self, rows: LabelledOutputs, member_weight: MemberWeight = None) -> Self:
        """`fit`, for outputs and labels that are encoded already.

        Parameters
        ----------
        rows : LabelledOutputs
        member_weight : array-like of shape (n_members,), dict or Series, default=None

        Returns
        -------
        self
        """
        rows = rows.on_classes(self.classes)
        member_weight = rows.outputs.in_member_order("member_weight", member_weight, exact=True)
        weights = check_weights("member_weight", member_weight, rows.outputs.n_members)
        self._record_members(rows.outputs, weights)
        try:
            self._learn(rows if self.support_.all() else rows.take_members(self._kept_members()))
        except BaseException:
            self._forget()
            raise
        return self

    @available_if(lambda rule: not rule.trainable)
    def fit_members(
        self, classes: ArrayLike, members: Sequence[str] | int, member_weight: MemberWeight = None
    ) -> Self:
        """Fit a rule that is not `trainable`, without any rows.

        Parameters
        ----------
        classes : array-like of shape (n_classes,)
        members : sequence of str, or int
            The members' names, or their number.
        member_weight : array-like of shape (n_members,), dict or Series, default=None

        Returns
        -------
        self
        """
        no_rows = Outputs.empty(self.input_kind, check_classes(classes), members)
        return self.fit_labelled(LabelledOutputs(no_rows, np.empty(0, np.uint16)), member_weight)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row; the first in `classes_` on a tie.

        Parameters
        ----------
        X : array-like, DataFrame, dict, list or Outputs
            New outputs of the same members. Named members are matched by name.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels, as they were given in `y` or `classes`.

        Examples
        --------
        >>> from pyeoc.fusion import MajorityVote
        >>> MajorityVote().fit([[3, 3, 7]], [3]).predict([[7, 3, 7]]).tolist()
        [7]
        """
        return decode_labels(self._decide(self._encode(X), False), self.classes_)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class, for each row.

        Parameters
        ----------
        X : array-like, DataFrame, dict, list or Outputs
            New outputs of the same members. Named members are matched by name.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns follow `classes_`.

        Examples
        --------
        >>> from pyeoc.fusion import MajorityVote
        >>> MajorityVote().fit([[3, 3, 7, 7]], [3]).predict_proba([[7, 3, 7, 7]]).tolist()
        [[0.25, 0.75]]
        """
        return self._decide(self._encode(X), True)

    def _encode(self, X: Any) -> Outputs:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        outputs = encode_fitted(
            X,
            self.classes_,
            self.n_features_in_,
            getattr(self, "feature_names_in_", None),
            kind=self.fitted_kind_,
            owner=type(self).__name__,
        )
        all_kept = self._n_kept() == self.n_features_in_
        return outputs if all_kept else outputs.take_members(self._kept_members())

    def _record_members(self, outputs: Outputs, weights: NDArray[np.float64] | None = None) -> None:
        self._forget()
        self.classes_ = outputs.classes
        self.n_features_in_ = outputs.n_members
        self.fitted_kind_ = outputs.kind
        if outputs.names is not None:
            self.feature_names_in_ = np.array(outputs.names, dtype=object)
        self.support_ = np.ones(outputs.n_members, bool) if weights is None else weights > 0
        self.member_weight_ = None if weights is None else weights[self.support_]

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_") or name == "_native"]:
            delattr(self, name)

    def _kept_members(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.support_)

    def _n_kept(self) -> int:
        return int(np.count_nonzero(self.support_))

    def _check_state(self) -> None:
        shape = (self.n_features_in_,)
        require(isinstance(self.classes_, np.ndarray), "classes_ is not an array")
        check_classes(self.classes_)
        require(self.fitted_kind_ in ("votes", "probabilities"), "its input is of no known kind")
        is_mask = self.support_.dtype == bool and self.support_.shape == shape
        require(is_mask and self.support_.any(), "support_ is not a mask of the members")
        names = getattr(self, "feature_names_in_", self.support_)
        require(names.shape == shape, "feature_names_in_ does not name each member")
        check_weights("member_weight_", self.member_weight_, self._n_kept())

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        return {"member_weight_": None} | state if "classes_" in state else state

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        tags.input_tags.three_d_array = True
        # The checks score a classifier on features, which are not votes for its classes.
        tags.classifier_tags.poor_score = True
        return tags


def in_batches(
    outputs: Outputs, row_bytes: int, decide: Callable[[Outputs], NDArray[Any]]
) -> NDArray[Any]:
    """`decide(outputs)`, on runs of rows whose working values take a bounded amount of memory."""
    step = max(1, _BYTES_PER_BATCH // max(row_bytes, 1))
    if outputs.n_samples <= step:
        return decide(outputs)
    starts = range(0, outputs.n_samples, step)
    return np.concatenate([decide(outputs.take_samples(slice(i, i + step))) for i in starts])
