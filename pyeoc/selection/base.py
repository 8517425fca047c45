"""What every selector does around its search."""

import warnings
from collections.abc import Callable, Mapping
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._checks import check_count, check_number, check_weights
from pyeoc.outputs import Kind, Outputs, encode_fitted
from pyeoc.outputs.labelled import LabelledOutputs, encode_labelled, encode_more
from pyeoc.selection import objectives

Progress = Callable[[int, int], None]
Budget = tuple[int, int, NDArray[np.float64] | None, float]
Problem = tuple[_core.Objective, _core.Objective | None, Budget, Progress | None]


class WeakEnsembleWarning(UserWarning):
    """The chosen ensemble errs more often than the pool's median member."""


class Selector(TransformerMixin, BaseEstimator):
    """Keeps some of a pool's members.

    Every selector has these parameters and attributes.

    Parameters
    ----------
    objective : str, callable or Metric
        One of `OBJECTIVES`, or a scikit-learn metric function.
    max_members : int or None
    costs : array, dict from member name to cost, or None
        What each member costs to keep: its prediction time, say. By default 1.
    max_cost : float or None
        The most that the kept members may cost together.
    classes : array or None
        All the labels, in the order of the probabilities' class axis.

    Attributes
    ----------
    support_ : bool array, true for the kept members.
    weights_ : one weight for each member; they sum to 1.
    objective_value_ : the result's objective, on the validation rows if there were any.
    history_ : dict of arrays with an entry for each step of the search: "objective", "n_members"
        and, with validation rows, "validation".
    member_names_ : the names of all the members.
    classes_ : the labels.
    """

    objective: objectives.Objective
    max_members: int | None
    costs: Any
    max_cost: float | None
    classes: ArrayLike | None

    @property
    def input_kind(self) -> Kind:
        """Which outputs the objective reads. A vote counts as probability 1."""
        return objectives.input_kind(self.objective)

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
        *,
        sample_weight_val: ArrayLike | None = None,
        progress: Progress | None = None,
    ) -> Self:
        """Search on the outputs `X`, which the members made for rows that they were not trained on.

        `X_val` and `y_val` are a second such set, which chooses among what the search finds.
        `progress(done, total)` is called after each step.
        """
        objectives.resolve(self.objective)
        if progress is not None and not callable(progress):
            raise ValueError(f"progress must be a function of (done, total); got {progress!r}.")
        if (X_val is None) != (y_val is None) or (X_val is None and sample_weight_val is not None):
            raise ValueError("X_val and y_val go together, and sample_weight_val needs both.")
        rows = encode_labelled(X, y, sample_weight, self.classes)
        outputs = rows.outputs
        validation = (
            None if X_val is None else encode_more(outputs, X_val, y_val, sample_weight_val)
        )
        budget = self._budget(outputs)
        native = objectives.bind(self.objective, rows)
        native_validation = objectives.bind(self.objective, validation) if validation else None
        found = self._search((native, native_validation, budget, progress))

        self.classes_ = outputs.classes
        self.n_features_in_ = outputs.n_members
        self.member_names_ = np.array(outputs.member_names, dtype=object)
        for stale in ("feature_names_in_", "front_"):
            self.__dict__.pop(stale, None)
        if outputs.names is not None:
            self.feature_names_in_ = self.member_names_
        self.weights_: NDArray[np.float64] = found["weights"]
        self.support_ = self.weights_ > 0
        self.objective_value_: float = found["value"]
        self.history_ = {key: steps for key, steps in found["history"].items() if len(steps)}
        subsets, values, costs = found["front"]
        if len(values):
            self.front_ = _front(subsets, values, costs, outputs.n_members)
        if isinstance(self.objective, str) and self.objective in objectives.PAPER_OBJECTIVES:
            self._warn_if_weak(validation or rows)
        return self

    def transform(self, X: Any) -> Any:
        """The kept members' outputs, in the form that `X` has."""
        outputs = self._encode_new(X)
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
        """`support_`, or the kept members' indices."""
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

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.target_tags.required = True
        tags.input_tags.categorical = True
        tags.input_tags.string = True
        tags.input_tags.three_d_array = True
        return tags

    def _search(self, problem: Problem) -> dict[str, Any]:
        raise NotImplementedError

    def _encode_new(self, X: Any) -> Outputs:
        check_is_fitted(self)
        return encode_fitted(
            X,
            self.classes_,
            self.n_features_in_,
            getattr(self, "feature_names_in_", None),
            kind=self.input_kind,
            owner=type(self).__name__,
        )

    def _budget(self, outputs: Outputs) -> Budget:
        least = check_count("min_members", getattr(self, "min_members", 1))
        most = outputs.n_members if self.max_members is None else self.max_members
        max_cost = np.inf
        if self.max_cost is not None and self.max_cost != np.inf:
            max_cost = check_number("max_cost", self.max_cost)
        costs = check_weights(
            "costs", outputs.in_member_order("costs", self.costs), outputs.n_members
        )
        return least, check_count("max_members", most), costs, max_cost

    def _warn_if_weak(self, rows: LabelledOutputs) -> None:
        median = 1 - float(np.median(_core.member_accuracies(rows.outputs.votes, rows.truth)))
        error = self.objective_value_
        if self.objective != "vote_error":
            error = objectives.bind("vote_error", rows).value(self.weights_)
        if error > median + 1e-12:
            warnings.warn(
                f"The {self.support_.sum()} members chosen by {self.objective!r} err on "
                f"{error:.2%} of the rows when they vote; the pool's median member errs on "
                f"{median:.2%}. Try another objective, or more members.",
                WeakEnsembleWarning,
                stacklevel=3,
            )


def _front(
    subsets: NDArray[np.uint64], values: NDArray[Any], costs: NDArray[Any], n_members: int
) -> dict[str, NDArray[Any]]:
    rows = subsets.astype("<u8").view(np.uint8).reshape(len(values), -1)
    support = np.unpackbits(rows, axis=1, count=n_members, bitorder="little").astype(bool)
    return {
        "objective": values,
        "cost": costs,
        "n_members": support.sum(axis=1),
        "support": support,
    }
