"""The scores that selection, estimates and reports share, computed on class codes."""

import inspect
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Floats, Integers

_PROBABILITY_ARGUMENTS = {"y_score", "y_prob", "y_proba", "probas_pred", "pred_decision"}
# Older versions of scikit-learn call these functions' probabilities `y_pred`.
_PROBABILITY_FUNCTIONS = {"log_loss", "d2_log_loss_score"}
_MIN_PROBABILITY = 1e-15


@dataclass(frozen=True)
class Score:
    """A measure of predictions, by name or from a user's metric function.

    `function(target, answer, weights)` gets probabilities of shape (samples, classes) if
    `needs_probabilities`, and else predicted class codes. `from_confusion`, where there is one,
    gives the same for a stack of confusion matrices, and `row_losses` the terms of a mean loss.
    """

    name: str
    greater_is_better: bool
    needs_probabilities: bool
    function: Callable[[Integers, NDArray[Any], Floats | None], float]
    from_confusion: Callable[[Floats], Floats] | None = None
    row_losses: Callable[[Integers, Floats], Floats] | None = None

    def __call__(
        self,
        target: Integers,
        proba: Floats,
        weights: Floats | None = None,
        predicted: Integers | None = None,
    ) -> float:
        """The score. `predicted` replaces the most probable classes."""
        if self.needs_probabilities:
            return self.function(target, proba, weights)
        codes = proba.argmax(axis=1) if predicted is None else predicted
        return self.function(target, codes, weights)

    def as_loss(self, value: Any) -> Any:
        return -value if self.greater_is_better else value


def get_score(scoring: Any, classes: NDArray[Any]) -> Score:
    """The score of a name, of a function `f(y_true, y_pred)` of labels, or of a `Metric`."""
    if hasattr(scoring, "function"):
        hints = scoring.needs_probabilities, scoring.greater_is_better
        return score_from_function(scoring.function, classes, *hints)
    if callable(scoring):
        return score_from_function(scoring, classes)
    if not isinstance(scoring, str) or scoring not in SCORES:
        raise ValueError(
            f"Unknown scoring {scoring!r}; choose from {', '.join(SCORES)}, or pass a metric "
            "function such as sklearn.metrics.recall_score."
        )
    return SCORES[scoring]


def all_scores(
    target: Integers,
    proba: Floats,
    weights: Floats | None = None,
    predicted: Integers | None = None,
) -> dict[str, float]:
    """Every named score. One that needs two classes is NaN if the rows hold only one."""
    return {name: score(target, proba, weights, predicted) for name, score in SCORES.items()}


def majority_baseline(target: Integers, weights: Floats | None = None) -> float:
    """The accuracy of always predicting the most frequent class."""
    totals = np.bincount(target, weights)
    return float(totals.max() / totals.sum())


def confusion_matrix(
    target: Integers, predicted: Integers, weights: Floats | None, n_classes: int | None = None
) -> Floats:
    """True classes by predicted classes; by default up to the highest code that occurs."""
    n = n_classes or max(int(target.max()), int(predicted.max()), 1) + 1
    cells = target.astype(np.intp) * n + predicted
    return np.bincount(cells, weights, n * n).reshape(n, n).astype(np.float64)


def reads_probabilities(function: Callable[..., float]) -> bool:
    """Whether a metric function takes probabilities, by the name of its second argument."""
    arguments = list(inspect.signature(function).parameters)
    if arguments[:1] == ["estimator"]:
        raise ValueError("This is a scorer, which needs an estimator. Pass its metric function.")
    return _name_of(function) in _PROBABILITY_FUNCTIONS or bool(
        _PROBABILITY_ARGUMENTS.intersection(arguments[1:2])
    )


def score_from_function(
    function: Callable[..., float],
    classes: NDArray[Any],
    needs_probabilities: bool | None = None,
    greater_is_better: bool | None = None,
) -> Score:
    """A user's metric function as a score. What is not given is inferred from the function."""
    inferred = reads_probabilities(function)
    soft = inferred if needs_probabilities is None else needs_probabilities
    # scikit-learn's metrics take the columns to be in the order of the sorted labels.
    order = np.argsort(classes)
    columns = _positive_column(function, classes, order[1]) if len(classes) == 2 else order
    weighting = inspect.signature(function).parameters.get("sample_weight")
    needs_weights = weighting is not None and weighting.default is weighting.empty

    def call(target: Integers, answer: NDArray[Any], weights: Floats | None) -> float:
        weights = np.ones(len(target)) if weights is None and needs_weights else weights
        extra = {} if weights is None else {"sample_weight": weights}
        try:
            inspect.signature(function).bind(target, answer, **extra)
        except TypeError as error:
            called = "f(y_true, y_pred, sample_weight=...)" if extra else "f(y_true, y_pred)"
            raise ValueError(f"The metric cannot be called as {called}: {error}.") from None
        value = function(classes[target], answer[:, columns] if soft else classes[answer], **extra)
        if value is None or np.ndim(value) != 0:
            raise ValueError(f"The metric must return one number; got {value!r}.")
        return float(value)

    if greater_is_better is None:
        greater_is_better = _prefers_greater(Score("", True, soft, call), len(classes))
    return Score(_name_of(function), greater_is_better, soft, call)


def _positive_column(function: Any, classes: NDArray[Any], default: Any) -> Any:
    parameter = inspect.signature(function).parameters.get("pos_label")
    labels = classes.tolist()
    return labels.index(parameter.default) if parameter and parameter.default in labels else default


def _name_of(function: Any) -> str:
    return getattr(getattr(function, "func", function), "__name__", type(function).__name__)


def _prefers_greater(score: Score, n_classes: int) -> bool:
    target = np.arange(n_classes).repeat(4)
    right = np.full((len(target), n_classes), 0.1 / n_classes)
    right[np.arange(len(target)), target] += 0.9
    # Swapping every label would leave measures of association unchanged.
    wrong = right.copy()
    wrong[::2] = np.roll(right[::2], 1, axis=1)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        gain = score(target, right) - score(target, wrong)
    if not abs(gain) > 0:
        raise ValueError(
            "Cannot tell whether the metric is a score or a loss. Pass "
            "Metric(function, greater_is_better=...)."
        )
    return gain > 0


def _log_losses(target: Integers, proba: Floats) -> Floats:
    of_truth = proba[np.arange(len(target)), target]
    return -np.log(np.maximum(of_truth, _MIN_PROBABILITY, dtype=np.float64))


def _brier_losses(target: Integers, proba: Floats) -> Floats:
    of_truth = proba[np.arange(len(target)), target]
    squares = np.einsum("sc,sc->s", proba, proba, dtype=np.float64) - 2 * of_truth + 1
    # As in scikit-learn, two classes count one column.
    return np.maximum(squares, 0) / (2 if proba.shape[1] == 2 else 1)


def _mean_loss(name: str, row_losses: Callable[[Integers, Floats], Floats]) -> Score:
    def mean(target: Integers, proba: Floats, weights: Floats | None) -> float:
        return float(np.average(row_losses(target, proba), weights=weights))

    return Score(name, False, True, mean, row_losses=row_losses)


def _one_against_rest(
    area: Callable[[Floats, Floats], float], target: Integers, proba: Floats, weights: Floats | None
) -> float:
    present = np.flatnonzero(np.bincount(target, weights))
    if len(present) < 2:
        return np.nan
    scored = [1] if proba.shape[1] == 2 else present
    return float(np.mean([area(*ranking_curve(target == c, proba[:, c], weights)) for c in scored]))


def ranking_curve(
    positive: NDArray[np.bool_], scores: Floats, weights: Floats | None
) -> tuple[Floats, Floats]:
    """The weight of true and of false positives at each threshold, from the highest.

    scikit-learn's checks of the labels take ten times as long as this, and a fit asks hundreds of
    times.
    """
    order = np.argsort(-scores)
    sizes = np.ones(len(scores)) if weights is None else weights[order]
    ends = np.append(np.diff(scores[order]) != 0, True)
    return (sizes * positive[order]).cumsum()[ends], (sizes * ~positive[order]).cumsum()[ends]


def _roc_area(true: Floats, false: Floats) -> float:
    heights = true - np.diff(true, prepend=0) / 2
    return min(float((heights * np.diff(false, prepend=0)).sum() / (true[-1] * false[-1])), 1.0)


def _precision_area(true: Floats, false: Floats) -> float:
    precisions = true / np.where(true > 0, true + false, 1)
    return min(float((precisions * np.diff(true, prepend=0)).sum() / true[-1]), 1.0)


def _accuracy(confusion: Floats) -> Floats:
    return np.trace(confusion, axis1=-2, axis2=-1) / confusion.sum(axis=(-2, -1))


def _balanced_accuracy(confusion: Floats) -> Floats:
    return _mean_ratio(np.diagonal(confusion, axis1=-2, axis2=-1), confusion.sum(axis=-1))


def _f1(confusion: Floats) -> Floats:
    """Of the second class if there are two, and else the mean over the classes."""
    scored = slice(1 if confusion.shape[-1] == 2 else 0, None)
    right = np.diagonal(confusion, axis1=-2, axis2=-1)
    totals = confusion.sum(axis=-1) + confusion.sum(axis=-2)
    return _mean_ratio(2 * right[..., scored], totals[..., scored])


def _mean_ratio(parts: Floats, totals: Floats) -> Floats:
    present = totals > 0
    ratios = parts / np.where(present, totals, 1)
    return ratios.sum(axis=-1) / np.maximum(present.sum(axis=-1), 1)


def _on_confusion(name: str, from_confusion: Callable[[Floats], Floats]) -> Score:
    def function(target: Integers, predicted: Integers, weights: Floats | None) -> float:
        return float(from_confusion(confusion_matrix(target, predicted, weights)))

    return Score(name, True, False, function, from_confusion)


SCORES = {
    score.name: score
    for score in [
        _mean_loss("log_loss", _log_losses),
        Score("roc_auc", True, True, partial(_one_against_rest, _roc_area)),
        _mean_loss("brier", _brier_losses),
        _on_confusion("accuracy", _accuracy),
        _on_confusion("balanced_accuracy", _balanced_accuracy),
        _on_confusion("f1", _f1),
        Score("average_precision", True, True, partial(_one_against_rest, _precision_area)),
    ]
}
