"""The sum, product, minimum, maximum and median rules."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.metaestimators import available_if

from pyeoc import _core
from pyeoc._checks import check_choice
from pyeoc._saved import saved_as
from pyeoc.fusion.base import FusionRule, in_batches
from pyeoc.fusion.fallback import falls_back_on_mean, settle_ties
from pyeoc.fusion.summaries import Reduction
from pyeoc.outputs import LabelledOutputs, Outputs, member_mean

_RULES = _core.FixedRule.__members__


class FixedRule(FusionRule):
    """Reduces each class's probabilities over the members, and rescales them to sum to 1.

    A vote counts as probability 1. The rule learns nothing from the rows.

    Parameters
    ----------
    rule : {"sum", "product", "minimum", "maximum", "median"}, default="sum"
        The sum is weighted by `member_weight`. In the product a zero counts as 1e-300.
    fallback : {"mean", "paper"}, default="mean"
        What decides among classes that tie for the lead, as all do when each gets a minimum of 0.
        With "mean" they share their probability in proportion to the members' weighted mean. With
        "paper" the first class wins.
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    rule_ : str
        The parameter at the time of `fit`. `FusionRule` lists the other attributes.

    References
    ----------
    J. Kittler, M. Hatef, R. Duin and J. Matas, "On combining classifiers", IEEE Transactions on
    Pattern Analysis and Machine Intelligence 20(3), 1998.

    Examples
    --------
    >>> from pyeoc.fusion import FixedRule
    >>> probabilities = {"a": [0.9, 0.2], "b": [0.4, 0.1], "c": [0.4, 0.6]}
    >>> FixedRule("median").fit(probabilities, ["yes", "no"]).predict(probabilities).tolist()
    ['no', 'no']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("rule_")
    trainable = False
    # The default for a subclass whose constructor lacks this parameter.
    fallback = "mean"

    def __init__(
        self, rule: str = "sum", *, fallback: str = "mean", classes: ArrayLike | None = None
    ) -> None:
        self.rule = rule
        self.fallback = fallback
        self.classes = classes

    def reduction(self) -> Reduction:
        """The name of the rule, and whether the members' mean settles its ties."""
        name = check_choice("rule", getattr(self, "rule_", self.rule), _RULES)
        return Reduction(name, falls_back_on_mean(self.fallback) and name != "sum")

    @available_if(lambda rule: getattr(rule, "rule_", rule.rule) == "sum")
    def from_mean(self, mean: NDArray[np.float64]) -> NDArray[np.float64]:
        """The sum rule's probabilities, which are the members' weighted mean itself."""
        return mean

    def _learn(self, training: LabelledOutputs) -> None:
        self.rule_ = self.reduction().name

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        if self.rule_ == "sum":
            return member_mean(outputs, self.member_weight_, proba)
        if outputs.kind == "probabilities":
            return self._reduce(outputs, proba)
        row_bytes = 4 * outputs.n_members * outputs.n_classes
        return in_batches(outputs, row_bytes, lambda part: self._reduce(part, proba))

    def _reduce(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        rule = _RULES[self.rule_]
        if not falls_back_on_mean(self.fallback):
            return _core.apply_fixed_rule(rule, outputs.probabilities, None, proba)
        reduced = _core.apply_fixed_rule(rule, outputs.probabilities, None, True)
        return settle_ties(reduced, lambda: member_mean(outputs, self.member_weight_), proba)

    def _check_state(self) -> None:
        super()._check_state()
        check_choice("rule_", self.rule_, _RULES)
        falls_back_on_mean(self.fallback)

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        state = super()._upgrade(state)
        return state if state.get("rule_", "sum") == "sum" else {"fallback": "paper"} | state
