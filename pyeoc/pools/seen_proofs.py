"""Proofs, from what a fitted model stores, that these rows trained it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammainc
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC, NuSVC

from pyeoc._compiled_trees import is_numeric_tree
from pyeoc._estimators import peel
from pyeoc._rows import count_rows, take_columns, take_rows
from pyeoc.pools.inputs import frames_allowed, input_for
from pyeoc.pools.members import Member
from pyeoc.pools.unpacking import cut_down
from pyeoc.splitting.duplicates import hash_rows

_MEMBERS_EXAMINED = 8
# Fewer coincidences than this could be chance.
_MIN_COINCIDENCES = 12
_MIN_LOG_ODDS = 25
_ROWS_LOOKED_UP = 64


def find_proof(members: list[Member], X: Any, parent: Any) -> str | None:
    """A sentence on the member that can show `X` to be its training set, if there is one."""
    with frames_allowed(X):
        trees = []
        for member in members[:_MEMBERS_EXAMINED]:
            transformers, model = peel(member.estimator)
            if not _can_prove(model):
                continue
            rows = take_columns(X, member.features)
            for step in transformers:
                rows = step.transform(input_for(step, rows))
            rows = input_for(model, rows)
            if _coincidences(model, rows) >= _MIN_COINCIDENCES:
                return f"Member {member.name} was trained on these very rows."
            if is_numeric_tree(model):
                trees.append((model, rows))
        if _all_leaves_are_covered(trees) or _drawn_rows_fill_leaves(trees, parent):
            return "The trees were trained on these very rows."
    return None


def _can_prove(model: Any) -> bool:
    return is_numeric_tree(model) or isinstance(model, KNeighborsClassifier | SVC | NuSVC)


def _coincidences(model: Any, rows: Any) -> int:
    """How many things about the model are as they would be if these rows had trained it."""
    if is_numeric_tree(model):
        return _filled_leaves(model, rows)
    if hasattr(rows, "tocsr"):
        return 0
    hashes = hash_rows(rows)
    # Where rows repeat by nature, new ones equal the training rows too.
    if len(np.unique(hashes)) < 0.9 * len(hashes):
        return 0
    if isinstance(model, KNeighborsClassifier):
        return _own_neighbors(model, rows)
    if model.kernel == "precomputed":
        return 0
    vectors = np.unique(hash_rows(model.support_vectors_))
    comparable = len(hashes) <= 2 * model.shape_fit_[0]
    return len(vectors) if comparable and np.isin(vectors, hashes).all() else 0


def _own_neighbors(model: Any, rows: Any) -> int:
    """The rows of a sample that the model stores, if it stores nearly all."""
    # A far larger training set could hold most of the rows that are possible.
    if 2 * count_rows(rows) < model.n_samples_fit_ or model.metric == "precomputed":
        return 0
    sample = np.arange(0, count_rows(rows), max(1, count_rows(rows) // _ROWS_LOOKED_UP))
    distances, _ = model.kneighbors(take_rows(rows, sample), min(2, model.n_samples_fit_))
    # A brute-force search rounds a distance of zero up a little.
    stored = int((distances[:, 0] < 1e-3 * distances[:, -1]).sum())
    return stored if stored >= 0.8 * len(sample) else 0


def _leaf_counts(tree: Any, rows: Any) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """How many distinct training rows each leaf holds, and how many of `rows` reach it."""
    sizes, leaves = tree.tree_.n_node_samples, tree.tree_.children_left < 0
    return sizes[leaves], np.bincount(tree.apply(rows), minlength=len(sizes))[leaves]


def _filled_leaves(tree: Any, rows: Any) -> int:
    """The leaves beyond one per class, if each receives as many rows as it did in training."""
    if count_rows(rows) != tree.tree_.n_node_samples[0]:
        return 0
    sizes, received = _leaf_counts(tree, rows)
    return max(0, len(sizes) - len(tree.classes_)) if np.array_equal(sizes, received) else 0


def _all_leaves_are_covered(trees: list[tuple[Any, Any]]) -> bool:
    """Whether every leaf receives at least its training rows, which new rows would hardly do.

    This holds for trees on bootstrap samples, whatever the order of the rows.
    """
    log_odds = {}
    for tree, rows in trees:
        if count_rows(rows) < tree.tree_.n_node_samples[0]:
            return False
        sizes, received = _leaf_counts(tree, rows)
        if (received < sizes).any():
            return False
        # The chance that a leaf gets enough new rows, if their number is a Poisson variable.
        chances = gammainc(sizes, sizes * count_rows(rows) / sizes.sum())
        # Trees with the same leaves say the same thing, and a leaf for each class says nothing.
        log_odds[np.sort(sizes).tobytes()] = -np.log(np.sort(chances)[len(tree.classes_) :]).sum()
    if sum(log_odds.values()) < _MIN_LOG_ODDS:
        return False
    # A few distinct rows, repeated, would cover the leaves of all the trees at once.
    return len(np.unique(hash_rows(trees[0][1]))) >= trees[0][0].tree_.n_node_samples[0] / 2


def _drawn_rows_fill_leaves(trees: list[tuple[Any, Any]], parent: Any) -> bool:
    """Whether the positions that each tree drew still fill its leaves. Small trees need this."""
    if not trees or not hasattr(type(parent), "estimators_samples_"):
        return False
    # A forest draws every tree's rows anew when asked, and some subclasses cannot.
    few = cut_down(parent, parent.estimators_[: len(trees)])
    evidence = []
    for (tree, rows), draw in zip(trees, getattr(few, "estimators_samples_", ()), strict=False):
        drawn = np.unique(draw)
        if drawn[-1] < count_rows(rows) and len(drawn) < count_rows(rows):
            evidence.append(_filled_leaves(tree, take_rows(rows, drawn)))
    return all(evidence) and sum(evidence) >= _MIN_COINCIDENCES
