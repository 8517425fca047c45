"""The plurality vote."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs, decode_labels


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

    def _answer(self, X: Any, proba: bool) -> NDArray[Any]:
        # Storing the votes' codes would take as long as counting them.
        if (
            type(X) is np.ndarray
            and getattr(self, "member_weight_", False) is None
            and X.shape[1:] == (self.n_features_in_,)
            and (answers := _core.vote_on_labels(X, self.classes_, proba)) is not None
        ):
            return answers if proba else decode_labels(answers, self.classes_)
        return super()._answer(X, proba)

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return _core.majority_vote(outputs.votes, self.member_weight_, len(self.classes_), proba)
