"""From the columns' outputs to class probabilities."""

from math import log
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.columns import ColumnOutputs, Scale
from pyeoc.fusion.combiner import Combiner
from pyeoc.outputs import Codes

DECODERS = ("likelihood", "loss", "hamming", "trained")
LOSSES = ("hinge", "exponential", "logistic", "squared")

# The odds of right to wrong for a column that errs one time in five.
_HAMMING_SHARPNESS = log(4)
_SHARPNESS_FACTORS = 2 ** np.arange(-8, 3.5, 0.5)


def decoder_scale(name: str) -> Scale:
    return "log_odds" if name == "likelihood" else "margin"


def make_decoder(name: str, code: Code, loss: str) -> "LossDecoder | TrainedDecoder":
    if name == "trained":
        return TrainedDecoder(len(code))
    return LossDecoder(code, {"hamming": "hamming", "likelihood": "logistic"}.get(name, loss))


class LossDecoder(NativeEstimator):
    """Gives each class a probability in proportion to exp(-sharpness_ × its total loss)."""

    def __init__(self, code: Code, loss: str) -> None:
        self.code = code
        self.loss = loss

    def fit(
        self, outputs: ColumnOutputs | None = None, target: Any = None, weights: Any = None
    ) -> Self:
        """Held-out outputs, if given, calibrate the probabilities. They change no prediction."""
        self._attach_native()
        self.sharpness_ = _HAMMING_SHARPNESS if self.loss == "hamming" else 1.0
        if outputs is not None:
            costs = [self._cost(factor, outputs, target, weights) for factor in _SHARPNESS_FACTORS]
            self.sharpness_ *= float(_SHARPNESS_FACTORS[np.argmin(costs)])
        return self

    def predict(self, outputs: ColumnOutputs) -> Codes:
        return self._native.predict(outputs)

    def predict_proba(self, outputs: ColumnOutputs) -> NDArray[np.float64]:
        return self._native.predict_proba(outputs, self.sharpness_)

    def _cost(self, factor: float, outputs: ColumnOutputs, target: Codes, weights: Any) -> float:
        """The log loss, with a prior that stops a few rows, all right, from implying certainty."""
        probabilities = self._native.predict_proba(outputs, self.sharpness_ * factor)
        surprise = -np.log(probabilities[np.arange(len(target)), target].clip(1e-15))
        return float(len(target) * np.average(surprise, weights=weights) + abs(log(factor)))

    def _build_native(self) -> _core.Decoder:
        return _core.Decoder(self.code, _core.DecodingLoss.__members__[self.loss])


class TrainedDecoder(BaseEstimator):
    """Logistic regression on held-out margins, squashed so that it can mend linear columns."""

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    def fit(self, outputs: ColumnOutputs, target: Codes, weights: Any = None) -> Self:
        self.combiner_ = Combiner().fit(_squashed(outputs), target, self.n_classes, weights)
        return self

    def predict(self, outputs: ColumnOutputs) -> NDArray[np.intp]:
        return self.predict_proba(outputs).argmax(axis=1)

    def predict_proba(self, outputs: ColumnOutputs) -> NDArray[np.float64]:
        return self.combiner_.predict_proba(_squashed(outputs))


def _squashed(outputs: ColumnOutputs) -> NDArray[np.float64]:
    if np.isnan(outputs).any():
        raise ValueError("A column's classifier returned NaN.")
    return np.tanh(outputs.T / 2)
