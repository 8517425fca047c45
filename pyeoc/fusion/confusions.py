"""Arrays of shape (members, voted classes, true classes), kept as their non-zero entries."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Floats


def class_sizes(positions: NDArray[np.int64], counts: Floats, n_classes: int) -> Floats:
    """Each true class's summed sample weight, from the first member's confusion counts."""
    first = slice(positions.searchsorted(n_classes**2))
    return np.bincount(positions[first] % n_classes, counts[first], n_classes).astype(np.float64)


class VoteScores(NamedTuple):
    """What each member's vote adds to each class's log probability, as the core takes it."""

    n_members: int
    positions: NDArray[np.int64]
    values: Floats
    intercepts: Floats

    def as_linear_model(self) -> tuple[Floats, Floats]:
        n_classes = len(self.intercepts)
        coefficients = np.zeros((self.n_members * n_classes, n_classes))
        coefficients.ravel()[self.positions] = self.values
        return coefficients, self.intercepts
