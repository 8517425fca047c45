"""The weighted mean of the members' log odds, calibrated."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._log_odds import fit_weights, floored_logs, limit_rows, softmax
from pyeoc._saved import require, saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.outputs import LabelledOutputs, Outputs

# The weight, in rows, of a prior belief that the members are about as confident as they should be.
_SHRINKAGE = 1.5


class LogOddsAverage(FusionRule):
    """The softmax of the members' weighted mean log probabilities, times a slope, plus intercepts.

    This is the logarithmic opinion pool. The slope and the intercepts minimise the log loss. Each
    probability first gains 0.002 / classes, so that no member can veto a class. `LogOddsSelector`
    learns members' weights that suit this rule.

    Parameters
    ----------
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    slope_ : float
        Above 1 it sharpens the mean, and below 1 it softens it.
    intercepts_ : ndarray of shape (n_classes,)
        What is added to each class's score. `FusionRule` lists the attributes of every rule.

    References
    ----------
    Genest and Zidek (1986). Combining probability distributions: a critique and an annotated
    bibliography. Statistical Science 1(1).

    Examples
    --------
    >>> from pyeoc.fusion import LogOddsAverage
    >>> timid = {"a": [0.4, 0.6] * 50, "b": [0.3, 0.7] * 50}
    >>> rule = LogOddsAverage().fit(timid, [0, 1] * 50)
    >>> rule.predict_proba({"a": [0.6], "b": [0.7]}).round(1).tolist()
    [[0.1, 0.9]]
    """

    _saved: ClassVar[dict[str, str]] = saved_as("slope_", "intercepts_")
    input_kind = "probabilities"

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _learn(self, training: LabelledOutputs) -> None:
        rows = limit_rows(training)
        scores = self._mean_logs(rows.outputs)[:, None]
        slopes, self.intercepts_ = fit_weights(
            scores, rows.target, rows.weights, np.ones(1), _SHRINKAGE
        )
        self.slope_ = float(slopes[0])

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        probabilities = softmax(self._mean_logs(outputs) * self.slope_ + self.intercepts_)
        return probabilities if proba else probabilities.argmax(axis=1)

    def _mean_logs(self, outputs: Outputs) -> NDArray[np.float64]:
        weights = np.ones(outputs.n_members) if self.member_weight_ is None else self.member_weight_
        total = np.zeros((outputs.n_samples, outputs.n_classes))
        for member, weight in enumerate((weights / weights.sum()).tolist()):
            total += weight * floored_logs(outputs.probabilities[:, member])
        return total

    def _check_state(self) -> None:
        super()._check_state()
        require(self.intercepts_.shape == self.classes_.shape, "each class needs an intercept")
        require(np.isfinite([self.slope_, *self.intercepts_]).all(), "its terms are not finite")
