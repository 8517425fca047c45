"""The trees of scikit-learn's forests, bagging and gradient boosting."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.tree import BaseDecisionTree, DecisionTreeClassifier

from pyeoc._estimators import peel
from pyeoc.shrinking.imported import ImportedModel, Rows, as_matrix, imported_booster
from pyeoc.trees.nodes import NodeTree, float32_thresholds, join_trees


def import_forest(model: Any, X: Rows) -> ImportedModel:
    """A random forest, extra trees, or bagging of trees."""
    n_classes, n_trees = len(model.classes_), len(model.estimators_)
    n_outputs = 1 if n_classes == 2 else n_classes

    def nodes_of_member(member: Any, columns: NDArray[np.intp]) -> NodeTree:
        steps, tree = peel(member)
        if steps or not isinstance(tree, DecisionTreeClassifier):
            raise ValueError(
                f"its members are {type(member).__name__} models, and only decision trees have "
                "leaves to refit. To keep the best members as they are, prune "
                "EstimatorPool.from_fitted(model) with a selector."
            )
        # A member knows classes by their positions, and may have seen only some.
        fractions = np.zeros((tree.tree_.node_count, n_classes))
        fractions[:, tree.classes_.astype(np.intp)] = tree.tree_.value[:, 0]
        nodes = _nodes_of(tree, fractions[:, -n_outputs:] / n_trees)
        return replace(nodes, features=columns[np.maximum(nodes.features, 0)])

    all_columns = [np.arange(model.n_features_in_)] * n_trees
    columns = getattr(model, "estimators_features_", all_columns)
    members = map(nodes_of_member, model.estimators_, columns)
    trees = join_trees(members, model.n_features_in_, n_outputs)
    return ImportedModel(trees, model.classes_, model.predict_proba(X))


def import_gradient_boosting(model: GradientBoostingClassifier, X: Rows) -> ImportedModel:
    # With the exponential loss, the scores are half the log odds.
    scale = model.learning_rate * (2 if model.loss == "exponential" else 1)
    trees = [
        _nodes_of(tree, scale * tree.tree_.value[:, 0], output)
        for stage in model.estimators_
        for output, tree in enumerate(stage)
    ]
    joined = join_trees(trees, model.n_features_in_, model.estimators_.shape[1])
    unfitted = None if model.n_iter_no_change else clone(model).set_params(verbose=0)
    return imported_booster(model, joined, X, model.predict_proba(X), as_matrix, unfitted)


def import_histogram_boosting(model: HistGradientBoostingClassifier, X: Rows) -> ImportedModel:
    """This model has no public way to its trees. The check on real rows guards against changes."""
    try:
        trees = [
            _histogram_nodes(predictor.nodes, predictor.raw_left_cat_bitsets, output)
            for stage in model._predictors
            for output, predictor in enumerate(stage)
        ]
        encoder = model._preprocessor
    except AttributeError as error:
        raise ValueError("this version of scikit-learn stores its trees in a new way.") from error
    joined = join_trees(trees, model.n_features_in_, model.n_trees_per_iteration_)
    read = as_matrix if encoder is None else encoder.transform
    unfitted = None if model.do_early_stopping_ else clone(model).set_params(verbose=0)
    return imported_booster(model, joined, X, model.predict_proba(X), read, unfitted)


def _nodes_of(
    estimator: BaseDecisionTree, values: NDArray[np.float64], output: int = 0
) -> NodeTree:
    if getattr(estimator, "is_categorical_", None) is not None:
        raise ValueError(
            "its trees use categorical_features, whose splits scikit-learn does not publish. "
            "Encode the categories in a Pipeline instead."
        )
    tree = estimator.tree_
    return NodeTree(
        tree.children_left,
        tree.children_right,
        tree.feature,
        float32_thresholds(tree.threshold),
        tree.missing_go_to_left > 0,
        values,
        output,
    )


def _histogram_nodes(nodes: NDArray[np.void], bitsets: NDArray[np.uint32], output: int) -> NodeTree:
    is_split = nodes["is_leaf"] == 0
    goes_left = np.unpackbits(bitsets.astype("<u4").view(np.uint8), axis=1, bitorder="little")
    return NodeTree(
        np.where(is_split, nodes["left"].astype(np.intp), -1),
        nodes["right"].astype(np.intp),
        nodes["feature_idx"],
        nodes["num_threshold"],
        nodes["missing_go_to_left"] > 0,
        nodes["value"][:, None],
        output,
        {
            node: np.flatnonzero(goes_left[nodes["bitset_idx"][node]])
            for node in np.flatnonzero(is_split & (nodes["is_categorical"] > 0)).tolist()
        },
    )
