"""The trees of LightGBM and XGBoost, as scikit-learn classifiers or as plain boosters."""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import clone

from pyeoc.shrinking.imported import ImportedModel, Rows, as_matrix, imported_booster
from pyeoc.trees.additive import AdditiveTrees, Matrix
from pyeoc.trees.nodes import NodeTree, float32_thresholds, join_trees


def import_lightgbm(model: Any, X: Rows) -> ImportedModel:
    booster = getattr(model, "booster_", model)
    trees = AdditiveTrees.from_lightgbm(booster)
    steepness = re.search(r"\nobjective=binary sigmoid:(\S+)", booster.model_to_string(1))
    if steepness:
        trees = replace(trees, values=trees.values * float(steepness[1]))
    probabilities = getattr(model, "predict_proba", model.predict)(X)
    read = _reader(X, booster.pandas_categorical)
    can_refit = booster is not model and booster.best_iteration <= 0
    unfitted = clone(model).set_params(verbosity=-1) if can_refit else None
    return imported_booster(model, trees, X, probabilities, read, unfitted)


def import_xgboost(model: Any, X: Rows) -> ImportedModel:
    import xgboost

    is_plain = isinstance(model, xgboost.Booster)
    booster = model if is_plain else model.get_booster()
    # The classifier predicts with the rounds up to the best one, and the plain booster with all.
    stopped_early = hasattr(booster, "best_iteration")
    if stopped_early and not is_plain:
        booster = booster[: booster.best_iteration + 1]
    trees = _xgboost_trees(json.loads(booster.save_raw("json"))["learner"])
    missing = np.nan if is_plain else model.missing
    if missing != 0 and not pd.isna(missing):
        raise ValueError(f"it reads {missing} as missing. Write gaps as NaN, and fit it again.")
    # XGBoost reads the entries that a sparse matrix leaves out as missing.
    if missing == 0 or sparse.issparse(X):
        trees = replace(trees, zero_missing=trees.level_counts == 0)
    if is_plain:
        probabilities = booster.predict(xgboost.DMatrix(X, enable_categorical=True))
    else:
        probabilities = model.predict_proba(X)
    read = _reader(X, None)
    unfitted = None if is_plain or stopped_early else clone(model).set_params(verbosity=0)
    return imported_booster(model, trees, X, probabilities, read, unfitted)


def _reader(X: Rows, categories: list[list[Any]] | None) -> Callable[[Rows], Matrix]:
    """Reads each categorical column as positions in its `categories`, by default those of X."""
    dtypes = X.dtypes if isinstance(X, pd.DataFrame) else []
    columns = [i for i, dtype in enumerate(dtypes) if isinstance(dtype, pd.CategoricalDtype)]
    categories = categories or [X.iloc[:, i].cat.categories for i in columns]

    def with_codes(frame: pd.DataFrame) -> Matrix:
        frame = frame.copy()
        for position, levels in zip(columns, categories, strict=True):
            codes = frame.iloc[:, position].cat.set_categories(levels).cat.codes.to_numpy()
            frame.isetitem(position, np.where(codes < 0, np.nan, codes))
        return as_matrix(frame)

    return with_codes if columns else as_matrix


def _xgboost_trees(learner: dict[str, Any]) -> AdditiveTrees:
    booster, shape = learner["gradient_booster"], learner["learner_model_param"]
    if booster["name"] == "gblinear":
        raise ValueError("it is a linear model, with no trees.")
    if int(shape.get("num_target", 1)) > 1:
        raise ValueError("it predicts several labels for each row.")
    forest = booster.get("gbtree", booster)["model"]
    # XGBoost's versions keep the weights of dropout in different places.
    dropout = booster.get("weight_drop") or forest.get("weight_drop")
    weights = dropout or [1.0] * len(forest["trees"])
    trees = map(_xgboost_nodes, forest["trees"], forest["tree_info"], weights)
    return join_trees(trees, int(shape["num_feature"]), max(1, int(shape["num_class"])))


def _xgboost_nodes(tree: dict[str, Any], output: int, weight: float) -> NodeTree:
    if int(tree["tree_param"].get("size_leaf_vector", 1)) > 1:
        raise ValueError('it was fitted with multi_strategy="multi_output_tree". Fit it without.')
    # A split sends left what is below its condition. A leaf's condition is its value.
    conditions = np.array(tree["split_conditions"], np.float32)
    left, right = np.array(tree["left_children"]), np.array(tree["right_children"])
    # A categorical split lists the levels that go right, so its children change places.
    swapped = np.array(tree["split_type"]) == 1
    sets = zip(
        tree["categories_nodes"], tree["categories_segments"], tree["categories_sizes"], strict=True
    )
    return NodeTree(
        np.where(swapped, right, left),
        np.where(swapped, left, right),
        np.array(tree["split_indices"]),
        float32_thresholds(np.nextafter(conditions, -np.inf)),
        np.array(tree["default_left"], bool) ^ swapped,
        weight * conditions[:, None].astype(np.float64),
        output,
        {node: tree["categories"][start : start + size] for node, start, size in sets},
    )
