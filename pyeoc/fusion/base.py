"""What every rule offers, on top of two methods that each supplies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from pyeoc._checks import check_weights
from pyeoc.outputs import Codes, Kind, Outputs, decode_labels, encode_fitted, encode_outputs

Weights = NDArray[np.float64] | None

_VALUES_PER_BATCH = 1 << 21


@dataclass(frozen=True)
class Training:
    """Checked training data, of the members that have weight."""

    outputs: Outputs
    target: Codes
    sample_weight: Weights = None
    member_weight: Weights = None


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
        member_weight: ArrayLike | None = None,
    ) -> Self:
        """Learn from outputs that the members made for rows they were not trained on.

        Members of weight 0 are left out. Only the vote and the sum rule use the other weights.
        """
        outputs, target = encode_outputs(X, y, self.classes)
        by_sample = check_weights("sample_weight", sample_weight, outputs.n_samples)
        by_member = check_weights("member_weight", member_weight, outputs.n_members)
        self._forget()
        self.classes_ = outputs.classes
        self.n_features_in_ = outputs.n_members
        self.fitted_kind_ = outputs.kind
        if outputs.names is not None:
            self.feature_names_in_ = np.array(outputs.names, dtype=object)
        self.support_ = np.ones(outputs.n_members, bool) if by_member is None else by_member > 0
        if by_member is not None:
            by_member = by_member[self.support_]
        try:
            self._learn(Training(self._supported(outputs), target, by_sample, by_member))
        except BaseException:
            self._forget()
            raise
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row; the first in `classes_` on a tie."""
        return decode_labels(self._decide(self._encode(X), False), self.classes_)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Shape (samples, classes)."""
        return self._decide(self._encode(X), True)

    def _forget(self) -> None:
        for name in [name for name in vars(self) if name.endswith("_") or name == "_native"]:
            delattr(self, name)

    def _encode(self, X: Any) -> Outputs:
        owner = type(self).__name__
        if not hasattr(self, "classes_"):
            raise NotFittedError(f"This {owner} is not fitted yet; call fit first.")
        names = getattr(self, "feature_names_in_", None)
        return self._supported(
            encode_fitted(
                X, self.classes_, self.n_features_in_, names, kind=self.fitted_kind_, owner=owner
            )
        )

    def _supported(self, outputs: Outputs) -> Outputs:
        if np.count_nonzero(self.support_) == outputs.n_members:
            return outputs
        return outputs.take_members(np.flatnonzero(self.support_))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        tags.input_tags.three_d_array = True
        # The checks score a classifier on features, which are not votes for its classes.
        tags.classifier_tags.poor_score = True
        return tags


def row_slices(n_rows: int, values_per_row: int) -> Iterator[slice]:
    """Runs of rows whose working values take a bounded amount of memory."""
    step = max(1, _VALUES_PER_BATCH // values_per_row)
    return (slice(start, start + step) for start in range(0, n_rows, step))


def in_batches(
    outputs: Outputs, values_per_row: int, decide: Callable[[Outputs], NDArray[Any]]
) -> NDArray[Any]:
    """`decide(outputs)`, a run of rows at a time."""
    slices = row_slices(outputs.n_samples, values_per_row)
    first = decide(outputs.take_samples(next(slices)))
    if len(first) == outputs.n_samples:
        return first
    result = np.empty((outputs.n_samples, *first.shape[1:]), first.dtype)
    result[: len(first)] = first
    for rows in slices:
        result[rows] = decide(outputs.take_samples(rows))
    return result
