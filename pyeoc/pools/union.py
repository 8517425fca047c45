"""Several pools as one."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import Tags

from pyeoc import _core
from pyeoc._estimators import with_inputs_of
from pyeoc._features import copy_input_description
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions
from pyeoc.outputs import Kind, Outputs, encode_fitted, encode_known
from pyeoc.outputs.labels import sorted_classes
from pyeoc.pools.adapter import as_pool, is_pool
from pyeoc.pools.base import Pool, TrainingSet
from pyeoc.pools.contract import PoolLike


@runtime_checkable
class SharesWork(Protocol):
    """An optional capability of pools that run faster together than apart."""

    def merged_with(self, other: Pool) -> Pool | None:
        """One fitted pool of both pools' members, or None if they have nothing to share."""

    def left_out_outputs(
        self, kind: Kind, groups: ArrayLike | None, rows: Positions | None
    ) -> Outputs:
        """What `fit_outputs` returns, from a pool that is fitted already."""


class PoolUnion(Pool):
    """The members of several pools, in order. `first + second` makes one.

    Nearest-neighbour members that have the same subspace share one search, whichever pool they
    came from. Where member names clash, all get their pool's position as a prefix.

    Parameters
    ----------
    pools : list of pools
        Built-in pools or your own. In a parameter search, `pools__0` is the first of them, and
        `pools__0__n_neighbors` is one of its parameters.

    Attributes
    ----------
    parts_ : list of Pool
        The fitted pools. Those that share work are merged into one.
    positions_ : list of ndarray
        Where each part's members stand among `member_names_`.
    member_names_ : list of str
        The names of all members.
    classes_ : ndarray of shape (classes,)
        The classes of all the pools.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import ForestPool, PoolUnion, RandomSubspaceQDC
    >>> pool = PoolUnion([ForestPool(1), RandomSubspaceQDC(5)])
    >>> pool.set_params(pools__1__n_estimators=2).fit(*load_wine(return_X_y=True)).member_names_
    ['forest_0', 'qdc_0', 'qdc_1']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("parts_", "positions_")

    def __init__(self, pools: Sequence[PoolLike]) -> None:
        self.pools = pools

    @classmethod
    def of(cls, *pools: PoolLike) -> PoolUnion:
        """Join pools without training anything.

        Parameters
        ----------
        *pools : pools
            At least one. A union among them gives its own pools.

        Returns
        -------
        PoolUnion
            Fitted if all the pools are.
        """
        union = cls([p for pool in pools for p in (pool.pools if type(pool) is cls else [pool])])
        parts = [as_pool(pool) for pool in pools]
        if all(hasattr(part, "member_names_") for part in parts):
            # The parameter holds clones, so that fitted state is stored once.
            union.pools = union._clones()
            union._join(parts)
        return union

    @property
    def prefitted(self) -> bool:
        return any(pool.prefitted for pool in self._pools())

    @property
    def learns_from_rows(self) -> bool:
        return any(pool.learns_from_rows for pool in self._pools())

    @property
    def member_weight_(self) -> NDArray[np.float64] | None:
        own = [part.member_weight_ for part in self.parts_]
        if all(weights is None for weights in own):
            return None
        joined = np.ones(len(self.member_names_))
        for weights, positions in zip(own, self.positions_, strict=True):
            joined[positions] = 1 if weights is None else weights
        return joined

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        self._join([pool.fit(X, y, sample_weight=sample_weight) for pool in self._clones()])
        return self

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        X, y, sample_weight, groups = data
        pools = self._clones()
        held_out = {}
        for pool in pools:
            if isinstance(pool, SharesWork):
                pool.fit(X, y, sample_weight)
            else:
                held_out[id(pool)] = pool.fit_outputs(X, y, kind, groups, sample_weight, rows)
        self._join(pools)
        # Pools that share work answer only now, once they are merged.
        for part in self.parts_:
            if isinstance(part, SharesWork):
                held_out[id(part)] = part.left_out_outputs(kind, groups, rows)
        return self._gather([held_out[id(part)] for part in self.parts_], kind)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        self._check_fitted()
        return self._gather([part.outputs(X, kind) for part in self.parts_], kind)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters; with `deep`, also `pools__<position>` and its own parameters."""
        parameters: dict[str, Any] = super().get_params(deep)
        for position, pool in enumerate(self._listed() if deep else []):
            parameters[f"pools__{position}"] = pool
            nested = pool.get_params() if hasattr(pool, "get_params") else {}
            parameters |= {f"pools__{position}__{name}": value for name, value in nested.items()}
        return parameters

    def set_params(self, **params: Any) -> Self:
        """Set any of the parameters that `get_params` lists."""
        self.pools = params.pop("pools", self.pools)
        for position in range(len(self._listed())):
            key = f"pools__{position}"
            if key in params:
                self.pools = [*self.pools[:position], params.pop(key), *self.pools[position + 1 :]]
            nested = [name for name in params if name.startswith(f"{key}__")]
            pool = self._listed()[position]
            if nested and hasattr(pool, "set_params"):
                pool.set_params(**{name[len(key) + 2 :]: params.pop(name) for name in nested})
        if params:
            raise ValueError(
                f"Invalid parameter {next(iter(params))!r} for a union of {len(self._listed())} "
                "pools. Its parameters are pools, pools__<position> and pools__<position>__<name>."
            )
        return self

    def __sklearn_tags__(self) -> Tags:
        return with_inputs_of(super().__sklearn_tags__(), self._listed())

    def _check_state(self) -> None:
        super()._check_state()
        sizes = [len(part.member_names_) for part in self.parts_]
        require(sizes == [len(own) for own in self.positions_], "members are counted differently")
        positions = sorted(np.concatenate(self.positions_).tolist())
        require(positions == list(range(len(self.member_names_))), "members are out of place")
        for part in self.parts_:
            encode_known(part.classes_, self.classes_, "A pool")

    def _listed(self) -> list[Any]:
        return list(self.pools) if isinstance(self.pools, list | tuple) else []

    def _pools(self) -> list[Pool]:
        if not self._listed() or not all(map(is_pool, self.pools)):
            raise ValueError(f"pools must be a list of at least one pool; got {self.pools!r}.")
        return [as_pool(pool) for pool in self.pools]

    def _clones(self) -> list[Pool]:
        return [clone(pool) for pool in self._pools()]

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
            if isinstance(part, SharesWork) and (merged := part.merged_with(pool)):
                self.parts_[i] = merged
                self.positions_[i] = np.concatenate([self.positions_[i], positions])
                return
        self.parts_.append(pool)
        self.positions_.append(positions)

    def _gather(self, parts: list[Outputs], kind: Kind) -> Outputs:
        arrays = [
            getattr(encode_fitted(part, self.classes_, part.n_members), kind) for part in parts
        ]
        shape = (len(arrays[0]), len(self.member_names_), *arrays[0].shape[2:])
        _core.require_memory(2.0 * np.prod(shape) * arrays[0].itemsize, "The pool's outputs")
        # A part that asked for float32 did so to save memory, which float64 would undo.
        narrowest = min((array.dtype for array in arrays), key=lambda dtype: dtype.itemsize)
        values = arrays[0] if len(arrays) == 1 else np.concatenate(arrays, axis=1, dtype=narrowest)
        positions = np.concatenate(self.positions_)
        if (np.diff(positions) != 1).any():
            values = values.take(positions.argsort(), axis=1)
        return self._named(values, kind)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        totals: Any = 0
        for part, positions in zip(self.parts_, self.positions_, strict=True):
            own = weights[positions]
            if weight := own.sum():
                # The part's mean is aligned with all the classes as one member would be.
                mean = Outputs(part.predict_proba(X, own)[:, None], part.classes_)
                totals += weight * encode_fitted(mean, self.classes_, 1).values[:, 0]
        return totals

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = super()._subset(indices)
        new_position = np.full(len(self.member_names_), -1)
        new_position[indices] = np.arange(len(indices))
        kept.parts_, kept.positions_ = [], []
        for part, positions in zip(self.parts_, self.positions_, strict=True):
            moved = new_position[positions]
            if (moved >= 0).any():
                kept.parts_.append(part.subset(moved >= 0))
                kept.positions_.append(moved[moved >= 0])
        # The old parameter may hold fitted members that were dropped.
        kept.pools = [clone(part) for part in kept.parts_]
        return kept


def _shared_classes(pools: Sequence[Pool]) -> NDArray[Any]:
    first = pools[0].classes_
    labels = list(dict.fromkeys(label for pool in pools for label in pool.classes_.tolist()))
    return first if len(labels) == len(first) else sorted_classes(labels, first.dtype)


Pool.union_of = PoolUnion.of
