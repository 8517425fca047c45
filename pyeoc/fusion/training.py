"""The rows that a rule learns from."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.fusion.combinations import all_combinations, repeats_combinations
from pyeoc.outputs import Codes, Outputs

Weights = NDArray[np.float64] | None
Arguments = tuple[Codes, Codes, Weights, int]


class Training(NamedTuple):
    """Training data, of the members that have weight."""

    outputs: Outputs
    target: Codes
    sample_weight: Weights = None
    member_weight: Weights = None

    def arguments(self) -> Arguments:
        """The votes, labels, weights and number of classes, as the core takes them."""
        return self.outputs.votes, self.target, self.sample_weight, len(self.outputs.classes)

    def take_samples(self, rows: NDArray[np.intp]) -> "Training":
        weights = None if self.sample_weight is None else self.sample_weight.take(rows)
        return Training(self.outputs.take_samples(rows), self.target.take(rows), weights)

    def merged(self) -> "Training":
        """Equal rows of votes as one weighted row each, where that saves work."""
        outputs = self.outputs
        if not repeats_combinations(outputs, per_combination=len(outputs.classes)):
            return self
        weights = _core.tabulate_combinations(*self.arguments())
        occupied = np.flatnonzero(weights)
        rows, labels = np.divmod(occupied, outputs.n_classes)
        votes = all_combinations(outputs).take_samples(rows)
        return Training(votes, labels.astype(np.uint16), weights[occupied])


def concatenate(parts: Sequence[Training]) -> Training:
    outputs = Outputs(np.concatenate([p.outputs.values for p in parts]), parts[0].outputs.classes)
    target = np.concatenate([part.target for part in parts])
    if all(part.sample_weight is None for part in parts):
        return Training(outputs, target)
    weights = [
        np.ones(len(p.target)) if p.sample_weight is None else p.sample_weight for p in parts
    ]
    return Training(outputs, target, np.concatenate(weights))
