"""From the columns' outputs to class probabilities."""

from bisect import bisect_left
from functools import cache
from math import log
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from pyeoc import _core
from pyeoc._native import NativeEstimator
from pyeoc._saved import require, saved_as
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.columns import ColumnOutputs, Scale
from pyeoc.fusion.combiner import Combiner
from pyeoc.outputs import Codes
from pyeoc.splitting.folds import deal_groups

AUTO_DECODERS = ("likelihood", "loss", "hamming", "layer")
DECODERS = (*AUTO_DECODERS, "trained")
LOSSES = ("hinge", "exponential", "logistic", "squared")

# The odds of right to wrong for a column that errs one time in five.
_HAMMING_SHARPNESS = log(4)
# A code that is twice as long is 2 ** (1 - this) times as sure.
_DILUTION = 0.65
_FOLDS = 3
# In mean margins. An outlier must not outweigh the other columns.
_MAX_SIZE = 10
_SHARPNESS_FACTORS = [2 ** (step / 2) for step in range(-16, 7)]


def decoder_scale(name: str) -> Scale:
    return "log_odds" if name == "likelihood" else "margin"


def make_decoder(name: str, code: Code, loss: str) -> "Decoder":
    if name in ("trained", "layer"):
        return (TrainedDecoder if name == "trained" else OutputLayer)(len(code))
    return LossDecoder(code, {"hamming": "hamming", "likelihood": "logistic"}.get(name, loss))


class LossDecoder(NativeEstimator):
    """Gives each class a probability in proportion to exp(-sharpness_ × its total loss)."""

    _saved: ClassVar[dict[str, str]] = saved_as("sharpness_")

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
            cost = cache(lambda i: self._cost(_SHARPNESS_FACTORS[i], outputs, target, weights))
            # The cost falls and then rises, so bisection finds its lowest point.
            steps = range(len(_SHARPNESS_FACTORS) - 1)
            best = bisect_left(steps, True, key=lambda i: cost(i) <= cost(i + 1))
            self.sharpness_ *= _SHARPNESS_FACTORS[best]
        return self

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

    def _cost(self, factor: float, outputs: ColumnOutputs, target: Codes, weights: Any) -> float:
        """The log loss, with a prior that stops a few rows, all right, from implying certainty."""
        probabilities = self._native.predict_proba(outputs, self.sharpness_ * factor)
        surprise = -np.log(probabilities[np.arange(len(target)), target].clip(1e-15))
        return float(len(target) * np.average(surprise, weights=weights) + abs(log(factor)))

    def _check_state(self) -> None:
        require(0 < self.sharpness_ < np.inf, "its sharpness is not a positive number")

    def _build_native(self) -> _core.Decoder:
        return _core.Decoder(self.code, _core.DecodingLoss.__members__[self.loss])


class TrainedDecoder(BaseEstimator):
    """Logistic regression on out-of-fold margins, squashed so that it can mend linear columns."""

    _saved: ClassVar[dict[str, str]] = saved_as("combiner_")

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    def fit(self, outputs: ColumnOutputs, target: Codes, weights: Any = None) -> Self:
        self.combiner_ = Combiner().fit(self._features(outputs), target, self.n_classes, weights)
        return self

    def predict(self, outputs: ColumnOutputs) -> NDArray[np.intp]:
        return self.predict_proba(outputs).argmax(axis=1)

    def predict_proba(self, outputs: ColumnOutputs) -> NDArray[np.float64]:
        return self.combiner_.predict_proba(self._features(outputs))

    def cross_predict(
        self, outputs: ColumnOutputs, target: Codes, weights: Any, groups: NDArray[np.int32]
    ) -> NDArray[np.float64]:
        """Each row's probabilities from a decoder that did not learn from its group."""
        folds = deal_groups(target, groups, _FOLDS)
        probabilities = np.full((len(target), self.n_classes), 1 / self.n_classes)
        for fold in np.unique(folds) if np.ptp(folds) else ():
            others = folds != fold
            self.fit(outputs[:, others], target[others], weights[others])
            probabilities[~others] = self.predict_proba(outputs[:, ~others])
        return probabilities

    def _features(self, outputs: ColumnOutputs) -> NDArray[np.float64]:
        if np.isnan(outputs).any():
            raise ValueError("A column's classifier returned NaN.")
        return np.tanh(outputs.T / 2)

    def _check_state(self) -> None:
        require(self.combiner_.n_classes_ == self.n_classes, "its classes are miscounted")


class OutputLayer(TrainedDecoder):
    """Treats the columns as a network's hidden layer, and so learns from their training rows.

    That needs no folds, and suits columns that do not overfit, such as linear ones. Each column
    gives its squashed margin and the margin's size.
    """

    _saved: ClassVar[dict[str, str]] = saved_as("scales_")

    def fit(self, outputs: ColumnOutputs, target: Codes, weights: Any = None) -> Self:
        sizes = np.average(np.abs(outputs), axis=1, weights=weights)
        self.scales_ = np.where(sizes > 0, sizes, 1)
        return super().fit(outputs, target, weights)

    def _features(self, outputs: ColumnOutputs) -> NDArray[np.float64]:
        sizes = np.minimum(np.abs(outputs.T) / self.scales_, _MAX_SIZE)
        return np.hstack([super()._features(outputs), sizes])


Decoder = LossDecoder | TrainedDecoder
