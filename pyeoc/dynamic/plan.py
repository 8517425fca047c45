"""Turning the classifier's parameters into unfitted objects."""

from collections.abc import Iterator
from typing import Any, Protocol

from numpy.typing import NDArray
from sklearn.base import clone

from pyeoc._checks import check_choice
from pyeoc._estimators import set_seeds
from pyeoc.dynamic.features import RawFeatures, ScaledFeatures
from pyeoc.dynamic.method import Method, get_method
from pyeoc.pools import (
    ForestPool,
    Pool,
    PoolLike,
    PredictionPool,
    RandomSubspaceKNN,
    RandomSubspaceQDC,
    as_pool,
)

_NAMED_REGIONS: dict[str, type["Transformer"]] = {"scaled": ScaledFeatures, "raw": RawFeatures}
# Leaving each row out of a nearest-neighbour member takes time that grows as the rows squared.
_MAX_KNN_ROWS = 30_000
_MAX_KNN_FEATURES = 128
_MAX_QDC_FEATURES = 32


class Transformer(Protocol):
    def fit_transform(self, X: Any, y: Any) -> Any: ...

    def transform(self, X: Any) -> Any: ...


def make_method(method: str | Method, mode: str | None, seeds: Iterator[int]) -> Method:
    made = clone(method) if isinstance(method, Method) else get_method(method)
    return set_seeds(made if mode is None else made.set_params(mode=mode), seeds)


def make_region(region: str | Transformer, seeds: Iterator[int]) -> Transformer:
    if isinstance(region, str) or not hasattr(region, "fit_transform"):
        return _NAMED_REGIONS[check_choice("region", region, _NAMED_REGIONS)]()
    return set_seeds(clone(region), seeds)


def make_pool(pool: str | PoolLike, classes: Any, seeds: Iterator[int]) -> Pool | None:
    """None for "auto", which depends on the data."""
    if isinstance(pool, str):
        name = check_choice("pool", pool, ("auto", "precomputed"))
        return None if name == "auto" else PredictionPool(classes)
    if classes is not None:
        raise ValueError('classes is for the pools "auto" and "precomputed". Give it to your pool.')
    return set_seeds(clone(as_pool(pool)), seeds)


def default_pool(shape: tuple[int, ...], classes: NDArray[Any], seeds: Iterator[int]) -> Pool:
    """Members that err in different places, and give out-of-sample outputs without refitting."""
    n_rows, half = shape[0], max(1, shape[1] // 2)
    pool = ForestPool(30, n_trees=6, classes=classes)
    pool += RandomSubspaceQDC(15, min(half, _MAX_QDC_FEATURES), classes=classes)
    if n_rows <= _MAX_KNN_ROWS:
        pool += RandomSubspaceKNN(30, min(half, _MAX_KNN_FEATURES), classes=classes)
    return set_seeds(pool, seeds)
