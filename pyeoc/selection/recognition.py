"""Finding a fast equivalent of a user's metric function.

One of scikit-learn's functions is known by its identity and keywords. Any other function of labels
is tried on predictions for the real rows, from perfect to useless, and is replaced only by a
formula that gives the same value on all of them.
"""

import warnings
from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import metrics

from pyeoc import _core
from pyeoc._scores import Score, confusion_matrix
from pyeoc._types import Floats
from pyeoc.outputs import LabelledOutputs, member_mean
from pyeoc.selection.confusion_metrics import FORMULAS, Formula, Labels

# Reading a cost matrix out of a function takes a call for each of its entries.
_MAX_PROBED_CLASSES = 50
_TOLERANCE = 1e-10

# For each function: the core's name for it, whether it reads probabilities, and the keywords that
# leave its value as the core computes it.
_CORE_OBJECTIVES: dict[Any, tuple[str, bool, set[str]]] = {
    metrics.accuracy_score: ("accuracy", False, set()),
    metrics.balanced_accuracy_score: ("balanced_accuracy", False, set()),
    metrics.zero_one_loss: ("error", False, set()),
    metrics.log_loss: ("log_loss", True, {"labels"}),
    metrics.brier_score_loss: ("brier", True, {"labels", "pos_label"}),
    metrics.roc_auc_score: ("roc_auc", True, {"labels"}),
    metrics.average_precision_score: ("average_precision", True, {"pos_label"}),
}
_CORE_SETTINGS: dict[str, Any] = {
    "average": "macro",
    "multi_class": "ovr",
    "normalize": True,
    "adjusted": False,
}

# What a function of the user's most often wraps.
_USUAL_METRICS: list[tuple[Any, dict[str, Any]]] = [
    (metrics.matthews_corrcoef, {}),
    *((metrics.cohen_kappa_score, {"weights": w}) for w in (None, "linear", "quadratic")),
    *((metrics.f1_score, {"average": average}) for average in ("macro", "weighted")),
]


def find_core_objective(
    function: Callable[..., float], score: Score, rows: LabelledOutputs
) -> _core.Objective | None:
    """The core's own objective, if this is a function of scikit-learn's that computes it."""
    entry, keywords = _look_up(function, _CORE_OBJECTIVES)
    if entry is None:
        return None
    name, reads_probabilities, harmless = entry
    settings = {key: value for key, value in keywords.items() if key not in harmless}
    expected: dict[str, Any] = dict.fromkeys(settings) | _CORE_SETTINGS
    changed = any(not np.array_equal(value, expected[key]) for key, value in settings.items())
    if changed or reads_probabilities != score.needs_probabilities:
        return None
    probabilities, (target, n_classes, weights) = rows.outputs.probabilities, rows.truth
    first_is_positive = rows.outputs.classes.tolist()[0] == keywords.get("pos_label", 1)
    if name == "average_precision" and n_classes == 2 and first_is_positive:
        probabilities, target = np.ascontiguousarray(probabilities[:, :, ::-1]), 1 - target
    truth = target, n_classes, weights
    if name == "log_loss":
        objective = _core.Objective.log_loss(probabilities, truth, float(np.finfo(float).eps))
    else:
        objective = _core.Objective(name, probabilities, truth)
    return objective if objective.maximized == score.greater_is_better else None


def find_formula(
    function: Callable[..., float], score: Score, rows: LabelledOutputs
) -> Formula | None:
    """The same as this function of labels, on confusion matrices, if there is such a formula."""
    n_classes = rows.outputs.n_classes
    labels = Labels(rows.outputs.classes, np.bincount(rows.target, minlength=n_classes) > 0)
    entry, keywords = _look_up(function, FORMULAS)
    if entry is not None and keywords.keys() <= entry[1]:
        return entry[0](labels, **keywords)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            return _Probe(score, rows).find_formula(labels)
        except (ArithmeticError, IndexError, ValueError):
            # A function may reject a made-up prediction. If it rejects real ones, the search fails.
            return None


def _look_up(function: Any, table: dict[Any, Any]) -> tuple[Any, dict[str, Any]]:
    keywords = {}
    if type(function) is partial and not function.args:
        function, keywords = function.func, function.keywords
    return next((entry for known, entry in table.items() if known is function), None), keywords


class _Probe:
    """Calls a function of labels on made-up predictions for the real rows."""

    def __init__(self, score: Score, rows: LabelledOutputs) -> None:
        self._score, self._rows = score, rows
        self._trials = list(self._make_trials())
        self._value_of_trial = cache(lambda index: self._value(self._trials[index]))

    def find_formula(self, labels: Labels) -> Formula | None:
        usual = [*_USUAL_METRICS]
        if len(labels.classes) == 2:
            usual += [(metrics.f1_score, {"pos_label": label}) for label in labels.classes.tolist()]
        for function, keywords in usual:
            if self._agrees(formula := FORMULAS[function][0](labels, **keywords)):
                return formula
        formula = self._read_costs()
        return formula if self._agrees(formula) else None

    def _make_trials(self) -> Iterator[NDArray[Any]]:
        outputs, target = self._rows.outputs, self._rows.target
        rng = np.random.default_rng(0)
        for error_rate in (0.5, 0.05, 1):
            guesses = rng.integers(outputs.n_classes, size=len(target))
            yield np.where(rng.random(len(target)) < error_rate, guesses, target)
        yield member_mean(outputs).argmax(axis=1)
        yield outputs.votes[:, 0]
        yield target
        for only_class in (0, outputs.n_classes - 1):
            yield np.full(len(target), only_class)

    def _value(self, predicted: NDArray[Any]) -> float:
        return self._score.function(self._rows.target, predicted, self._rows.weights)

    def _agrees(self, formula: Formula | None) -> bool:
        if formula is None:
            return False
        rows = self._rows
        for index, predicted in enumerate(self._trials):
            counts = confusion_matrix(rows.target, predicted, rows.weights, rows.outputs.n_classes)
            ours, theirs = formula(counts[None])[0], self._value_of_trial(index)
            if not abs(ours - theirs) <= _TOLERANCE * (abs(theirs) + abs(self._value_of_trial(0))):
                return False
        return True

    def _read_costs(self) -> Formula | None:
        """The function as a cost for each true and predicted class, if errors add up so."""
        target, n_classes = self._rows.target, self._rows.outputs.n_classes
        if n_classes > _MAX_PROBED_CLASSES:
            return None
        perfect, whole = self._value(target), self._value_of_trial(0)
        halves = [np.arange(len(target)) % 2 == half for half in (0, 1)]
        added = sum(self._value(np.where(half, self._trials[0], target)) for half in halves)
        if not abs(added - perfect - whole) <= _TOLERANCE * (abs(whole) + abs(perfect)):
            return None
        totals = np.bincount(target, self._rows.weights, n_classes)
        costs = np.zeros((n_classes, n_classes))
        for true, predicted in np.ndindex(costs.shape):
            if true != predicted and totals[true] > 0:
                mistaken = self._value(np.where(target == true, predicted, target))
                costs[true, predicted] = (mistaken - perfect) / totals[true]

        def formula(confusion: Floats) -> Floats:
            return perfect + (confusion * costs).sum(axis=(1, 2))

        return formula
