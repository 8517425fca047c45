"""Naive Bayes on the members' confusion matrices."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule, Training
from pyeoc.outputs import Outputs

_Counts = tuple[NDArray[np.int64], NDArray[np.float64]]


def _add_counts(first: _Counts, second: _Counts) -> _Counts:
    positions = np.concatenate([first[0], second[0]])
    # A stable sort merges two ascending runs in one pass.
    order = positions.argsort(kind="stable")
    positions, counts = positions[order], np.concatenate([first[1], second[1]])[order]
    starts = np.flatnonzero(np.diff(positions, prepend=-1))
    return positions[starts], np.add.reduceat(counts, starts)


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
        self.positions_, self.counts_ = _core.count_confusions(*training.arguments())
        self._attach_native()

    def _learn_batches(self, batches: Iterator[Training], n_samples: int) -> None:
        parts = (_core.count_confusions(*batch.arguments()) for batch in batches)
        self.positions_, self.counts_ = reduce(_add_counts, parts)
        self._attach_native()

    def _build_native(self) -> _core.VoteTable:
        n_members = int(np.count_nonzero(self.support_))
        return _core.naive_bayes(self.positions_, self.counts_, n_members, len(self.classes_))

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return self._native.predict(outputs.votes, proba)
