"""What a fit measures on rows that were held out."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._intervals import estimate_proportion
from pyeoc._progress import tracked
from pyeoc._saved import saved_as
from pyeoc._scores import SCORES, all_scores, majority_baseline
from pyeoc._types import Floats, Integers
from pyeoc.ensemble.choice import Choice, Chosen
from pyeoc.ensemble.class_weights import reweighted
from pyeoc.ensemble.criterion import Criterion
from pyeoc.ensemble.thresholds import decide
from pyeoc.outputs import LabelledOutputs
from pyeoc.splitting import make_folds

_FOLDS = 4
_REPORTED = ("log_loss", "roc_auc", "accuracy", "balanced_accuracy")


@dataclass(frozen=True, eq=False)
class Estimates:
    """The ensemble's out-of-fold scores and each family's, and the accuracy of guessing."""

    _saved: ClassVar[dict[str, str]] = saved_as()

    scores: dict[str, float]
    baseline: float
    families: list[dict[str, Any]]


@dataclass(frozen=True)
class Evaluation:
    proba: Floats
    thresholds: Floats | None
    choice: Choice
    estimates: Estimates


def evaluate(
    chosen: Chosen,
    rows: LabelledOutputs,
    criterion: Criterion,
    class_factors: Floats | None,
    families: list[str],
) -> Evaluation | None:
    """Score the ensemble's out-of-fold probabilities, if it has any, and those of its members."""
    if chosen.proba is None:
        return None
    score, proba = criterion.score, reweighted(chosen.proba, class_factors)
    used = slice(None) if rows.weights is None else rows.weights > 0
    target, answers = rows.target[used], proba[used]
    weights = None if rows.weights is None else rows.weights[used]
    groups = None if rows.groups is None else rows.groups[used]
    # Thresholds that ignored the class weights would undo them.
    costs = weights
    if class_factors is not None:
        costs = np.maximum(class_factors, 1e-9)[target] * (1 if weights is None else weights)
    thresholds = criterion.thresholds(target, answers, costs)
    if thresholds is None:
        predicted = decide(answers, None)
    else:
        predicted = _decide_out_of_fold(criterion, target, answers, costs, groups)
    scores = all_scores(target, answers, weights, predicted)
    scores[score.name] = score(target, answers, weights, predicted)
    scores["accuracy"] = max(scores["accuracy"] - chosen.optimism, 0.0)

    members = _score_members(criterion, families)
    best = rows.outputs.member_names.index(members[0]["best_member"])
    alone = rows.outputs.take_members([best]).probabilities[:, 0]
    labels = decide(alone[used], criterion.rough_thresholds(alone[criterion.positions]))
    choice = replace(
        chosen.choice,
        accuracy=scores["accuracy"],
        standard_error=estimate_proportion(predicted == target, weights, groups).error,
        n_rows=len(target),
        score=scores[score.name],
        best_member=members[0]["best_member"],
        best_member_score=score(target, alone[used], weights, labels),
    )
    estimates = Estimates(scores, majority_baseline(target, weights), members)
    return Evaluation(proba, thresholds, choice, estimates)


def _score_members(criterion: Criterion, families: list[str]) -> list[dict[str, Any]]:
    """Each family's best member and its scores, from the best family to the worst."""
    rows, score = criterion.rows, criterion.quick_score
    target, weights = rows.target, rows.weights
    # Widened to float64, the rows would no longer sum to 1 as closely as a metric function expects.
    probas = np.ascontiguousarray(rows.outputs.probabilities.transpose(1, 0, 2))
    shown = tracked(probas, len(probas), "Scoring members", criterion.context.progress)
    labels = [criterion.labels(proba) for proba in shown]
    values = [score(target, p, weights, codes) for p, codes in zip(probas, labels, strict=True)]
    table: dict[str, dict[str, Any]] = {}
    for i in np.argsort(score.as_loss(np.array(values)), kind="stable"):
        if families[i] not in table:
            others = [name for name in _REPORTED if name != score.name]
            table[families[i]] = {
                "family": families[i],
                "best_member": rows.outputs.member_names[i],
                score.name: values[i],
                **{name: SCORES[name](target, probas[i], weights, labels[i]) for name in others},
            }
    return list(table.values())


def _decide_out_of_fold(
    criterion: Criterion,
    target: Integers,
    proba: Floats,
    weights: Floats | None,
    groups: Integers | None,
) -> NDArray[np.intp]:
    """Each row's class, by thresholds that were tuned on the other folds."""
    predicted = decide(proba, None)
    folds = make_folds(_FOLDS, None, target, groups)
    for train, test in tracked(folds, len(folds), "Tuning thresholds", criterion.context.progress):
        own = None if weights is None else weights[train]
        predicted[test] = decide(
            proba[test], criterion.thresholds(target[train], proba[train], own)
        )
    return predicted
