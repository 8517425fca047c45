"""Running a plan: train the pool, choose, and fit the selector and the rule."""

import warnings
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pyeoc._estimators import clone_model
from pyeoc._scores import get_score
from pyeoc._types import Floats
from pyeoc.ensemble.candidates import Candidate
from pyeoc.ensemble.cautions import about_predictions, about_scoring
from pyeoc.ensemble.choice import choose
from pyeoc.ensemble.class_weights import class_factors
from pyeoc.ensemble.criterion import Criterion
from pyeoc.ensemble.estimates import Evaluation, evaluate
from pyeoc.ensemble.importances import Probes
from pyeoc.ensemble.plan import Plan
from pyeoc.ensemble.stages import Blend, Selection, select
from pyeoc.ensemble.training_rows import TrainingRows
from pyeoc.fusion import capability
from pyeoc.outputs import LabelledOutputs, align_rows, encode_fitted
from pyeoc.outputs.labelled import encode_more
from pyeoc.pools import Pool
from pyeoc.splitting import refuse_repeated_rows

_MAX_CAUTIONS = 3


def run_plan(plan: Plan, rows: TrainingRows, X_val: Any, y_val: ArrayLike | None) -> dict[str, Any]:
    """The fitted attributes of an `EnsembleClassifier`."""
    _check_before_training(plan, rows, X_val, y_val)
    notes = rows.notes + _warn(about_scoring(plan.scoring, rows))
    training = _train_pool(plan, rows, has_validation=X_val is not None)
    pool, classes = plan.pool, rows.classes
    factors = class_factors(plan.class_weight, classes, rows.target, rows.weights)
    validation = None
    if X_val is not None:
        X_val, y_val = align_rows(X_val, y_val)[:2]
        outputs = pool.outputs(X_val, plan.kind)
        like = encode_fitted(outputs, classes, outputs.n_members)
        validation = encode_more(like, like, y_val)

    fitted: dict[str, Any] = {"choice_": None, "estimates_": None, "thresholds_": None}
    candidate, evaluation = plan.fixed, None
    if candidate is None:
        assert training is not None
        criterion = Criterion.on(training, plan.scoring, plan.context)
        candidates = plan.candidates(training.outputs)
        chosen = choose(candidates, training, _own_weights(pool), criterion, plan.discounts)
        candidate, fitted["choice_"] = chosen.candidate, chosen.choice
        evaluation = evaluate(chosen, training, criterion, factors, _families(pool))
    blend = _fit_stages(plan, candidate, classes, training, validation)
    selection = blend.selection
    if evaluation is not None:
        fitted |= _reports(evaluation, rows, pool, selection.weights)
        if not pool.reads_features:
            members = evaluation.estimates.families
            notes += _warn(about_predictions(members, evaluation.choice.n_rows))
    kept = selection.weights > 0
    return fitted | {
        "classes_": classes,
        "member_names_": list(pool.member_names_),
        "support_": kept,
        "weights_": selection.weights,
        "pool_": pool if kept.all() else pool.subset(kept),
        "selector_": selection.selector,
        "fusion_": blend.rule,
        "class_weight_": factors,
        "notes_": [*notes, *getattr(pool, "notes_", [])],
        "_probes": Probes.draw(rows.X, rows.target, rows.weights) if pool.reads_features else None,
    }


def _check_before_training(plan: Plan, rows: TrainingRows, X_val: Any, y_val: Any) -> None:
    """These mistakes would otherwise come to light only after the wait."""
    if (X_val is None) != (y_val is None):
        raise ValueError("X_val and y_val must be given together.")
    get_score(plan.scoring, rows.classes)
    # Fitted members may know further classes, which the weights may name.
    if not plan.pool.prefitted:
        class_factors(plan.class_weight, rows.classes, rows.target, rows.weights)
    if X_val is not None and plan.pool.reads_features:
        refuse_repeated_rows(rows.X, X_val)


def _warn(cautions: Iterable[str]) -> list[str]:
    """The first few, which are also given as a warning at the user's call."""
    first = list(cautions)[:_MAX_CAUTIONS]
    if first:
        warnings.warn(" ".join(first), UserWarning, stacklevel=4)
    return first


def _train_pool(plan: Plan, rows: TrainingRows, has_validation: bool) -> LabelledOutputs | None:
    """The members' out-of-sample outputs, or None if no stage would learn from them."""
    labels, fixed = rows.classes[rows.target], plan.fixed
    keeps_all = fixed is not None and fixed.selector.stage is None
    if fixed and keeps_all and (has_validation or capability(fixed.fusion.stage, "fit_members")):
        plan.pool.fit(rows.X, labels, sample_weight=rows.weights)
        rows.add_classes(plan.pool.classes_)
        return None
    outputs = plan.pool.fit_outputs(rows.X, labels, plan.kind, rows.groups, rows.weights)
    rows.add_classes(plan.pool.classes_)
    outputs = encode_fitted(outputs, rows.classes, outputs.n_members)
    return LabelledOutputs(outputs, rows.target, rows.weights, rows.groups)


def _fit_stages(
    plan: Plan,
    candidate: Candidate,
    classes: Any,
    training: LabelledOutputs | None,
    validation: LabelledOutputs | None,
) -> Blend:
    selection = Selection(None, _own_weights(plan.pool))
    if training is not None:
        selector, progress = candidate.selector.stage, plan.context.progress
        selection = select(selector, selection.weights, training, validation, progress)
    if rows := validation or training:
        return selection.fit_rule(candidate.fusion.stage, rows)
    names = [plan.pool.member_names_[i] for i in selection.kept]
    rule = clone_model(candidate.fusion.stage)
    return Blend(selection, rule.fit_members(classes, names, selection.member_weight))


def _reports(
    evaluation: Evaluation, rows: TrainingRows, pool: Pool, member_weights: Floats
) -> dict[str, Any]:
    weights, groups = rows.weights, rows.groups
    if len(rows.target) < len(rows.all_target):
        weights = rows.among_all(np.ones(len(rows.target)) if weights is None else weights, 0)
    families, seconds = np.array(_families(pool)), getattr(pool, "family_seconds_", {})
    table = [
        row
        | {"weight": float(member_weights[families == row["family"]].sum())}
        | ({"seconds": seconds[row["family"]]} if seconds else {})
        for row in evaluation.estimates.families
    ]
    return {
        "choice_": evaluation.choice,
        "estimates_": replace(evaluation.estimates, families=table),
        "thresholds_": evaluation.thresholds,
        "oof_proba_": rows.among_all(evaluation.proba, np.nan),
        "oof_labels_": rows.classes[rows.all_target],
        "oof_weights_": weights,
        "oof_groups_": None if groups is None else rows.among_all(groups, 0),
    }


def _own_weights(pool: Pool) -> Floats:
    own = np.ones(len(pool.member_names_)) if pool.member_weight_ is None else pool.member_weight_
    return own / own.sum()


def _families(pool: Pool) -> list[str]:
    return list(getattr(pool, "member_families_", pool.member_names_))
