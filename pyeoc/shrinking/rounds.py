"""Reweighting a booster's rounds by cross-validation, so that its overfitting is not passed on."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from pyeoc._estimators import clone_model, seeds_from, set_seeds
from pyeoc._log_odds import Floats, fit_weights, floored_logs, softmax, with_first_class
from pyeoc._rows import take_rows
from pyeoc.outputs import Codes
from pyeoc.shrinking.imported import ImportedModel, Rows
from pyeoc.shrinking.importing import find_importer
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
    trees: AdditiveTrees,
    model: ImportedModel,
    X: Rows,
    codes: Codes,
    max_rows: int,
    rng: np.random.RandomState,
) -> AdditiveTrees:
    """The model's `trees`, with the weights under which copies of it do best on held-out rows.

    They stay as they are if the copies say nothing about the model: if it was trained with weights,
    on other rows or labels, or with settings that it no longer shows. X is the model's own input,
    of which at most `max_rows` are predicted at once.
    """
    shuffled = rng.permutation(len(codes))
    sample = shuffled[:max_rows]
    if _is_weighted(model, take_rows(X, sample), codes[sample]):
        return trees
    seeds = seeds_from(rng)
    folds = deal_groups(codes, None, _N_FOLDS, next(seeds))
    # Every copy must see every class.
    folds[np.bincount(codes)[codes] == 1] = -1
    scores, held_out, are_alike = [], [], []
    for fold in np.unique(folds[folds >= 0]):
        train = np.flatnonzero(folds != fold)
        estimator = set_seeds(clone_model(model.unfitted), seeds)
        estimator.fit(take_rows(X, train), codes[train])
        is_held_out = folds[shuffled] == fold
        unseen, seen = shuffled[is_held_out][:max_rows], shuffled[~is_held_out][:max_rows]
        copy = find_importer(estimator)(estimator, take_rows(X, seen[:_IMPORTED_ROWS]))
        scores.append(_staged_scores(copy, take_rows(X, unseen)))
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
        return trees
    prior = (_STAGES == 1).astype(np.float64)
    weights, intercepts = fit_weights(np.vstack(scores), np.hstack(held_out), None, prior, _PENALTY)
    factors = (np.arange(trees.n_trees)[:, None] < _stage_sizes(trees)) @ weights
    shift = np.diff(intercepts) if trees.n_outputs == 1 else intercepts
    values = trees.values * factors.repeat(np.diff(trees.leaf_starts))[:, None]
    return replace(trees, base=weights.sum() * trees.base + shift, values=values)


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
