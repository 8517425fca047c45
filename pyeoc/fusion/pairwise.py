"""Pairwise confusion matrices."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs

_RULES = _core.PairRule.__members__


class PairwiseConfusion(FusionRule, NativeEstimator):
    """Fuses P(class | the votes of two members) over all pairs (Ko, Sabourin and Britto, 2006).

    Parameters
    ----------
    rule : "majority" or "sum"
        Each pair votes for its most probable class, or the pairs' probabilities are averaged.
    order : 1, 2 or 3
        The members in a group: 3 uses every triple in place of every pair.
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    votes_, target_, sample_weight_ : the training rows, as class codes. They are usually far
        smaller than the matrices, which are counted again on loading.
    rule_, order_ : the parameters at the time of `fit`.
    """

    def __init__(
        self, rule: str = "majority", order: int = 2, *, classes: ArrayLike | None = None
    ) -> None:
        self.rule = rule
        self.order = order
        self.classes = classes

    def _learn(self, training: Training) -> None:
        self.rule_, self.order_ = self.rule, self.order
        self.votes_, self.target_, self.sample_weight_, _ = training.merged().arguments()
        self._attach_native()

    def _build_native(self) -> _core.VoteTable:
        rule = _RULES[check_choice("rule", self.rule_, _RULES)]
        order = check_count("order", self.order_, 1, 3)
        return _core.pairwise_confusion(
            self.votes_, self.target_, self.sample_weight_, len(self.classes_), rule, order
        )

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return self._native.predict(outputs.votes, proba)
