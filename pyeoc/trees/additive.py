"""A sum of decision trees."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any, ClassVar, Protocol, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy import sparse

from pyeoc import _core
from pyeoc._checks import check_count
from pyeoc._saved import saved_as
from pyeoc.trees.lightgbm_text import parse_model

#: An array of numbers, or a sparse matrix.
Matrix = Any

_PER_TREE = ("split_counts", "tree_outputs")
PER_SPLIT = ("features", "thresholds", "children", "missing_left", "zero_missing", "level_counts")
_INTEGERS = (*_PER_TREE, "features", "children", "level_counts", "levels")


class LightGBMBooster(Protocol):
    """The part of `lightgbm.Booster` that is read."""

    def model_to_string(self, num_iteration: int | None = None) -> str: ...


@dataclass(frozen=True, eq=False, repr=False)
class AdditiveTrees:
    """A sum of decision trees, held as plain arrays and predicted by the compiled core.

    It stands for a booster's raw scores or a forest's probabilities. The arrays list the splits
    and the leaves of one tree after another. A tree has one more leaf than it has splits, and its
    first split is its root. Arrays that do not describe such trees raise a ValueError.

    Parameters
    ----------
    n_features : int
        The number of columns of X.
    base : array of shape (outputs,)
        The scores before any tree is added.
    split_counts : array of shape (trees,)
        Each tree's number of splits.
    tree_outputs : array of shape (trees,)
        The first output to which each tree adds its leaf's values.
    features : array of shape (splits,)
        The column that each split reads.
    thresholds : array of shape (splits,)
        At a numeric split, a row goes left if its value, as a float64, is at most this.
    children : array of shape (splits, 2)
        The left and the right child: the tree's split ``i`` as ``i``, its leaf ``i`` as ``~i``.
    missing_left : array of shape (splits,)
        Whether NaN goes left.
    zero_missing : array of shape (splits,)
        Whether a numeric split treats zero as NaN.
    level_counts : array of shape (splits,)
        How many levels each split sends left; 0 for a numeric split.
    levels : array of shape (level_counts.sum(),)
        Those levels, split after split. A value's whole part is its level. Every other level goes
        right, whether it is unseen or negative.
    values : array of shape (leaves, width)
        What each leaf adds to ``width`` consecutive outputs.

    Examples
    --------
    >>> import lightgbm
    >>> import numpy as np
    >>> from pyeoc.trees import AdditiveTrees
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> data = lightgbm.Dataset(X, X[:, 0] > 0)
    >>> booster = lightgbm.train({"objective": "binary", "verbose": -1}, data, 5)
    >>> trees = AdditiveTrees.from_lightgbm(booster)
    >>> np.array_equal(trees.raw_scores(X)[:, 0], booster.predict(X, raw_score=True))
    True
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    n_features: int
    base: NDArray[np.float64]
    split_counts: NDArray[np.integer]
    tree_outputs: NDArray[np.integer]
    features: NDArray[np.integer]
    thresholds: NDArray[np.float64]
    children: NDArray[np.integer]
    missing_left: NDArray[np.bool_]
    zero_missing: NDArray[np.bool_]
    level_counts: NDArray[np.integer]
    levels: NDArray[np.integer]
    values: NDArray[np.floating]

    def __post_init__(self) -> None:
        check_count("n_features", self.n_features)
        for name in ("base", "thresholds", "values"):
            vars(self)[name] = _checked(name, getattr(self, name), np.float64)
        for name in ("missing_left", "zero_missing"):
            vars(self)[name] = _checked(name, getattr(self, name), np.bool_)
        for name in _INTEGERS:
            vars(self)[name] = _narrowed(name, _checked(name, getattr(self, name), np.int64))
        vars(self)["_predictor"] = _core.AdditiveTrees(*self._fields())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), self._fields()

    def __repr__(self) -> str:
        return f"<AdditiveTrees: {self.n_trees} trees, {len(self.values)} leaves>"

    @classmethod
    def from_lightgbm(cls, booster: LightGBMBooster, n_rounds: int | None = None) -> Self:
        """Copy the trees of a LightGBM booster.

        Parameters
        ----------
        booster : lightgbm.Booster
        n_rounds : int, default=None
            How many rounds to keep. None keeps those up to the best one if training stopped
            early, and otherwise all.

        Returns
        -------
        AdditiveTrees
            Its raw scores are the booster's, bit for bit. For ``boosting="rf"`` they are the
            mean of the rounds.
        """
        rounds = None if n_rounds is None else check_count("n_rounds", n_rounds)
        return cls(**parse_model(booster.model_to_string(num_iteration=rounds)))

    @classmethod
    def mean(cls, models: Sequence[Self]) -> Self:
        """Join several models into one, whose raw scores are the mean of theirs.

        Parameters
        ----------
        models : sequence of AdditiveTrees
            They must agree in their numbers of features and outputs, and in their leaves' width.

        Returns
        -------
        AdditiveTrees
        """
        shapes = {(model.n_features, model.n_outputs, model.values.shape[1]) for model in models}
        if len(shapes) != 1:
            raise ValueError(
                "A mean needs one or more models with the same numbers of features, outputs and "
                f"values in a leaf; got {sorted(shapes)}."
            )
        joined = {
            name: np.concatenate([getattr(model, name) for model in models])
            for name in (*_PER_TREE, *PER_SPLIT, "levels", "values")
        }
        joined["values"] /= len(models)
        return cls(
            models[0].n_features, np.mean([model.base for model in models], axis=0), **joined
        )

    @property
    def n_trees(self) -> int:
        """The number of trees."""
        return len(self.split_counts)

    @property
    def n_outputs(self) -> int:
        """The number of scores for each sample."""
        return len(self.base)

    @property
    def leaf_starts(self) -> NDArray[np.intp]:
        """The row of `values` at which each tree's leaves start, followed by the row count."""
        return np.append(0, np.cumsum(self.split_counts.astype(np.intp) + 1))

    def raw_scores(self, X: Matrix) -> NDArray[np.float64]:
        """Add up the trees. The result depends neither on the threads nor on the other rows.

        Parameters
        ----------
        X : array or sparse matrix of shape (samples, n_features)
            NaN is a missing value. Arrays of float32 or float64 are read in place.

        Returns
        -------
        array of shape (samples, outputs)
        """
        return vars(self)["_predictor"].raw_scores(_as_floats(X))

    def leaves(self, X: Matrix) -> NDArray[np.int32]:
        """Find the leaf that each sample reaches in each tree.

        Parameters
        ----------
        X : array or sparse matrix of shape (samples, n_features)

        Returns
        -------
        array of shape (trees, samples)
            Rows of `values`.
        """
        return vars(self)["_predictor"].leaves(_as_floats(X))

    def take(self, trees: ArrayLike) -> Self:
        """Keep some of the trees, with their leaves and the base unchanged.

        Parameters
        ----------
        trees : array of int
            The trees' positions, in the order wanted.

        Returns
        -------
        AdditiveTrees
        """
        kept = np.asarray(trees, np.intp)
        splits = _items_of(kept, self.split_counts)
        return replace(
            self,
            **{name: getattr(self, name)[kept] for name in _PER_TREE},
            **{name: getattr(self, name)[splits] for name in PER_SPLIT},
            levels=self.levels[_items_of(splits, self.level_counts)],
            values=self.values[_items_of(kept, np.diff(self.leaf_starts))],
        )

    def _fields(self) -> tuple[Any, ...]:
        return tuple(getattr(self, field.name) for field in fields(self))


def _items_of(runs: NDArray[np.intp], lengths: NDArray[np.integer]) -> NDArray[np.intp]:
    """The positions of the items of `runs`, in a list made of runs of the given lengths."""
    kept = lengths[runs].astype(np.intp)
    return np.repeat(np.cumsum(lengths)[runs] - np.cumsum(kept), kept) + np.arange(kept.sum())


def _checked(name: str, given: ArrayLike, dtype: type) -> NDArray[Any]:
    array = np.asarray(given)
    if not array.size:
        return np.empty(array.shape, dtype)
    if not np.can_cast(array.dtype, dtype):
        raise ValueError(f"The trees' {name} must fit in {dtype.__name__}; got {array.dtype}.")
    return array


def _narrowed(name: str, array: NDArray[np.integer]) -> NDArray[np.integer]:
    """The same integers in the smallest signed type that holds them."""
    largest = max(int(array.max(initial=0)), ~int(array.min(initial=0)))
    if largest >= 2**31:
        raise ValueError(f"The trees' {name} must fit in int32.")
    return array.astype(np.min_scalar_type(~largest), copy=False)


def _as_floats(X: Matrix) -> Matrix:
    rows: Matrix = X.tocsr() if sparse.issparse(X) else np.asarray(X)
    if sparse.issparse(X) and not rows.has_canonical_format:
        rows = rows.copy()
        rows.sum_duplicates()
    return rows if rows.dtype == np.float32 else rows.astype(np.float64, copy=False)
