"""From the columns' outputs to class probabilities: the decoders by name."""

from typing import ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator

from pyeoc._saved import require, saved_as
from pyeoc.ecoc.checks import Code
from pyeoc.ecoc.columns import ColumnOutputs, Scale, as_finite
from pyeoc.ecoc.holdout import HeldOut
from pyeoc.ecoc.kernel_decoder import KernelDecoder
from pyeoc.ecoc.loss_decoder import LossDecoder
from pyeoc.fusion.combiner import Combiner

FIXED_DECODERS = ("likelihood", "loss", "hamming")
AUTO_DECODERS = (*FIXED_DECODERS, "kernel")
DECODERS = (*AUTO_DECODERS, "trained")
LOSSES = ("hinge", "exponential", "logistic", "squared")


class TrainedDecoder(BaseEstimator):
    """Logistic regression on out-of-fold margins, squashed so that it can mend linear columns."""

    _saved: ClassVar[dict[str, str]] = saved_as("combiner_")

    def __init__(self, n_classes: int) -> None:
        self.n_classes = n_classes

    def fit(self, held: HeldOut) -> Self:
        features = _squashed(held.outputs)
        self.combiner_ = Combiner().fit(features, held.target, self.n_classes, held.weights)
        return self

    def predict(self, outputs: ColumnOutputs) -> NDArray[np.intp]:
        return self.predict_proba(outputs).argmax(axis=1)

    def predict_proba(self, outputs: ColumnOutputs) -> NDArray[np.float64]:
        return self.combiner_.predict_proba(_squashed(outputs))

    def _check_state(self) -> None:
        require(self.combiner_.n_classes_ == self.n_classes, "its classes are miscounted")


def _squashed(outputs: ColumnOutputs) -> NDArray[np.float64]:
    return np.tanh(as_finite(outputs).T / 2)


Decoder = LossDecoder | TrainedDecoder | KernelDecoder


def decoder_scale(name: str) -> Scale:
    return "log_odds" if name in ("likelihood", "kernel") else "margin"


def make_decoder(name: str, code: Code, loss: str) -> Decoder:
    if name in ("kernel", "trained"):
        return (KernelDecoder if name == "kernel" else TrainedDecoder)(len(code))
    return LossDecoder(code, {"hamming": "hamming", "likelihood": "logistic"}.get(name, loss))
