"""A sum of trees as ONNX's TreeEnsembleRegressor, which compares float64 as the core does."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc.export.graph import Graph, Tensor
from pyeoc.trees import AdditiveTrees
from pyeoc.trees.lightgbm_text import ZERO_MAGNITUDE


class _Tests(NamedTuple):
    """The splits as chains of tests "at most this threshold", in the splits' order.

    A row that passes a test goes to its split's child on `side`, 0 for left and 1 for right. One
    that fails goes on to the next test, and after the last to the right child.
    """

    splits: NDArray[np.intp]
    thresholds: NDArray[np.float64]
    sides: NDArray[np.intp]


def raw_scores(graph: Graph, trees: AdditiveTrees, x: Tensor) -> Tensor:
    """The sums, of shape (samples, outputs)."""
    features = trees.features.astype(np.intp)
    zero_missing = trees.zero_missing & (trees.level_counts == 0)
    if zero_missing.any():
        is_zero = graph.op("LessOrEqual", graph.op("Abs", x), ZERO_MAGNITUDE)
        x = graph.concat([x, graph.op("Where", is_zero, np.nan, x)])
        features += trees.n_features * zero_missing
    sums = graph.op(
        "TreeEnsembleRegressor", x, n_targets=trees.n_outputs, **_attributes(trees, features)
    )
    return graph.op("Add", graph.cast(sums, np.float64), trees.base)


def _as_tests(trees: AdditiveTrees) -> _Tests:
    """A set of levels takes two tests for each run of consecutive levels: below it, and within it.

    The operator has no sets. Its successor has, but onnxruntime copies a subtree for each level.
    """
    owners = np.repeat(np.arange(len(trees.features)), trees.level_counts)
    # The gap between the keys of different splits keeps their levels out of one run.
    keys = np.unique(owners * 2**32 + trees.levels)
    run_splits, firsts = np.divmod(keys[np.diff(keys, prepend=-2) > 1], 2**32)
    lasts = keys[np.diff(keys, append=2**62) > 1] % 2**32
    # A value's level is its whole part, so level 0 starts just above -1.
    below = np.where(firsts > 0, np.nextafter(firsts, -np.inf), -1)
    within = np.nextafter(lasts + 1, -np.inf)
    numeric = np.flatnonzero(trees.level_counts == 0)
    splits = np.append(numeric, run_splits.repeat(2))
    thresholds = np.append(trees.thresholds[numeric], np.column_stack([below, within]))
    sides = np.append(np.zeros_like(numeric), np.tile([1, 0], len(run_splits)))
    order = np.argsort(splits, kind="stable")
    return _Tests(splits[order], thresholds[order], sides[order])


def _attributes(trees: AdditiveTrees, features: NDArray[np.intp]) -> dict[str, Any]:
    """A tree's nodes are numbered from 0: its tests, and then its leaves."""
    tests, every_tree = _as_tests(trees), np.arange(trees.n_trees)
    first_leaves = trees.leaf_starts
    first_splits = first_leaves[:-1] - every_tree
    split_trees = np.repeat(every_tree, trees.split_counts)
    test_trees, leaf_trees = split_trees[tests.splits], np.repeat(every_tree, np.diff(first_leaves))
    n_tests = np.bincount(test_trees, minlength=trees.n_trees)
    test_ids = np.arange(len(test_trees)) - (np.cumsum(n_tests) - n_tests)[test_trees]
    leaf_ids = n_tests[leaf_trees] + np.arange(len(leaf_trees)) - first_leaves[leaf_trees]

    split_ids = test_ids[np.diff(tests.splits, prepend=-1) > 0]
    children = trees.children.astype(np.intp)
    child_ids = np.where(
        children < 0,
        n_tests[split_trees, None] + ~children,
        split_ids[first_splits[split_trees, None] + np.maximum(children, 0)],
    )
    is_last = np.diff(tests.splits, append=len(features)) > 0
    order = np.argsort(np.append(test_trees, leaf_trees), kind="stable")

    def per_node(of_tests: Any, of_leaves: Any = 0) -> NDArray[Any]:
        parts = np.broadcast_to(of_tests, len(test_ids)), np.broadcast_to(of_leaves, len(leaf_ids))
        return np.concatenate(parts)[order]

    width = trees.values.shape[1]
    return {
        "nodes_treeids": per_node(test_trees, leaf_trees),
        "nodes_nodeids": per_node(test_ids, leaf_ids),
        "nodes_modes": per_node(b"BRANCH_LEQ", b"LEAF"),
        "nodes_featureids": per_node(features[tests.splits]),
        "nodes_values_as_tensor": per_node(tests.thresholds),
        "nodes_truenodeids": per_node(child_ids[tests.splits, tests.sides]),
        "nodes_falsenodeids": per_node(np.where(is_last, child_ids[tests.splits, 1], test_ids + 1)),
        "nodes_missing_value_tracks_true": per_node(
            trees.missing_left[tests.splits] != tests.sides
        ),
        "target_treeids": leaf_trees.repeat(width),
        "target_nodeids": leaf_ids.repeat(width),
        "target_ids": (trees.tree_outputs[leaf_trees, None] + np.arange(width)).ravel(),
        "target_weights_as_tensor": trees.values.astype(np.float64).ravel(),
    }
