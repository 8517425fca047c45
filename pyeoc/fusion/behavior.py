"""Rules that look up the whole combination of votes."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs


class BehaviorKnowledgeSpace(FusionRule, NativeEstimator):
    """The class most often seen with this combination of votes (Huang and Suen, 1995).

    A combination that was never seen, or whose leading classes tie, gets the plurality vote.

    Parameters
    ----------
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    combinations_ : the combinations seen, as class codes of shape (cells, members).
    starts_, labels_, counts_ : cell i's true classes and their summed sample weights lie from
        `starts_[i]` up to `starts_[i + 1]` in `labels_` and `counts_`.
    """

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _learn(self, training: Training) -> None:
        self._count(training.merged())
        self._attach_native()

    def _count(self, training: Training) -> None:
        votes = training.outputs.votes
        rows, self.starts_, self.labels_, self.counts_ = _core.count_behaviors(
            *training.arguments()
        )
        self.combinations_ = votes if len(rows) == len(votes) else votes.take(rows, axis=0)

    def _cells(self) -> tuple[Any, Any, Any, Any, int]:
        return self.combinations_, self.starts_, self.labels_, self.counts_, len(self.classes_)

    def _fallback_reliability(self) -> NDArray[np.float64] | None:
        return None

    def _build_native(self) -> _core.BehaviorSpace:
        return _core.BehaviorSpace(*self._cells(), self._fallback_reliability())

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return self._native.predict(outputs.votes, proba)


class Wernecke(BehaviorKnowledgeSpace):
    """The behaviour-knowledge space, trusted only where its counts are clear (Wernecke, 1992).

    A combination decides if its leading class's 95% Wilson interval is clear of the others'.
    Elsewhere the member decides that is least often wrong when it gives the label that it gave.

    Parameters
    ----------
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    combinations_, starts_, labels_, counts_ : as in `BehaviorKnowledgeSpace`.
    reliability_ : (members, classes), how often each member's vote for each class was right.
    """

    def _count(self, training: Training) -> None:
        super()._count(training)
        self.reliability_ = _core.vote_reliability(*self._cells())

    def _fallback_reliability(self) -> NDArray[np.float64]:
        return self.reliability_
