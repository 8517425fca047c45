"""Choosing among selectors and rules by cross-validation on out-of-sample outputs."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone

from pyeoc.fusion import FixedRule
from pyeoc.outputs import Outputs, encode_known
from pyeoc.selection import WeakEnsembleWarning, evaluate
from pyeoc.splitting.folds import make_folds
from pyeoc.splitting.groups import encode_groups

_FOLDS = 4
# Standard errors by which a candidate must beat the first. With three rivals that are no better,
# one passes less than one time in twenty.
_CLEAR_MARGIN = 2.2
# Rows vouch for each other's outputs, mostly in mutual pairs, so some of the luck that a selector
# has on its own rows shows again on the test fold. On random labels it is a fifth of what is lost.
_LUCK_KEPT_PER_LUCK_LOST = 0.25


@dataclass(frozen=True)
class Candidate:
    selector: Any
    fusion: Any

    def __str__(self) -> str:
        selector = "all members" if self.selector is None else type(self.selector).__name__
        averages = type(self.fusion) is FixedRule and self.fusion.rule == "sum"
        return f"{selector} + {'average' if averages else type(self.fusion).__name__}"


@dataclass
class Choice:
    """What "auto" chose, and why.

    Attributes
    ----------
    reason : str
    accuracy, standard_error : float
        Measured on rows that took no part in the choices that were tested on them. NaN if there
        were too few rows.
    trials : dict
        Each candidate's cross-validated accuracy.
    n_rows : int
        The rows behind these figures.
    """

    reason: str
    accuracy: float
    standard_error: float
    trials: dict[str, float]
    n_rows: int


@dataclass(frozen=True)
class Evidence:
    """Out-of-sample outputs with their labels, weights and groups."""

    outputs: Outputs
    labels: NDArray[Any]
    weights: NDArray[np.float64] | None = None
    groups: ArrayLike | None = None

    def take(self, rows: NDArray[np.intp]) -> "Evidence":
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else np.asarray(self.groups)[rows]
        return Evidence(self.outputs.take_samples(rows), self.labels[rows], weights, groups)

    def options(self) -> dict[str, Any]:
        return {} if self.weights is None else {"sample_weight": self.weights}


def fit_fusion(fusion: Any, evidence: Evidence, member_weights: NDArray[np.float64]) -> Any:
    """A copy of the rule, fitted on the members that have weight."""
    kept = np.flatnonzero(member_weights)
    outputs = evidence.outputs if member_weights.all() else evidence.outputs.take_members(kept)
    uneven = {"member_weight": member_weights[kept]} if np.ptp(member_weights[kept]) else {}
    return clone(fusion).fit(outputs, evidence.labels, **evidence.options(), **uneven)


def choose(
    candidates: list[Candidate], evidence: Evidence, independent: bool
) -> tuple[Candidate, Choice]:
    """The first candidate, unless another clearly beats it.

    Rows are `independent` if none of them helped to make another's outputs.
    """
    if evidence.weights is not None:
        evidence = evidence.take(np.flatnonzero(evidence.weights))
    codes = encode_known(evidence.labels, evidence.outputs.classes, "y")
    groups = encode_groups(evidence.groups, len(codes))
    if groups.max() == 0:
        reason = f"Used {candidates[0]}: there were too few rows to validate anything."
        return candidates[0], Choice(reason, np.nan, np.nan, {}, 0)

    folds = make_folds(_FOLDS, None, codes, groups)
    right = np.empty((len(candidates), len(codes)))
    weights = np.ones(len(codes)) if evidence.weights is None else evidence.weights
    luck_lost = np.zeros(len(candidates))
    for train, test in folds:
        training, testing = evidence.take(train), evidence.take(test)
        for i, (candidate, members) in enumerate(_select_all(candidates, training)):
            right[i, test] = _right(candidate.fusion, members, training, testing)
            if candidate.selector is not None and not independent:
                own, new = (_average_accuracy(members, rows) for rows in (training, testing))
                luck_lost[i] += (own - new) * weights[test].sum() / weights.sum()
    right -= _LUCK_KEPT_PER_LUCK_LOST * luck_lost.clip(min=0)[:, None]
    # Copies of a row are one piece of evidence. A few large groups are too few to judge spread by.
    units = groups if groups.max() >= 30 else np.arange(len(codes))

    # Each fold is scored with the candidate that the other folds would have chosen.
    honest = np.empty(len(codes))
    for train, test in folds:
        honest[test] = right[_winner(right[:, train], weights[train], units[train]), test]
    winner = _winner(right, weights, units)
    trials = {str(c): _mean(r, weights, units)[0] for c, r in zip(candidates, right, strict=True)}
    accuracy, error = _mean(honest, weights, units)
    reason = _explain(list(trials.items()), winner)
    return candidates[winner], Choice(reason, max(accuracy, 0.0), error, trials, len(codes))


def _select_all(
    candidates: list[Candidate], train: Evidence
) -> Iterator[tuple[Candidate, NDArray[np.float64]]]:
    """Each candidate with its members' weights. A selector that several share is fitted once."""
    selected = {id(None): np.ones(train.outputs.n_members)}
    for candidate in candidates:
        if id(candidate.selector) not in selected:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", WeakEnsembleWarning)
                selector = clone(candidate.selector)
                selector.fit(train.outputs, train.labels, **train.options())
            selected[id(candidate.selector)] = selector.weights_
        yield candidate, selected[id(candidate.selector)]


def _right(
    fusion: Any, members: NDArray[np.float64], train: Evidence, test: Evidence
) -> NDArray[np.bool_]:
    # Calibrating changes no decision, so it need not be paid for here.
    rule = FixedRule(fusion.rule) if isinstance(fusion, FixedRule) else fusion
    kept = test.outputs.take_members(np.flatnonzero(members))
    return fit_fusion(rule, train, members).predict(kept) == test.labels


def _average_accuracy(members: NDArray[np.float64], rows: Evidence) -> float:
    options = rows.options() | {"member_weight": members}
    return 1 - evaluate(rows.outputs, rows.labels, "error", **options)


def _mean(values: NDArray[Any], weights: NDArray[Any], units: NDArray[Any]) -> tuple[float, float]:
    """A weighted mean and its standard error, with each unit's rows taken together."""
    shares = weights / weights.sum()
    mean = float((shares * values).sum())
    return mean, float(np.sqrt((np.bincount(units, shares * (values - mean)) ** 2).sum()))


def _winner(right: NDArray[Any], weights: NDArray[Any], units: NDArray[Any]) -> int:
    gains = [_mean(row - right[0], weights, units) for row in right]
    return int(np.argmax([gain if gain > _CLEAR_MARGIN * error else 0 for gain, error in gains]))


def _explain(trials: list[tuple[str, float]], winner: int) -> str:
    shown = [f"{name} ({accuracy:.1%})" for name, accuracy in trials]
    if len(trials) == 1:
        return f"Used {trials[0][0]}, on the members' out-of-sample outputs."
    if winner:
        return f"Chose {shown[winner]}: in cross-validation it clearly beat {shown[0]}."
    return (
        f"Kept {shown[0]}: in cross-validation it was not clearly beaten by {', '.join(shown[1:])}."
    )
