"""Pairs of members as the members of another rule."""

from collections.abc import Callable
from copy import copy
from functools import partial
from math import comb
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_count
from pyeoc._native import NativeEstimator
from pyeoc.fusion.base import FusionRule, in_batches
from pyeoc.fusion.calibrated import CalibratedAverage
from pyeoc.fusion.fixed import FixedRule
from pyeoc.fusion.majority import MajorityVote
from pyeoc.fusion.naive_bayes import NaiveBayes
from pyeoc.fusion.pairwise import PairwiseConfusion
from pyeoc.fusion.stacking import Stacking
from pyeoc.fusion.templates import DecisionTemplates
from pyeoc.fusion.training import Arguments, Training, concatenate
from pyeoc.outputs import Codes, Outputs

Transform = Callable[[Codes], NDArray[Any]]

_MOST_FOLDED_VALUES = 1 << 25


class PairFusion(FusionRule, NativeEstimator):
    """Applies a rule to P(class | the votes of two members), taking each pair as a member.

    Pair probabilities are never held whole. A rule on votes, and `Stacking`, get each pair's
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
        if training.sample_weight is not None and not training.sample_weight.all():
            training = training.take_samples(np.flatnonzero(training.sample_weight))
        training = training._replace(outputs=Outputs(training.outputs.votes, self.classes_))
        self.votes_, self.target_, self.sample_weight_, _ = training.merged().arguments()
        self.rule_ = copy(self.rule)
        self._fit_rule(training, n_folds)
        self._attach_native()

    def _check_rule(self) -> None:
        if not isinstance(self.rule, FusionRule):
            raise ValueError(
                f"rule must be a fusion rule, such as NaiveBayes(); got {self.rule!r}."
            )
        if self.rule.classes is not None:
            raise ValueError("Give classes= to PairFusion, not to its rule.")

    def _pairwise_rule(self) -> str | None:
        """The name under which `PairwiseConfusion` does this job, without making pair outputs."""
        if _is_fixed(self.rule, "sum"):
            return "sum"
        return "majority" if type(self.rule) is MajorityVote else None

    def _fit_rule(self, training: Training, n_folds: int) -> None:
        rule, n_classes = self.rule_, len(self.classes_)
        _core.require_groups(training.outputs.n_members, self.order_)
        shape = (0, self._n_groups()) if self._on_votes() else (0, self._n_groups(), n_classes)
        no_rows = Training(Outputs(np.empty(shape), self.classes_), training.target[:0])
        rule._start(no_rows.outputs)
        if not rule.trainable:
            rule._learn(no_rows)
        elif isinstance(rule, NaiveBayes | DecisionTemplates):
            folds = [fold.arguments() for fold in _split(training, n_folds)]
            rule._learn_sums(*_core.cross_fit_groups(folds, self.order_, self._on_votes()))
        else:
            rule._learn(self._cross_fitted_rows(_split(training, n_folds)))

    def _cross_fitted_rows(self, folds: list[Training]) -> Training:
        n_rows = sum(len(fold.target) for fold in folds)
        _core.require_memory(3.0 * n_rows * self._row_bytes(), "The pairs' outputs")
        parts = []
        for i, fold in enumerate(folds):
            transform = self._count(concatenate(folds[:i] + folds[i + 1 :] or folds).arguments())
            outputs = Outputs(transform(fold.outputs.votes), self.classes_)
            parts.append(fold._replace(outputs=outputs))
        return concatenate(parts)

    def _on_votes(self) -> bool:
        # Stacking holds all its training rows at once, which pair probabilities would not allow.
        return self.rule_.input_kind == "votes" or isinstance(self.rule_, Stacking)

    def _n_groups(self) -> int:
        n_members = self._n_supported()
        return comb(n_members, min(self.order_, n_members))

    def _row_bytes(self) -> int:
        if isinstance(self.rule_, CalibratedAverage):
            return 8 * len(self.classes_)
        return self._n_groups() * (2 if self._on_votes() else 8 * len(self.classes_))

    def _count(self, training: Arguments) -> Transform:
        """The function from members' votes to the outputs that the rule reads."""
        if isinstance(self.rule_, CalibratedAverage):
            # It reads only the pairs' mean, which therefore stands in as a single member.
            mean = _core.pairwise_confusion(*training, _core.PairRule.sum, self.order_)
            return lambda votes: mean.predict(votes, True)[:, None]
        return (_core.GroupVotes if self._on_votes() else _core.GroupProbabilities)(
            *training, self.order_
        ).transform

    def _build_native(self) -> Callable[[Codes, bool], NDArray[Any]]:
        """The fastest function from votes to the rule's decisions."""
        order, n_classes = check_count("order", self.order_, 1, 3), len(self.classes_)
        training = self.votes_, self.target_, self.sample_weight_, n_classes
        per_group = n_classes ** (order + 1)
        foldable = per_group <= 16 * len(self.target_) + 4096
        foldable &= per_group * self._n_groups() <= _MOST_FOLDED_VALUES
        if foldable and (linear := self._linear_rule()) is not None:
            return _core.fold_rule(*training, order, self._on_votes(), linear).predict
        if foldable and _is_fixed(self.rule_, "product"):
            return _core.fold_product(*training, order).predict
        for extreme in _core.FixedRule.minimum, _core.FixedRule.maximum:
            if _is_fixed(self.rule_, extreme.name):
                return partial(_core.GroupProbabilities(*training, order).apply_extreme, extreme)
        return partial(_decide_in_batches, self.rule_, self._count(training), self._row_bytes())

    def _linear_rule(self) -> Any:
        if isinstance(self.rule_, Stacking):
            return self.rule_.combiner_._native
        return (
            self.rule_._native if isinstance(self.rule_, NaiveBayes | DecisionTemplates) else None
        )

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        if not hasattr(self, "_native"):
            return self.rule_._decide(outputs, proba)
        return self._native(outputs.votes, proba)


def _decide_in_batches(
    rule: FusionRule, transform: Transform, row_bytes: int, votes: Codes, proba: bool
) -> NDArray[Any]:
    return in_batches(
        Outputs(votes, rule.classes_),
        row_bytes,
        lambda part: rule._decide(Outputs(transform(part.votes), part.classes), proba),
    )


def _is_fixed(rule: FusionRule, name: str) -> bool:
    return type(rule) is FixedRule and rule.rule == name


def _split(training: Training, n_folds: int) -> list[Training]:
    """Folds that take each class's rows in turn."""
    order = training.target.argsort(kind="stable")
    n_folds = min(n_folds, len(order))
    return [training.take_samples(order[i::n_folds].copy()).merged() for i in range(n_folds)]
