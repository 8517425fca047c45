"""What every rule offers, on top of two methods that each supplies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from pyeoc._checks import check_weights
from pyeoc.fusion.combinations import all_combinations, look_up, repeats_combinations
from pyeoc.fusion.training import Training, Weights
from pyeoc.outputs import Kind, Outputs, decode_labels, encode_fitted, encode_outputs
from pyeoc.outputs.encoding import encode_plain

_BYTES_PER_BATCH = 1 << 24


class FusionRule(ClassifierMixin, BaseEstimator, ABC):
    """A classifier whose features are members' outputs: votes or probabilities.

    `input_kind` is the kind of output that the rule makes full use of; it accepts both.
    `trainable` is False if `fit` learns only the classes and the members.

    Attributes
    ----------
    classes_ : the labels, in the order of `predict_proba`'s columns.
    n_features_in_ : the number of members.
    feature_names_in_ : their names, if they had any.
    support_ : a mask of the members that the rule reads.
    """

    input_kind: ClassVar[Kind] = "votes"
    trainable: ClassVar[bool] = True
    # Whether the rule's own pass over `unchecked` probabilities checks them.
    _checks_in_fit: ClassVar[bool] = False
    _checks_in_predict: ClassVar[bool] = False
    classes: ArrayLike | None

    @abstractmethod
    def _learn(self, training: Training) -> None: ...

    @abstractmethod
    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        """Probabilities if `proba`, else the code of each row's first most probable class."""

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        member_weight: ArrayLike | Mapping[str, float] | None = None,
    ) -> Self:
        """Learn from outputs that the members made for rows they were not trained on.

        Members of weight 0 are left out. Only votes and averages use the other weights;
        other rules use the support only. A dict or Series of weights is matched by member name.
        """
        outputs, target = encode_outputs(X, y, self.classes, check=not self._checks_in_fit)
        by_sample = check_weights("sample_weight", sample_weight, len(target))
        if member_weight is not None:
            member_weight = outputs.in_member_order("member_weight", member_weight, exact=True)
        by_member = check_weights("member_weight", member_weight, outputs.n_members)
        self._start(outputs, by_member)
        if by_member is not None:
            outputs, by_member = self._supported(outputs), by_member[self.support_]
        try:
            self._learn(Training(outputs, target, by_sample, by_member))
        except BaseException as error:
            self._forget()
            if isinstance(error, ValueError):
                outputs.checked()
            raise
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row; the first in `classes_` on a tie."""
        return self._answer(X, False)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Shape (samples, classes)."""
        return self._answer(X, True)

    def _answer(self, X: Any, proba: bool) -> NDArray[Any]:
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet; call fit first.")
        check = not self._checks_in_predict
        outputs = encode_plain(X, self.classes_, self.n_features_in_, check) or encode_fitted(
            X,
            self.classes_,
            self.n_features_in_,
            getattr(self, "feature_names_in_", None),
            kind=self.fitted_kind_,
            owner=type(self).__name__,
            check=check,
        )
        outputs = self._supported(outputs)
        if repeats_combinations(outputs):
            answers = self._decide(all_combinations(outputs), proba)
            return look_up(outputs, answers if proba else decode_labels(answers, self.classes_))
        try:
            answers = self._decide(outputs, proba)
        except ValueError:
            # The core refuses improper probabilities without knowing the member's name.
            outputs.checked()
            raise
        return answers if proba else decode_labels(answers, self.classes_)

    def _start(self, outputs: Outputs, member_weight: Weights = None) -> None:
        self._forget()
        self.classes_ = outputs.classes
        self.n_features_in_ = outputs.n_members
        self.fitted_kind_ = outputs.kind
        if outputs.names is not None:
            self.feature_names_in_ = np.array(outputs.names, dtype=object)
        self.support_ = np.empty(self.n_features_in_, bool)
        self.support_[:] = member_weight is None or member_weight > 0

    def _forget(self) -> None:
        state = self.__dict__
        for name in [name for name in state if name[-1] == "_" or name == "_native"]:
            del state[name]

    def _n_supported(self) -> int:
        return self.support_.tobytes().count(1)

    def _supported(self, outputs: Outputs) -> Outputs:
        # Searching bytes takes a tenth of the time of `all`, which shows in one-row predictions.
        if b"\0" not in self.support_.tobytes():
            return outputs
        return outputs.take_members(np.flatnonzero(self.support_[: outputs.n_members]))

    def __sklearn_tags__(self) -> Any:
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
    outputs = outputs.checked()
    first = decide(outputs.take_samples(slice(step)))
    result = np.empty((outputs.n_samples, *first.shape[1:]), first.dtype)
    result[:step] = first
    for start in range(step, outputs.n_samples, step):
        result[start : start + step] = decide(outputs.take_samples(slice(start, start + step)))
    return result
