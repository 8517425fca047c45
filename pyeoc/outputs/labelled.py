"""Outputs together with the truth that they are judged against."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._checks import check_weights
from pyeoc.outputs.encoded import Outputs
from pyeoc.outputs.encoding import encode_fitted, encode_outputs
from pyeoc.outputs.labels import Codes


@dataclass(slots=True)
class LabelledOutputs:
    outputs: Outputs
    target: Codes
    weights: NDArray[np.float64] | None = None
    groups: NDArray[np.int32] | None = None

    @property
    def truth(self) -> tuple[Codes, int, NDArray[np.float64] | None]:
        """As the core takes it."""
        return self.target, self.outputs.n_classes, self.weights

    @property
    def labels(self) -> NDArray[Any]:
        return self.outputs.classes[self.target]

    def take(self, rows: NDArray[Any]) -> "LabelledOutputs":
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        return LabelledOutputs(self.outputs.take_samples(rows), self.target[rows], weights, groups)


def encode_labelled(
    X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None, classes: ArrayLike | None
) -> LabelledOutputs:
    outputs, target = encode_outputs(X, y, classes)
    return LabelledOutputs(
        outputs, target, check_weights("sample_weight", sample_weight, len(target))
    )


def encode_more(
    first: Outputs, X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None = None
) -> LabelledOutputs:
    """Other rows of the same members, on the same classes and in the same order."""
    outputs = encode_fitted(
        X, first.classes, first.n_members, first.names, kind=first.kind, owner="the first set"
    )
    return encode_labelled(outputs, y, sample_weight, None)
