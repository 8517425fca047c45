"""The objectives by name, and as the core takes them."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyeoc import _core
from pyeoc._checks import check_choice, check_weights
from pyeoc.outputs import Kind
from pyeoc.outputs.labelled import LabelledOutputs, encode_labelled
from pyeoc.selection.metric import Metric

Objective = str | Metric | Callable[..., float]

OBJECTIVES: tuple[str, ...] = (*_core.VOTE_OBJECTIVES, *_core.PROBABILITY_OBJECTIVES)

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


def resolve(objective: Objective) -> str | Metric:
    if isinstance(objective, Metric):
        return objective
    if callable(objective):
        return Metric(objective)
    return check_choice("objective", objective, OBJECTIVES)


def input_kind(objective: Objective) -> Kind:
    resolved = resolve(objective)
    if isinstance(resolved, Metric):
        return resolved.input_kind
    return "votes" if resolved in _core.VOTE_OBJECTIVES else "probabilities"


def bind(objective: Objective, rows: LabelledOutputs) -> _core.Objective:
    resolved = resolve(objective)
    if isinstance(resolved, Metric):
        return resolved.bind(rows)
    outputs = rows.outputs
    values = outputs.votes if input_kind(resolved) == "votes" else outputs.probabilities
    return _core.Objective(resolved, values, rows.truth)


def evaluate(
    X: Any,
    y: ArrayLike,
    objective: Objective,
    *,
    member_weight: ArrayLike | None = None,
    sample_weight: ArrayLike | None = None,
    classes: ArrayLike | None = None,
) -> float:
    """The objective's value for one ensemble: all the members, or those that `member_weight` keeps.

    `member_weight` may be a selector's `weights_` or `support_`. The other arguments are those of
    a selector's `fit`.
    """
    rows = encode_labelled(X, y, sample_weight, classes)
    weights = check_weights("member_weight", member_weight, rows.outputs.n_members)
    return bind(objective, rows).value(
        np.ones(rows.outputs.n_members) if weights is None else weights
    )
