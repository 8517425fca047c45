"""Outputs together with the truth that they are judged against."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._checks import check_weights
from pyeoc.outputs.alignment import align_rows
from pyeoc.outputs.encoded import Outputs
from pyeoc.outputs.encoding import encode_fitted, encode_outputs
from pyeoc.outputs.labels import Codes, check_classes, encode_known


@dataclass(slots=True)
class LabelledOutputs:
    """Members' outputs with the true class, the weight and the group of each row.

    Selectors and fusion rules learn from one of these.

    Parameters
    ----------
    outputs : Outputs
    target : ndarray of shape (n_samples,)
        The true classes, as uint16 positions in `outputs.classes`.
    weights : ndarray of shape (n_samples,), default=None
        Sample weights in float64. None counts each row once.
    groups : ndarray of shape (n_samples,), default=None
        Rows with the same int32 number are held out together. None makes each row its own group.

    Examples
    --------
    >>> from pyeoc.outputs import LabelledOutputs, encode_outputs
    >>> rows = LabelledOutputs(*encode_outputs([["a", "b"], ["a", "a"]], ["b", "a"]))
    >>> rows.target.tolist(), rows.labels.tolist()
    ([1, 0], ['b', 'a'])
    """

    outputs: Outputs
    target: Codes
    weights: NDArray[np.float64] | None = None
    groups: NDArray[np.int32] | None = None

    @property
    def truth(self) -> tuple[Codes, int, NDArray[np.float64] | None]:
        """As the core takes it."""
        return self.target, self.outputs.n_classes, self.weights

    @property
    def sample_weight(self) -> NDArray[np.float64] | None:
        """`weights`, under scikit-learn's name."""
        return self.weights

    @property
    def labels(self) -> NDArray[Any]:
        """The true classes in the user's labels."""
        return self.outputs.classes[self.target]

    def take(self, rows: NDArray[Any]) -> LabelledOutputs:
        """These rows, given as positions or a mask."""
        weights = None if self.weights is None else self.weights[rows]
        groups = None if self.groups is None else self.groups[rows]
        return LabelledOutputs(self.outputs.take_samples(rows), self.target[rows], weights, groups)

    def take_members(self, indices: NDArray[np.intp]) -> LabelledOutputs:
        """The same rows, with the outputs of the members at these positions."""
        return replace(self, outputs=self.outputs.take_members(indices))

    def on_classes(self, classes: ArrayLike | None) -> LabelledOutputs:
        """The same rows, encoded on these classes. None keeps the present ones."""
        if classes is None:
            return self
        present, wanted = self.outputs.classes, check_classes(classes)
        if wanted.tolist() == present.tolist():
            return self
        outputs = encode_fitted(self.outputs, wanted, self.outputs.n_members)
        return replace(self, outputs=outputs, target=encode_known(self.labels, wanted, "y"))


def encode_labelled(
    X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None, classes: ArrayLike | None
) -> LabelledOutputs:
    """A user's outputs, labels and weights, matched by their ids if they have any."""
    X, y, sample_weight, _ = align_rows(X, y, sample_weight)
    outputs, target = encode_outputs(X, y, classes)
    return LabelledOutputs(
        outputs, target, check_weights("sample_weight", sample_weight, len(target))
    )


def encode_more(
    first: Outputs, X: Any, y: ArrayLike | None, sample_weight: ArrayLike | None = None
) -> LabelledOutputs:
    """Other rows of the same members, on the same classes and in the same order."""
    X, y, sample_weight, _ = align_rows(X, y, sample_weight)
    outputs = encode_fitted(
        X, first.classes, first.n_members, first.names, kind=first.kind, owner="the first set"
    )
    return encode_labelled(outputs, y, sample_weight, None)
