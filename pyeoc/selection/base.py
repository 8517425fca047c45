"""What every built-in selector does around its search."""

from __future__ import annotations

import warnings
from abc import ABCMeta, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._checks import check_count, check_number, check_weights
from pyeoc._errors import ParameterError
from pyeoc._saved import require, saved_as
from pyeoc.outputs import Kind, LabelledOutputs, Outputs, encode_fitted
from pyeoc.outputs.labelled import encode_labelled, encode_more
from pyeoc.selection.fingerprint import Fingerprint
from pyeoc.selection.objectives import PAPER_OBJECTIVES, ObjectiveLike, as_objective, objective_name
from pyeoc.selection.problem import Budget, Costs, Problem, SearchResult
from pyeoc.selection.progress import Progress, progress_callback


class WeakEnsembleWarning(UserWarning):
    """The chosen ensemble's vote errs more often than the pool's median member."""


class BaseSelector(TransformerMixin, BaseEstimator, metaclass=ABCMeta):
    """A scikit-learn transformer that keeps some members' outputs. A subclass adds the search."""

    objective: ObjectiveLike
    max_members: int | None
    costs: Costs = None
    max_cost: float | None = None
    classes: ArrayLike | None

    _saved: ClassVar[dict[str, str]] = {
        **saved_as("classes_", "n_features_in_", "feature_names_in_", "member_names_"),
        **saved_as("weights_", "support_", "objective_value_", "history_", "front_"),
        "fingerprints": "_fingerprints",
    }

    @property
    def input_kind(self) -> Kind:
        """Which outputs the objective reads: "votes" or "probabilities"."""
        return as_objective(self.objective).input_kind

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
        *,
        sample_weight_val: ArrayLike | None = None,
        progress: Progress = "auto",
    ) -> Self:
        """Search for the members to keep.

        Parameters
        ----------
        X : array-like, DataFrame or dict
            The members' outputs for rows that they were not trained on: votes of shape (samples,
            members), or probabilities of shape (samples, members, classes). A dict maps each
            member's name to its outputs. An objective on probabilities counts a vote as 1.
        y : array-like of shape (samples,)
            The true labels.
        sample_weight : array-like of shape (samples,), default=None
            Non-negative weights. A whole number acts as that many copies of the row.
        X_val, y_val : like `X` and `y`, default=None
            Other rows, which choose among the ensembles that the search finds. Rows that repeat
            those of `X` are refused.
        sample_weight_val : array-like, default=None
            The weights of those rows.
        progress : "auto", bool or callable, default="auto"
            "auto" shows progress on standard error if the objective runs in Python and the search
            is slow. A function is called as ``progress(done, total)`` after each step.

        Returns
        -------
        self
            The fitted selector.
        """
        as_objective(self.objective)  # A wrong name fails before the outputs are encoded.
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("X_val and y_val go together, and sample_weight_val needs both.")
        rows = encode_labelled(X, y, sample_weight, self.classes)
        validation = (
            None if X_val is None else encode_more(rows.outputs, X_val, y_val, sample_weight_val)
        )
        return self.fit_labelled(rows, validation, progress=progress)

    def fit_labelled(
        self,
        rows: LabelledOutputs,
        validation: LabelledOutputs | None = None,
        *,
        progress: Progress = "auto",
    ) -> Self:
        """Fit on outputs that are encoded already.

        Parameters
        ----------
        rows : LabelledOutputs
            The outputs, labels and weights that drive the search.
        validation : LabelledOutputs, default=None
            Other rows of the same members and classes, which choose among what it finds.
        progress : "auto", bool or callable, default="auto"
            As for `fit`.

        Returns
        -------
        self
            The fitted selector.
        """
        outputs, fingerprints = rows.outputs, [Fingerprint.of(rows, self.input_kind)]
        if validation is not None:
            fingerprints.append(Fingerprint.of(validation, fingerprints[0].kind))
            if fingerprints[0].is_repeated_by(validation):
                raise ValueError(
                    "X_val repeats the rows of X, so it cannot show whether the search overfits "
                    "them. Pass other rows, or leave it out."
                )
        found = self.search(rows, validation, progress)

        for optional in ("feature_names_in_", "front_"):
            self.__dict__.pop(optional, None)
        self.classes_ = outputs.classes
        self.n_features_in_ = outputs.n_members
        self.member_names_ = np.array(outputs.member_names, dtype=object)
        if outputs.names is not None:
            self.feature_names_in_ = self.member_names_
        self.weights_ = found.weights
        self.support_ = found.weights > 0
        self.objective_value_ = found.objective_value
        self.history_ = found.history or {}
        if found.front is not None:
            self.front_ = found.front
        self._fingerprints = fingerprints
        if isinstance(self.objective, str) and self.objective in PAPER_OBJECTIVES:
            self._warn_if_weak(validation or rows)
        return self

    @abstractmethod
    def search(
        self, rows: LabelledOutputs, validation: LabelledOutputs | None, progress: Progress
    ) -> SearchResult:
        """The search of `fit_labelled` alone, which leaves the selector unfitted.

        It neither compares the two sets of rows nor warns of a weak ensemble.
        """

    def transform(self, X: Any) -> Any:
        """Keep the selected members' outputs.

        Parameters
        ----------
        X : array-like, DataFrame or dict
            Outputs of all the members. Named members are matched by name.

        Returns
        -------
        array-like, DataFrame or dict
            The kept members' outputs, in the form that `X` has.
        """
        outputs = self.encode(X)
        kept = np.flatnonzero(self.support_)
        if isinstance(X, Outputs):
            return outputs.take_members(kept)
        if isinstance(X, Mapping) or hasattr(X, "iloc"):
            keys = list(X)
            if outputs.names is not None:
                by_name = {str(key): key for key in keys}
                keys = [by_name[name] for name in outputs.names]
            keys = [keys[i] for i in kept]
            return {key: X[key] for key in keys} if isinstance(X, Mapping) else X[keys]
        if isinstance(X, list | tuple) and getattr(X[0], "ndim", 0) == 2:
            return [X[i] for i in kept]
        if hasattr(X, "columns"):
            return outputs.take_members(kept).decoded()
        return np.asarray(X).take(kept, axis=1)

    def get_support(self, indices: bool = False) -> NDArray[Any]:
        """The kept members as a mask or, with `indices`, as their positions."""
        check_is_fitted(self)
        return np.flatnonzero(self.support_) if indices else self.support_

    def get_feature_names_out(self, input_features: ArrayLike | None = None) -> NDArray[Any]:
        """The kept members' names."""
        check_is_fitted(self)
        names = self.member_names_ if input_features is None else np.asarray(input_features, object)
        if len(names) != self.n_features_in_:
            raise ValueError(f"input_features should have length equal to {self.n_features_in_}.")
        if not np.array_equal(names, getattr(self, "feature_names_in_", names)):
            raise ValueError("input_features is not equal to feature_names_in_.")
        return names[self.support_]

    def encode(self, X: Any) -> Outputs:
        """New outputs of all the members, in the order of the fitted members and classes."""
        check_is_fitted(self)
        return encode_fitted(
            X,
            self.classes_,
            self.n_features_in_,
            getattr(self, "feature_names_in_", None),
            kind=self.input_kind,
            owner=type(self).__name__,
        )

    def has_seen(self, rows: LabelledOutputs) -> bool:
        """Whether these repeat the training or validation rows, whole or in good part."""
        check_is_fitted(self)
        # A selector from a file of format 1 has no fingerprints.
        return any(seen.is_repeated_by(rows) for seen in getattr(self, "_fingerprints", ()))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        tags.input_tags.three_d_array = True
        return tags

    def _budget(self, outputs: Outputs, min_members: int = 1) -> Budget:
        n_members, smallest = outputs.n_members, check_count("min_members", min_members)
        limit = self.max_members
        largest = n_members if limit is None else check_count("max_members", limit)
        if largest < min(smallest, n_members):
            raise ParameterError(
                f"max_members is {largest}, but min_members is {smallest}.", parameter="max_members"
            )
        costs = check_weights("costs", outputs.in_member_order("costs", self.costs), n_members)
        unlimited = self.max_cost in (None, np.inf)
        max_cost = np.inf if unlimited else check_number("max_cost", self.max_cost)
        return Budget(smallest, largest, costs, max_cost)

    def _problem(
        self,
        rows: LabelledOutputs,
        validation: LabelledOutputs | None,
        progress: Progress,
        min_members: int = 1,
    ) -> Problem:
        """The objective on these rows, as a search of the core takes it."""
        budget = self._budget(rows.outputs, min_members)
        objective, n_members = as_objective(self.objective), rows.outputs.n_members
        compiled = objective.bind(rows).compile(n_members)
        validating = None if validation is None else objective.bind(validation).compile(n_members)
        label = f"Selecting by {objective_name(self.objective)}"
        callback = progress_callback(progress, label, compiled.runs_python)
        return Problem(compiled, validating, budget, callback)

    def _check_state(self) -> None:
        weights, shape = self.weights_, (self.n_features_in_,)
        names = getattr(self, "feature_names_in_", self.member_names_)
        arrays = weights, self.support_, self.member_names_, names
        require(all(array.shape == shape for array in arrays), "members are counted differently")
        require(np.ndim(self.classes_) == 1, "classes_ is not a list of labels")
        require((weights >= 0).all() and np.isclose(weights.sum(), 1), "weights_ do not sum to 1")
        require(self.support_.dtype == bool, "support_ is not a mask")
        require(np.array_equal(weights > 0, self.support_), "weights_ and support_ disagree")

    def _warn_if_weak(self, rows: LabelledOutputs) -> None:
        median = 1 - float(np.median(_core.member_accuracies(rows.outputs.votes, rows.truth)))
        error = self.objective_value_
        if self.objective != "vote_error":
            error = as_objective("vote_error").bind(rows).function(self.weights_)
        if error > median + 1e-12:
            warnings.warn(
                f"The {self.support_.sum()} members chosen by {self.objective!r} err on "
                f"{error:.2%} of the rows when they vote; the pool's median member errs on "
                f"{median:.2%}. Try another objective, or more members.",
                WeakEnsembleWarning,
                stacklevel=4,
            )
