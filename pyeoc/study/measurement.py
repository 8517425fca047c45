"""The figures that a verdict and a study report for one way of classifying the test rows."""

from typing import Any, NamedTuple

from pyeoc._intervals import compare_hits, estimate_proportion
from pyeoc._scores import SCORES
from pyeoc._types import Floats, Integers
from pyeoc.outputs import LabelledOutputs

SCORE_TITLES = {
    "accuracy": "Accuracy",
    "balanced_accuracy": "Balanced accuracy",
    "roc_auc": "ROC AUC",
    "log_loss": "Log loss",
}


class Answers(NamedTuple):
    """Each row's probabilities, and the code of its predicted class."""

    proba: Floats
    codes: Integers


def named_scores(rows: LabelledOutputs, answers: Answers) -> dict[str, float]:
    return {
        name: SCORES[name](rows.target, answers.proba, rows.weights, answers.codes)
        for name in SCORE_TITLES
    }


def measure(
    rows: LabelledOutputs,
    answers: Answers,
    ahead: Answers,
    behind: Answers,
    confidence: float = 0.95,
) -> dict[str, Any]:
    """The scores of `answers` with the accuracy's interval, and the gain of `ahead` on `behind`."""
    own, first, second = (each.codes == rows.target for each in (answers, ahead, behind))
    accuracy = estimate_proportion(own, rows.weights, rows.groups, confidence)
    gain, p_value = compare_hits(first, second, rows.weights, rows.groups, confidence)
    return named_scores(rows, answers) | {
        "accuracy": accuracy.value,
        "interval": accuracy.interval,
        "gain": gain.value,
        "gain_interval": gain.interval,
        "p_value": p_value,
    }


def show_score(name: str, value: float) -> str:
    return f"{value:.2%}" if name.endswith("accuracy") else f"{value:.4f}"
