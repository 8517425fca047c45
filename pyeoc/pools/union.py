"""Several pools as one."""

from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._features import copy_input_description
from pyeoc.outputs import Kind, Outputs, encode_fitted, encode_known
from pyeoc.outputs.labels import sorted_classes
from pyeoc.pools.base import Pool, Rows
from pyeoc.pools.knn import RandomSubspaceKNN


class PoolUnion(Pool):
    """The members of several pools, in order. `first + second` makes one.

    Nearest-neighbour members that have the same subspace share one search, whichever pool they
    came from. Where member names clash, all get their pool's position as a prefix.

    Attributes
    ----------
    parts_ : list of fitted pools
    positions_ : list of arrays
        Where each part's members stand among `member_names_`.
    """

    def __init__(self, pools: Sequence[Pool]) -> None:
        self.pools = pools

    @classmethod
    def of(cls, *pools: Pool) -> "PoolUnion":
        """The union of these pools, already fitted if they all are."""
        flat = [p for pool in pools for p in (pool.pools if isinstance(pool, cls) else [pool])]
        union = cls(flat)
        if all(hasattr(pool, "member_names_") for pool in pools):
            union._join(pools)
        return union

    @property
    def prefitted(self) -> bool:
        return any(pool.prefitted for pool in self.pools)

    @property
    def learns_from_rows(self) -> bool:
        return any(pool.learns_from_rows for pool in self.pools)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._join([pool.fit(X, y, sample_weight=sample_weight) for pool in self._clones()])
        return self

    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        rows: Rows | None = None,
    ) -> Outputs:
        pools = self._clones()
        held_out = {}
        for pool in pools:
            if isinstance(pool, RandomSubspaceKNN):
                pool.fit(X, y, sample_weight)
            else:
                held_out[id(pool)] = pool.fit_outputs(X, y, kind, groups, sample_weight, rows)
        self._join(pools)
        return self._gather(
            [
                part.left_out_outputs(kind, groups, rows)
                if isinstance(part, RandomSubspaceKNN)
                else held_out[id(part)]
                for part in self.parts_
            ]
        )

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        check_is_fitted(self)
        return self._gather([part.outputs(X, kind) for part in self.parts_])

    def feature_usage(self, member_weight: NDArray[np.float64]) -> NDArray[np.float64] | None:
        usages = [
            part.feature_usage(member_weight[positions])
            for part, positions in zip(self.parts_, self.positions_, strict=True)
        ]
        known = [usage for usage in usages if usage is not None]
        return np.sum(known, axis=0) if len(known) == len(usages) else None

    def _clones(self) -> list[Any]:
        listed = isinstance(self.pools, list | tuple) and len(self.pools) > 0
        if not (listed and all(isinstance(pool, Pool) for pool in self.pools)):
            raise ValueError(f"pools must be a list of at least one pool; got {self.pools!r}.")
        return [clone(pool) for pool in self.pools]

    def _join(self, pools: Sequence[Pool]) -> None:
        names = [name for pool in pools for name in pool.member_names_]
        if len(set(names)) < len(names):
            names = [f"{i}:{name}" for i, pool in enumerate(pools) for name in pool.member_names_]
        self.member_names_ = names
        self.classes_ = _shared_classes(pools)
        self.parts_: list[Pool] = []
        self.positions_: list[NDArray[np.intp]] = []
        first = 0
        for pool in pools:
            self._add_part(pool, first + np.arange(len(pool.member_names_)))
            first += len(pool.member_names_)
        copy_input_description(pools[0], self)

    def _add_part(self, pool: Pool, positions: NDArray[np.intp]) -> None:
        for i, part in enumerate(self.parts_):
            if isinstance(part, RandomSubspaceKNN) and (merged := part._merged_with(pool)):
                self.parts_[i] = merged
                self.positions_[i] = np.concatenate([self.positions_[i], positions])
                return
        self.parts_.append(pool)
        self.positions_.append(positions)

    def _gather(self, parts: list[Outputs]) -> Outputs:
        arrays = [encode_fitted(part, self.classes_, part.n_members).values for part in parts]
        shape = (len(arrays[0]), len(self.member_names_), *arrays[0].shape[2:])
        _core.require_memory(2.0 * np.prod(shape) * arrays[0].itemsize, "The pool's outputs")
        # A part that asked for float32 did so to save memory, which float64 would undo.
        narrowest = min((array.dtype for array in arrays), key=lambda dtype: dtype.itemsize)
        values = arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=1, dtype=narrowest)
        positions = np.concatenate(self.positions_)
        if (np.diff(positions) != 1).any():
            values = values.take(positions.argsort(), axis=1)
        return Outputs(values, self.classes_, tuple(self.member_names_))

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        totals = None
        for part, positions in zip(self.parts_, self.positions_, strict=True):
            if not (own := weights[positions]).any():
                continue
            mean = part.predict_proba(X, own)
            if totals is None:
                totals = np.zeros((len(mean), len(self.classes_)))
            if np.array_equal(part.classes_, self.classes_):
                totals += own.sum() * mean
            else:
                totals[:, encode_known(part.classes_, self.classes_, "A pool")] += own.sum() * mean
        assert totals is not None
        return totals

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = self._shallow_copy()
        kept.member_names_ = [self.member_names_[i] for i in indices]
        new_position = np.full(len(self.member_names_), -1)
        new_position[indices] = np.arange(len(indices))
        kept.parts_, kept.positions_ = [], []
        for part, positions in zip(self.parts_, self.positions_, strict=True):
            moved = new_position[positions]
            if (moved >= 0).any():
                kept.parts_.append(part.subset(moved >= 0))
                kept.positions_.append(moved[moved >= 0])
        return kept


def _shared_classes(pools: Sequence[Pool]) -> NDArray[Any]:
    first = pools[0].classes_
    labels = list(dict.fromkeys(label for pool in pools for label in pool.classes_.tolist()))
    return first if len(labels) == len(first) else sorted_classes(labels, first.dtype)
