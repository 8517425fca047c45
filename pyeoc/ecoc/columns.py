"""Reading the outputs of the columns' fitted classifiers."""

from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import linear_model
from sklearn.svm import LinearSVC
from sklearn.utils import check_array

from pyeoc import _core
from pyeoc._compiled_trees import SpotCheck, add_tree, as_tree_rows, is_numeric_tree
from pyeoc._rows import count_rows, take_columns

# Both are positive for the +1 side. A margin is the decision function or else 2p - 1; log-odds
# come from the probability p or else are the decision function. A bare label counts as +1 or -1.
Scale = Literal["margin", "log_odds"]
ColumnOutputs = NDArray[np.float64]  # Columns × samples.

# One column that is wrongly certain must not rule a class out.
_MIN_PROBABILITY = 1e-6
_LOGISTIC = (linear_model.LogisticRegression, linear_model.LogisticRegressionCV)
_LINEAR = (
    *_LOGISTIC,
    LinearSVC,
    linear_model.Perceptron,
    linear_model.RidgeClassifier,
    linear_model.SGDClassifier,
)


def scale_to_read(estimator: Any, scale: Scale) -> Scale:
    """`scale`, or "margin" where the two are the same for this estimator."""
    same = type(estimator) in _LOGISTIC or not hasattr(estimator, "predict_proba")
    return "margin" if same else scale


def read_column(model: Any, X: Any, scales: Sequence[Scale]) -> NDArray[np.float64]:
    """One classifier's outputs, of shape (scales, samples)."""
    outputs, chances = np.empty((len(scales), count_rows(X))), None
    for output, scale in zip(outputs, scales, strict=True):
        if scale_to_read(model, scale) == "margin" and hasattr(model, "decision_function"):
            output[:] = np.ravel(model.decision_function(X))
        elif hasattr(model, "predict_proba"):
            chances = np.asarray(model.predict_proba(X))[:, 1] if chances is None else chances
            output[:] = _on_scale(chances.astype(np.float64), scale)
        else:
            output[:] = 2.0 * np.ravel(model.predict(X)) - 1
    return outputs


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
        linear = self._slopes is not None and scale_to_read(self.models[0], scale) == "margin"
        if (trees or linear) and self._check.passes(X, agree):
            return self._at_once(X, scale)
        return self._one_by_one(X, scale)

    def _one_by_one(self, X: Any, scale: Scale) -> ColumnOutputs:
        pairs = zip(self.models, self.features, strict=True)
        return np.vstack(
            [read_column(model, take_columns(X, own), [scale]) for model, own in pairs]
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
