"""Rules that give each class a score, and fit a slope and intercepts to those scores."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._log_odds import fit_weights, limit_rows, softmax
from pyeoc._saved import require, saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.outputs import LabelledOutputs, Outputs

# The weight, in rows, of a prior belief that the slope is 1.
_SHRINKAGE = 1.5


class ScaledScores(FusionRule):
    """The softmax of `_scores` times `slope_`, plus `intercepts_`. Both minimise the log loss."""

    _saved: ClassVar[dict[str, str]] = saved_as("slope_", "intercepts_")

    @abstractmethod
    def _scores(self, outputs: Outputs) -> NDArray[np.float64]:
        """Shape (n_samples, n_classes), on the scale of log probabilities."""

    def _learn(self, training: LabelledOutputs) -> None:
        rows = limit_rows(training)
        scores = self._scores(rows.outputs)[:, None]
        slopes, self.intercepts_ = fit_weights(
            scores, rows.target, rows.weights, np.ones(1), _SHRINKAGE
        )
        self.slope_ = float(slopes[0])

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        probabilities = softmax(self._scores(outputs) * self.slope_ + self.intercepts_)
        return probabilities if proba else probabilities.argmax(axis=1)

    def _member_fractions(self) -> list[float]:
        """The members' weights, scaled to sum to 1."""
        weights = np.ones(self._n_kept()) if self.member_weight_ is None else self.member_weight_
        return (weights / weights.sum()).tolist()

    def _check_state(self) -> None:
        super()._check_state()
        require(self.intercepts_.shape == self.classes_.shape, "each class needs an intercept")
        require(np.isfinite([self.slope_, *self.intercepts_]).all(), "its terms are not finite")
