"""Every way to name a score, as a function of a fitted model and test rows."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cache, partial, wraps
from inspect import Parameter, signature
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import get_scorer, get_scorer_names
from sklearn.utils import Tags, get_tags

from pyeoc._scores import SCORES, Score, get_score
from pyeoc.outputs import encode_known

# These depend only on the order of the rows, so a decision function serves.
_RANK_SCORES = {"roc_auc", "average_precision"}


class FittedModel:
    """Stands in for a model on the test rows `X`, so that all the scores share its predictions."""

    def __init__(self, model: Any, X: Any) -> None:
        self.model = model
        self._answer = cache(lambda method: getattr(model, method)(X))

    def __getattr__(self, name: str) -> Any:
        found = getattr(self.model, name)
        if name in ("predict", "predict_proba", "decision_function"):
            return wraps(found)(lambda X: self._answer(name))
        return found

    def __sklearn_tags__(self) -> Tags:
        return get_tags(self.model)


@dataclass(frozen=True)
class Scorer:
    """A user's own `function` needs the model itself. The others can take a `FittedModel`."""

    function: Callable[[Any, Any, NDArray[Any]], float]
    greater_is_better: bool = True
    needs_model: bool = False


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
    if scoring is None:
        return Scorer(_own_score)
    if callable(scoring) and _takes_a_model(scoring):
        return Scorer(scoring, needs_model=True)
    if isinstance(scoring, str) and scoring not in SCORES:
        if scoring not in get_scorer_names():
            raise ValueError(
                f"Unknown scoring {scoring!r}. Use one of {', '.join(SCORES)}; a name from "
                "sklearn.metrics.get_scorer_names(); a scorer; or a function f(y_true, y_pred)."
            )
        return Scorer(get_scorer(scoring))
    score = get_score(scoring, classes)
    return Scorer(partial(_score_of_model, score, classes), score.greater_is_better)


def _name_of(scoring: Any) -> str:
    function = getattr(scoring, "function", scoring)
    return scoring if isinstance(scoring, str) else getattr(function, "__name__", "score")


def _takes_a_model(function: Callable[..., float]) -> bool:
    """A scorer is called as f(estimator, X, y), and a metric as f(y_true, y_pred)."""
    parameters = signature(function).parameters.values()
    positional = [p for p in parameters if p.kind <= Parameter.POSITIONAL_OR_KEYWORD]
    return sum(p.default is Parameter.empty for p in positional) == 3


def _own_score(model: Any, X: Any, y: NDArray[Any]) -> float:
    return model.score(X, y)


def _score_of_model(score: Score, classes: NDArray[Any], model: Any, X: Any, y: Any) -> float:
    target = encode_known(y, classes, "y")
    if not score.needs_probabilities:
        # CatBoost gives its labels as a column.
        predicted = encode_known(np.ravel(model.predict(X)), classes, "The prediction")
        return score.function(target, predicted, None)
    if hasattr(model, "predict_proba") or score.name not in _RANK_SCORES:
        answer = np.asarray(model.predict_proba(X))
    else:
        margins = np.asarray(model.decision_function(X))
        answer = np.column_stack([-margins, margins]) if margins.ndim == 1 else margins
    # A class that the training rows lacked keeps its zeros.
    columns = np.zeros((len(answer), len(classes)))
    columns[:, encode_known(model.classes_, classes, "classes_")] = answer
    return score.function(target, columns, None)
