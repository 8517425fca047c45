"""Pairwise confusion matrices."""

from __future__ import annotations

from typing import Any, ClassVar

from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_weights
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.outputs import LabelledOutputs, Outputs

_RULES = _core.PairRule.__members__


class TupleRule(FusionRule, NativeEstimator):
    """A rule on counts of the votes of `order` members. It saves the rows, and not the counts."""

    _saved: ClassVar[dict[str, str]] = saved_as("order_", "votes_", "target_", "sample_weight_")
    input_kind = "votes"
    order: int

    def _keep_rows(self, rows: LabelledOutputs) -> None:
        self.order_ = check_count("order", self.order, 1, 3)
        self.votes_, self.target_ = rows.outputs.votes, rows.target
        self.sample_weight_ = rows.weights

    def _kept_rows(self) -> LabelledOutputs:
        outputs = Outputs(self.votes_, self.classes_)
        return LabelledOutputs(outputs, self.target_, self.sample_weight_)

    def _check_state(self) -> None:
        super()._check_state()
        require(self.votes_.shape[1] == self._n_kept(), "its rows are of other members")
        check_weights("sample_weight_", self.sample_weight_, len(self.target_))


class PairwiseConfusion(TupleRule):
    """Fuses P(class | the votes of two members) over all pairs.

    The probabilities are counted on the training rows. Two votes that were never seen together give
    a half to each of their classes.

    Parameters
    ----------
    rule : {"majority", "sum"}, default="majority"
        Each pair votes for its most probable class, or the pairs' probabilities are averaged.
    order : {1, 2, 3}, default=2
        The members in a tuple: 3 uses every triple in place of every pair.
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    votes_ : ndarray of shape (n_samples, n_members)
        The training rows, as class codes. They are usually far smaller than the matrices, which
        are counted again on loading. `FusionRule` lists the attributes of every rule.
    target_ : ndarray of shape (n_samples,)
        The codes of their true classes.
    sample_weight_ : ndarray of shape (n_samples,) or None
        Their weights.
    rule_ : str
        The parameter at the time of `fit`.
    order_ : int
        The parameter at the time of `fit`.

    References
    ----------
    A. Ko, R. Sabourin and A. Britto, "Evolving ensemble of classifiers in random subspace",
    Genetic and Evolutionary Computation Conference, 2006.

    Examples
    --------
    >>> from pyeoc.fusion import PairwiseConfusion
    >>> votes, y = [[0, 0], [0, 1], [1, 0], [1, 1]], [0, 1, 1, 0]
    >>> PairwiseConfusion().fit(votes, y).predict(votes).tolist()
    [0, 1, 1, 0]
    """

    _saved: ClassVar[dict[str, str]] = saved_as("rule_")

    def __init__(
        self, rule: str = "majority", order: int = 2, *, classes: ArrayLike | None = None
    ) -> None:
        self.rule = rule
        self.order = order
        self.classes = classes

    def _learn(self, training: LabelledOutputs) -> None:
        self.rule_ = check_choice("rule", self.rule, _RULES)
        self._keep_rows(training)
        self._attach_native()

    def _build_native(self) -> _core.VoteTable:
        truth = self._kept_rows().truth
        return _core.pairwise_confusion(self.votes_, truth, self.order_, _RULES[self.rule_])

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return self._native.predict(outputs.votes, proba)
