"""A fitted scikit-learn classifier as a member of a pool."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_regressor

from pyeoc._rows import take_columns
from pyeoc.outputs import Kind, Outputs, encode_fitted, encode_known
from pyeoc.outputs.labels import show_labels


@dataclass(frozen=True, eq=False)
class Member:
    """`labels` are the user's labels for the estimator's `classes_`, which may be mere indices.

    `features` are the positions of the estimator's columns, or None if it reads them all.
    """

    name: str
    estimator: Any
    labels: NDArray[Any]
    features: NDArray[np.intp] | None = None

    def answer(self, X: Any, kind: Kind, classes: NDArray[Any]) -> NDArray[Any]:
        """Class codes, or probabilities with a column for each of `classes`."""
        rows = in_fitted_form(take_columns(X, self.features), self.estimator)
        what = f"The output of member {self.name}"
        codes = encode_known(self.labels, classes, what)
        if kind == "probabilities" and hasattr(self.estimator, "predict_proba"):
            own = np.asarray(self.estimator.predict_proba(rows), dtype=np.float64)
            if own.ndim != 2 or own.shape[1] != len(codes):
                raise ValueError(f"{what} has shape {own.shape} for {len(codes)} classes.")
            aligned = np.zeros((len(own), len(classes)))
            aligned[:, codes] = own
            return aligned
        predicted = np.ravel(self.estimator.predict(rows))
        votes = codes[encode_known(predicted, np.asarray(self.estimator.classes_), what)]
        return votes if kind == "votes" else np.equal.outer(votes, np.arange(len(classes))) * 1.0


def stack_answers(answers: dict[str, NDArray[Any]], kind: Kind, classes: NDArray[Any]) -> Outputs:
    """The answers of each named member, side by side and checked."""
    if kind == "probabilities":
        return encode_fitted(answers, classes, len(answers), kind=kind)
    return Outputs(np.ascontiguousarray(np.array(list(answers.values())).T), classes, (*answers,))


def select_named(X: Any, names: NDArray[Any]) -> Any:
    """The frame's columns of these names, in this order."""
    if list(X.columns) == names.tolist():
        return X
    if missing := [name for name in names.tolist() if name not in X.columns]:
        raise ValueError(f"X lacks columns that were seen at fit time: {show_labels(missing)}.")
    return X[names.tolist()]


def has_named_columns(X: Any) -> bool:
    return hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)


def in_fitted_form(X: Any, estimator: Any) -> Any:
    """`X` as a frame if the estimator was fitted on one, and as an array if it was not."""
    names = getattr(estimator, "feature_names_in_", None)
    if names is None:
        return np.asarray(X) if has_named_columns(X) and hasattr(estimator, "n_features_in_") else X
    if has_named_columns(X):
        return select_named(X, np.asarray(names))
    if hasattr(X, "tocsr") or np.shape(X)[1:] != (len(names),):
        return X
    import pandas as pd

    return pd.DataFrame(np.asarray(X), columns=names).infer_objects()


def name_estimators(estimators: Any) -> dict[str, Any]:
    """A dict, a list or a list of (name, estimator) pairs, as a dict with distinct names."""
    if not isinstance(estimators, Mapping | list | tuple | np.ndarray) or not len(estimators):
        raise ValueError(f"Expected a list or dict of at least one classifier; got {estimators!r}.")
    if isinstance(estimators, Mapping):
        pairs = [(str(name), estimator) for name, estimator in estimators.items()]
    elif all(isinstance(item, tuple) and len(item) == 2 for item in estimators):
        pairs = [(str(name), estimator) for name, estimator in estimators]
    else:
        kinds = [_kind_name(estimator) for estimator in estimators]
        counts = Counter(kinds)
        names = [kind if counts[kind] == 1 else f"{kind}_{i}" for i, kind in enumerate(kinds)]
        pairs = list(zip(names, estimators, strict=True))
    if repeated := [name for name, n in Counter(name for name, _ in pairs).items() if n > 1]:
        raise ValueError(f"Member names must differ; repeated: {show_labels(repeated)}.")
    for name, estimator in pairs:
        if (
            isinstance(estimator, type)
            or not hasattr(estimator, "predict")
            or _regresses(estimator)
        ):
            raise ValueError(f"Member {name} is not a classifier: {estimator!r}.")
    return dict(pairs)


def _kind_name(estimator: Any) -> str:
    steps = getattr(estimator, "steps", None)
    return type(steps[-1][1] if steps else estimator).__name__.lower()


def _regresses(estimator: Any) -> bool:
    return isinstance(estimator, BaseEstimator) and is_regressor(estimator)
