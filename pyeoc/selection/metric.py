"""Metric functions and cost matrices as objectives."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._saved import saved_as
from pyeoc._scores import Score, reads_probabilities, score_from_function
from pyeoc._types import Floats
from pyeoc.outputs import Kind, LabelledOutputs, member_mean
from pyeoc.selection.confusion_metrics import Formula
from pyeoc.selection.contract import BoundObjective
from pyeoc.selection.recognition import find_core_objective, find_formula

# With more classes, an ensemble's confusion matrix takes longer to fill than its labels to score.
_MAX_CONFUSION_CLASSES = 256


@dataclass(frozen=True)
class Metric:
    """A function ``f(y_true, y_pred)`` as an objective.

    A selector wraps a plain function in this class, so use it only to overrule what is inferred.
    Bind further arguments with `functools.partial`.

    scikit-learn's usual metrics are recognised and computed by the compiled core, and so is any
    function that sums a cost for each pair of true and predicted class. Every other function runs
    in Python once for each ensemble, and a slow search then shows its progress.

    Parameters
    ----------
    function : callable
        Gets the true labels and the ensemble's answer, and ``sample_weight=`` if there are weights.
        It must return one finite number.
    needs_probabilities : bool, default=None
        Whether the answer is the mean probabilities (for two classes, those of the positive class)
        or the most probable label. None goes by the name of the second argument, such as `y_score`.
    greater_is_better : bool, default=None
        None compares the function's value on right answers with that on wrong ones.

    Examples
    --------
    >>> from sklearn.metrics import matthews_corrcoef
    >>> from pyeoc.selection import ExhaustiveSelector, Metric
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> worst = Metric(matthews_corrcoef, greater_is_better=False)
    >>> ExhaustiveSelector(worst).fit(votes, y).support_.tolist()
    [False, False, True]
    """

    function: Callable[..., float]
    needs_probabilities: bool | None = None
    greater_is_better: bool | None = None

    _saved: ClassVar[dict[str, str]] = saved_as()

    @property
    def input_kind(self) -> Kind:
        """Which outputs the function needs: "votes" or "probabilities"."""
        inferred = reads_probabilities(self.function)
        needs = inferred if self.needs_probabilities is None else self.needs_probabilities
        return "probabilities" if needs else "votes"

    def bind(self, rows: LabelledOutputs) -> BoundObjective:
        """The objective on these rows."""
        make_score = partial(
            score_from_function, self.function, rows.outputs.classes, self.needs_probabilities
        )
        try:
            score = make_score(self.greater_is_better)
        except (ValueError, IndexError):
            # The direction is inferred on made-up rows, which a function that holds a value for
            # each real row cannot take. Any other error comes up again on the real rows.
            if not abs(gain := _gain_of_right_answers(make_score(True), rows)) > 0:
                raise
            score = make_score(gain > 0)

        def compiled() -> _core.Objective | None:
            objective = find_core_objective(self.function, score, rows)
            if objective is not None or score.needs_probabilities:
                return objective
            return _on_confusion(partial(find_formula, self.function, score, rows), score, rows)

        return BoundObjective(partial(_value, score, rows), score.greater_is_better, True, compiled)


@dataclass(frozen=True, eq=False)
class CostMatrix:
    """The mean cost of the ensemble's predictions, as an objective.

    The ensemble predicts the most probable class of its members' mean probabilities.

    Parameters
    ----------
    costs : array-like of shape (classes, classes)
        The cost of predicting the column's class for a sample of the row's class. Both are in the
        order of the selector's `classes_`, which is sorted unless you give `classes`. The rows or
        columns of a DataFrame that are labelled with the classes are matched by those labels.

    Examples
    --------
    >>> from pyeoc.selection import CostMatrix, ExhaustiveSelector
    >>> votes, y = [[0, 1], [0, 1], [0, 1], [1, 1]], [0, 0, 1, 1]
    >>> selector = ExhaustiveSelector(CostMatrix([[0, 1], [10, 0]])).fit(votes, y)
    >>> selector.support_.tolist(), selector.objective_value_
    ([False, True], 0.5)
    """

    costs: ArrayLike

    input_kind: ClassVar[Kind] = "probabilities"
    _saved: ClassVar[dict[str, str]] = saved_as()

    def bind(self, rows: LabelledOutputs) -> BoundObjective:
        """The objective on these rows."""
        n_classes = rows.outputs.n_classes
        costs = np.asarray(_in_class_order(self.costs, rows.outputs.classes), dtype=np.float64)
        if costs.shape != (n_classes, n_classes) or not np.isfinite(costs).all():
            raise ValueError(
                f"The cost matrix must hold {n_classes} x {n_classes} finite numbers, one for each "
                f"true and predicted class; its shape is {costs.shape}."
            )
        score = Score(
            "cost",
            greater_is_better=False,
            needs_probabilities=False,
            function=lambda y, predicted, w: float(np.average(costs[y, predicted], weights=w)),
            from_confusion=lambda counts: (counts * costs).sum((-2, -1)) / counts.sum((-2, -1)),
        )
        return bind_score(score, rows)


def bind_score(score: Score, rows: LabelledOutputs) -> BoundObjective:
    compiled = partial(_on_confusion, lambda: score.from_confusion, score, rows)
    return BoundObjective(partial(_value, score, rows), score.greater_is_better, True, compiled)


def _in_class_order(costs: Any, classes: NDArray[Any]) -> Any:
    if not isinstance(costs, pd.DataFrame):
        return costs
    for axis, labels in enumerate(costs.axes):
        if not isinstance(labels, pd.RangeIndex) and set(labels) == set(classes):
            costs = costs.reindex(classes, axis=axis)
    return costs


def _gain_of_right_answers(score: Score, rows: LabelledOutputs) -> float:
    n_classes = rows.outputs.n_classes
    answers = 0.9 * np.eye(n_classes) + 0.1 / n_classes
    half_wrong = (rows.target + np.arange(len(rows.target)) % 2) % n_classes
    right, wrong = (score(rows.target, answers[c], rows.weights) for c in (rows.target, half_wrong))
    return right - wrong


def _value(score: Score, rows: LabelledOutputs, member_weight: Floats) -> float:
    return score(rows.target, member_mean(rows.outputs, member_weight), rows.weights)


def _on_confusion(
    find: Callable[[], Formula | None], score: Score, rows: LabelledOutputs
) -> _core.Objective | None:
    formula = find() if rows.outputs.n_classes <= _MAX_CONFUSION_CLASSES else None
    if formula is None:
        return None
    return _core.Objective.from_confusion(
        formula, rows.outputs.probabilities, rows.truth, score.greater_is_better
    )
