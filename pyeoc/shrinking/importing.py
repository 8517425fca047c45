"""Finding the importer for a model."""

from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pyeoc.shrinking import from_boosters, from_sklearn
from pyeoc.shrinking.imported import ImportedModel, Rows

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
