"""Sums of decision trees, held as plain arrays and predicted by the compiled core."""

from pyeoc.trees.additive import AdditiveTrees

__all__ = ["AdditiveTrees"]
