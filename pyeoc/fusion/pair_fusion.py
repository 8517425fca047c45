"""Pairs of members as the members of another rule."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from pyeoc import _core
from pyeoc._checks import check_count
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule, Training, in_batches, row_slices
from pyeoc.fusion.fixed import FixedRule
from pyeoc.fusion.majority import MajorityVote
from pyeoc.fusion.pairwise import PairwiseConfusion
from pyeoc.fusion.stacking import Stacking
from pyeoc.outputs import Outputs

_Groups = _core.GroupVotes | _core.GroupProbabilities


class PairFusion(FusionRule, NativeEstimator):
    """Applies a rule to P(class | the votes of two members), taking each pair as a member.

    Pair outputs are made a few rows at a time. A rule on votes, and `Stacking`, get each pair's
    most probable class. The vote and the sum rule are those of `PairwiseConfusion`.

    Parameters
    ----------
    rule : FusionRule
    order : 1, 2 or 3
        The members in a group.
    cv : int
        A trained rule learns each row's pair outputs from counts on the other of `cv` folds.
    classes : labels or None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    rule_ : the fitted copy of `rule`, whose members are the pairs (0, 1), (0, 2), ...
    votes_, target_, sample_weight_ : the training rows that have weight, as class codes.
    order_ : the parameter at the time of `fit`.
    """

    def __init__(
        self, rule: FusionRule, order: int = 2, *, cv: int = 5, classes: ArrayLike | None = None
    ) -> None:
        self.rule = rule
        self.order = order
        self.cv = cv
        self.classes = classes

    def _learn(self, training: Training) -> None:
        self._check_rule()
        self.order_ = check_count("order", self.order, 1, 3)
        n_folds = check_count("cv", self.cv, 2)
        if shared := self._pairwise_rule():
            self.rule_: FusionRule = PairwiseConfusion(shared, self.order_)
            self.rule_._start(training.outputs)
            self.rule_._learn(training)
            return
        weights = training.sample_weight
        training = Training(
            Outputs(training.outputs.votes, self.classes_), training.target, weights
        )
        if weights is not None and not weights.all():
            training = training.take_samples(np.flatnonzero(weights))
        self.votes_, self.target_, self.sample_weight_, _ = training.arguments()
        self.rule_ = clone(self.rule)
        self._attach_native()
        first = training.take_samples(np.arange(1))
        first = Training(self._transform(self._native, first.outputs), first.target)
        self.rule_._start(first.outputs)
        if self.rule_.trainable and len(training.target) > 1:
            self.rule_._learn_batches(self._cross_fitted(training, n_folds), len(training.target))
        else:
            self.rule_._learn(first)

    def _check_rule(self) -> None:
        if not isinstance(self.rule, FusionRule):
            raise ValueError(
                f"rule must be a fusion rule, such as NaiveBayes(); got {self.rule!r}."
            )
        if self.rule.classes is not None:
            raise ValueError("Give classes= to PairFusion, not to its rule.")

    def _pairwise_rule(self) -> str | None:
        """The name under which `PairwiseConfusion` does this job, without making pair outputs."""
        if isinstance(self.rule, FixedRule) and self.rule.rule == "sum":
            return "sum"
        return "majority" if isinstance(self.rule, MajorityVote) else None

    def _cross_fitted(self, training: Training, n_folds: int) -> Iterator[Training]:
        n_samples = len(training.target)
        folds = np.empty(n_samples, dtype=np.intp)
        folds[training.target.argsort(kind="stable")] = np.arange(n_samples) % n_folds
        for fold in range(min(n_folds, n_samples)):
            groups = self._count(*training.take_samples(np.flatnonzero(folds != fold)).arguments())
            held_out = np.flatnonzero(folds == fold)
            for rows in row_slices(len(held_out), self._row_bytes()):
                part = training.take_samples(held_out[rows])
                yield Training(
                    self._transform(groups, part.outputs), part.target, part.sample_weight
                )

    def _count(self, votes: Any, target: Any, weights: Any, n_classes: int) -> _Groups:
        # Stacking holds all its training rows at once, which pair probabilities would not allow.
        on_votes = self.rule_.input_kind == "votes" or isinstance(self.rule_, Stacking)
        kind = _core.GroupVotes if on_votes else _core.GroupProbabilities
        return kind(votes, target, weights, n_classes, check_count("order", self.order_, 1, 3))

    def _build_native(self) -> _Groups:
        return self._count(self.votes_, self.target_, self.sample_weight_, len(self.classes_))

    def _transform(self, groups: _Groups, outputs: Outputs) -> Outputs:
        return Outputs(groups.transform(outputs.votes), self.classes_)

    def _row_bytes(self) -> int:
        on_votes = isinstance(self._native, _core.GroupVotes)
        return int(self._native.n_groups * (2 if on_votes else 8 * len(self.classes_)))

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        if not hasattr(self, "_native"):
            return self.rule_._decide(outputs, proba)
        return in_batches(
            outputs,
            self._row_bytes(),
            lambda part: self.rule_._decide(self._transform(self._native, part), proba),
        )
