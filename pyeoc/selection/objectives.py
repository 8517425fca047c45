"""The objectives by name, and everything else that can stand for one."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, ClassVar, cast

import numpy as np
from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._checks import check_choice, check_flag, check_weights
from pyeoc._saved import saved_as
from pyeoc._scores import SCORES
from pyeoc.diversity import MEASURES, Measure
from pyeoc.diversity.user_measure import MeasureLike, as_measure, is_measure
from pyeoc.outputs import Kind, LabelledOutputs
from pyeoc.outputs.labelled import encode_labelled
from pyeoc.selection.contract import BoundObjective, Objective, bound_to_core
from pyeoc.selection.metric import Metric, bind_score

ObjectiveLike = str | Objective | Measure | Callable[..., float]


def objective_name(objective: object) -> str:
    """A label for tables and progress: the object's `name`, or that of its function or class."""
    if isinstance(objective, str):
        return objective
    for attribute in ("name", "__name__", "function", "func"):
        if (inner := getattr(objective, attribute, None)) is not None:
            return objective_name(inner)
    return type(objective).__name__


@dataclass(frozen=True)
class Diversity:
    """A diversity measure, or its compound function, as an objective.

    A measure can be a selector's objective as it is, and the built-in compound functions have names
    such as "compound_q". Use this class for the compound function of a measure of your own.

    Parameters
    ----------
    measure : str, callable or Measure
        Anything that `pyeoc.diversity.score` takes.
    compound : bool, default=False
        False seeks the most diverse ensemble, and True the lowest compound function.

    Examples
    --------
    >>> from pyeoc.selection import Diversity, ExhaustiveSelector
    >>> def shared_errors(a, b, c, d):
    ...     return d / max(b + c + d, 1)
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> ExhaustiveSelector(Diversity(shared_errors, compound=True)).fit(votes, y).support_.tolist()
    [True, True, True]
    """

    measure: MeasureLike
    compound: bool = False

    input_kind: ClassVar[Kind] = "votes"
    _saved: ClassVar[dict[str, str]] = saved_as()

    @property
    def name(self) -> str:
        return f"{'compound_' if self.compound else ''}{objective_name(self.measure)}"

    def bind(self, rows: LabelledOutputs) -> BoundObjective:
        """The objective on these rows."""
        compound = check_flag("compound", self.compound)
        return bound_to_core(as_measure(self.measure).compile(rows, compound))


@dataclass(frozen=True)
class _CoreObjective:
    name: str
    input_kind: Kind

    def bind(self, rows: LabelledOutputs) -> BoundObjective:
        values = rows.outputs.votes if self.input_kind == "votes" else rows.outputs.probabilities
        return bound_to_core(_core.Objective(self.name, values, rows.truth))


@dataclass(frozen=True)
class _ScoreObjective:
    """A named score that the core has no kernel of its own for."""

    name: str
    input_kind: ClassVar[Kind] = "probabilities"

    def bind(self, rows: LabelledOutputs) -> BoundObjective:
        return bind_score(SCORES[self.name], rows)


_NAMED: dict[str, Objective] = {
    **{name: _CoreObjective(name, "votes") for name in _core.VOTE_OBJECTIVES},
    **{
        objective.name: objective
        for name in MEASURES
        for objective in (Diversity(name), Diversity(name, compound=True))
        if name not in _core.MEASURES
    },
    **{name: _CoreObjective(name, "probabilities") for name in _core.PROBABILITY_OBJECTIVES},
    **{name: _ScoreObjective(name) for name in SCORES if name not in _core.PROBABILITY_OBJECTIVES},
}
OBJECTIVES: tuple[str, ...] = tuple(_NAMED)

_ABBREVIATIONS = {
    "disagreement": "DM",
    "double_fault": "DF",
    "q": "Q",
    "correlation": "COR",
    "entropy": "EN",
    "kohavi_wolpert": "KW",
    "interrater_agreement": "INT",
    "difficulty": "DIFF",
    "generalized": "GD",
    "coincident_failure": "CFD",
}
PAPER_OBJECTIVES: dict[str, str] = {
    "vote_error": "MVE",
    **_ABBREVIATIONS,
    **{f"compound_{name}": f"CDF-{short}" for name, short in _ABBREVIATIONS.items()},
}


def as_objective(objective: ObjectiveLike) -> Objective:
    """The `Objective` that a name, a metric function or a diversity measure stands for."""
    if hasattr(objective, "bind"):
        return cast(Objective, objective)
    if is_measure(objective):
        return Diversity(objective)
    if callable(objective):
        return Metric(objective)
    return _NAMED[check_choice("objective", objective, OBJECTIVES)]


def evaluate(
    X: Any,
    y: ArrayLike,
    objective: ObjectiveLike,
    *,
    member_weight: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The value of one ensemble under an objective.

    Parameters
    ----------
    X : array-like, DataFrame or dict
        The members' votes or probabilities, as a selector's `fit` takes them.
    y : array-like of shape (samples,)
        The true labels.
    objective : str, callable, Metric, Measure or Objective
        Anything that a selector takes.
    member_weight : array-like of shape (members,), default=None
        The ensemble, such as a selector's `weights_` or `support_`. None is the whole pool.
    sample_weight : array-like of shape (samples,), default=None
        Non-negative weights of the rows.
    classes : array-like, default=None
        All the labels, in the order of the probabilities' class axis. None sorts those of `y`.

    Returns
    -------
    float
        The value, with the objective's natural sign.

    Examples
    --------
    >>> from pyeoc.selection import evaluate
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> evaluate(votes, y, "vote_error"), evaluate(votes, y, "accuracy", member_weight=[0, 1, 0])
    (0.25, 0.5)
    """
    rows = encode_labelled(X, y, sample_weight, classes)
    n_members = rows.outputs.n_members
    weights = check_weights("member_weight", member_weight, n_members)
    value = as_objective(objective).bind(rows).function
    return float(value(np.ones(n_members) if weights is None else weights))
