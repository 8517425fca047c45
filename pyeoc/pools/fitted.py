"""A pool of classifiers that were fitted elsewhere."""

from __future__ import annotations

from functools import partial
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags
from sklearn.utils.validation import check_array, check_is_fitted

from pyeoc._checks import check_weights
from pyeoc._compiled_trees import SpotCheck
from pyeoc._estimators import with_inputs_of
from pyeoc._features import check_target
from pyeoc._rows import as_indexable, count_rows, without_frame
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions
from pyeoc.outputs import Codes, Kind, Outputs, align_rows, encode_known
from pyeoc.outputs.labels import check_classes, show_labels, sorted_classes
from pyeoc.pools.base import TrainingSet, outputs_at
from pyeoc.pools.estimator_base import BaseEstimatorPool
from pyeoc.pools.format_1 import hash_rows_as_format_1
from pyeoc.pools.inputs import (
    column_names,
    frames_allowed,
    input_for,
    matching_columns,
    reported_names,
    select_named,
)
from pyeoc.pools.seen_proofs import find_proof
from pyeoc.pools.seen_rows import check_scores, refuse
from pyeoc.pools.unpacking import unpack_models
from pyeoc.splitting.duplicates import count_repeated, hash_rows

# Members that predict at random can differ from their ensemble on a few rows.
_MIN_AGREEMENT = 0.9


class FittedPool(BaseEstimatorPool):
    """A pool of classifiers that were fitted elsewhere. `EstimatorPool.from_fitted` makes one.

    Nothing is trained: `fit` only learns the classes of `y`, and a clone shares the members.
    `fit_predict_members` gives their outputs on the rows, once those look unseen. Sample weights
    and groups have no effect on members that are already fitted.

    Parameters
    ----------
    check_unseen : bool, default=True
        Whether to refuse rows that trained the members.
    classes : array-like, default=None
        The classes, in order. None means the sorted labels that the members or `y` have.
    n_jobs : int, default=None
        Threads for prediction. None means one, unless joblib is configured otherwise.

    Attributes
    ----------
    estimators_ : list of classifiers
        The members.
    estimators_features_ : list of ndarray
        Each member's column positions.
    member_names_ : list of str
        A name for each member.
    member_weight_ : ndarray of shape (members,) or None
        The weights of an AdaBoost or voting model's members, scaled to a mean of 1.
    classes_ : ndarray of shape (classes,)
        The labels.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.ensemble import AdaBoostClassifier
    >>> from pyeoc.pools import EstimatorPool
    >>> X, y = load_wine(return_X_y=True)
    >>> boosted = AdaBoostClassifier(n_estimators=5, random_state=0).fit(X, y)
    >>> bool((EstimatorPool.from_fitted(boosted).predict(X) == boosted.predict(X)).all())
    True
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "transformers_",
        "member_inputs_",
        "member_columns_",
        "column_order_",
        "reads_arrays_",
        "training_hashes_",
        "hash_format_",
    )

    prefitted = True
    # 1 if `training_hashes_` came from a format 1 file, which hashed rows in another way.
    hash_format_ = 2
    # The ensemble that held the members, as long as the pool has them all. It is not saved.
    _parent: Any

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
        """Take these models' members as the pool's own.

        Parameters
        ----------
        models, X_train
            As in `EstimatorPool.from_fitted`.

        Returns
        -------
        self
            The pool, which is now fitted.
        """
        classes = None if self.classes is None else check_classes(self.classes)
        self.members_, self.transformers_, self._parent = unpack_models(models, classes)
        self._parent_check = SpotCheck()
        self._describe_inputs()
        self._set_members(self.members_, self._all_classes(None))
        self.training_hashes_, self.hash_format_ = None, 2
        if X_train is not None:
            self._note_column_order(X_train)
            self.training_hashes_ = hash_rows(self._select(X_train))
        return self

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._learn_classes(TrainingSet(*align_rows(X, y, sample_weight)))
        return self

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        codes = self._learn_classes(data)
        queries = self._check_queries(data.X)
        outputs = self._outputs(queries, kind)
        if self.check_unseen and self.training_hashes_ is not None:
            hasher = hash_rows_as_format_1 if self.hash_format_ == 1 else hash_rows
            if n_seen := count_repeated(self.training_hashes_, hasher(self._select(data.X))):
                refuse(f"{n_seen:,} of these {len(codes):,} rows are in X_train.")
        elif self.check_unseen:
            if proof := find_proof(self.members_, queries, self._parent):
                refuse(proof)
            check_scores(outputs, codes, queries, partial(self._outputs, kind="probabilities"))
        return outputs_at(outputs, rows)

    def __sklearn_clone__(self) -> Self:
        return self._shallow_copy()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__({"_parent": None, "_parent_check": SpotCheck()} | state)

    def __sklearn_tags__(self) -> Tags:
        members = getattr(self, "members_", [])
        readers = getattr(self, "transformers_", [])[:1] or [member.estimator for member in members]
        tags = with_inputs_of(super().__sklearn_tags__(), readers)
        # A fitted member needs all the columns of a precomputed kernel, whichever rows it gets.
        tags.input_tags.pairwise = False
        return tags

    def _describe_inputs(self) -> None:
        """Record what the members, or their ensemble, report about the columns that they read.

        `member_columns_` and `member_inputs_` are the names and the number, if all report the
        same. `column_order_` has the names if those that report any agree.
        """
        readers = self.estimators_ if self._parent is None else [self._parent]
        names = [reported_names(reader) for reader in readers]
        columns, order = _shared(names), _shared([own for own in names if own is not None])
        self.member_columns_ = None if columns is None else np.array(columns, dtype=object)
        self.column_order_ = order
        # A CatBoost model that was loaded from a file reports 0 features.
        widths = [getattr(reader, "n_features_in_", None) or None for reader in readers]
        # Members that were fitted on different frames each pick their own columns by name.
        self.member_inputs_ = _shared(widths) if columns is not None or not any(names) else None
        self.__dict__.update(_input_width(self.transformers_, self.member_inputs_))
        first_names = reported_names(self.transformers_[0]) if self.transformers_ else columns
        if first_names and len(first_names) == getattr(self, "n_features_in_", None):
            self.feature_names_in_ = np.array(first_names, dtype=object)
        # Forests, bagging and boosting turn a frame into an array before their members see it.
        converts = hasattr(self._parent, "estimator_")
        self.reads_arrays_ = converts and not any(
            reported_names(estimator) or getattr(estimator, "is_categorical_", None) is not None
            for estimator in self.estimators_
        )

    def _note_column_order(self, X: Any) -> None:
        """Members that report no names read by position, so later frames must keep this order."""
        self.column_order_ = self.column_order_ or column_names(X)

    def _learn_classes(self, data: TrainingSet) -> Codes:
        check_is_fitted(self, msg="Make this pool with EstimatorPool.from_fitted.")
        X, y, sample_weight, _ = data
        codes, labels = check_target(y, count_rows(as_indexable(X)), self.classes)
        check_weights("sample_weight", sample_weight, len(codes))
        classes = self._all_classes(labels)
        if classes.tolist() != self.classes_.tolist():
            self._set_members(self.members_, classes)
        self._note_column_order(X)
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
        # A forest's trees spell the labels 0, 1, ... as floats.
        types = [member.labels.dtype for member in self.members_]
        return sorted_classes(list(known | given), min(types, key=lambda dtype: dtype.kind == "f"))

    def _select(self, X: Any) -> Any:
        """`X`, with a frame's columns in the order that its first readers know."""
        rows = as_indexable(X)
        if (columns := column_names(rows)) is None:
            return rows
        first = self.transformers_[:1]
        names = reported_names(first[0]) if first else self.member_columns_
        if names is not None:
            return select_named(rows, list(names))
        is_reordered = set(matching_columns(columns, self.column_order_ or [])) == set(columns)
        return select_named(rows, self.column_order_) if is_reordered else rows

    def _check_queries(self, X: Any) -> Any:
        rows = self._select(X)
        for transformer in self.transformers_:
            with frames_allowed(rows):
                rows = as_indexable(transformer.transform(input_for(transformer, rows)))
        shape = getattr(rows, "shape", (len(rows),) if isinstance(rows, list | tuple) else ())
        if self.member_inputs_ is not None and shape[1:2] != (self.member_inputs_,):
            raise ValueError(
                f"X has shape {shape}, but the members expect {self.member_inputs_} features."
            )
        if self._parent is not None and not self._parent_check.passes(rows, self._parent_agrees):
            raise ValueError(
                f"The members of this {type(self._parent).__name__} do not give its answers when "
                "they run on their own. To use it as one member, put it in a list."
            )
        return self._as_members_read(rows)

    def _as_members_read(self, rows: Any) -> Any:
        if self.reads_arrays_ and hasattr(rows, "columns"):
            rows = without_frame(rows)
            return check_array(rows, dtype=None, ensure_all_finite=False, input_name="X")
        return rows

    def _parent_agrees(self, rows: Any) -> bool:
        # Stacking learns how to fuse its members, so no mean of them gives its answers.
        if hasattr(self._parent, "final_estimator_"):
            return True
        with frames_allowed(rows):
            labels = np.ravel(self._parent.predict(input_for(self._parent, rows)))
        outputs = self._outputs(self._as_members_read(rows), "probabilities")
        weights = [member.weight for member in self.members_]
        mean = np.average(outputs.values, axis=1, weights=weights)
        support = mean[np.arange(len(mean)), encode_known(labels, self.classes_, "Its prediction")]
        return bool(np.mean(support > mean.max(axis=1) - 1e-6) >= _MIN_AGREEMENT)

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = super()._subset(indices)
        kept._parent = None
        return kept

    def _tree_width(self) -> int | None:
        return self.member_inputs_

    def _check_state(self) -> None:
        super()._check_state()
        require(
            all(hasattr(step, "transform") for step in self.transformers_), "a step is unusable"
        )
        columns = self.member_columns_
        require(columns is None or columns.ndim == 1, "its columns are not a list")
        require(self.training_hashes_ is None or len(self.training_hashes_), "X_train has no rows")

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        if "members_" not in state:
            return state
        del state["drawn_rows_"]
        state["column_order_"], state["hash_format_"] = None, 1
        state["reads_arrays_"] = any(member.features is not None for member in state["members_"])
        return state | _input_width(state["transformers_"], state["member_inputs_"])


def _input_width(transformers: list[Any], member_inputs: int | None) -> dict[str, int]:
    """The attribute `n_features_in_`, if the first readers of X agree on it."""
    width = getattr(transformers[0], "n_features_in_", None) if transformers else member_inputs
    return {} if width is None else {"n_features_in_": int(width)}


def _shared(values: list[Any]) -> Any:
    """The value that all have, or None."""
    return values[0] if values and all(value == values[0] for value in values) else None
