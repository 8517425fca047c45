"""Reading the outputs of the columns' fitted classifiers."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import linear_model
from sklearn.svm import LinearSVC
from sklearn.utils import check_array

from pyeoc import _core
from pyeoc._compiled_trees import SpotCheck, add_tree, as_tree_rows, is_numeric_tree
from pyeoc._rows import take_columns

# Both are positive for the +1 side. A margin is the decision function or else 2p - 1; log-odds
# come from the probability p or else are the decision function. A bare label counts as +1 or -1.
Scale = Literal["margin", "log_odds"]
SCALES: tuple[Scale, ...] = ("margin", "log_odds")
ColumnOutputs = NDArray[np.float64]  # Columns × samples.

# One column that is wrongly certain must not rule a class out.
_MIN_PROBABILITY = 1e-6
_MAX_OUTPUT = 1e100
_LOGISTIC = (linear_model.LogisticRegression, linear_model.LogisticRegressionCV)
_LINEAR = (
    *_LOGISTIC,
    LinearSVC,
    linear_model.Perceptron,
    linear_model.RidgeClassifier,
    linear_model.SGDClassifier,
)


def read_column(model: Any, X: Any, scales: Sequence[Scale]) -> dict[Scale, NDArray[np.float64]]:
    """One classifier's outputs on each scale, with no method called twice."""
    call = cache(lambda method: np.asarray(getattr(model, method)(X), dtype=np.float64))

    def read(scale: Scale) -> NDArray[np.float64]:
        if _is_margin(model, scale) and hasattr(model, "decision_function"):
            return call("decision_function").ravel()
        if hasattr(model, "predict_proba"):
            return _on_scale(call("predict_proba")[:, 1], scale)
        return 2 * call("predict").ravel() - 1

    return {scale: read(scale) for scale in scales}


def _is_margin(model: Any, scale: Scale) -> bool:
    """Whether the model's outputs on this scale are its margins."""
    return scale == "margin" or type(model) in _LOGISTIC or not hasattr(model, "predict_proba")


def as_finite(outputs: ColumnOutputs) -> ColumnOutputs:
    if np.isnan(outputs).any():
        raise ValueError("A column's classifier returned NaN.")
    return outputs.clip(-_MAX_OUTPUT, _MAX_OUTPUT)


class ColumnReader:
    """Runs all the columns' classifiers: trees and linear models at once, if that checks out.

    `features` has the columns of X that each one reads, or None where it reads them all.
    """

    def __init__(self, models: Sequence[Any], features: Sequence[NDArray[np.intp] | None]) -> None:
        self.models, self.features = models, features
        self._check = SpotCheck()
        self._trees = self._slopes = None
        if all(map(is_numeric_tree, models)):
            self._trees = _core.TreePool(models[0].n_features_in_, 2)
            for model in models:
                add_tree(self._trees, model, np.arange(2, dtype=np.uint16))
        elif all(type(model) in _LINEAR and not issparse(model.coef_) for model in models):
            self._slopes = np.array([model.coef_.ravel() for model in models], dtype=np.float64)
            self._intercepts = np.vstack([model.intercept_ for model in models], dtype=np.float64)

    def read(self, X: Any, scale: Scale) -> ColumnOutputs:
        def agree(rows: Any) -> bool:
            own = self._one_by_one(rows, scale)
            # A model of float32 features computes in float32.
            return np.allclose(self._at_once(rows, scale), own, atol=1e-4 * np.abs(own).max())

        trees = self._trees is not None and not issparse(X)
        linear = self._slopes is not None and _is_margin(self.models[0], scale)
        if (trees or linear) and self._check.passes(X, agree):
            return self._at_once(X, scale)
        return self._one_by_one(X, scale)

    def _one_by_one(self, X: Any, scale: Scale) -> ColumnOutputs:
        pairs = zip(self.models, self.features, strict=True)
        return np.vstack(
            [read_column(model, take_columns(X, own), [scale])[scale] for model, own in pairs]
        )

    def _at_once(self, X: Any, scale: Scale) -> ColumnOutputs:
        if self._trees is not None:
            chances = self._trees.outputs(as_tree_rows(X), True)[:, :, 1]
            return _on_scale(np.ascontiguousarray(chances.T), scale)
        rows: Any = check_array(X, accept_sparse="csr", input_name="X")
        return np.ascontiguousarray(self._slopes @ rows.T) + self._intercepts


def _on_scale(chances: NDArray[np.float64], scale: Scale) -> NDArray[np.float64]:
    if scale == "margin":
        return 2 * chances - 1
    chances = chances.clip(_MIN_PROBABILITY, 1 - _MIN_PROBABILITY)
    return np.log(chances / (1 - chances))
