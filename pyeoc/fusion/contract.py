"""What a fusion rule must offer, and what it may offer besides."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, Literal, Protocol, Self, TypeVar, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc.outputs import Kind, LabelledOutputs

Capability = Literal[
    "fit_labelled", "fit_members", "from_mean", "reduction", "fit_class_sums", "as_linear_model"
]

_FITTING = frozenset({"fit", "fit_labelled", "_learn"})
_DECIDING = frozenset({"predict", "predict_proba", "_decide"})
# The methods that a caller skips by using each capability.
_SKIPPED: dict[Capability, frozenset[str]] = {
    "fit_labelled": frozenset({"fit"}),
    "fit_members": frozenset({"fit"}),
    "fit_class_sums": _FITTING,
    "from_mean": _FITTING | _DECIDING,
    "reduction": _FITTING | _DECIDING,
    "as_linear_model": _DECIDING,
}


@runtime_checkable
class Rule(Protocol):
    """What `EnsembleClassifier`, `PairFusion` and a study need of a fusion rule.

    A rule is a classifier that `sklearn.base.clone` can copy, and whose `X` is an `Outputs`. The
    shortest way to write one is to subclass `FusionRule`. A rule may also offer the shortcuts that
    `capability` lists.

    Examples
    --------
    >>> from pyeoc.fusion import MajorityVote, Rule
    >>> isinstance(MajorityVote(), Rule)
    True
    """

    @property
    def input_kind(self) -> Kind:
        """The kind of output to make for the rule: "votes" or "probabilities"."""

    @property
    def trainable(self) -> bool:
        """False if `fit` learns only the classes, the members and their weights."""

    def fit(
        self, X: Any, y: ArrayLike, sample_weight: Any = None, member_weight: Any = None
    ) -> Self:
        """Learn from out-of-sample outputs. Weights are passed, by name, only if there are any."""

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each row's first most probable class."""

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Probabilities of shape (n_samples, n_classes)."""


AnyRule = TypeVar("AnyRule", bound=Rule)


def capability(rule: object, name: Capability) -> Callable[..., Any] | None:
    """One of a rule's optional methods, if it has it and using it would skip none of its code.

    A subclass that overrides how its parent fits or decides does not inherit the parent's
    shortcuts around those methods. It can define them again.

    Parameters
    ----------
    rule : Rule
    name : str
        "fit_labelled", "fit_members"
            The methods of `FusionRule`.
        "from_mean"
            `from_mean(mean)` gives probabilities from the members' mean, weighted by
            `member_weight_`. The rule reads nothing else of the outputs, in training either.
        "reduction"
            `reduction()` gives a `Reduction`: the rule is a plain vote or a fixed rule.
        "fit_class_sums"
            `fit_class_sums(sums)` fits the rule from a `ClassSums`, without the rows.
        "as_linear_model"
            `as_linear_model()` gives the coefficients, of shape (members x classes, classes), and
            the intercepts of a fitted rule whose log probabilities are linear in the outputs.

    Returns
    -------
    callable or None

    Examples
    --------
    >>> from pyeoc.fusion import FixedRule, capability
    >>> [capability(FixedRule(name), "from_mean") is not None for name in ("sum", "median")]
    [True, False]
    """
    for owner in type(rule).__mro__:
        if name in vars(owner):
            return getattr(rule, name, None)
        if not _SKIPPED[name].isdisjoint(vars(owner)):
            break
    return None


def fit_rule(
    rule: AnyRule, rows: LabelledOutputs, member_weight: ArrayLike | None = None
) -> AnyRule:
    """Fit any rule on outputs that are encoded already.

    Parameters
    ----------
    rule : Rule
        It is fitted in place.
    rows : LabelledOutputs
    member_weight : array-like of shape (n_members,), default=None

    Returns
    -------
    Rule
        The same rule.

    Examples
    --------
    >>> from pyeoc.fusion import NaiveBayes, fit_rule
    >>> from pyeoc.outputs import LabelledOutputs, encode_outputs
    >>> rows = LabelledOutputs(*encode_outputs([["a", "b"], ["a", "a"]], ["b", "a"]))
    >>> fit_rule(NaiveBayes(), rows).predict(rows.outputs).tolist()
    ['b', 'a']
    """
    if fit_labelled := capability(rule, "fit_labelled"):
        fit_labelled(rows, member_weight)
    else:
        weights = {"sample_weight": rows.weights, "member_weight": member_weight}
        rule.fit(rows.outputs, rows.labels, **{k: v for k, v in weights.items() if v is not None})
    return rule
