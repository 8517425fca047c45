"""The plurality vote."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs


class MajorityVote(FusionRule):
    """The class with the most votes, or the most member weight. Probabilities are its shares.

    Parameters
    ----------
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    member_weight_ : the weights of the members in `support_`, or None if all count alike.
    """

    trainable = False

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _learn(self, training: Training) -> None:
        self.member_weight_ = training.member_weight

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return _core.majority_vote(outputs.votes, self.member_weight_, len(self.classes_), proba)
