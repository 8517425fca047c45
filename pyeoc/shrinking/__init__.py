"""Small models that answer as a large forest or booster does."""

from pyeoc.shrinking.classifier import ShrunkClassifier
from pyeoc.shrinking.procedure import shrink

__all__ = ["ShrunkClassifier", "shrink"]
