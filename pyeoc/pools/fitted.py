"""A pool of classifiers that were fitted elsewhere."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted

from pyeoc._checks import check_weights
from pyeoc._features import check_target
from pyeoc._rows import as_indexable, count_rows
from pyeoc.outputs import Codes, Kind, Outputs, encode_known
from pyeoc.outputs.labels import check_classes, show_labels, sorted_classes
from pyeoc.pools import seen_rows
from pyeoc.pools.base import Rows, outputs_at
from pyeoc.pools.ensembles import drawn_rows, unpack_models
from pyeoc.pools.member_pool import MemberPool
from pyeoc.pools.members import has_named_columns, in_fitted_form, select_named


class FittedPool(MemberPool):
    """What `EstimatorPool.from_fitted` returns; the parameters are described there.

    Nothing is trained: `fit` only learns the classes of `y`, and a clone shares the members.
    `fit_predict_members` gives their outputs on the rows, once those look unseen. Sample weights
    and groups have no effect on members that are already fitted.

    Attributes
    ----------
    estimators_ : list of classifiers
    estimators_features_ : list of arrays
        Each member's column positions.
    member_names_ : list of str
    classes_ : array
    """

    prefitted = True

    def __init__(
        self,
        *,
        check_unseen: bool = True,
        classes: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> None:
        self.check_unseen = check_unseen
        self.classes = classes
        self.n_jobs = n_jobs

    def adopt(self, models: Any, X_train: Any = None) -> Self:
        """Take these models' members as the pool's own."""
        unpacked = unpack_models(models)
        self.transformers_ = unpacked.transformers
        readers = (
            [unpacked.parent]
            if unpacked.parent is not None
            else [member.estimator for member in unpacked.members]
        )
        self.member_inputs_ = _shared(readers, "n_features_in_")
        self.member_columns_ = _shared(readers, "feature_names_in_")
        # Members that were fitted on different frames each pick their own columns.
        if self.member_columns_ is None and any(hasattr(r, "feature_names_in_") for r in readers):
            self.member_inputs_ = None
        self.drawn_rows_ = drawn_rows(unpacked, seen_rows.MEMBERS_EXAMINED)
        self.members_ = unpacked.members
        self._set_members(unpacked.members, self._all_classes(None))
        self.training_hashes_ = None
        if X_train is not None:
            self.training_hashes_ = seen_rows.fingerprints(self._select(X_train))
        return self

    @property
    def n_features_in_(self) -> int:
        first = self.transformers_[0].n_features_in_ if self.transformers_ else self.member_inputs_
        if first is None:
            raise AttributeError("The members do not share a number of features.")
        return int(first)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._learn_classes(X, y, sample_weight)
        return self

    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        rows: Rows | None = None,
    ) -> Outputs:
        codes = self._learn_classes(X, y, sample_weight)
        if self.check_unseen and self.training_hashes_ is not None:
            seen_rows.refuse_known(self._select(X), self.training_hashes_)
        elif self.check_unseen:
            seen_rows.refuse_proven(self.members_, self._check_queries(X), self.drawn_rows_)
        outputs = self.outputs(X, kind)
        if self.check_unseen and self.training_hashes_ is None:
            seen_rows.warn_if_too_good(outputs, codes)
        return outputs_at(outputs, rows)

    def __sklearn_clone__(self) -> Self:
        return self._shallow_copy()

    def _learn_classes(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None) -> Codes:
        check_is_fitted(self, msg="Make this pool with EstimatorPool.from_fitted.")
        codes, labels = check_target(y, count_rows(as_indexable(X)), self.classes)
        check_weights("sample_weight", sample_weight, len(codes))
        classes = self._all_classes(labels)
        if classes.tolist() != self.classes_.tolist():
            self._set_members(self.members_, classes)
        return encode_known(labels, classes, "y")[codes]

    def _all_classes(self, target_labels: NDArray[Any] | None) -> NDArray[Any]:
        known = {label for member in self.members_ for label in member.labels.tolist()}
        if self.classes is not None:
            classes = check_classes(self.classes)
            encode_known(np.array(list(known), dtype=object), classes, "A member")
            return classes
        given = set() if target_labels is None else set(target_labels.tolist())
        if given - known and known - given:
            raise ValueError(
                f"The members predict {show_labels(self.classes_)}, but y has "
                f"{show_labels(sorted(given))}. Give y in the members' labels or, if both are "
                "right, list every class in classes=."
            )
        return sorted_classes(list(known | given), self.members_[0].labels.dtype)

    def _select(self, X: Any) -> Any:
        """`X`, with a frame's columns in the order that the first reader knows."""
        rows, names = as_indexable(X), self.member_columns_
        if self.transformers_:
            names = getattr(self.transformers_[0], "feature_names_in_", None)
        if names is not None and has_named_columns(rows):
            return select_named(rows, np.asarray(names))
        return rows

    def _check_queries(self, X: Any) -> Any:
        rows = self._select(X)
        for transformer in self.transformers_:
            rows = as_indexable(transformer.transform(in_fitted_form(rows, transformer)))
        shape = getattr(rows, "shape", (len(rows),) if isinstance(rows, list | tuple) else ())
        if self.member_inputs_ is not None and shape[1:2] != (self.member_inputs_,):
            raise ValueError(
                f"X has shape {shape}, but the members expect {self.member_inputs_} features."
            )
        return rows

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = super()._subset(indices)
        names = set(kept.member_names_)
        kept.drawn_rows_ = {name: rows for name, rows in self.drawn_rows_.items() if name in names}
        return kept

    def _tree_width(self) -> int | None:
        return self.member_inputs_


def _shared(estimators: list[Any], attribute: str) -> Any:
    """The value that all have, or None."""
    values: list[Any] = [getattr(estimator, attribute, None) for estimator in estimators]
    return values[0] if all(np.array_equal(values[0], value) for value in values) else None
