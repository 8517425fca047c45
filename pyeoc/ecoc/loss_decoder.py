"""Decoding by each class's total loss over the columns."""

from bisect import bisect_left
from functools import cache
from math import log
from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc._scores import SCORES
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.columns import ColumnOutputs
from pyeoc.ecoc.holdout import HeldOut
from pyeoc.outputs import Codes

# The odds of right to wrong for a column that errs one time in five.
_HAMMING_SHARPNESS = log(4)
# A code that is twice as long is 2 ** (1 - this) times as sure.
_DILUTION = 0.65
_SHARPNESS_FACTORS = [2 ** (step / 2) for step in range(-16, 7)]


class LossDecoder(NativeEstimator):
    """Gives each class a probability in proportion to exp(-sharpness_ × its total loss)."""

    _saved: ClassVar[dict[str, str]] = saved_as("sharpness_")

    def __init__(self, code: Code, loss: str) -> None:
        self.code = code
        self.loss = loss

    def fit(self, held: HeldOut | None = None) -> Self:
        """Held-out outputs, if given, calibrate the probabilities. They change no prediction."""
        self._attach_native()
        self.sharpness_ = _HAMMING_SHARPNESS if self.loss == "hamming" else 1.0
        if held is not None:
            cost = cache(lambda i: self._cost(_SHARPNESS_FACTORS[i], held))
            # The cost falls and then rises, so bisection finds its lowest point.
            steps = range(len(_SHARPNESS_FACTORS) - 1)
            best = bisect_left(steps, True, key=lambda i: cost(i) <= cost(i + 1))
            self.sharpness_ *= _SHARPNESS_FACTORS[best]
        return self

    def fit_predict_proba(self, held: HeldOut) -> NDArray[np.float64]:
        return self.fit(held).predict_proba(held.outputs)

    def for_longer_code(self, code: Code) -> "LossDecoder":
        """This decoder for more columns. Their errors are correlated, so each counts for less."""
        longer = LossDecoder(code, self.loss).fit()
        growth = np.count_nonzero(code) / np.count_nonzero(self.code)
        longer.sharpness_ = self.sharpness_ / growth**_DILUTION
        return longer

    def predict(self, outputs: ColumnOutputs) -> Codes:
        return self._native.predict(outputs)

    def predict_proba(self, outputs: ColumnOutputs) -> NDArray[np.float64]:
        return self._native.predict_proba(outputs, self.sharpness_)

    def _cost(self, factor: float, held: HeldOut) -> float:
        """The log loss, with a prior that stops a few rows, all right, from implying certainty."""
        probabilities = self._native.predict_proba(held.outputs, self.sharpness_ * factor)
        loss = SCORES["log_loss"](held.target, probabilities, held.weights)
        return len(held.target) * loss + abs(log(factor))

    def _check_state(self) -> None:
        require(0 < self.sharpness_ < np.inf, "its sharpness is not a positive number")

    def _build_native(self) -> _core.Decoder:
        return _core.Decoder(self.code, _core.DecodingLoss.__members__[self.loss])
