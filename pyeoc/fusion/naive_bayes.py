"""Naive Bayes on the members' confusion matrices."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs


class NaiveBayes(FusionRule, NativeEstimator):
    """Treats the members' votes as independent, given the class.

    A class scores its prior times the product over members of
    (count + 1 / n_classes) / (class size + 1).

    Parameters
    ----------
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    positions_, counts_ : the non-zero entries of the (members, votes, true classes) confusion
        array, as flat positions and summed sample weights.
    """

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _learn(self, training: Training) -> None:
        self.positions_, self.counts_ = _core.count_confusions(*training.merged().arguments())
        self._attach_native()

    def _learn_sums(self, positions: NDArray[np.int64], sums: NDArray[Any], squares: float) -> None:
        """Learn from the members' outputs, summed by true class."""
        self.positions_, self.counts_ = positions, sums
        self._attach_native()

    def _build_native(self) -> _core.VoteTable:
        n_members = self._n_supported()
        return _core.naive_bayes(self.positions_, self.counts_, n_members, len(self.classes_))

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return self._native.predict(outputs.votes, proba)
