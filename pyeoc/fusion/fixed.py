"""The sum, product, minimum, maximum and median rules."""

from typing import Any

from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice
from pyeoc.fusion.base import FusionRule, in_batches
from pyeoc.fusion.training import Training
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
    rule_ : the parameter at the time of `fit`.
    """

    input_kind = "probabilities"
    trainable = False
    _checks_in_predict = True

    def __init__(self, rule: str = "sum", *, classes: ArrayLike | None = None) -> None:
        self.rule = rule
        self.classes = classes

    def _learn(self, training: Training) -> None:
        self.rule_ = check_choice("rule", self.rule, _RULES)
        self.member_weight_ = training.member_weight

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        if outputs.values.ndim == 3:
            return _core.apply_fixed_rule(
                _RULES[self.rule_], outputs.values, self.member_weight_, proba, outputs.unchecked
            )
        if self.rule_ == "sum":
            return _core.majority_vote(outputs.votes, self.member_weight_, outputs.n_classes, proba)
        return in_batches(
            outputs,
            4 * outputs.n_members * outputs.n_classes,
            lambda part: self._decide(Outputs(part.probabilities, part.classes), proba),
        )
