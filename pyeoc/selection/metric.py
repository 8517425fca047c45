"""Any scikit-learn metric function as an objective."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.fusion import FixedRule
from pyeoc.outputs import Kind
from pyeoc.outputs.labelled import LabelledOutputs

_PROBABILITY_ARGUMENTS = {"y_score", "y_prob", "y_proba", "probas_pred", "pred_decision"}
# Older versions of scikit-learn call these functions' probabilities `y_pred`.
_PROBABILITY_FUNCTIONS = {"log_loss", "d2_log_loss_score"}


@dataclass(frozen=True)
class Metric:
    """A function `f(y_true, y_pred)` as an objective. It runs in Python, once for each ensemble.

    A selector wraps a plain function in this, so use it only to overrule what is inferred.

    Parameters
    ----------
    function : callable
        Gets the true labels and the ensemble's answer; also `sample_weight=`, if there are weights.
    needs_probabilities : bool or None
        Whether the answer is the mean probabilities (for two classes, of the second) or the most
        probable label. None goes by the name of the second argument, such as `y_score`.
    greater_is_better : bool or None
        None compares the function's value on right answers with that on wrong ones.
    """

    function: Callable[..., float]
    needs_probabilities: bool | None = None
    greater_is_better: bool | None = None

    @property
    def input_kind(self) -> Kind:
        arguments = list(inspect.signature(self.function).parameters)
        if arguments[:1] == ["estimator"]:
            raise ValueError(
                "The objective is a scorer, which needs an estimator. Pass its metric function."
            )
        needs = self.needs_probabilities
        if needs is None:
            name = getattr(getattr(self.function, "func", self.function), "__name__", "")
            needs = name in _PROBABILITY_FUNCTIONS or bool(
                _PROBABILITY_ARGUMENTS.intersection(arguments[1:2])
            )
        return "probabilities" if needs else "votes"

    def bind(self, rows: LabelledOutputs) -> _core.Objective:
        judge = self._judge(rows)
        maximized = self.greater_is_better
        if maximized is None:
            maximized = _prefers_greater(judge, rows)
        rule, labels = FixedRule("sum"), rows.labels

        def score(weights: list[float]) -> float:
            rule.fit(rows.outputs, labels, member_weight=weights)
            return judge(rule.predict_proba(rows.outputs))

        return _core.Objective.custom(rows.outputs.n_members, maximized, score)

    def _judge(self, rows: LabelledOutputs) -> Callable[[NDArray[np.float64]], float]:
        """The function of an ensemble's mean probabilities."""
        needs_probabilities = self.input_kind == "probabilities"
        classes = rows.outputs.classes
        labels = rows.labels
        extra = {} if rows.weights is None else {"sample_weight": rows.weights}
        try:
            inspect.signature(self.function).bind(labels, labels, **extra)
        except TypeError as error:
            called = "f(y_true, y_pred, sample_weight=...)" if extra else "f(y_true, y_pred)"
            raise ValueError(f"The objective cannot be called as {called}: {error}.") from None
        # scikit-learn's metrics take the columns to be in the order of the sorted labels.
        order = np.argsort(classes)
        columns = order[1] if len(classes) == 2 else order

        def judge(mean: NDArray[np.float64]) -> float:
            answer = mean[:, columns] if needs_probabilities else classes[mean.argmax(axis=1)]
            value = self.function(labels, answer, **extra)
            if value is None or np.ndim(value) != 0:
                raise ValueError(f"The objective must return one number; got {value!r}.")
            return float(value)

        return judge


def _prefers_greater(judge: Callable[[NDArray[np.float64]], float], rows: LabelledOutputs) -> bool:
    n_samples, n_classes = rows.outputs.n_samples, rows.outputs.n_classes
    right = np.full((n_samples, n_classes), 0.1 / n_classes)
    right[np.arange(n_samples), rows.target] += 0.9
    # Swapping every label would leave measures of association unchanged.
    half = np.argsort(rows.target, kind="stable")[::2]
    wrong = right.copy()
    wrong[half] = np.roll(right[half], 1, axis=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        gain = judge(right) - judge(wrong)
    if not abs(gain) > 0:
        raise ValueError(
            "Cannot tell whether the objective is a score or a loss. Pass "
            "Metric(function, greater_is_better=...)."
        )
    return gain > 0
