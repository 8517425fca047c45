"""Reweighting a booster's rounds by cross-validation, so that its overfitting is not passed on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pyeoc._estimators import clone_model, seeds_from, set_seeds
from pyeoc._log_odds import Floats, fit_weights, floored_logs, with_first_class
from pyeoc._rows import take_rows
from pyeoc.outputs import Codes
from pyeoc.shrinking.imported import ImportedModel, Rows
from pyeoc.shrinking.importing import find_importer, own_probabilities, with_base
from pyeoc.splitting.folds import deal_groups
from pyeoc.trees import AdditiveTrees

# The booster becomes a weighted sum of its stages: itself after these fractions of its rounds.
_STAGES = np.array([1 / 16, 1 / 8, 1 / 4, 1 / 2, 1])
# The ridge that draws the weights toward the whole booster.
_PENALTY = 10.0
_N_FOLDS = 5
# No more folds are trained once so many rows have been held out.
_ENOUGH_ROWS = 4000
# A class's mean probability may miss its frequency by this fraction, in a model without weights.
_MAX_BIAS = 0.1


@dataclass(frozen=True)
class _Fold:
    """A copy's stages on its held-out rows, as (samples, stages, classes), and their classes."""

    scores: Floats
    codes: Codes
    #: Whether the copy fits its training rows about as closely as the model does.
    is_alike: bool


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
    if not _is_unweighted(model, X, codes, shuffled[:max_rows]):
        return trees
    folds = list(_cross_validate(model, X, codes, shuffled, max_rows, rng))
    if 2 * sum(fold.is_alike for fold in folds) <= len(folds):
        return trees
    weights, intercepts = fit_weights(
        np.concatenate([fold.scores for fold in folds]),
        np.concatenate([fold.codes for fold in folds]),
        None,
        (_STAGES == 1).astype(np.float64),
        _PENALTY,
    )
    factors = (np.arange(trees.n_trees)[:, None] < _stage_sizes(trees)) @ weights
    return replace(
        trees,
        base=weights.sum() * trees.base
        + (np.diff(intercepts) if trees.n_outputs == 1 else intercepts),
        values=trees.values * factors.repeat(np.diff(trees.leaf_starts))[:, None],
    )


def _is_unweighted(model: ImportedModel, X: Rows, codes: Codes, rows: NDArray[np.intp]) -> bool:
    """Whether the rows have every class, about as often as the model expects it."""
    expected = own_probabilities(model, take_rows(X, rows)).sum(axis=0)
    counts = np.bincount(codes[rows], minlength=len(expected))
    return bool(counts.all()) and np.allclose(expected, counts, rtol=_MAX_BIAS, atol=1)


def _cross_validate(
    model: ImportedModel,
    X: Rows,
    codes: Codes,
    shuffled: NDArray[np.intp],
    max_rows: int,
    rng: np.random.RandomState,
) -> Iterator[_Fold]:
    seeds = seeds_from(rng)
    dealt = deal_groups(codes, None, _N_FOLDS, next(seeds))
    # Every copy must see every class.
    dealt[np.bincount(codes)[codes] == 1] = -1
    n_held_out = 0
    for fold in np.unique(dealt[dealt >= 0]):
        if n_held_out >= _ENOUGH_ROWS:
            return
        train = np.flatnonzero(dealt != fold)
        is_held_out = dealt[shuffled] == fold
        unseen, seen = shuffled[is_held_out][:max_rows], shuffled[~is_held_out][:max_rows]
        estimator = set_seeds(clone_model(model.unfitted), seeds)
        estimator.fit(take_rows(X, train), codes[train])
        copy = find_importer(estimator)(estimator, take_rows(X, seen))
        own, on_seen, on_unseen = (
            _log_loss(judged, take_rows(X, rows), codes[rows])
            for judged, rows in [(model, seen), (copy, seen), (copy, unseen)]
        )
        is_alike = abs(own - on_seen) < (on_unseen - on_seen) / 2
        yield _Fold(_staged_scores(copy, take_rows(X, unseen)), codes[unseen], is_alike)
        n_held_out += len(unseen)


def _log_loss(model: ImportedModel, X: Rows, codes: Codes) -> float:
    return -float(floored_logs(own_probabilities(model, X))[np.arange(len(codes)), codes].mean())


def _staged_scores(model: ImportedModel, X: Rows) -> Floats:
    read: Any = model.read(X)
    rows = read.toarray() if sparse.issparse(read) else read
    trees = with_base(model.trees, rows, own_probabilities(model, X))
    stages = (trees.take(np.arange(size)).raw_scores(rows) for size in _stage_sizes(trees))
    return np.stack([with_first_class(scores) for scores in stages], axis=1)


def _stage_sizes(trees: AdditiveTrees) -> NDArray[np.intp]:
    """The number of trees in each stage. A round has a tree for each output."""
    return np.ceil(_STAGES * trees.n_trees / trees.n_outputs).astype(np.intp) * trees.n_outputs
