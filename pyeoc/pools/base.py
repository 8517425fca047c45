"""What every pool offers, on top of the few methods that each kind supplies."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._checks import check_weights
from pyeoc._rows import take_rows
from pyeoc.outputs import Kind, Outputs

Rows = NDArray[np.intp]

_VALUES_PER_BATCH = 1 << 24


class Pool(ClassifierMixin, BaseEstimator, ABC):
    """A set of member classifiers, and itself a classifier: the mean of their probabilities.

    `first + second` is the pool of both pools' members.
    """

    classes_: NDArray[Any]
    member_names_: list[str]

    @abstractmethod
    def outputs(self, X: Any, kind: Kind) -> Outputs:
        """The members' outputs on new rows, encoded."""

    @abstractmethod
    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        rows: Rows | None = None,
    ) -> Outputs:
        """Fit, and return each row's encoded outputs from members that did not see its group.

        `rows` limits the outputs to the rows at these positions, which saves some kinds work.
        """

    @abstractmethod
    def _subset(self, indices: NDArray[np.intp]) -> Self: ...

    @property
    def prefitted(self) -> bool:
        """Whether any member was fitted elsewhere, and so is not changed by `fit`."""
        return False

    @property
    def learns_from_rows(self) -> bool:
        """Whether `fit` trains any member, so that one row can shape another's outputs."""
        return not self.prefitted

    def feature_usage(self, member_weight: NDArray[np.float64]) -> NDArray[np.float64] | None:
        """Each member's weight, shared among its features. None if the features are not known."""
        if not hasattr(self, "estimators_features_") or not hasattr(self, "n_features_in_"):
            return None
        usage = np.zeros(self.n_features_in_)
        for features, weight in zip(self.estimators_features_, member_weight, strict=True):
            if features is None:
                return None
            np.add.at(usage, features, weight / len(features))
        return usage

    def subset(self, indices: ArrayLike) -> Self:
        """A fitted pool of the members at these positions, or where this mask is true."""
        check_is_fitted(self)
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
        """Fit, and return out-of-sample votes of shape (samples, members)."""
        return self.fit_outputs(X, y, "votes", groups, sample_weight).decoded()

    def fit_predict_members_proba(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> NDArray[Any]:
        """Fit, and return out-of-sample probabilities of shape (samples, members, classes)."""
        return self.fit_outputs(X, y, "probabilities", groups, sample_weight).decoded()

    def predict_members(self, X: Any) -> NDArray[Any]:
        """Votes of shape (samples, members)."""
        return self.outputs(X, "votes").decoded()

    def predict_members_proba(self, X: Any) -> NDArray[Any]:
        """Probabilities of shape (samples, members, classes)."""
        return self.outputs(X, "probabilities").decoded()

    def predict_proba(self, X: Any, member_weight: ArrayLike | None = None) -> NDArray[np.float64]:
        """The mean, or weighted mean, of the members' probabilities."""
        check_is_fitted(self)
        n_members = len(self.member_names_)
        weights = check_weights("member_weight", member_weight, n_members)
        totals = self._summed_probabilities(X, np.ones(n_members) if weights is None else weights)
        return _core.normalize_scores(totals)

    def predict(self, X: Any) -> NDArray[Any]:
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        parts = [
            np.einsum("smc,m->sc", self.outputs(batch, "probabilities").probabilities, weights)
            for batch in row_batches(X, len(weights) * len(self.classes_))
        ]
        return np.concatenate(parts)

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

    def __add__(self, other: "Pool") -> "Pool":
        from pyeoc.pools.union import PoolUnion

        return PoolUnion.of(self, other) if isinstance(other, Pool) else NotImplemented


def outputs_at(outputs: Outputs, rows: Rows | None) -> Outputs:
    return outputs if rows is None else outputs.take_samples(rows)


def row_batches(X: Any, values_per_row: int) -> Iterator[Any]:
    """`X` in runs of rows whose outputs take a bounded amount of memory."""
    shape = getattr(X, "shape", None) or ((len(X),) if isinstance(X, list | tuple) else (0,))
    step = max(1, _VALUES_PER_BATCH // values_per_row)
    if shape[0] <= step:
        yield X
        return
    rows = X.tocsr() if hasattr(X, "tocsr") else X
    for start in range(0, shape[0], step):
        yield take_rows(rows, slice(start, start + step))
