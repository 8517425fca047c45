"""Prediction by a pool of fitted scikit-learn classifiers."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._compiled_trees import SpotCheck, add_tree, as_tree_rows, is_numeric_tree
from pyeoc._jobs import run_in_threads
from pyeoc._native import NativeEstimator
from pyeoc._rows import count_rows
from pyeoc._saved import require, saved_as
from pyeoc.outputs import Kind, Outputs, encode_known
from pyeoc.pools.base import Pool
from pyeoc.pools.inputs import frames_allowed
from pyeoc.pools.members import Member, stack_answers


class BaseEstimatorPool(Pool, NativeEstimator):
    """Runs `members_` one by one or, where all are decision trees, in the compiled core."""

    _saved: ClassVar[dict[str, str]] = saved_as("members_")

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
        """The members' fitted classifiers."""
        return [member.estimator for member in self.members_]

    @property
    def estimators_features_(self) -> list[NDArray[np.intp] | None]:
        """Each member's column positions."""
        width = getattr(self, "n_features_in_", None)
        every = None if width is None else np.arange(width)
        return [every if member.features is None else member.features for member in self.members_]

    @property
    def member_weight_(self) -> NDArray[np.float64] | None:
        weights = np.array([member.weight for member in self.members_])
        return weights if np.ptp(weights) else None

    @property
    def is_certain(self) -> bool:
        return getattr(self, "_is_certain", False)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        self._check_fitted()
        return self._outputs(self._check_queries(X), kind)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_native")

    def _outputs(self, rows: Any, kind: Kind) -> Outputs:
        if self._runs_natively(rows):
            values = self._native.outputs(as_tree_rows(rows), kind == "probabilities")
            return self._named(values, kind)
        return self._members_own_outputs(rows, kind)

    def _members_own_outputs(self, rows: Any, kind: Kind) -> Outputs:
        if kind == "probabilities":
            size = count_rows(rows) * len(self.members_) * len(self.classes_)
            _core.require_memory(16.0 * size, "The members' probabilities")
        with frames_allowed(rows):
            answers = run_in_threads(
                lambda member: member.answer(rows, kind, self.classes_), self.members_, self.n_jobs
            )
        named = dict(zip(self.member_names_, answers, strict=True))
        return stack_answers(named, kind, self.classes_)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        if self._native is not None and self._runs_natively(rows := self._check_queries(X)):
            return self._native.summed(as_tree_rows(rows), weights)
        return super()._summed_probabilities(X, weights)

    def _set_members(self, members: list[Member], classes: NDArray[Any]) -> Self:
        self.members_, self.classes_ = members, classes
        self.member_names_ = [member.name for member in members]
        self._attach_native()
        return self

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        return self._shallow_copy()._set_members([self.members_[i] for i in indices], self.classes_)

    def _runs_natively(self, rows: Any) -> bool:
        if self._native is None or hasattr(rows, "tocsr"):
            return False
        return self._native_check.passes(rows, self._native_agrees)

    def _native_agrees(self, rows: Any) -> bool:
        own = self._members_own_outputs(rows, "probabilities").values
        return np.allclose(self._native.outputs(as_tree_rows(rows), True), own, rtol=0, atol=1e-9)

    def _build_native(self) -> _core.TreePool | None:
        self._native_check = SpotCheck()
        self._is_certain = all(member.is_certain for member in self.members_)
        width = self._tree_width()
        if width is None or not all(is_numeric_tree(member.estimator) for member in self.members_):
            return None
        trees = _core.TreePool(width, len(self.classes_))
        for member in self.members_:
            codes = encode_known(member.labels, self.classes_, f"Member {member.name}")
            add_tree(trees, member.estimator, codes, member.features, member.votes_only)
        return trees

    def _check_state(self) -> None:
        super()._check_state()
        require([member.name for member in self.members_] == self.member_names_, "names disagree")
        require(self.n_jobs is None or isinstance(self.n_jobs, int), "n_jobs is not a count")
        for member in self.members_:
            encode_known(member.labels, self.classes_, f"Member {member.name}")
            if member.features is not None and (width := self._tree_width()) is not None:
                require(member.features.max() < width, "a member's column is out of range")
