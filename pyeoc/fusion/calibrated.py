"""The average of the members' probabilities, made as confident as it deserves to be."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc.fusion.fixed import FixedRule
from pyeoc.fusion.training import Training
from pyeoc.outputs import Outputs

_POWERS = np.geomspace(0.4, 4, 21)
# Each is shared among the classes.
_FLOORS = np.geomspace(1e-3, 1, 7)
_MOST_VALUES = 1 << 17
# The weight, in rows, of a prior belief that the plain average is about right.
_PRIOR_ROWS = 2.0


class CalibratedAverage(FixedRule):
    """The weighted mean m of the members' probabilities, as (m + floor) ** power, normalised.

    The floor and the power minimise the log loss. The most probable class stays that of the
    mean, and no class gets probability 0.

    Parameters
    ----------
    classes : labels or None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    floor_, power_ : float
    member_weight_ : the weights of the members in `support_`, or None if all count alike.
    """

    trainable = True
    rule = "sum"

    def __init__(self, *, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def calibrate(self, mean: NDArray[np.float64]) -> NDArray[np.float64]:
        """Final probabilities from the members' weighted mean."""
        return _core.normalize_scores((mean + self.floor_) ** self.power_)

    def _learn(self, training: Training) -> None:
        super()._learn(training)
        mean = super()._decide(training.outputs, True)
        weights = np.ones(len(mean)) if training.sample_weight is None else training.sample_weight
        used = np.flatnonzero(weights)
        used = used[:: 1 + len(used) // max(2000, _MOST_VALUES // mean.shape[1])]
        mean, target, weights = mean[used], training.target[used], weights[used]
        floors = _FLOORS / mean.shape[1]
        losses = np.array(
            [_losses(mean + floor, target, weights / weights.mean()) for floor in floors]
        )
        best_floor, best_power = np.unravel_index(losses.argmin(), losses.shape)
        self.floor_, self.power_ = float(floors[best_floor]), float(_POWERS[best_power])

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        probabilities = self.calibrate(super()._decide(outputs, True))
        return probabilities if proba else probabilities.argmax(axis=1)


def _losses(scores: NDArray[Any], target: NDArray[Any], weights: NDArray[Any]) -> NDArray[Any]:
    """The summed log loss for each power, as if one more row had been given a random class."""
    logs = np.log(scores)
    doubt = 1 / (len(target) + 1)
    own = (1 - doubt) * logs[np.arange(len(target)), target] + doubt * logs.mean(axis=1)
    by_class = np.ascontiguousarray(logs.T)
    totals = [
        (weights * (np.log(np.exp(p * by_class).sum(axis=0)) - p * own)).sum() for p in _POWERS
    ]
    return np.array(totals) + _PRIOR_ROWS * np.log(_POWERS) ** 2
