"""A pool, a selector and a fusion rule as one classifier."""

from pyeoc.ensemble.choice import Choice
from pyeoc.ensemble.classifier import EnsembleClassifier

__all__ = ["Choice", "EnsembleClassifier"]
