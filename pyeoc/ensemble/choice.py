"""Choosing among selectors and rules by cross-validation on out-of-sample outputs."""

import warnings
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import ClassVar

import numpy as np

from pyeoc import _core
from pyeoc._context import FitContext
from pyeoc._progress import Shown, tracked
from pyeoc._saved import saved_as
from pyeoc._scores import SCORES
from pyeoc._types import Floats
from pyeoc._validation import Validation
from pyeoc.ensemble.candidates import Candidate
from pyeoc.ensemble.criterion import Criterion
from pyeoc.ensemble.stages import Blend, Selection, select
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection import WeakEnsembleWarning
from pyeoc.splitting import make_folds

_FOLDS = 4
# Rows shape each other's leave-one-out outputs, so a selection that fits its own rows by chance
# does a little too well on the test fold too. On random labels, that excess is this fraction of the
# gap between the accuracy on the training folds and on the test fold.
_OPTIMISM_PER_GAP = 0.25
_BYTES_PER_SAMPLED_OUTPUT, _BYTES_PER_ROW_AND_CLASS = 60, 24
_ACCURACY = SCORES["accuracy"]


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

    `optimism` is how much their accuracy overstates that on new rows.
    """

    candidate: Candidate
    proba: Floats | None
    choice: Choice
    optimism: float = 0.0


def choose(
    candidates: list[Candidate],
    rows: LabelledOutputs,
    own_weights: Floats,
    criterion: Criterion,
    discounts: bool,
) -> Chosen:
    """The first candidate, unless another clearly beats it. `discounts` measures the optimism."""
    sample, score = criterion.rows, criterion.quick_score
    target, weights, groups = sample.target, sample.weights, sample.groups
    if len(target) < 2 or (groups is not None and not np.ptp(groups)):
        reason = f"Used {candidates[0].name}: there were too few rows to validate anything."
        return Chosen(candidates[0], None, Choice(reason, scoring=score.name))

    need = _BYTES_PER_SAMPLED_OUTPUT * sample.outputs.probabilities.size
    need += _BYTES_PER_ROW_AND_CLASS * len(rows.target) * rows.outputs.n_classes
    _core.require_memory(need, "Blending the members' outputs")

    folds = make_folds(_FOLDS, None, target, groups)
    trainings = [sample.take(train) for train, _ in folds]
    tests = [sample.outputs.take_samples(test) for _, test in folds]
    in_row_order = np.concatenate([test for _, test in folds]).argsort()
    fitted = list(_fit_on_folds(candidates, trainings, own_weights, criterion))
    probas = [np.vstack([*map(Blend.predict_proba, own, tests)])[in_row_order] for own in fitted]
    labels = [criterion.labels(proba) for proba in probas]
    validation = Validation.of_score(score, target, probas, weights, groups, labels)
    winner = validation.winner()

    proba = np.empty((len(rows.target), rows.outputs.n_classes))
    # Each row is answered by the candidate that the other rows would have chosen.
    proba[criterion.positions] = np.array(probas)[
        validation.nested_winners(), np.arange(len(target))
    ]
    if len(others := np.delete(np.arange(len(proba)), criterion.positions)):
        selection = _try_selector(candidates[winner], own_weights, sample, criterion.context)
        blend = selection.fit_rule(candidates[winner].fusion.stage, sample)
        for batch in np.array_split(others, 1 + len(others) // len(target)):
            proba[batch] = blend.predict_proba(rows.outputs.take_samples(batch))

    names = [candidate.name for candidate in candidates[: len(fitted)]]
    accuracies = [_ACCURACY.function(target, codes, weights) for codes in labels]
    scores = dict(zip(names, score.as_loss(validation.means).tolist(), strict=True))
    choice = Choice(
        _explain(names, winner, score.name),
        trials=dict(zip(names, accuracies, strict=True)),
        scoring=score.name,
        scores=scores,
    )
    gap = 0.0
    if discounts:
        seen = np.mean([*map(_accuracy_on, fitted[winner], trainings)])
        gap = max(float(seen) - _ACCURACY(target, probas[winner], weights), 0)
    return Chosen(candidates[winner], proba, choice, _OPTIMISM_PER_GAP * gap)


def _fit_on_folds(
    candidates: list[Candidate],
    trainings: list[LabelledOutputs],
    own_weights: Floats,
    criterion: Criterion,
) -> Iterator[list[Blend]]:
    """The first candidate fitted on each fold's training rows, and the others while time lasts."""
    selections: dict[tuple[str, int], Selection] = {}
    for candidate in tracked(candidates, len(candidates), "Choosing", criterion.context.progress):
        blends = []
        for fold, training in enumerate(trainings):
            if candidate is not candidates[0] and criterion.context.expired:
                return
            if (key := (candidate.selector.name, fold)) not in selections:
                selections[key] = _try_selector(candidate, own_weights, training, criterion.context)
            blends.append(selections[key].fit_rule(candidate.fusion.stage, training))
        yield blends


def _accuracy_on(blend: Blend, rows: LabelledOutputs) -> float:
    return _ACCURACY(rows.target, blend.predict_proba(rows.outputs), rows.weights)


def _try_selector(
    candidate: Candidate, own_weights: Floats, rows: LabelledOutputs, context: FitContext
) -> Selection:
    """Only a slow search shows its progress, and only the final selection may warn."""
    shown: Shown = "auto" if context.progress else False
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", WeakEnsembleWarning)
        return select(candidate.selector.stage, own_weights, rows, progress=shown)


def _explain(names: list[str], winner: int, scoring: str) -> str:
    if len(names) == 1:
        return f"Used {names[0]}, which was the only candidate."
    if winner:
        return f"Chose {names[winner]}: by cross-validated {scoring} it clearly beat {names[0]}."
    return (
        f"Kept {names[0]}: by cross-validated {scoring} it was not clearly beaten by another "
        "candidate."
    )
