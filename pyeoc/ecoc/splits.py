"""The rows on which codes are compared and decoders are trained."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc.ecoc.holdout import Split
from pyeoc.ecoc.training import ColumnTrainer, Rows
from pyeoc.splitting import Dependence, find_dependence, make_folds, sample_rows
from pyeoc.splitting.groups import encode_groups

_ENOUGH_HELD_OUT = 1500
_HELD_OUT_FRACTION = 0.3
_MIN_SAMPLE = 2000
_MAX_SAMPLE = 10_000
_MIN_ROWS_PER_CLASS = 30


class Splits:
    """The folds of `cv`. Nothing is computed until it is needed."""

    def __init__(
        self, trainer: ColumnTrainer, cv: Any, groups: ArrayLike | None, dependence: str
    ) -> None:
        self._trainer, self._cv, self._groups, self._check = trainer, cv, groups, dependence

    @cached_property
    def groups(self) -> NDArray[np.int32]:
        """Each row's group, given or found."""
        return encode_groups(self._dependence.groups, len(self._trainer.target))

    @cached_property
    def whole(self) -> list[Split]:
        """Every fold, without the rows that have no weight."""
        trainer, found = self._trainer, self._dependence
        weights = np.ones(len(trainer.target))
        for factor in trainer.weights, found.weights:
            weights = weights if factor is None else weights * factor
        folds = make_folds(self._cv, trainer.X, trainer.target, found.groups, trainer.seed)
        folds = [(fit[weights[fit] > 0], held[weights[held] > 0]) for fit, held in folds]
        splits = [Split(fit, held, weights[held]) for fit, held in folds if len(fit) and len(held)]
        if not splits:
            raise ValueError("Validation needs rows with sample_weight in at least two folds.")
        return splits

    @cached_property
    def first(self) -> list[Split]:
        """The race's folds: no more folds and rows than it takes to tell the candidates apart."""
        counts = np.cumsum([len(split.held) for split in self.whole])
        enough = min(_ENOUGH_HELD_OUT, _HELD_OUT_FRACTION * counts[-1])
        rng = np.random.default_rng(self._trainer.seed)
        return [self._sample(s, rng) for s in self.whole[: np.searchsorted(counts, enough) + 1]]

    def _sample(self, split: Split, rng: np.random.Generator) -> Split:
        target = self._trainer.target
        size = int(np.clip(len(target) // 4, _MIN_SAMPLE, _MAX_SAMPLE))
        size = max(size, _MIN_ROWS_PER_CLASS * self._trainer.n_classes)
        fit, _ = sample_rows(target[split.fit], size, rng)
        held, weights = sample_rows(target[split.held], size, rng, split.weights)
        if fit is None and held is None:
            return split
        scored = _taken(split.held, held)
        weights = np.ones(len(scored)) if weights is None else weights
        return Split(_taken(split.fit, fit), scored, weights)

    @property
    def weights(self) -> NDArray[np.float64]:
        """The weights of the rows that `first` holds out."""
        return np.concatenate([split.weights for split in self.first])

    @cached_property
    def _dependence(self) -> Dependence:
        trainer = self._trainer
        # The columns of a precomputed kernel are rows, not features.
        check = "none" if trainer.pairwise else self._check
        return find_dependence(trainer.X, trainer.target, self._groups, check=check)


def _taken(rows: Rows, positions: Rows | None) -> Rows:
    return rows if positions is None else rows[positions]
