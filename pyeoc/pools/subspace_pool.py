"""The structure that the native random-subspace pools share."""

from abc import abstractmethod
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, validate_data

from pyeoc._checks import check_count, check_weights, draw_seed
from pyeoc._native import NativeEstimator
from pyeoc.outputs import Kind, Outputs, encode_target
from pyeoc.pools.base import Pool
from pyeoc.pools.groups import LeftOut, encode_groups
from pyeoc.pools.subspaces import Subspace, check_subspaces, draw_subspaces, subspace_size


class SubspacePool(Pool, NativeEstimator):
    """Members that each see some of the features, and can leave training rows out unrefitted.

    A subclass has the parameters annotated here, and supplies `_fit_members`, `_build_native` and
    `_predict`. `_per_member` lists the fitted attributes that have one entry for each member.
    """

    _per_member: ClassVar[tuple[str, ...]] = ("estimators_features_", "member_names_")

    n_estimators: int
    max_features: int | float
    subspaces: Any
    classes: ArrayLike | None
    random_state: Any

    @abstractmethod
    def _fit_members(self) -> None:
        """Set `member_names_` and the kind's own state, from the stored rows and subspaces."""

    @abstractmethod
    def _predict(self, X: NDArray[Any], kind: Kind, left_out: LeftOut | None) -> NDArray[Any]:
        """Class codes or probabilities for checked rows."""

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        rows = validate_data(self, X, dtype=[np.float64, np.float32], order="C", copy=True)
        codes, classes = encode_target(y, self.classes)
        if len(codes) != len(rows):
            raise ValueError(
                f"Inconsistent numbers of samples: X has {len(rows)} and y has {len(codes)}."
            )
        self.training_weights_ = check_weights("sample_weight", sample_weight, len(rows))
        self.estimators_features_ = self._choose_subspaces()
        self.training_rows_, self.training_codes_, self.classes_ = rows, codes, classes
        self._fit_members()
        self._attach_native()
        return self

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        return self._named(self._predict(self._check_queries(X), kind, None))

    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> Outputs:
        return self.fit(X, y, sample_weight).left_out_outputs(kind, groups)

    def left_out_outputs(
        self, kind: Kind, groups: ArrayLike | None = None, rows: ArrayLike | None = None
    ) -> Outputs:
        """Outputs for the training rows, or those at `rows`, each without itself or its group."""
        check_is_fitted(self)
        numbers = encode_groups(groups, len(self.training_rows_))
        if numbers.max() == 0:
            raise ValueError("Leaving rows out needs at least two groups; got 1 sample or group.")
        chosen = slice(None) if rows is None else np.asarray(rows)
        left_out = LeftOut(numbers, numbers[chosen])
        return self._named(self._predict(self.training_rows_[chosen], kind, left_out))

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
            np.random.RandomState(draw_seed(self.random_state) % 2**32),
        )

    def _check_queries(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        return validate_data(self, X, dtype=[np.float64, np.float32], reset=False)

    def _named(self, values: NDArray[Any]) -> Outputs:
        return Outputs(values, self.classes_, tuple(self.member_names_))

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = self._shallow_copy()
        for name in self._per_member:
            values = getattr(self, name)
            chosen = [values[i] for i in indices] if isinstance(values, list) else values[indices]
            setattr(kept, name, chosen)
        kept._attach_native()
        return kept
