"""What every rule offers, on top of two methods that each supplies."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.exceptions import NotFittedError

from pyeoc import _core
from pyeoc._checks import check_weights
from pyeoc.outputs import Codes, Kind, Outputs, decode_labels, encode_fitted, encode_outputs

Weights = NDArray[np.float64] | None

_BYTES_PER_BATCH = 1 << 24


@dataclass(frozen=True)
class Training:
    """Checked training data, of the members that have weight."""

    outputs: Outputs
    target: Codes
    sample_weight: Weights = None
    member_weight: Weights = None

    def take_samples(self, rows: NDArray[np.intp]) -> "Training":
        weights = None if self.sample_weight is None else self.sample_weight[rows]
        return Training(self.outputs.take_samples(rows), self.target[rows], weights)

    def arguments(self) -> tuple[Codes, Codes, Weights, int]:
        """The votes, labels, weights and number of classes, as the core takes them."""
        return self.outputs.votes, self.target, self.sample_weight, self.outputs.n_classes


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
        self._start(outputs, by_member)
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

    def _learn_batches(self, batches: Iterator[Training], n_samples: int) -> None:
        """Learn from rows that come a run at a time. Rules that need not hold them all override."""
        first = next(batches)
        row = first.outputs.values[0]
        _core.require_memory(2.0 * n_samples * row.nbytes, f"Training {type(self).__name__}")
        values = np.empty((n_samples, *row.shape), row.dtype)
        target, weights = np.empty(n_samples, np.uint16), np.empty(n_samples)
        end = 0
        for batch in chain([first], batches):
            start, end = end, end + len(batch.target)
            values[start:end], target[start:end] = batch.outputs.values, batch.target
            weights[start:end] = 1 if batch.sample_weight is None else batch.sample_weight
        weighted = first.sample_weight is not None
        self._learn(Training(Outputs(values, self.classes_), target, weights if weighted else None))

    def _start(self, outputs: Outputs, member_weight: Weights = None) -> None:
        self._forget()
        self.classes_ = outputs.classes
        self.n_features_in_ = outputs.n_members
        self.fitted_kind_ = outputs.kind
        if outputs.names is not None:
            self.feature_names_in_ = np.array(outputs.names, dtype=object)
        everyone = np.ones(outputs.n_members, dtype=bool)
        self.support_ = everyone if member_weight is None else member_weight > 0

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


def row_slices(n_rows: int, row_bytes: int) -> Iterator[slice]:
    """Runs of rows whose working values take a bounded amount of memory."""
    step = max(1, _BYTES_PER_BATCH // max(row_bytes, 1))
    return (slice(start, start + step) for start in range(0, n_rows, step))


def in_batches(
    outputs: Outputs, row_bytes: int, decide: Callable[[Outputs], NDArray[Any]]
) -> NDArray[Any]:
    """`decide(outputs)`, a run of rows at a time."""
    slices = row_slices(outputs.n_samples, row_bytes)
    first = decide(outputs.take_samples(next(slices)))
    if len(first) == outputs.n_samples:
        return first
    result = np.empty((outputs.n_samples, *first.shape[1:]), first.dtype)
    result[: len(first)] = first
    for rows in slices:
        result[rows] = decide(outputs.take_samples(rows))
    return result
