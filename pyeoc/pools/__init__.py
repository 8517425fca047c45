"""Pools: sets of member classifiers whose outputs the other stages read."""

from pyeoc.pools.base import Pool
from pyeoc.pools.parzen import RandomSubspaceParzen
from pyeoc.pools.qdc import RandomSubspaceQDC

__all__ = ["Pool", "RandomSubspaceParzen", "RandomSubspaceQDC"]
