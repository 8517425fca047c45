"""What "auto" does: which codes and decoders it races, and which it then takes."""

from math import comb

import numpy as np

from pyeoc.ecoc.budget import Budget
from pyeoc.ecoc.checks import Code, n_dichotomies
from pyeoc.ecoc.columns import as_finite
from pyeoc.ecoc.holdout import HeldOut
from pyeoc.ecoc.loss_decoder import LossDecoder
from pyeoc.ecoc.race import Candidate, Race, best_of, compare
from pyeoc.ecoc.random_codes import sparse_random_code
from pyeoc.ecoc.search import design_code
from pyeoc.ecoc.splits import Split
from pyeoc.ecoc.standard import mixed_code, one_per_class_code, one_vs_one_code

# Error correction works if one-per-class leaves this part of other columns' errors unexplained.
_MIN_INDEPENDENCE = 0.6
# More columns than this gain little, and slow prediction down.
_MAX_LONG_COLUMNS = 200
_SPARSE_DENSITY = 0.75
# The mixed code gives up folds to afford this many pairs, or half as many as there are classes.
_MIN_PAIRS = 4


def choose_decoder(race: Race, name: str, code: Code) -> Candidate:
    """The best of the race's decoders for this code."""
    splits = race.splits
    if len(race.decoders) == 1:
        return race.settle(name, code)
    folds = splits.first if splits.is_large else splits.full
    best = best_of(race.enter(name, code, race.decoders, folds))
    if best is None:
        return race.settle(name, code)
    if best.decoder_name == "kernel" and splits.is_large:
        # It gains from more rows than the comparison needed.
        return race.settle(name, code, best.decoder_name)
    return best


def choose_code(race: Race, designed: Code, budget: Budget, max_columns: int) -> Candidate:
    """The best code and decoder that the budget allows, for three classes or more."""
    n_classes, first = len(designed), race.splits.first
    if n_classes >= max_columns:
        return choose_decoder(race, "designed", designed)
    singles, name, rival = one_per_class_code(n_classes), "designed", designed
    if n_classes == 3:
        # The designed code of three classes is one-per-class itself.
        name, rival = "mixed", mixed_code(3, max_columns - 3)
    decoders = race.fixed[:1] or ["likelihood"]
    tried = race.enter(name, rival, decoders, first)
    tried += race.enter("one_per_class", singles, decoders, first)
    if len(tried) < 2:
        return race.settle("designed", designed)
    # These are the columns that one-per-class lacks.
    others = rival[:, np.abs(rival.sum(axis=0)) < n_classes - 2]
    budget.left -= (n_classes + others.shape[1]) * budget.fold_fits(first)
    rival_holds = others.size > 0 and compare(tried).winner(incumbent=0) == 0
    if rival_holds:
        own, known = (race.columns.hold_out(code, first, "margin") for code in (others, singles))
        if _are_learnt(own, others) and _err_independently(own, known, singles):
            return _lengthen(race, name, rival, budget, max_columns)
    return _simplify(race, singles, budget, max_columns)


def _are_learnt(held: HeldOut, columns: Code) -> bool:
    """Whether these columns err on scattered rows, rather than on whole classes.

    A stump puts most of a class on the wrong side of a hard dichotomy, which no length mends.
    """
    wrong = held.outputs.T * columns[held.target] < 0
    errors = np.zeros(columns.shape)
    np.add.at(errors, held.target, wrong)
    sizes = np.bincount(held.target, minlength=len(columns))[:, None]
    # Given that a column errs on one row, the chance that it errs on another of that class.
    repeats = errors * (errors - 1) / np.maximum(sizes - 1, 1)
    return bool(repeats.sum() <= errors.sum() / 2)


def _err_independently(own: HeldOut, known: HeldOut, singles: Code) -> bool:
    """Whether one-per-class's `known` outputs explain little of `own`'s variance within classes.

    The columns of a linear model are nearly linear in each other, so more of them add nothing.
    """
    outputs, indicators = as_finite(own.outputs).T, singles[own.target] > 0
    variances = []
    for regressors in indicators, np.c_[indicators, as_finite(known.outputs).T]:
        coefficients, _, rank, _ = np.linalg.lstsq(regressors, outputs, rcond=None)
        if rank == len(outputs):
            # There are too few rows to tell.
            return True
        variances.append(np.sum((outputs - regressors @ coefficients) ** 2) / (len(outputs) - rank))
    within_classes, unexplained = variances
    # Columns that never err have no variance, and pass.
    return bool(unexplained + 1e-12 > _MIN_INDEPENDENCE * within_classes)


def _lengthen(race: Race, name: str, code: Code, budget: Budget, max_columns: int) -> Candidate:
    """Where error correction works, more columns are better, and need no trial."""
    short = best_of(race.enter(name, code, race.fixed, race.splits.first))
    (n_classes, n_short), seed = code.shape, race.trainer.seed
    n_dense, n_sparse = (
        int(min(budget.left / budget.final_fit(density), _MAX_LONG_COLUMNS, max_columns))
        for density in (1, _SPARSE_DENSITY)
    )
    if n_dense > n_dichotomies(n_classes):
        # Few classes run out of dichotomies, but not of ways to leave some classes out.
        name, code = "sparse_random", sparse_random_code(n_classes, n_sparse, _SPARSE_DENSITY, seed)
    elif n_dense > n_short:
        name, code = "long_designed", design_code(n_classes, n_dense, seed)
    if short is None:
        return race.settle(name, code)
    assert isinstance(short.decoder, LossDecoder)
    return Candidate(name, code, short.decoder_name, short.decoder.for_longer_code(code))


def _simplify(race: Race, singles: Code, budget: Budget, max_columns: int) -> Candidate:
    """An estimator that gains nothing from hard dichotomies gets single classes and pairs."""
    n_classes, folds, n_pairs = len(singles), race.splits.first, max_columns
    tried = []
    if race.decoders != race.fixed:
        folds, n_pairs = _afford_pairs(race, budget)
        mixed = mixed_code(n_classes, min(n_pairs, max_columns - n_classes))
        if not race.fixed:
            return race.settle("mixed", mixed)
        tried += race.enter("mixed", mixed, ["likelihood", "kernel"], folds)
    if comb(n_classes, 2) <= min(n_pairs, max_columns):
        tried += race.enter("one_vs_one", one_vs_one_code(n_classes), race.fixed, folds)
    tried += race.enter("one_per_class", singles, race.fixed, folds)
    return best_of(tried) or race.settle("one_per_class", singles)


def _afford_pairs(race: Race, budget: Budget) -> tuple[list[Split], int]:
    """The mixed code's folds, and how many pairs it can have on them."""
    first, full, n_classes = race.splits.first, race.splits.full, race.trainer.n_classes
    min_pairs, density = max(_MIN_PAIRS, n_classes // 2), 2 / n_classes
    for n_folds in range(len(full), len(first) - 1, -1):
        folds = full[:n_folds]
        single = budget.final_fit() + budget.fold_fits([f for f in folds if f not in first])
        pair = budget.final_fit(density) + budget.fold_fits(folds, density)
        n_pairs = int((budget.left - n_classes * single) / pair)
        if n_pairs >= min_pairs:
            break
    return folds, max(n_pairs, min_pairs)
