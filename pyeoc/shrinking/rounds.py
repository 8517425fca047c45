"""Reweighting a booster's rounds by cross-validation, so that its overfitting is not passed on."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator
from sklearn.feature_selection import SelectorMixin
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from pyeoc._estimators import clone_model, peel, seeds_from, set_seeds
from pyeoc._log_odds import fit_weights, floored_logs, softmax, with_first_class
from pyeoc._rows import take_rows
from pyeoc._types import Floats
from pyeoc.outputs import Codes
from pyeoc.shrinking.imported import ImportedModel, Rows, transformed
from pyeoc.shrinking.importing import find_importer
from pyeoc.shrinking.teacher import Teacher
from pyeoc.splitting import find_dependence
from pyeoc.splitting.folds import deal_groups
from pyeoc.trees import AdditiveTrees

# The booster becomes a weighted sum of its stages: itself after these fractions of its rounds.
_STAGES = np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])
# The ridge that draws the weights toward the whole booster.
_PENALTY = 10.0
_N_FOLDS = 5
# No more folds are trained once so many rows have been held out.
_ENOUGH_ROWS = 4000
# A copy's starting log odds are read off its probabilities for so many rows.
_IMPORTED_ROWS = 100
# A class's mean probability may miss its frequency by this fraction, in a model without weights.
_MAX_BIAS = 0.1


def reweighted(
    teacher: Teacher, steps: list[Any], X: Rows, codes: Codes, rng: np.random.RandomState
) -> Teacher:
    """The teacher with the weights under which copies of its booster do best on held-out rows.

    It stays as it is if the copies say nothing about the booster: if that was trained with weights,
    on other rows or labels, or with settings that it no longer shows. X goes through `steps`.
    """
    found = find_dependence(X, codes)
    # Steps that have seen the held-out labels would give them away, so each copy refits those.
    n_fixed = next((i for i, step in enumerate(steps) if _reads_labels(step)), len(steps))
    X, steps = transformed(steps[:n_fixed], X), steps[n_fixed:]
    model, max_rows = teacher.imported.after(steps), teacher.rows.shape[0]
    shuffled = rng.permutation(len(codes))
    sample = shuffled[:max_rows]
    # Rows that were made from other rows, as by SMOTE, leak however the folds are drawn.
    if found.weights is not None or _is_weighted(model, take_rows(X, sample), codes[sample]):
        return teacher
    seeds = seeds_from(rng)
    folds = _deal_folds(codes, found.groups, next(seeds))
    scores, held_out, are_alike = [], [], []
    for fold in np.unique(folds[folds >= 0]):
        train, is_held_out = np.flatnonzero(folds != fold), folds[shuffled] == fold
        unseen, seen = shuffled[is_held_out][:max_rows], shuffled[~is_held_out][:max_rows]
        pipeline = set_seeds(make_pipeline(*clone_model([*steps, model.unfitted])), seeds)
        copy = _imported(pipeline.fit(take_rows(X, train), codes[train]), take_rows(X, seen))
        try:
            scores.append(_staged_scores(copy, take_rows(X, unseen)))
        except ValueError:
            # An encoder that was refitted refuses a level that only the held-out rows have.
            return teacher
        held_out.append(codes[unseen])
        # The copy must fit its training rows about as closely as the model does.
        own, on_seen, on_unseen = (
            _log_loss(judged, take_rows(X, rows), codes[rows])
            for judged, rows in [(model, seen), (copy, seen), (copy, unseen)]
        )
        are_alike.append(abs(own - on_seen) < (on_unseen - on_seen) / 2)
        if sum(map(len, held_out)) >= _ENOUGH_ROWS:
            break
    if 2 * sum(are_alike) <= len(are_alike):
        return teacher
    return replace(teacher, trees=_blended(teacher.trees, np.vstack(scores), np.hstack(held_out)))


def _blended(trees: AdditiveTrees, scores: Floats, codes: Codes) -> AdditiveTrees:
    """The weighted sum of the trees' stages that suits the copies' staged `scores`."""
    weights, intercepts = fit_weights(scores, codes, None, 1.0 * (_STAGES == 1), _PENALTY)
    factors = (np.arange(trees.n_trees)[:, None] < _stage_sizes(trees)) @ weights
    shift = np.diff(intercepts) if trees.n_outputs == 1 else intercepts
    values = trees.values * factors.repeat(np.diff(trees.leaf_starts))[:, None]
    return replace(trees, base=weights.sum() * trees.base + shift, values=values)


def _reads_labels(step: Any) -> bool:
    """Whether a transformer, or one inside it, selects features or needs the labels."""
    parts = [step, *step.get_params().values()] if isinstance(step, BaseEstimator) else []
    return any(
        isinstance(part, SelectorMixin) or get_tags(part).target_tags.required
        for part in parts
        if isinstance(part, BaseEstimator)
    )


def _deal_folds(codes: Codes, groups: NDArray[Any] | None, seed: int) -> NDArray[np.intp]:
    """Each row's fold. Every copy must see every class, so a class within one fold gets -1."""
    folds = deal_groups(codes, groups, _N_FOLDS, seed)
    occurs = np.zeros((codes.max() + 1, _N_FOLDS), bool)
    occurs[codes, folds] = True
    return np.where(occurs.sum(axis=1)[codes] > 1, folds, -1)


def _imported(pipeline: Any, X: Rows) -> ImportedModel:
    steps, booster = peel(pipeline)
    rows = transformed(steps, take_rows(X, slice(_IMPORTED_ROWS)))
    return find_importer(booster)(booster, rows).after(steps)


def _is_weighted(model: ImportedModel, X: Rows, codes: Codes) -> bool:
    """Whether the model has class weights, or expects a class more or less often than it occurs."""
    given = model.unfitted.get_params()
    if given.get("class_weight") or given.get("is_unbalance"):
        return True
    if given.get("scale_pos_weight") not in (None, 1):
        return True
    expected = _probabilities(model, X).sum(axis=0)
    counts = np.bincount(codes, minlength=len(expected))
    return not (counts.all() and np.allclose(expected, counts, rtol=_MAX_BIAS, atol=1))


def _probabilities(model: ImportedModel, X: Rows) -> Floats:
    return softmax(with_first_class(model.trees.raw_scores(model.read(X))))


def _log_loss(model: ImportedModel, X: Rows, codes: Codes) -> float:
    return -float(floored_logs(_probabilities(model, X))[np.arange(len(codes)), codes].mean())


def _staged_scores(model: ImportedModel, X: Rows) -> Floats:
    """The log odds, of shape (samples, stages, classes)."""
    rows, trees = model.read(X), model.trees
    stages = (trees.take(np.arange(size)).raw_scores(rows) for size in _stage_sizes(trees))
    return np.stack([with_first_class(scores) for scores in stages], axis=1)


def _stage_sizes(trees: AdditiveTrees) -> NDArray[np.intp]:
    """The number of trees in each stage. A round has a tree for each output."""
    return np.ceil(_STAGES * trees.n_trees / trees.n_outputs).astype(np.intp) * trees.n_outputs
