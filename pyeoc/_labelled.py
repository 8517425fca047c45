"""Outputs together with the truth that they are judged against."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._checks import check_weights
from pyeoc.outputs import Codes, Outputs, encode_fitted, encode_outputs


@dataclass(slots=True)
class Labelled:
    outputs: Outputs
    target: Codes
    weights: NDArray[np.float64] | None = None

    @property
    def truth(self) -> tuple[Codes, int, NDArray[np.float64] | None]:
        """As the core takes it."""
        return self.target, self.outputs.n_classes, self.weights

    @property
    def labels(self) -> NDArray[Any]:
        return self.outputs.classes[self.target]

    def take(self, rows: NDArray[Any]) -> "Labelled":
        weights = None if self.weights is None else self.weights[rows]
        return Labelled(self.outputs.take_samples(rows), self.target[rows], weights)


def encode_labelled(
    X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None, classes: ArrayLike | None
) -> Labelled:
    outputs, target = encode_outputs(X, y, classes)
    return Labelled(outputs, target, check_weights("sample_weight", sample_weight, len(target)))


def encode_more(
    first: Outputs, X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None = None
) -> Labelled:
    """Other rows of the same members, on the same classes and in the same order."""
    outputs = encode_fitted(
        X, first.classes, first.n_members, first.names, kind=first.kind, owner="the first set"
    )
    return encode_labelled(outputs, y, sample_weight, None)
