"""The words and units that all figures share. Errors and accuracies are shown in percent."""

from typing import Any

from pyeoc.plots.canvas import literal
from pyeoc.selection import objective_name

# Other names only lose their underscores and gain a capital.
_OBJECTIVES = {
    "pcm_error": "PCM error",
    "q": "Yule's Q",
    "kappa": "Cohen's kappa",
    "kohavi_wolpert": "Kohavi-Wolpert variance",
    "generalized": "generalized diversity",
    "brier": "Brier score",
    "roc_auc": "ROC AUC",
    "f1": "F1",
}
_RULES = {
    "MAJ": "Majority vote",
    "NB": "Naive Bayes",
    "PCM-MAJ": "PCM majority",
    "PCM-SUM": "PCM sum",
    "PCM3-MAJ": "PCM majority, triples",
    "PCM3-SUM": "PCM sum, triples",
    "PCM-NB": "PCM naive Bayes",
    "PCM-DT": "PCM templates",
    "BKS": "Behaviour knowledge",
    "WER": "Wernecke",
    "DT": "Decision templates",
    "SUM": "Sum",
    "PRO": "Product",
    "MIN": "Minimum",
    "MAX": "Maximum",
    "MED": "Median",
    "STACK": "Stacking",
}
_IN_PERCENT = {
    "error",
    "vote_error",
    "pcm_error",
    "balanced_error",
    "accuracy",
    "balanced_accuracy",
}


def objective_label(objective: Any) -> str:
    """The words for an objective, a diversity measure or a score, or for a user's function."""
    name = objective_name(objective)
    measure = name.removeprefix("compound_")
    words = _OBJECTIVES.get(measure, measure.replace("_", " "))
    words = words if measure == name else f"compound {words}"
    return literal(words[:1].upper() + words[1:])


def objective_axis(objective: Any) -> tuple[str, float]:
    """The title of an axis of this objective's values, and the factor that gives their unit."""
    label = objective_label(objective)
    in_percent = isinstance(objective, str) and objective in _IN_PERCENT
    return (f"{label} (%)", 100.0) if in_percent else (label, 1.0)


def rule_label(name: str) -> str:
    """The words for a rule that a study knows by this name."""
    return _RULES.get(name) or literal(name)


def error_percent(accuracy: Any) -> Any:
    return 100 * (1 - accuracy)
