"""Choosing among selectors and rules by cross-validation on out-of-sample outputs."""

import warnings
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._context import FitContext
from pyeoc._saved import saved_as
from pyeoc._scores import SCORES, Score
from pyeoc._validation import Validation
from pyeoc.ensemble.candidates import Candidate
from pyeoc.ensemble.stages import Floats, Selection, select
from pyeoc.ensemble.thresholds import decide, tune_thresholds
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection import WeakEnsembleWarning
from pyeoc.splitting import make_folds, sample_rows

_FOLDS = 4
_MAX_VALUES = 4_000_000
# Rows shape each other's leave-one-out outputs, so a selection that fits its own rows by chance
# does a little too well on the test fold too. On random labels it is this share of the gap.
_OPTIMISM_PER_GAP = 0.25
_MIN_ROWS, _MAX_ROWS = 2000, 40_000


@dataclass
class Choice:
    """What "auto" chose, and why.

    Attributes
    ----------
    reason : str
        The choice in a sentence.
    accuracy, standard_error : float
        Measured on rows that took no part in the choices that were tested on them. NaN if there
        were too few rows.
    trials : dict
        Each candidate's cross-validated accuracy.
    n_rows : int
        The rows behind `accuracy`.
    scoring : str
        The name of the score that made the choice.
    scores : dict
        Each candidate's cross-validated score.
    score : float
        The cross-validated score of the whole ensemble, its choice included.
    best_member : str
        The member with the best score on its own.
    best_member_score : float
        That score.

    Examples
    --------
    >>> from pyeoc import EnsembleClassifier
    >>> outputs = {"sure": [0.1, 0.9] * 20, "lost": [0.5, 0.5] * 20}
    >>> EnsembleClassifier("precomputed").fit(outputs, [0, 1] * 20).choice_.best_member
    'sure'
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    reason: str
    accuracy: float = np.nan
    standard_error: float = np.nan
    trials: dict[str, float] = field(default_factory=dict)
    n_rows: int = 0
    scoring: str = "accuracy"
    scores: dict[str, float] = field(default_factory=dict)
    score: float = np.nan
    best_member: str = ""
    best_member_score: float = np.nan


@dataclass(frozen=True)
class Chosen:
    """The winner, and the probabilities that the whole procedure gives each row it has not seen.

    `optimism` is how much their accuracy would overstate that of many leave-one-out members.
    """

    candidate: Candidate
    proba: Floats | None
    choice: Choice
    optimism: float = 0.0


def choose(
    candidates: list[Candidate],
    rows: LabelledOutputs,
    own_weights: Floats,
    score: Score,
    context: FitContext,
) -> Chosen:
    """The first candidate, unless another clearly beats it."""
    positions, sample = choosing_sample(rows)
    if len(positions) < 2 or (sample.groups is not None and not np.ptp(sample.groups)):
        reason = f"Used {candidates[0].name}: there were too few rows to validate anything."
        return Chosen(candidates[0], None, Choice(reason, scoring=score.name))

    probas, gaps = _cross_validate(candidates, sample, own_weights, context)
    target, weights = sample.target, sample.weights
    labels = [decide(p, tune_thresholds(score, target, p, weights)) for p in probas]
    validation = Validation.of_score(score, target, probas, weights, sample.groups, labels)
    winner = validation.winner()

    proba = np.empty((len(rows.target), rows.outputs.n_classes))
    # Each row is answered by the candidate that the other rows would have chosen.
    proba[positions] = np.array(probas)[validation.nested_winners(), np.arange(len(target))]
    if len(others := np.setdiff1d(np.arange(len(proba)), positions, assume_unique=True)):
        selection = _select_quietly(candidates[winner], own_weights, sample)
        rule = selection.fit_rule(candidates[winner].fusion.stage, sample)
        proba[others] = selection.predict_proba(rule, rows.outputs.take_samples(others))

    names = [candidate.name for candidate in candidates[: len(probas)]]
    accuracies = [SCORES["accuracy"].function(target, codes, weights) for codes in labels]
    scores = dict(zip(names, score.as_loss(validation.means).tolist(), strict=True))
    choice = Choice(
        _explain(scores, winner, score.name),
        trials=dict(zip(names, accuracies, strict=True)),
        scoring=score.name,
        scores=scores,
    )
    return Chosen(candidates[winner], proba, choice, _OPTIMISM_PER_GAP * max(gaps[winner], 0))


def choosing_sample(rows: LabelledOutputs) -> tuple[NDArray[np.intp], LabelledOutputs]:
    """The positions of as many rows of some weight as a choice needs, and those rows."""
    affordable = _MAX_VALUES // (rows.outputs.n_members * rows.outputs.n_classes)
    size = int(np.clip(affordable, _MIN_ROWS, _MAX_ROWS))
    rng = np.random.RandomState(0)
    positions, weights = sample_rows(rows.target, size, rng, rows.weights, rows.groups)
    if positions is None:
        if weights is None:
            return np.arange(len(rows.target)), rows
        positions, weights = np.flatnonzero(weights), weights[weights > 0]
    sample = rows.take(positions)
    sample.weights = weights
    return positions, sample


def _cross_validate(
    candidates: list[Candidate], rows: LabelledOutputs, own_weights: Floats, context: FitContext
) -> tuple[list[Floats], list[float]]:
    """The out-of-fold probabilities of the first candidate, and of others while time lasts.

    Also the gap between each one's accuracy on its training rows and on the test folds.
    """
    accuracy = SCORES["accuracy"]
    folds = make_folds(_FOLDS, None, rows.target, rows.groups)
    parts = [(rows.take(train), rows.outputs.take_samples(test), test) for train, test in folds]
    selections: dict[tuple[str, int], Selection] = {}
    probas: list[Floats] = []
    gaps: list[float] = []
    for candidate in candidates:
        proba, seen_accuracy = np.empty((len(rows.target), rows.outputs.n_classes)), 0.0
        for fold, (training, outputs, test) in enumerate(parts):
            if probas and context.expired:
                return probas, gaps
            if (key := (candidate.selector.name, fold)) not in selections:
                selections[key] = _select_quietly(candidate, own_weights, training)
            rule = selections[key].fit_rule(candidate.fusion.stage, training)
            proba[test] = selections[key].predict_proba(rule, outputs)
            seen = selections[key].predict_proba(rule, training.outputs)
            seen_accuracy += accuracy(training.target, seen, training.weights) / len(parts)
        probas.append(proba)
        gaps.append(seen_accuracy - accuracy(rows.target, proba, rows.weights))
    return probas, gaps


def _select_quietly(candidate: Candidate, own_weights: Floats, rows: LabelledOutputs) -> Selection:
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", WeakEnsembleWarning)
        return select(candidate.selector.stage, own_weights, rows)


def _explain(scores: dict[str, float], winner: int, scoring: str) -> str:
    if len(scores) == 1:
        return f"Used {next(iter(scores))}, on the members' out-of-sample outputs."
    shown = [f"{name} ({value:.4g})" for name, value in scores.items()]
    if winner:
        return f"Chose {shown[winner]}: by cross-validated {scoring} it clearly beat {shown[0]}."
    return (
        f"Kept {shown[0]}: by cross-validated {scoring} it was not clearly beaten by "
        f"{', '.join(shown[1:])}."
    )
