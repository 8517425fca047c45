"""Pairs of members as the members of another rule."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from pyeoc import _core
from pyeoc._checks import check_count
from pyeoc._saved import saved_as
from pyeoc.fusion.base import in_batches
from pyeoc.fusion.contract import Rule, capability, fit_rule
from pyeoc.fusion.fallback import settle_ties
from pyeoc.fusion.pair_outputs import PairOutputs, form_for
from pyeoc.fusion.pairwise import TupleRule
from pyeoc.fusion.summaries import Reduction
from pyeoc.outputs import Codes, LabelledOutputs, Outputs, encode_known

# From the members' votes to probabilities, if the flag is set, or else to class codes.
Predictor = Callable[[Codes, bool], NDArray[Any]]

_MAX_TABLE_VALUES = 1 << 25


class PairFusion(TupleRule):
    """Applies a rule to P(class | the votes of two members), taking each pair as a member.

    A rule on votes, and one that sets `pairs_as_votes`, get each pair's most probable class. With
    `MajorityVote` or the sum rule, the answers are those of `PairwiseConfusion`.

    Parameters
    ----------
    rule : Rule
        Any fusion rule, without `classes`. It is copied.
    order : {1, 2, 3}, default=2
        The members in a tuple: 3 uses every triple in place of every pair.
    cv : int, default=5
        A trainable rule learns each row's pair outputs from counts on the other of `cv` folds.
    classes : array-like, default=None
        All classes, in order. None is the sorted union of `y` and the votes.

    Attributes
    ----------
    rule_ : Rule
        The fitted copy of `rule`. Its members are the pairs (0, 1), (0, 2) and so on, or their mean
        if it reads nothing else. `FusionRule` lists the attributes of every rule.
    votes_ : ndarray of shape (n_samples, n_members)
        The training rows that have weight, as class codes.
    target_ : ndarray of shape (n_samples,)
        The codes of their true classes.
    sample_weight_ : ndarray of shape (n_samples,) or None
        Their weights.
    order_ : int
        The parameter at the time of `fit`.

    References
    ----------
    A. Ko, R. Sabourin and A. Britto, "Evolving ensemble of classifiers in random subspace",
    Genetic and Evolutionary Computation Conference, 2006.

    Examples
    --------
    >>> from pyeoc.fusion import NaiveBayes, PairFusion
    >>> votes, y = [[0, 0, 0], [0, 1, 0], [1, 0, 0], [1, 1, 0]] * 10, [0, 1, 1, 0] * 10
    >>> PairFusion(NaiveBayes()).fit(votes, y).predict(votes[:4]).tolist()
    [0, 1, 1, 0]
    """

    _saved: ClassVar[dict[str, str]] = saved_as("rule_")

    def __init__(
        self, rule: Rule, order: int = 2, *, cv: int = 5, classes: ArrayLike | None = None
    ) -> None:
        self.rule = rule
        self.order = order
        self.cv = cv
        self.classes = classes

    def _learn(self, training: LabelledOutputs) -> None:
        if not isinstance(self.rule, Rule):
            raise ValueError(
                f"rule must be a fusion rule, such as NaiveBayes(); got {self.rule!r}."
            )
        if getattr(self.rule, "classes", None) is not None:
            raise ValueError("Give classes= to PairFusion, not to its rule.")
        n_folds = check_count("cv", self.cv, 2)
        rows = replace(training, outputs=Outputs(training.outputs.votes, self.classes_))
        if rows.weights is not None and not rows.weights.all():
            rows = rows.take(np.flatnonzero(rows.weights))
        self._keep_rows(rows)
        self.rule_: Rule = clone(self.rule, safe=False)
        pairs = PairOutputs(rows, self.order_, form_for(self.rule_))
        if fit_members := capability(self.rule_, "fit_members"):
            fit_members(self.classes_, pairs.n_outputs)
        elif fit_class_sums := capability(self.rule_, "fit_class_sums"):
            fit_class_sums(pairs.cross_fitted_sums(n_folds))
        else:
            fit_rule(self.rule_, pairs.cross_fitted_rows(n_folds))
        self._attach_native()

    def _build_native(self) -> Predictor:
        pairs = PairOutputs(self._kept_rows(), self.order_, form_for(self.rule_))
        return _without_pair_outputs(self.rule_, pairs) or _in_batches(self.rule_, pairs)

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        return self._native(outputs.votes, proba)

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        if "rule_" in state and "votes_" not in state:
            # Format 1 left the vote and the sum rule to a PairwiseConfusion, which held the rows.
            counted, rule = state["rule_"], clone(state["rule"])
            rows = {
                name: getattr(counted, name) for name in ("votes_", "target_", "sample_weight_")
            }
            rule.fit_members(state["classes_"], 1)
            state = state | rows | {"rule_": rule, "_native": None}
        return super()._upgrade(state)


def _in_batches(rule: Rule, pairs: PairOutputs) -> Predictor:
    """The route for any rule: the pairs' outputs are made for a few rows at a time."""
    transform, classes = pairs.transformer(), pairs.rows.outputs.classes
    from_mean = capability(rule, "from_mean")

    def decide(members: Outputs, proba: bool) -> NDArray[Any]:
        outputs = Outputs(transform(members.votes), classes)
        if from_mean:
            probabilities = from_mean(outputs.values[:, 0])
            return probabilities if proba else probabilities.argmax(axis=1)
        if proba:
            return rule.predict_proba(outputs)
        return encode_known(rule.predict(outputs), classes, "The rule's prediction")

    return lambda votes, proba: in_batches(
        Outputs(votes, classes), pairs.row_bytes, partial(decide, proba=proba)
    )


def _without_pair_outputs(rule: Rule, pairs: PairOutputs) -> Predictor | None:
    """A route that never makes the pairs' outputs, if the rule offers one."""
    if reduction := capability(rule, "reduction"):
        return _reduced(reduction(), pairs)
    as_linear_model = capability(rule, "as_linear_model")
    if as_linear_model is None or not _table_is_small(pairs):
        return None
    return _core.fold_rule(*pairs.counted, pairs.form == "votes", *as_linear_model()).predict


def _reduced(reduction: Reduction, pairs: PairOutputs) -> Predictor | None:
    name, counted = reduction.name, pairs.counted
    reduce: Predictor
    if name in _core.PairRule.__members__:
        reduce = _core.pairwise_confusion(*counted, _core.PairRule.__members__[name]).predict
    elif name in ("minimum", "maximum"):
        extreme = _core.FixedRule.__members__[name]
        reduce = partial(_core.TupleProbabilities(*counted).apply_extreme, extreme)
    elif name == "product" and _table_is_small(pairs):
        reduce = _core.fold_product(*counted).predict
    else:
        return None
    if not reduction.mean_settles_ties:
        return reduce
    mean = _core.pairwise_confusion(*counted, _core.PairRule.sum).predict
    return lambda votes, proba: settle_ties(reduce(votes, True), partial(mean, votes, True), proba)


def _table_is_small(pairs: PairOutputs) -> bool:
    """Whether a value for every cell and class costs about as much as counting the rows does."""
    per_tuple = pairs.rows.outputs.n_classes ** (pairs.order + 1)
    in_all = per_tuple * pairs.n_outputs
    return per_tuple <= 16 * len(pairs.rows.target) + 4096 and in_all <= _MAX_TABLE_VALUES
