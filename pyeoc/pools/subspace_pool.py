"""The structure that the native random-subspace pools share."""

from __future__ import annotations

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from pyeoc._checks import check_count, check_weights, draw_numpy_generator
from pyeoc._estimators import clone_with
from pyeoc._features import check_queries, check_target, check_training_rows
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions, Seed
from pyeoc.outputs import Kind, Outputs, align_rows
from pyeoc.pools.base import Pool, TrainingSet
from pyeoc.pools.subspaces import Subspace, check_subspaces, draw_subspaces, subspace_size
from pyeoc.splitting.groups import encode_groups

# The groups of the queries and of the training rows, or two Nones. A query may not use its own.
LeftOut = tuple[NDArray[np.int32] | None, NDArray[np.int32] | None]


class SubspacePool(Pool, NativeEstimator):
    """Members that each see some of the features, and can leave training rows out unrefitted.

    A subclass has the parameters annotated here, and supplies `_fit_members`, `_build_native` and
    `_predict`.
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "training_rows_", "training_codes_", "training_weights_", "estimators_features_"
    )

    _per_member: ClassVar[tuple[str, ...]] = ("estimators_features_", "member_names_")

    n_estimators: int
    max_features: int | float
    subspaces: Any
    classes: ArrayLike | None
    random_state: Seed

    @abstractmethod
    def _fit_members(self) -> None:
        """Set `member_names_` and the kind's own state, from the stored rows and subspaces."""

    @abstractmethod
    def _predict(self, X: NDArray[Any], kind: Kind, left_out: LeftOut) -> NDArray[Any]:
        """Class codes or probabilities for checked rows."""

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        X, y, sample_weight, _ = align_rows(X, y, sample_weight)
        rows = check_training_rows(self, X, copy=True)
        codes, classes = check_target(y, len(rows), self.classes)
        self.training_weights_ = check_weights("sample_weight", sample_weight, len(rows))
        self.estimators_features_ = self._choose_subspaces()
        self.training_rows_, self.training_codes_, self.classes_ = rows, codes, classes
        self._fit_members()
        self._attach_native()
        return self

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        return self._named(self._predict(check_queries(self, X), kind, (None, None)), kind)

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        self.fit(data.X, data.y, data.sample_weight)
        return self.left_out_outputs(kind, data.groups, rows)

    def left_out_outputs(
        self, kind: Kind, groups: ArrayLike | None = None, rows: ArrayLike | None = None
    ) -> Outputs:
        """Predict the training rows of a fitted pool, each without itself or its group.

        Parameters
        ----------
        kind, groups, rows
            As in `fit_outputs`.

        Returns
        -------
        Outputs
            What `fit_outputs` returns.
        """
        self._check_fitted()
        numbers = encode_groups(groups, len(self.training_rows_))
        if numbers.max() == 0:
            raise ValueError("Leaving rows out needs at least two groups; got 1 sample or group.")
        chosen = slice(None) if rows is None else np.asarray(rows)
        left_out = numbers[chosen], numbers
        return self._named(self._predict(self.training_rows_[chosen], kind, left_out), kind)

    def single_learner(self) -> Self:
        return clone(self).set_params(n_estimators=1, max_features=1.0, subspaces=None)

    def __sklearn_clone__(self) -> Self:
        # `clone` would copy the subspaces one column number at a time. They are never changed.
        return clone_with(self, subspaces=self.subspaces)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_native")

    def _choose_subspaces(self) -> list[Subspace]:
        if self.subspaces is not None:
            names = getattr(self, "feature_names_in_", None)
            return check_subspaces(self.subspaces, self.n_features_in_, names)
        return draw_subspaces(
            check_count("n_estimators", self.n_estimators),
            subspace_size(self.max_features, self.n_features_in_),
            self.n_features_in_,
            draw_numpy_generator(self.random_state),
        )

    def _check_state(self) -> None:
        super()._check_state()
        require(hasattr(self, "_native"), "it is not fitted")
        require(self.training_rows_.shape[1] == self.n_features_in_, "its rows have another width")

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = super()._subset(indices)
        if self.subspaces is not None:
            kept.subspaces = list({f.tobytes(): f for f in kept.estimators_features_}.values())
        kept._attach_native()
        return kept
