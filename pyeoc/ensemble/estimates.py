"""What a fit measures on rows that were held out."""

from dataclasses import dataclass, replace
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._intervals import estimate_proportion
from pyeoc._saved import saved_as
from pyeoc._scores import SCORES, Floats, Score, all_scores, majority_baseline
from pyeoc.ensemble.choice import Choice, choosing_sample
from pyeoc.ensemble.class_weights import reweighted
from pyeoc.ensemble.thresholds import decide, decide_out_of_fold, tune_thresholds
from pyeoc.outputs import LabelledOutputs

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
    choice: Choice,
    proba: Floats,
    rows: LabelledOutputs,
    score: Score,
    class_factors: Floats | None,
    families: list[str],
    optimism: float,
) -> Evaluation:
    """Score the out-of-fold probabilities of the ensemble, and those of its members."""
    proba = reweighted(proba, class_factors)
    used = slice(None) if rows.weights is None else rows.weights > 0
    target, answers = rows.target[used], proba[used]
    weights = None if rows.weights is None else rows.weights[used]
    groups = None if rows.groups is None else rows.groups[used]
    # Thresholds that ignored the class weights would undo them.
    costs = weights
    if class_factors is not None:
        costs = np.maximum(class_factors, 1e-9)[target] * (1 if weights is None else weights)
    predicted = decide_out_of_fold(score, target, answers, costs, groups)
    scores = all_scores(target, answers, weights, predicted)
    scores[score.name] = score(target, answers, weights, predicted)
    scores["accuracy"] = max(scores["accuracy"] - optimism, 0.0)
    accuracy = estimate_proportion(predicted == target, weights, groups)

    members = _score_members(choosing_sample(rows)[1], score, families)
    best = int(rows.outputs.member_names.index(members[0]["best_member"]))
    alone = rows.outputs.take_members([best]).probabilities[used, 0].astype(np.float64)
    choice = replace(
        choice,
        accuracy=scores["accuracy"],
        standard_error=accuracy.error,
        n_rows=len(target),
        score=scores[score.name],
        best_member=members[0]["best_member"],
        best_member_score=score(
            target, alone, weights, _tuned_labels(score, target, alone, weights)
        ),
    )
    estimates = Estimates(scores, majority_baseline(target, weights), members)
    return Evaluation(proba, tune_thresholds(score, target, answers, costs), choice, estimates)


def _score_members(
    rows: LabelledOutputs, score: Score, families: list[str]
) -> list[dict[str, Any]]:
    """Each family's best member and its scores, from the best family to the worst."""
    target, weights = rows.target, rows.weights
    probas = rows.outputs.probabilities.transpose(1, 0, 2).astype(np.float64, order="C")
    labels = [_tuned_labels(score, target, proba, weights) for proba in probas]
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


def _tuned_labels(score: Score, target: Any, proba: Floats, weights: Any) -> NDArray[np.intp]:
    return decide(proba, tune_thresholds(score, target, proba, weights))
