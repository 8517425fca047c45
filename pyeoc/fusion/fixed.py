"""The sum, product, minimum, maximum and median rules."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice
from pyeoc.fusion.base import FusionRule, Training, in_batches
from pyeoc.outputs import Outputs

_RULES = _core.FixedRule.__members__


class FixedRule(FusionRule):
    """Reduces each class's probabilities over the members (Kittler et al., 1998).

    A vote counts as probability 1. If every class scores 0, all are equally probable.

    Parameters
    ----------
    rule : "sum", "product", "minimum", "maximum" or "median"
        The sum is weighted by `member_weight`. In the product a zero counts as 1e-300.
    classes : labels or None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    member_weight_ : the weights of the members in `support_`, or None if all count alike.
    """

    input_kind = "probabilities"
    trainable = False

    def __init__(self, rule: str = "sum", *, classes: ArrayLike | None = None) -> None:
        self.rule = rule
        self.classes = classes

    def _learn(self, training: Training) -> None:
        check_choice("rule", self.rule, _RULES)
        self.member_weight_ = training.member_weight

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        rule = _RULES[check_choice("rule", self.rule, _RULES)]

        def apply(part: Outputs) -> NDArray[Any]:
            return _core.apply_fixed_rule(rule, part.probabilities, self.member_weight_, proba)

        if outputs.kind == "probabilities":
            return apply(outputs)
        if self.rule == "sum":
            return _core.majority_vote(outputs.votes, self.member_weight_, outputs.n_classes, proba)
        return in_batches(outputs, 8 * outputs.n_members * outputs.n_classes, apply)
