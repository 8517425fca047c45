"""A user's own object as a `Pool`."""

from __future__ import annotations

from collections.abc import Callable
from inspect import signature
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from pyeoc._estimators import takes_keyword, with_inputs_of
from pyeoc._features import copy_input_description
from pyeoc._saved import saved_as
from pyeoc._types import Positions
from pyeoc.outputs import Kind, Outputs, align_rows, encode_fitted, encode_target
from pyeoc.pools.base import Pool, TrainingSet, outputs_at
from pyeoc.pools.contract import PoolLike

_METHODS = ("fit_outputs", "outputs", "subset")
_PLAIN_METHODS = ("fit_predict_members", "predict_members", "subset")


def is_pool(candidate: object) -> bool:
    """Tell whether an object meets `PoolProtocol` or `PlainPoolProtocol`.

    Parameters
    ----------
    candidate : object
        Fitted or not.

    Returns
    -------
    bool
        Whether `as_pool` accepts it.

    Examples
    --------
    >>> from pyeoc.pools import ForestPool, is_pool
    >>> is_pool(ForestPool()), is_pool("auto")
    (True, False)
    """
    return _has_all(candidate, _METHODS) or _has_all(candidate, _PLAIN_METHODS)


def as_pool(pool: PoolLike) -> Pool:
    """Give any object that meets the pool contract all the methods of a `Pool`.

    Everything in pyeoc that takes a pool passes it through this function.

    Parameters
    ----------
    pool : Pool, PoolProtocol or PlainPoolProtocol
        It is not copied, so fitting the result fits this object.

    Returns
    -------
    Pool
        `pool` itself if it is a `Pool`, and else an adapter around it.

    Raises
    ------
    ValueError
        If the object is not a pool.

    Examples
    --------
    >>> from pyeoc.pools import ForestPool, as_pool
    >>> pool = ForestPool()
    >>> as_pool(pool) is pool
    True
    """
    if isinstance(pool, Pool):
        return pool
    if not is_pool(pool):
        raise ValueError(
            f"pool must be a pool from pyeoc.pools, or have the methods {', '.join(_METHODS)} or "
            f"{', '.join(_PLAIN_METHODS)}; got {pool!r}. Wrap scikit-learn classifiers in "
            "EstimatorPool."
        )
    adapter = ForeignPool(pool)
    if getattr(pool, "member_names_", None) and hasattr(pool, "classes_"):
        adapter.take_description()
    return adapter


class ForeignPool(Pool):
    """The adapter that `as_pool` puts around an object that does not derive from `Pool`."""

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(self, pool: Any) -> None:
        self.pool = pool

    @property
    def prefitted(self) -> bool:
        return bool(getattr(self.pool, "prefitted", False))

    @property
    def learns_from_rows(self) -> bool:
        return bool(getattr(self.pool, "learns_from_rows", not self.prefitted))

    @property
    def member_weight_(self) -> NDArray[np.float64] | None:
        weights = getattr(self.pool, "member_weight_", None)
        return None if weights is None else np.asarray(weights, dtype=np.float64)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        if not hasattr(self.pool, "fit"):
            return super().fit(X, y, sample_weight)
        X, y, sample_weight, _ = align_rows(X, y, sample_weight)
        self._call(self.pool.fit, X, y, sample_weight=sample_weight)
        return self.take_description(y)

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        X, y = data.X, data.y
        options: dict[str, Any] = {"groups": data.groups, "sample_weight": data.sample_weight}
        if not _has_all(self.pool, _METHODS):
            values = self._call(self._plain_method("fit_predict_members", kind), X, y, **options)
        else:
            if "rows" in signature(self.pool.fit_outputs).parameters:
                options["rows"], rows = rows, None
            values = self._call(self.pool.fit_outputs, X, y, kind, **options)
        return outputs_at(self.take_description(y)._encode(values, kind), rows)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        self._check_fitted()
        if _has_all(self.pool, _METHODS):
            return self._encode(self.pool.outputs(X, kind), kind)
        return self._encode(self._plain_method("predict_members", kind)(X), kind)

    def take_description(self, y: ArrayLike | None = None) -> Self:
        """Copy the classes, member names and features from the object, which is fitted."""
        if not hasattr(self.pool, "member_names_"):
            raise ValueError(f"A fitted pool needs member_names_; {self.pool!r} has none.")
        classes = getattr(self.pool, "classes_", None)
        self.classes_ = encode_target(y)[1] if classes is None else np.asarray(classes)
        self.member_names_ = [str(name) for name in self.pool.member_names_]
        copy_input_description(self.pool, self)
        return self

    def __sklearn_tags__(self) -> Tags:
        return with_inputs_of(super().__sklearn_tags__(), [self.pool])

    def _call(self, method: Callable[..., Any], *arguments: Any, **options: Any) -> Any:
        named = signature(method).parameters
        passed = {key: value for key, value in options.items() if value is not None or key in named}
        for key in passed:
            if not takes_keyword(method, key):
                raise ValueError(
                    f"These rows come with {key}, given or found in the data, but "
                    f"{type(self.pool).__name__}.{method.__name__} has no such parameter."
                )
        return method(*arguments, **passed)

    def _plain_method(self, name: str, kind: Kind) -> Any:
        soft = kind == "probabilities" and hasattr(self.pool, f"{name}_proba")
        return getattr(self.pool, f"{name}_proba" if soft else name)

    def _encode(self, values: Any, kind: Kind) -> Outputs:
        return self._named(encode_fitted(values, self.classes_, len(self.member_names_)), kind)

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = super()._subset(indices)
        kept.pool = self.pool.subset(indices)
        return kept


def _has_all(candidate: object, methods: tuple[str, ...]) -> bool:
    return not isinstance(candidate, type) and all(hasattr(candidate, name) for name in methods)
