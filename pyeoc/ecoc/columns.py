"""Reading the outputs of the columns' fitted classifiers."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn import linear_model
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import check_array

from pyeoc import _core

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
_ROWS_WORTH_THREADS = 1000


def scale_to_read(estimator: Any, scale: Scale) -> Scale:
    """`scale`, or "margin" where the two are the same for this estimator."""
    same = type(estimator) in _LOGISTIC or not hasattr(estimator, "predict_proba")
    return "margin" if same else scale


def read_column(model: Any, X: Any, scale: Scale) -> NDArray[Any]:
    if scale_to_read(model, scale) == "log_odds":
        return _on_scale(model.predict_proba(X), "log_odds")
    if hasattr(model, "decision_function"):
        return np.ravel(model.decision_function(X))
    if hasattr(model, "predict_proba"):
        return _on_scale(model.predict_proba(X), "margin")
    return 2.0 * np.ravel(model.predict(X)) - 1


def read_columns(models: Sequence[Any], X: Any, scale: Scale) -> ColumnOutputs:
    first = models[0]
    if type(first) in _LINEAR and scale_to_read(first, scale) == "margin":
        return _linear_margins(models, X)
    if type(first) is DecisionTreeClassifier and not issparse(X):
        return _tree_outputs(models, X, scale)
    leading = read_column(first, X, scale)
    outputs = np.empty((len(models), len(leading)))
    outputs[0] = leading
    for output, model in zip(outputs[1:], models[1:], strict=True):
        output[:] = read_column(model, X, scale)
    return outputs


def _on_scale(probabilities: Any, scale: Scale) -> NDArray[np.float64]:
    chance = np.asarray(probabilities, dtype=np.float64)[:, 1]
    if scale == "margin":
        return 2 * chance - 1
    chance = chance.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.log(chance / (1 - chance))


def _linear_margins(models: Sequence[Any], X: Any) -> ColumnOutputs:
    """One matrix product, which reads and checks X once instead of once for each column."""
    rows = check_array(X, accept_sparse="csr", input_name="X")
    slopes = np.array([model.coef_.ravel() for model in models], dtype=np.float64)
    intercepts = np.array([model.intercept_ for model in models], dtype=np.float64)
    margins = np.ascontiguousarray((rows @ slopes.T).T) if issparse(rows) else slopes @ rows.T
    margins += intercepts.reshape(-1, 1)
    return margins


def _tree_outputs(models: Sequence[Any], X: Any, scale: Scale) -> ColumnOutputs:
    """Checks and converts X once. Trees release the GIL, so they share the core's threads."""
    rows = check_array(X, dtype=np.float32, ensure_all_finite="allow-nan", input_name="X")
    if any(model.tree_.n_features != rows.shape[1] for model in models):
        raise ValueError(f"X has {rows.shape[1]} features, which is not what the trees expect.")
    outputs = np.empty((len(models), len(rows)))

    def read(column: int) -> None:
        tree = models[column].tree_
        leaves, shares = tree.apply(rows), tree.value[:, 0]
        if len(leaves) < len(shares):
            outputs[column] = _on_scale(shares[leaves], scale)
        else:
            outputs[column] = _on_scale(shares, scale)[leaves]

    if len(rows) < _ROWS_WORTH_THREADS:
        list(map(read, range(len(models))))
    else:
        with ThreadPoolExecutor(_core.max_threads()) as threads:
            list(threads.map(read, range(len(models))))
    return outputs
