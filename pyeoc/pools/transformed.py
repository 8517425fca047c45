"""A pool behind a transformer."""

from __future__ import annotations

from itertools import repeat
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.pipeline import Pipeline
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import has_fit_parameter

from pyeoc._checks import check_count, check_weights, draw_seed
from pyeoc._estimators import set_seeds, with_inputs_of
from pyeoc._features import check_target, copy_input_description
from pyeoc._rows import as_indexable, count_rows, take_rows
from pyeoc._saved import require, saved_as
from pyeoc._types import Positions
from pyeoc.outputs import Kind, Outputs, align_rows
from pyeoc.pools.adapter import as_pool, is_pool
from pyeoc.pools.base import Pool, TrainingSet
from pyeoc.pools.contract import PoolLike
from pyeoc.splitting.folds import make_folds
from pyeoc.splitting.groups import encode_groups


class TransformedPool(Pool):
    """A pool that is fitted on, and predicts from, a transformer's output.

    If the transformer learns from labels, a row's out-of-sample outputs come from a copy that was
    fitted without that row's fold.

    Parameters
    ----------
    transformer : transformer
        A view from `pyeoc.views`, or any scikit-learn transformer.
    pool : pool
        A built-in pool or your own.
    name : str, default=""
        Put before each member's name.
    cv : int, default=4
        The number of those folds.

    Attributes
    ----------
    transformer_ : transformer
        The fitted copy of `transformer`.
    pool_ : Pool
        The fitted copy of `pool`.
    member_names_ : list of str
        The pool's names, each after `name` and a slash.
    classes_ : ndarray of shape (classes,)
        The pool's classes.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import RandomSubspaceKNN, TransformedPool
    >>> from pyeoc.views import ScaledView
    >>> pool = TransformedPool(ScaledView(), RandomSubspaceKNN(2), name="scaled")
    >>> pool.fit(*load_wine(return_X_y=True)).member_names_
    ['scaled/knn_0', 'scaled/knn_1']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("transformer_", "pool_")

    def __init__(self, transformer: Any, pool: PoolLike, *, name: str = "", cv: int = 4) -> None:
        self.transformer = transformer
        self.pool = pool
        self.name = name
        self.cv = cv

    @property
    def prefitted(self) -> bool:
        return as_pool(self.pool).prefitted

    @property
    def learns_from_rows(self) -> bool:
        return as_pool(self.pool).learns_from_rows or _reads_labels(self.transformer)

    @property
    def member_weight_(self) -> NDArray[np.float64] | None:
        return self.pool_.member_weight_

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        return self._fit_on_all(TrainingSet(*align_rows(X, y, sample_weight)), *self._copies())

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        templates = self._copies()

        def hold_out(asked: Positions | None, training: Positions | None) -> Outputs:
            transformer, pool = clone(templates)
            features = _fit_transformer(transformer, data, training).transform(data.X)
            found = pool.fit_outputs(features, data.y, kind, data.groups, data.sample_weight, asked)
            return self._adopt(transformer, pool)._named(found, kind)

        if not _reads_labels(self.transformer):
            return hold_out(rows, None)
        # A member must be the same one in every fold, so unset seeds are drawn once.
        seeds = map(draw_seed, repeat(None))
        for template in templates:
            set_seeds(template, seeds)
        data = data._replace(X=as_indexable(data.X))
        codes, _ = check_target(data.y, count_rows(data.X))
        numbers = encode_groups(data.groups, len(codes))
        asked = np.arange(len(codes)) if rows is None else rows
        folds = self._folds(codes[asked], numbers[asked], np.isin(numbers, numbers[asked]).mean())
        parts = [
            hold_out(asked[fold], np.flatnonzero(~np.isin(numbers, numbers[asked[fold]]))).values
            for fold in folds
        ]
        # One fold leaves out so few rows that its transformer can serve as the final one.
        if len(folds) > 1:
            self._fit_on_all(data, *templates)
        return self._named(np.concatenate(parts)[np.concatenate(folds).argsort()], kind)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        self._check_fitted()
        return self._named(self.pool_.outputs(self.transformer_.transform(X), kind), kind)

    def __sklearn_tags__(self) -> Tags:
        tags = with_inputs_of(super().__sklearn_tags__(), [self.transformer, self.pool])
        # An imputer hands on no NaN, whatever the pool accepts.
        tags.input_tags.allow_nan |= hasattr(self.transformer, "missing_values")
        return tags

    def _check_state(self) -> None:
        super()._check_state()
        require(hasattr(self.transformer_, "transform"), "its transformer is unusable")
        require(len(self.member_names_) == len(self.pool_.member_names_), "members are miscounted")
        require(np.array_equal(self.classes_, self.pool_.classes_), "its pool has other classes")

    def _folds(
        self, codes: NDArray[Any], numbers: NDArray[Any], fraction: float
    ) -> list[Positions]:
        """Parts of the rows asked for, each covering about 1 / cv of all the rows."""
        count = round(fraction * check_count("cv", self.cv, 2))
        if count < 2 or (fraction < 1 and np.ptp(numbers) == 0):
            return [np.arange(len(codes))]
        return [test for _, test in make_folds(count, None, codes, numbers)]

    def _copies(self) -> tuple[Any, Pool]:
        if not is_pool(self.pool) or not hasattr(self.transformer, "transform"):
            raise ValueError("TransformedPool needs a transformer and then a pool.")
        return clone(self.transformer), clone(as_pool(self.pool))

    def _fit_on_all(self, data: TrainingSet, transformer: Any, pool: Pool) -> Self:
        features = _fit_transformer(transformer, data, None).transform(data.X)
        return self._adopt(transformer, pool.fit(features, data.y, data.sample_weight))

    def _adopt(self, transformer: Any, pool: Pool) -> Self:
        self.transformer_, self.pool_, self.classes_ = transformer, pool, pool.classes_
        prefix = f"{self.name}/" if self.name else ""
        self.member_names_ = [prefix + name for name in pool.member_names_]
        copy_input_description(transformer, self)
        return self

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.pool_.predict_proba(self.transformer_.transform(X), weights)

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = self._shallow_copy()._adopt(self.transformer_, self.pool_.subset(indices))
        # The old parameter may hold fitted members that were dropped.
        kept.pool = clone(kept.pool_)
        return kept


def _fit_transformer(transformer: Any, data: TrainingSet, rows: Positions | None) -> Any:
    X, y, sample_weight, _ = data
    if not _reads_labels(transformer):
        return transformer.fit(X)
    if y is None:
        check_target(y, 0)
    labels = np.asarray(y)
    weights = check_weights("sample_weight", sample_weight, len(labels))
    if rows is not None:
        X, labels = take_rows(X, rows), labels[rows]
        weights = None if weights is None else weights[rows]
    if weights is not None and weights.any() and has_fit_parameter(transformer, "sample_weight"):
        return transformer.fit(X, labels, sample_weight=weights)
    return transformer.fit(X, labels)


def _reads_labels(transformer: Any) -> bool:
    """Pipelines and other composites do not say, and so are taken to."""
    if not hasattr(transformer, "__sklearn_tags__") or isinstance(transformer, Pipeline):
        return True
    composite = any("__" in name for name in transformer.get_params())
    return composite or get_tags(transformer).target_tags.required
