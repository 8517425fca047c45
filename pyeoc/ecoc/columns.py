"""The binary classifiers, one for each column of a code: fitting them and reading their outputs."""

from collections.abc import Sequence
from dataclasses import dataclass
from inspect import signature
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import get_config, linear_model
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.svm import LinearSVC
from sklearn.utils import _safe_indexing, check_array, get_tags

from pyeoc.ecoc.checks import Code
from pyeoc.outputs import Codes

# Both are positive for the +1 side. A margin is the decision function or else 2p - 1; log-odds
# come from the probability p or else are the decision function. A bare label counts as +1 or -1.
Scale = Literal["margin", "log_odds"]
ColumnOutputs = NDArray[np.float64]  # Columns × samples.

# One column that is wrongly certain must not rule a class out.
_LEAST_PROBABILITY = 1e-6
_LOGISTIC = (linear_model.LogisticRegression, linear_model.LogisticRegressionCV)
_LINEAR = (
    *_LOGISTIC,
    LinearSVC,
    linear_model.Perceptron,
    linear_model.RidgeClassifier,
    linear_model.SGDClassifier,
)


@dataclass(frozen=True)
class Training:
    """What every column is fitted from."""

    estimator: Any
    X: Any
    target: Codes
    n_classes: int
    weights: NDArray[np.float64] | None
    seed: int

    def fit_column(self, numbered: tuple[int, Code], rows: NDArray[np.intp] | None = None) -> Any:
        """A copy of the estimator, fitted on those of `rows` whose class the column takes in."""
        number, column = numbered
        sides = column[self.target]
        if not column.all():
            rows = np.flatnonzero(sides) if rows is None else rows[sides[rows] != 0]
        chosen = slice(None) if rows is None else rows
        model = self._seeded_copy(number)
        weights = {} if self.weights is None else {weight_keyword(model): self.weights[chosen]}
        model.fit(self.take(rows), (sides[chosen] > 0).astype(np.intp), **weights)
        return model

    def take(self, rows: NDArray[np.intp] | None) -> Any:
        if rows is None:
            return self.X
        if get_tags(self.estimator).input_tags.pairwise:
            raise ValueError(
                "A precomputed kernel or distance needs a named code without zeros and a decoder "
                "other than 'auto' and 'trained', since those fit on some of the rows."
            )
        return _safe_indexing(self.X, rows)

    def _seeded_copy(self, number: int) -> Any:
        model = clone(self.estimator)
        unseeded = [
            name
            for name, value in model.get_params().items()
            if name.rpartition("__")[2] == "random_state" and value is None
        ]
        return model.set_params(**dict.fromkeys(unseeded, (self.seed + number) % 2**31))


def weight_keyword(estimator: Any) -> str:
    """The argument of `fit` that takes sample weights. A pipeline's go to its last step."""
    if isinstance(estimator, Pipeline) and not get_config()["enable_metadata_routing"]:
        name, last = estimator.steps[-1]
        return f"{name}__{weight_keyword(last)}"
    parameters = signature(estimator.fit).parameters.values()
    if not any(p.name == "sample_weight" or p.kind is p.VAR_KEYWORD for p in parameters):
        raise ValueError(f"{type(estimator).__name__} does not take sample_weight.")
    return "sample_weight"


def scale_to_read(estimator: Any, scale: Scale) -> Scale:
    """`scale`, or "margin" where the two are the same for this estimator."""
    same = type(estimator) in _LOGISTIC or not hasattr(estimator, "predict_proba")
    return "margin" if same else scale


def read_column(model: Any, X: Any, scale: Scale) -> NDArray[Any]:
    if scale_to_read(model, scale) == "log_odds":
        chance = np.asarray(model.predict_proba(X), dtype=np.float64)[:, 1]
        chance = chance.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
        return np.log(chance / (1 - chance))
    if hasattr(model, "decision_function"):
        return np.ravel(model.decision_function(X))
    if hasattr(model, "predict_proba"):
        return 2 * np.asarray(model.predict_proba(X))[:, 1] - 1
    return 2.0 * np.ravel(model.predict(X)) - 1


def read_columns(models: Sequence[Any], X: Any, scale: Scale) -> ColumnOutputs:
    first = models[0]
    if type(first) in _LINEAR and scale_to_read(first, scale) == "margin":
        return _linear_margins(models, X)
    leading = read_column(first, X, scale)
    outputs = np.empty((len(models), len(leading)))
    outputs[0] = leading
    for output, model in zip(outputs[1:], models[1:], strict=True):
        output[:] = read_column(model, X, scale)
    return outputs


def _linear_margins(models: Sequence[Any], X: Any) -> ColumnOutputs:
    """One matrix product, which reads and checks X once instead of once for each column."""
    rows = check_array(X, accept_sparse="csr", input_name="X")
    slopes = np.array([model.coef_.ravel() for model in models], dtype=np.float64)
    intercepts = np.array([model.intercept_ for model in models], dtype=np.float64)
    margins = np.ascontiguousarray((rows @ slopes.T).T) if issparse(rows) else slopes @ rows.T
    margins += intercepts.reshape(-1, 1)
    return margins
