"""Prediction by a pool of fitted scikit-learn classifiers."""

from abc import abstractmethod
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier
from sklearn.utils.validation import check_array, check_is_fitted

from pyeoc import _core
from pyeoc._jobs import run_in_threads
from pyeoc._native import NativeEstimator
from pyeoc._rows import count_rows
from pyeoc.outputs import Kind, Outputs, encode_known
from pyeoc.pools.base import Pool
from pyeoc.pools.members import Member, stack_answers


class MemberPool(Pool, NativeEstimator):
    """Runs `members_` one by one or, where all are decision trees, in the compiled core."""

    members_: list[Member]
    n_jobs: int | None

    @abstractmethod
    def _check_queries(self, X: Any) -> Any:
        """The rows that the members read."""

    @abstractmethod
    def _tree_width(self) -> int | None:
        """The number of columns in those rows, if trees may read them by position."""

    @property
    def estimators_(self) -> list[Any]:
        return [member.estimator for member in self.members_]

    @property
    def estimators_features_(self) -> list[NDArray[np.intp] | None]:
        width = getattr(self, "n_features_in_", None)
        every = None if width is None else np.arange(width)
        return [every if member.features is None else member.features for member in self.members_]

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        check_is_fitted(self)
        rows = self._check_queries(X)
        if self._runs_natively(rows):
            values = self._native.outputs(self._tree_rows(rows), kind == "probabilities")
            return Outputs(values, self.classes_, tuple(self.member_names_))
        if kind == "probabilities":
            size = count_rows(rows) * len(self.members_) * len(self.classes_)
            _core.require_memory(16.0 * size, "The members' probabilities")
        answers = run_in_threads(
            lambda member: member.answer(rows, kind, self.classes_), self.members_, self.n_jobs
        )
        named = dict(zip(self.member_names_, answers, strict=True))
        return stack_answers(named, kind, self.classes_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_native")

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        if self._native is not None and self._runs_natively(rows := self._check_queries(X)):
            return self._native.summed(self._tree_rows(rows), weights)
        return super()._summed_probabilities(X, weights)

    def _set_members(self, members: list[Member], classes: NDArray[Any]) -> Self:
        self.members_, self.classes_ = members, classes
        self.member_names_ = [member.name for member in members]
        self._attach_native()
        return self

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        return self._shallow_copy()._set_members([self.members_[i] for i in indices], self.classes_)

    def _runs_natively(self, rows: Any) -> bool:
        return self._native is not None and not hasattr(rows, "tocsr")

    def _tree_rows(self, rows: Any) -> NDArray[np.float32]:
        return check_array(
            rows, dtype=np.float32, order="C", ensure_all_finite="allow-nan", input_name="X"
        )

    def _build_native(self) -> _core.TreePool | None:
        width = self._tree_width()
        if width is None or not all(is_tree(member.estimator) for member in self.members_):
            return None
        trees = _core.TreePool(width, len(self.classes_))
        for member in self.members_:
            tree = member.estimator.tree_
            features = tree.feature
            trees.add(
                tree.children_left,
                tree.children_right,
                features
                if member.features is None
                else member.features.take(features, mode="clip"),
                tree.threshold,
                tree.missing_go_to_left,
                tree.value[:, 0],
                encode_known(member.labels, self.classes_, f"Member {member.name}"),
            )
        return trees


def is_tree(estimator: Any) -> bool:
    """A subclass could predict in a way of its own, so it does not count."""
    return type(estimator) in (DecisionTreeClassifier, ExtraTreeClassifier)
