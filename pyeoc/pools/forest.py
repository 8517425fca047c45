"""Small random forests as members."""

from __future__ import annotations

from collections.abc import Sequence
from math import isqrt
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_count, check_weights, draw_seed
from pyeoc._features import check_queries, check_target, check_training_rows
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions, Seed
from pyeoc.outputs import Kind, Outputs, align_rows
from pyeoc.pools.base import Pool, TrainingSet
from pyeoc.pools.subspaces import subspace_size
from pyeoc.splitting.groups import encode_groups

_LARGEST_FEATURE = np.finfo(np.float32).max


class ForestPool(Pool, NativeEstimator):
    """Members that are each a small random forest (Breiman 2001), grown in the compiled core.

    Each tree leaves out a third of the rows, or of the groups, and so gives out-of-sample outputs
    with no refitting. A member's probabilities are the fractions of its trees' votes.

    Parameters
    ----------
    n_estimators : int, default=8
        The number of forests.
    max_features : "sqrt", int, float or a list of these, default="sqrt"
        How many features compete for each split: a count or a fraction. Members take a list's
        entries in turn.
    n_trees : int, default=24
        The number of trees in each forest; a multiple of 3.
    max_samples : int, default=30000
        The largest number of rows that one tree learns from.
    classes : array-like, default=None
        The classes, in order. None means the sorted labels of `y`.
    random_state : int, RandomState or Generator, default=None
        Draws the trees' rows and features.

    Attributes
    ----------
    forests_ : list
        For each member, its trees' sizes and their nodes' children, features and thresholds.
    gains_ : ndarray of shape (members, features)
        The entropy that each feature's splits removed.
    member_names_ : list of str
        A name for each member.
    classes_ : ndarray of shape (classes,)
        The labels.

    Notes
    -----
    Features must be dense and finite. They are read as float32 and cut into at most 256 bins. A
    sample weight sets how often a row is drawn for a tree.

    References
    ----------
    .. [1] L. Breiman, "Random forests", Machine Learning 45, 2001.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import ForestPool
    >>> X, y = load_wine(return_X_y=True)
    >>> ForestPool(4).fit_predict_members(X, y).shape
    (178, 4)
    """

    _saved: ClassVar[dict[str, str]] = saved_as("forests_", "gains_")

    _per_member = ("forests_", "gains_", "member_names_", "_native")

    def __init__(
        self,
        n_estimators: int = 8,
        max_features: str | float | Sequence[str | float] = "sqrt",
        *,
        n_trees: int = 24,
        max_samples: int = 30_000,
        classes: ArrayLike | None = None,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.n_trees = n_trees
        self.max_samples = max_samples
        self.classes = classes
        self.random_state = random_state

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._grow(TrainingSet(*align_rows(X, y, sample_weight)), np.arange(0))
        return self

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        return self._named(self._grow(data, rows), kind)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        queries = _as_float32(check_queries(self, X))
        shape = (len(queries), len(self._native), len(self.classes_))
        _core.require_memory(4.0 * np.prod(shape), "The forests' probabilities")
        fractions = np.empty(shape, np.float32)
        for member in range(len(self._native)):
            fractions[:, member] = self._fractions(member, queries)
        return self._named(fractions, kind)

    def _grow(self, data: TrainingSet, asked: Positions | None) -> NDArray[np.float32]:
        features = _as_float32(check_training_rows(self, data.X))
        codes, classes = check_target(data.y, len(features), self.classes)
        n_teams, spare = divmod(check_count("n_trees", self.n_trees), _core.TREES_PER_TEAM)
        if spare:
            raise ValueError(
                f"n_trees must be a multiple of {_core.TREES_PER_TEAM}; got {self.n_trees}."
            )
        forests, gains, unseen = _core.grow_forests(
            features,
            codes,
            check_weights("sample_weight", data.sample_weight, len(codes)),
            encode_groups(data.groups, len(codes)),
            len(classes),
            n_teams,
            self._split_features(),
            check_count("max_samples", self.max_samples),
            draw_seed(self.random_state),
            np.arange(len(codes)) if asked is None else asked,
        )
        self.forests_ = [
            [np.array([len(tree[0]) for tree in trees])]
            + [np.concatenate(parts) for parts in zip(*trees, strict=True)]
            for trees in forests
        ]
        self.gains_, self.classes_ = np.array(gains), classes
        self.member_names_ = [f"forest_{i}" for i in range(len(forests))]
        self._attach_native()
        return unseen

    def _split_features(self) -> list[int]:
        given: list[Any] = np.asarray(self.max_features, dtype=object).ravel().tolist() or [[]]
        n = self.n_features_in_
        counts = [isqrt(n) if size == "sqrt" else subspace_size(size, n) for size in given]
        n_members = check_count("n_estimators", self.n_estimators, 1, 1 << 20)
        return [counts[member % len(counts)] for member in range(n_members)]

    def _build_native(self) -> list[_core.TreePool]:
        pools = []
        for sizes, *nodes in self.forests_:
            pools.append(_core.TreePool(self.n_features_in_, len(self.classes_)))
            for tree in zip(*(np.split(part, sizes.cumsum()[:-1]) for part in nodes), strict=True):
                pools[-1].add_grown(*tree)
        return pools

    def _fractions(self, member: int, queries: NDArray[np.float32]) -> NDArray[np.float64]:
        n_trees = len(self.forests_[member][0])
        return self._native[member].summed(queries, np.ones(n_trees)) / n_trees

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        queries = _as_float32(check_queries(self, X))
        totals = np.zeros((len(queries), len(self.classes_)))
        for member in np.flatnonzero(weights).tolist():
            totals += weights[member] * self._fractions(member, queries)
        return totals

    def _check_state(self) -> None:
        super()._check_state()
        require(self.gains_.shape[1:] == (self.n_features_in_,), "gains_ has another shape")


def _as_float32(rows: NDArray[Any]) -> NDArray[np.float32]:
    if rows.dtype != np.float32 and max(rows.max(), -rows.min()) > _LARGEST_FEATURE:
        raise ValueError("A feature is too large for float32, which forests use. Scale it down.")
    return np.ascontiguousarray(rows, np.float32)
