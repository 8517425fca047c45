"""Every way to name a score, as a function of a fitted model and test rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from inspect import Parameter, signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import get_scorer, get_scorer_names

from pyeoc._scores import SCORES, Score, score_from_function
from pyeoc.outputs import encode_known
from pyeoc.selection import Metric

# These depend only on the order of the rows, so a decision function serves.
_RANK_SCORES = {"roc_auc", "average_precision"}


@dataclass(frozen=True)
class Scorer:
    function: Callable[[Any, Any, NDArray[Any]], float]
    greater_is_better: bool


def name_scorings(scoring: Any) -> dict[str, Any]:
    """One scoring, or a list or dict of them, by name."""
    if isinstance(scoring, Mapping):
        named = dict(scoring)
    else:
        listed = list(scoring) if isinstance(scoring, list | tuple) else [scoring]
        named = {_name_of(item): item for item in listed}
        if len(named) < len(listed):
            raise ValueError("Two scorings have the same name. Pass them as a dict.")
    if not named:
        raise ValueError("scoring must hold at least one score.")
    return named


def make_scorer(scoring: Any, classes: NDArray[Any]) -> Scorer:
    if isinstance(scoring, str) and scoring in SCORES:
        score = SCORES[scoring]
    elif isinstance(scoring, str) and scoring in get_scorer_names():
        return Scorer(get_scorer(scoring), True)
    elif isinstance(scoring, Metric):
        score = score_from_function(
            scoring.function, classes, scoring.needs_probabilities, scoring.greater_is_better
        )
    elif callable(scoring) and _takes_a_model(scoring):
        return Scorer(scoring, True)
    elif callable(scoring):
        score = score_from_function(scoring, classes)
    else:
        raise ValueError(
            f"Unknown scoring {scoring!r}. Use one of {', '.join(SCORES)}; a name from "
            "sklearn.metrics.get_scorer_names(); a scorer; or a function f(y_true, y_pred)."
        )
    return Scorer(_ScoreOfModel(score, classes), score.greater_is_better)


def _name_of(scoring: Any) -> str:
    if isinstance(scoring, str):
        return scoring
    return getattr(
        scoring.function if isinstance(scoring, Metric) else scoring, "__name__", "score"
    )


def _takes_a_model(function: Callable[..., float]) -> bool:
    """A scorer is called as f(estimator, X, y), and a metric as f(y_true, y_pred)."""
    required = [
        parameter
        for parameter in signature(function).parameters.values()
        if parameter.default is Parameter.empty
        and parameter.kind <= Parameter.POSITIONAL_OR_KEYWORD
    ]
    return len(required) == 3


@dataclass(frozen=True)
class _ScoreOfModel:
    score: Score
    classes: NDArray[Any]

    def __call__(self, model: Any, X: Any, y: NDArray[Any]) -> float:
        target = encode_known(y, self.classes, "y")
        if self.score.needs_probabilities:
            return self.score.function(target, self._columns_by_class(model, X), None)
        # CatBoost gives its labels as a column.
        predicted = encode_known(np.ravel(model.predict(X)), self.classes, "The prediction")
        return self.score.function(target, predicted, None)

    def _columns_by_class(self, model: Any, X: Any) -> NDArray[np.float64]:
        if hasattr(model, "predict_proba") or self.score.name not in _RANK_SCORES:
            answer = np.asarray(model.predict_proba(X))
        else:
            margins = np.asarray(model.decision_function(X))
            answer = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
        # A class that the training rows lacked keeps its zeros.
        columns = np.zeros((len(answer), len(self.classes)))
        columns[:, encode_known(model.classes_, self.classes, "classes_")] = answer
        return columns
