"""Pools: sets of member classifiers whose outputs the other stages read."""

from typing import TYPE_CHECKING

from pyeoc._lazy import lazy_attributes
from pyeoc.pools.adapter import as_pool, is_pool
from pyeoc.pools.base import Pool
from pyeoc.pools.contract import PlainPoolProtocol, PoolLike, PoolProtocol
from pyeoc.pools.forest import ForestPool
from pyeoc.pools.knn import RandomSubspaceKNN
from pyeoc.pools.parzen import RandomSubspaceParzen
from pyeoc.pools.predictions import PredictionPool
from pyeoc.pools.qdc import RandomSubspaceQDC
from pyeoc.pools.tabular.gaussians import GaussianPool
from pyeoc.pools.tabular.kernel import KernelPool
from pyeoc.pools.tabular.logistic import LogisticPool
from pyeoc.pools.tabular.neighbors import NeighborsPool
from pyeoc.pools.tabular.network import NetworkPool
from pyeoc.pools.transformed import TransformedPool
from pyeoc.pools.union import PoolUnion

if TYPE_CHECKING:
    from pyeoc.pools.estimators import EstimatorPool
    from pyeoc.pools.fitted import FittedPool
    from pyeoc.pools.seen_rows import SeenRowsWarning
    from pyeoc.pools.tabular.boosting import BoostingPool

__all__ = [
    "BoostingPool",
    "EstimatorPool",
    "FittedPool",
    "ForestPool",
    "GaussianPool",
    "KernelPool",
    "LogisticPool",
    "NeighborsPool",
    "NetworkPool",
    "PlainPoolProtocol",
    "Pool",
    "PoolLike",
    "PoolProtocol",
    "PoolUnion",
    "PredictionPool",
    "RandomSubspaceKNN",
    "RandomSubspaceParzen",
    "RandomSubspaceQDC",
    "SeenRowsWarning",
    "TransformedPool",
    "as_pool",
    "is_pool",
]

# These need scikit-learn's learners or LightGBM, which are slow to import.
__getattr__ = lazy_attributes(
    __name__,
    {
        "BoostingPool": "tabular.boosting",
        "EstimatorPool": "estimators",
        "FittedPool": "fitted",
        "SeenRowsWarning": "seen_rows",
    },
)
