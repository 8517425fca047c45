"""Finding the importer for a model, and checking what it imported."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pyeoc.shrinking import from_boosters, from_sklearn
from pyeoc.shrinking.imported import ImportedModel, Rows
from pyeoc.trees import AdditiveTrees

Importer = Callable[[Any, Rows], ImportedModel]

# By library and class, so that no library is imported for a model that is not its own.
_IMPORTERS: dict[tuple[str, str], Importer] = {
    ("sklearn", "RandomForestClassifier"): from_sklearn.import_forest,
    ("sklearn", "ExtraTreesClassifier"): from_sklearn.import_forest,
    ("sklearn", "BaggingClassifier"): from_sklearn.import_forest,
    ("sklearn", "GradientBoostingClassifier"): from_sklearn.import_gradient_boosting,
    ("sklearn", "HistGradientBoostingClassifier"): from_sklearn.import_histogram_boosting,
    ("lightgbm", "LGBMClassifier"): from_boosters.import_lightgbm,
    ("lightgbm", "Booster"): from_boosters.import_lightgbm,
    ("xgboost", "XGBClassifier"): from_boosters.import_xgboost,
    ("xgboost", "Booster"): from_boosters.import_xgboost,
}
# XGBoost adds up its trees in float32.
_TOLERANCE = 1e-4


def find_importer(model: Any) -> Importer:
    """The importer for a fitted model of one of the known classes, or of a subclass."""
    names = ((kind.__module__.partition(".")[0], kind.__name__) for kind in type(model).__mro__)
    importer = next((_IMPORTERS[name] for name in names if name in _IMPORTERS), None)
    if importer is None:
        raise ValueError(
            "it is none of the classifiers that can be shrunk: scikit-learn's random forests, "
            "extra trees, bagged trees and two kinds of gradient boosting, LightGBM and XGBoost. "
            "To keep the best members of another ensemble, prune EstimatorPool.from_fitted(model) "
            "with a selector."
        )
    if isinstance(model, BaseEstimator):
        check_is_fitted(model)
        if np.ndim(model.classes_[0]) > 0:
            raise ValueError("it predicts several labels for each row.")
        if len(model.classes_) < 2:
            raise ValueError("it knows only one class.")
    return importer


def own_probabilities(imported: ImportedModel, X: Rows) -> NDArray[np.float64]:
    """The model's own probabilities, with a column for each class."""
    found = np.asarray(imported.predict_proba(X), np.float64)
    return np.column_stack([1 - found, found]) if found.ndim == 1 else found


def with_base(
    trees: AdditiveTrees, rows: NDArray[np.float64], expected: NDArray[np.float64]
) -> AdditiveTrees:
    """A booster's trees with its starting log odds, which are what its probabilities add to them.

    Each library, and each of its versions, stores these in its own way.
    """
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(expected)
        log_odds = logs[:, 1:] - logs[:, :1] if trees.n_outputs == 1 else logs
        rests = log_odds - trees.raw_scores(rows)
        if trees.n_outputs > 1:
            rests -= rests[:, :1].copy()
    # The row on which the model is least certain has lost the fewest digits.
    return replace(
        trees, base=np.nan_to_num(rests[expected.min(axis=1).argmax()], posinf=0, neginf=0)
    )


def count_mismatches(found: NDArray[np.floating], expected: NDArray[np.float64]) -> int:
    """On how many rows the imported trees' probabilities are not the model's own."""
    errors = np.abs(found - expected[:, -found.shape[1] :]).max(axis=1)
    return int(np.count_nonzero(~(errors <= _TOLERANCE)))
