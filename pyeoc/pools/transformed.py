"""A pool behind a transformer."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils import get_tags
from sklearn.utils.validation import check_is_fitted, has_fit_parameter

from pyeoc._checks import check_count, check_weights
from pyeoc._estimators import is_pipeline
from pyeoc._features import check_target, copy_input_description
from pyeoc._rows import as_indexable, count_rows, take_rows
from pyeoc.outputs import Kind, Outputs
from pyeoc.pools.base import Pool, Rows
from pyeoc.splitting.folds import make_folds
from pyeoc.splitting.groups import encode_groups


class TransformedPool(Pool):
    """A pool that is fitted on, and predicts from, a transformer's output.

    If the transformer learns from labels, a row's out-of-sample outputs come from a copy that was
    fitted without that row's fold.

    Parameters
    ----------
    transformer : a view from `pyeoc.views`, or any scikit-learn transformer
    pool : Pool
    name : str
        Put before each member's name.
    cv : int
        The number of those folds.

    Attributes
    ----------
    transformer_, pool_ : the fitted copies.
    """

    def __init__(self, transformer: Any, pool: Pool, *, name: str = "", cv: int = 4) -> None:
        self.transformer = transformer
        self.pool = pool
        self.name = name
        self.cv = cv

    @property
    def prefitted(self) -> bool:
        return self.pool.prefitted

    @property
    def learns_from_rows(self) -> bool:
        return self.pool.learns_from_rows or _reads_labels(self.transformer)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        transformer = self._fit_transformer(X, y, sample_weight)
        pool = clone(self.pool).fit(transformer.transform(X), y, sample_weight=sample_weight)
        return self._adopt(transformer, pool)

    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        rows: Rows | None = None,
    ) -> Outputs:
        def hold_out(asked: Rows | None, training: Rows | None) -> Outputs:
            transformer = self._fit_transformer(X, y, sample_weight, training)
            pool = clone(self.pool)
            features = transformer.transform(X)
            outputs = pool.fit_outputs(features, y, kind, groups, sample_weight, asked)
            self._adopt(transformer, pool)
            return self._named(outputs)

        if not _reads_labels(self.transformer):
            return hold_out(rows, None)
        X = as_indexable(X)
        codes, _ = check_target(y, count_rows(X))
        numbers = encode_groups(groups, len(codes))
        asked = np.arange(len(codes)) if rows is None else rows
        folds = self._folds(codes[asked], numbers[asked], np.isin(numbers, numbers[asked]).mean())
        parts = [
            hold_out(asked[fold], np.flatnonzero(~np.isin(numbers, numbers[asked[fold]])))
            for fold in folds
        ]
        # One fold leaves out so few rows that its transformer can serve as the final one.
        if len(folds) > 1:
            self.fit(X, y, sample_weight)
        values = np.empty((len(asked), *parts[0].values.shape[1:]), parts[0].values.dtype)
        for fold, part in zip(folds, parts, strict=True):
            values[fold] = part.values
        return replace(parts[0], values=values)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        check_is_fitted(self)
        return self._named(self.pool_.outputs(self.transformer_.transform(X), kind))

    def feature_usage(self, member_weight: NDArray[np.float64]) -> NDArray[np.float64] | None:
        usage = self.pool_.feature_usage(member_weight)
        traceable = usage is not None and hasattr(self.transformer_, "trace_usage")
        return self.transformer_.trace_usage(usage) if traceable else None

    def _folds(self, codes: NDArray[Any], numbers: NDArray[Any], share: float) -> list[Rows]:
        """Parts of the rows asked for, each covering about 1 / cv of all the rows."""
        count = round(share * check_count("cv", self.cv, 2))
        if count < 2 or (share < 1 and np.ptp(numbers) == 0):
            return [np.arange(len(codes))]
        return [test for _, test in make_folds(count, None, codes, numbers)]

    def _fit_transformer(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None, rows: Rows | None = None
    ) -> Any:
        if not isinstance(self.pool, Pool) or not hasattr(self.transformer, "transform"):
            raise ValueError("TransformedPool needs a transformer and then a pool.")
        transformer = clone(self.transformer)
        if not _reads_labels(transformer):
            return transformer.fit(X)
        if y is None:
            check_target(y, 0)
        labels = np.asarray(y)
        weights = check_weights("sample_weight", sample_weight, len(labels))
        if rows is not None:
            X, labels = take_rows(X, rows), labels[rows]
            weights = None if weights is None else weights[rows]
        if (
            weights is not None
            and weights.any()
            and has_fit_parameter(transformer, "sample_weight")
        ):
            return transformer.fit(X, labels, sample_weight=weights)
        return transformer.fit(X, labels)

    def _adopt(self, transformer: Any, pool: Pool) -> Self:
        self.transformer_, self.pool_, self.classes_ = transformer, pool, pool.classes_
        prefix = f"{self.name}/" if self.name else ""
        self.member_names_ = [prefix + name for name in pool.member_names_]
        copy_input_description(transformer, self)
        return self

    def _named(self, outputs: Outputs) -> Outputs:
        return replace(outputs, names=tuple(self.member_names_))

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        return self.pool_._summed_probabilities(self.transformer_.transform(X), weights)

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        return self._shallow_copy()._adopt(self.transformer_, self.pool_.subset(indices))


def _reads_labels(transformer: Any) -> bool:
    """Pipelines and other composites do not say, and so are taken to."""
    if not hasattr(transformer, "__sklearn_tags__") or is_pipeline(transformer):
        return True
    composite = any("__" in name for name in transformer.get_params())
    return composite or get_tags(transformer).target_tags.required
