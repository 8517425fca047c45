"""Pools: sets of member classifiers whose outputs the other stages read."""

from pyeoc.pools.base import Pool
from pyeoc.pools.estimators import EstimatorPool
from pyeoc.pools.fitted import FittedPool
from pyeoc.pools.forest import ForestPool
from pyeoc.pools.knn import RandomSubspaceKNN
from pyeoc.pools.parzen import RandomSubspaceParzen
from pyeoc.pools.qdc import RandomSubspaceQDC
from pyeoc.pools.seen_rows import SeenRowsWarning
from pyeoc.pools.transformed import TransformedPool
from pyeoc.pools.union import PoolUnion

__all__ = [
    "EstimatorPool",
    "FittedPool",
    "ForestPool",
    "Pool",
    "PoolUnion",
    "RandomSubspaceKNN",
    "RandomSubspaceParzen",
    "RandomSubspaceQDC",
    "SeenRowsWarning",
    "TransformedPool",
]
