"""Trees that list splits and leaves together, as scikit-learn and XGBoost do."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc.trees.additive import AdditiveTrees


@dataclass(frozen=True)
class NodeTree:
    """One tree, with an entry for each node. Node 0 is the root, and a leaf's `left` is negative.

    `levels` has the levels that go left at each categorical node.
    """

    left: NDArray[np.intp]
    right: NDArray[np.intp]
    features: NDArray[np.intp]
    thresholds: NDArray[np.float64]
    missing_left: NDArray[np.bool_]
    values: NDArray[np.float64]
    output: int = 0
    levels: Mapping[int, ArrayLike] = field(default_factory=dict)


def join_trees(trees: Iterable[NodeTree], n_features: int, n_outputs: int) -> AdditiveTrees:
    """The sum of the trees, with a base of zero."""
    parts = [_arrays_of(tree) for tree in trees]
    # Joining them, compiling them and rewriting their splits each make a copy.
    n_bytes = sum(array.nbytes for part in parts for array in part.values())
    _core.require_memory(3.0 * n_bytes, "The trees")
    joined = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    return AdditiveTrees(n_features, np.zeros(n_outputs), **joined)


def float32_thresholds(thresholds: NDArray[np.floating]) -> NDArray[np.float64]:
    """For each threshold, the largest float64 that is at most it after rounding to float32.

    These libraries round X to float32 before they compare it, and `AdditiveTrees` does not.
    """
    with np.errstate(over="ignore"):
        nearest = thresholds.astype(np.float32)
        below = np.where(nearest > thresholds, np.nextafter(nearest, -np.inf), nearest)
        halfway = (below.astype(np.float64) + np.nextafter(below, np.inf)) / 2
        return np.where(halfway.astype(np.float32) > below, np.nextafter(halfway, -np.inf), halfway)


def _arrays_of(tree: NodeTree) -> dict[str, NDArray[Any]]:
    # Pruning can leave nodes behind that no path reaches.
    reached, level = np.zeros(len(tree.left), bool), np.array([0])
    while len(level):
        reached[level] = True
        level = level[tree.left[level] >= 0]
        level = np.concatenate([tree.left[level], tree.right[level]])
    splits, leaves = (
        np.flatnonzero(reached & is_kind) for is_kind in (tree.left >= 0, tree.left < 0)
    )
    numbers = np.zeros(len(reached), np.intp)
    numbers[splits], numbers[leaves] = np.arange(len(splits)), ~np.arange(len(leaves))
    sets = {node: np.asarray(tree.levels[node]) for node in sorted(tree.levels) if reached[node]}
    level_counts = np.zeros(len(reached), np.intp)
    level_counts[list(sets)] = [len(levels) for levels in sets.values()]
    # An empty set makes a numeric split, which must send no level left.
    thresholds = tree.thresholds.copy()
    thresholds[list(sets)] = -np.inf
    return {
        "split_counts": np.array([len(splits)]),
        "tree_outputs": np.array([tree.output]),
        "features": tree.features[splits],
        "thresholds": thresholds[splits],
        "children": numbers[np.column_stack([tree.left[splits], tree.right[splits]])],
        "missing_left": tree.missing_left[splits],
        "zero_missing": np.zeros(len(splits), bool),
        "level_counts": level_counts[splits],
        "levels": np.fromiter(chain(*sets.values()), np.intp),
        "values": tree.values[leaves],
    }
