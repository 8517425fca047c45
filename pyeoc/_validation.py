"""The one way to choose among candidates from their losses on held-out rows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyeoc._intervals import score_terms, spread
from pyeoc._scores import Score
from pyeoc._types import Floats, Integers
from pyeoc.splitting.folds import deal_groups

# The chance that some rival which is no better than the incumbent replaces it.
_FALSE_WIN_RATE = 0.05
_MIN_GROUPS = 3
_DECIMALS = 12


@dataclass(frozen=True)
class Validation:
    """Each candidate's loss on the same held-out rows.

    Parameters
    ----------
    losses : array of shape (n_candidates, n_rows)
        Lower is better. Ties go to the earlier candidate.
    weights : array of shape (n_rows,), optional
    groups : array of shape (n_rows,), optional
        Numbers from 0. The rows of a group count as one observation.
    """

    losses: Floats
    weights: Floats | None = None
    groups: Integers | None = None

    @classmethod
    def of_score(
        cls,
        score: Score,
        target: Integers,
        probas: Sequence[Floats],
        weights: Floats | None = None,
        groups: Integers | None = None,
        predicted: Sequence[Integers] | None = None,
    ) -> "Validation":
        """From each candidate's probabilities, and its labels if they are not the most probable.

        The losses are `score.as_loss` of the score, whether or not it is a mean over rows.
        """
        labels = [None] * len(probas) if predicted is None else predicted
        found = [
            score_terms(score, target, proba, weights, groups, codes)
            for proba, codes in zip(probas, labels, strict=True)
        ]
        return cls(score.as_loss(np.array([terms for terms, _ in found])), weights, found[0][1])

    @property
    def means(self) -> Floats:
        """Each candidate's mean loss."""
        return np.average(self.losses, axis=1, weights=self.weights)

    def best(self) -> int:
        """The candidate with the lowest mean loss."""
        return int(self._ranked_means().argmin())

    def winner(self, incumbent: int = 0) -> int:
        """The best of the candidates that clearly beat `incumbent`, or else `incumbent`."""
        means = self._ranked_means()
        for rival in np.argsort(means, kind="stable")[: (means < means[incumbent]).sum()]:
            if self._clearly_beats(rival, incumbent):
                return int(rival)
        return incumbent

    def contenders(self) -> NDArray[np.bool_]:
        """Which candidates the best does not clearly beat. A race goes on with these."""
        best = self.best()
        return np.array([not self._clearly_beats(best, i) for i in range(len(self.losses))])

    def within_one_error(self, candidate: int) -> NDArray[np.bool_]:
        """Which candidates are no more than one standard error worse than `candidate`."""
        slack = spread(self.losses[candidate], self.weights, self.groups).error
        means = self._ranked_means()
        return means <= means[candidate] + slack

    def nested_winners(self, incumbent: int = 0, n_folds: int = 4) -> NDArray[np.intp]:
        """For each row, the `winner` on the folds that do not hold it.

        Scoring each row by that candidate estimates the loss of choosing, without the optimism of
        scoring the winner on the rows that chose it.
        """
        n_rows = self.losses.shape[1]
        folds = deal_groups(np.zeros(n_rows, np.intp), self.groups, n_folds)
        winners = np.full(n_rows, incumbent)
        for fold in np.unique(folds):
            others = folds != fold
            if others.any() and (self.weights is None or self.weights[others].any()):
                winners[~others] = self._take(others).winner(incumbent)
        return winners

    def _take(self, rows: NDArray[np.bool_]) -> "Validation":
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        return Validation(self.losses[:, rows], weights, groups)

    def _ranked_means(self) -> Floats:
        means = self.means.round(_DECIMALS)
        return np.where(np.isnan(means), np.inf, means)

    def _clearly_beats(self, rival: int, other: int) -> bool:
        """A one-sided paired t-test, with Bonferroni's correction for the number of rivals."""
        gains = self.losses[other].astype(np.float64) - self.losses[rival]
        gain = spread(gains, self.weights, self.groups)
        level = 1 - _FALSE_WIN_RATE / max(len(self.losses) - 1, 1)
        margin = gain.critical_value(level) * gain.error
        return round(gain.n_groups) >= _MIN_GROUPS and round(gain.mean - margin, _DECIMALS) > 0
