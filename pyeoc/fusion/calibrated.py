"""The average of the members' probabilities, calibrated."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_number
from pyeoc._saved import saved_as
from pyeoc.fusion.base import FusionRule
from pyeoc.outputs import LabelledOutputs, Outputs, member_mean

_POWERS = np.geomspace(0.4, 4, 21)
# Each floor is divided by the number of classes.
_FLOORS = np.geomspace(1e-3, 1, 7)
_MAX_VALUES = 1 << 17
# The weight, in rows, of a prior belief that the plain average is about right.
_PRIOR_ROWS = 2.0


class CalibratedAverage(FusionRule):
    """The weighted mean m of the members' probabilities, as (m + floor) ** power, normalised.

    The floor and the power minimise the log loss. The most probable class stays that of the
    mean, and no class gets probability 0.

    Parameters
    ----------
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted labels.

    Attributes
    ----------
    floor_ : float
        What is added to each class's mean. `FusionRule` lists the attributes of every rule.
    power_ : float
        Above 1 it sharpens the mean, and below 1 it softens it.

    Examples
    --------
    >>> from pyeoc.fusion import CalibratedAverage
    >>> timid = {"a": [0.4, 0.6] * 50, "b": [0.3, 0.7] * 50}
    >>> rule = CalibratedAverage().fit(timid, [0, 1] * 50)
    >>> rule.predict_proba({"a": [0.6], "b": [0.7]}).round(2).tolist()
    [[0.08, 0.92]]
    """

    _saved: ClassVar[dict[str, str]] = saved_as("floor_", "power_")

    def from_mean(self, mean: NDArray[np.float64]) -> NDArray[np.float64]:
        """Final probabilities from the members' weighted mean."""
        return _core.normalize_scores((mean + self.floor_) ** self.power_)

    def _learn(self, training: LabelledOutputs) -> None:
        mean = member_mean(training.outputs, self.member_weight_)
        weights = np.ones(len(mean)) if training.weights is None else training.weights
        used = np.flatnonzero(weights)
        used = used[:: 1 + len(used) // max(2000, _MAX_VALUES // mean.shape[1])]
        mean, target, weights = mean[used], training.target[used], weights[used]
        floors = _FLOORS / mean.shape[1]
        losses = np.array(
            [_losses(mean + floor, target, weights / weights.mean()) for floor in floors]
        )
        best_floor, best_power = np.unravel_index(losses.argmin(), losses.shape)
        self.floor_, self.power_ = float(floors[best_floor]), float(_POWERS[best_power])

    def _decide(self, outputs: Outputs, proba: bool) -> NDArray[Any]:
        probabilities = self.from_mean(member_mean(outputs, self.member_weight_))
        return probabilities if proba else probabilities.argmax(axis=1)

    def _check_state(self) -> None:
        super()._check_state()
        check_number("floor_", self.floor_, 0, 1)
        check_number("power_", self.power_, _POWERS[0], _POWERS[-1])

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        return super()._upgrade({name: value for name, value in state.items() if name != "rule_"})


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
