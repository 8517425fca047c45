"""The rows on which codes are compared and decoders are trained."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._compiled_trees import is_numeric_tree
from pyeoc._types import Positions
from pyeoc.ecoc.training import ColumnTrainer
from pyeoc.splitting import find_dependence, make_folds, sample_rows
from pyeoc.splitting.groups import encode_groups

# Held-out rows that are enough to tell candidates apart, and to train the kernel decoder.
_ROWS_TO_COMPARE = 1500
_ROWS_TO_LEARN = 15_000
_FIRST_FRACTION = 0.3
# A fold that is not sampled can share its columns with the later folds, which trees seldom need.
_MIN_SAMPLE, _MIN_TREE_SAMPLE = 2000, 500
_MAX_SAMPLE = 10_000
_MIN_ROWS_PER_CLASS = 30


@dataclass(frozen=True, eq=False)
class Split:
    """Rows to fit on, and held-out rows with their weights and groups."""

    fit: Positions
    held: Positions
    weights: NDArray[np.float64]
    groups: NDArray[np.int32]


class Splits:
    """The folds of `cv`, and two samples of them. Nothing is computed until it is needed."""

    def __init__(
        self, trainer: ColumnTrainer, cv: Any, groups: ArrayLike | None, dependence: str
    ) -> None:
        self._trainer, self._cv, self._groups = trainer, cv, groups
        # The columns of a precomputed kernel are rows, not features.
        self._check = "none" if trainer.pairwise else dependence
        self._n_rows = len(trainer.target)
        self.is_large = _FIRST_FRACTION * self._n_rows >= _ROWS_TO_COMPARE

    @cached_property
    def whole(self) -> list[Split]:
        """Every fold, without the rows that have no weight."""
        trainer = self._trainer
        found = find_dependence(trainer.X, trainer.target, self._groups, check=self._check)
        weights, groups = np.ones(self._n_rows), encode_groups(found.groups, self._n_rows)
        for factor in trainer.weights, found.weights:
            weights = weights if factor is None else weights * factor
        folds = make_folds(self._cv, trainer.X, trainer.target, found.groups, trainer.seed)
        folds = [(fit[weights[fit] > 0], held[weights[held] > 0]) for fit, held in folds]
        folds = [(fit, held) for fit, held in folds if len(fit) and len(held)]
        if not folds:
            raise ValueError("Validation needs rows with sample_weight in at least two folds.")
        return [Split(fit, held, weights[held], groups[held]) for fit, held in folds]

    @cached_property
    def first(self) -> list[Split]:
        """No more folds and rows than it takes to tell codes apart."""
        floor = _MIN_TREE_SAMPLE if is_numeric_tree(self._trainer.estimator) else _MIN_SAMPLE
        size = min(self._n_rows // 4, _MAX_SAMPLE)
        size = max(size, floor, _MIN_ROWS_PER_CLASS * self._trainer.n_classes)
        folds = self._folds_holding(min(_ROWS_TO_COMPARE, _FIRST_FRACTION * self._n_rows))
        return [self._sample(fold, size, max(size, _MIN_SAMPLE)) for fold in folds]

    @cached_property
    def full(self) -> list[Split]:
        """Every fold, unless fewer hold out enough rows to train the kernel decoder."""
        folds = self._folds_holding(_ROWS_TO_LEARN)
        return [self._sample(fold, self._n_rows, _ROWS_TO_LEARN) for fold in folds]

    def _folds_holding(self, n_rows: float) -> list[Split]:
        counts = np.cumsum([len(fold.held) for fold in self.whole])
        return self.whole[: np.searchsorted(counts, n_rows) + 1]

    def _sample(self, fold: Split, max_fit: int, max_held: int) -> Split:
        """The fold itself if it is small enough, so that its fitted columns are shared."""
        target, rng = self._trainer.target, np.random.default_rng(self._trainer.seed)
        fit, _ = sample_rows(target[fold.fit], max_fit, rng)
        held, weights = sample_rows(target[fold.held], max_held, rng, fold.weights)
        if fit is None and held is None:
            return fold
        fit_rows = fold.fit if fit is None else fold.fit[fit]
        held = np.arange(len(fold.held)) if held is None else held
        weights = np.ones(len(held)) if weights is None else weights
        return Split(fit_rows, fold.held[held], weights, fold.groups[held])
