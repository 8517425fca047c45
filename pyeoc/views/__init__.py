"""Views: transformers that give a pool's members better features to measure distances on."""

from pyeoc.views.discriminant import DiscriminantView
from pyeoc.views.neighborhood import NeighborhoodView, RelevanceView
from pyeoc.views.scaled import ScaledView

__all__ = ["DiscriminantView", "NeighborhoodView", "RelevanceView", "ScaledView"]
