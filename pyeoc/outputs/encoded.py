"""The form in which the stages pass outputs among themselves."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.outputs.labels import Codes, decode_labels

Kind = Literal["votes", "probabilities"]


@dataclass(frozen=True, eq=False)
class Outputs:
    """Checked outputs. Every stage takes one as `X` and does not encode it again.

    `values` is contiguous: uint16 class codes of shape (samples, members), or float32 or float64
    probabilities of shape (samples, members, classes). `names` is None for unnamed members.
    """

    values: NDArray[Any]
    classes: NDArray[Any]
    names: tuple[str, ...] | None = None

    @property
    def kind(self) -> Kind:
        return "votes" if self.values.ndim == 2 else "probabilities"

    @property
    def n_samples(self) -> int:
        return len(self.values)

    @property
    def n_members(self) -> int:
        return int(self.values.shape[1])

    @property
    def n_classes(self) -> int:
        return len(self.classes)

    @property
    def member_names(self) -> list[str]:
        return list(self.names or (f"member_{i}" for i in range(self.n_members)))

    @cached_property
    def votes(self) -> Codes:
        """Class codes; from probabilities, each member's most probable class."""
        return self.values if self.kind == "votes" else _core.most_probable_classes(self.values)

    @cached_property
    def probabilities(self) -> NDArray[Any]:
        """Probabilities; a vote counts as probability 1."""
        if self.kind == "probabilities":
            return self.values
        _core.require_memory(4.0 * self.values.size * self.n_classes, "Votes as probabilities")
        certain = np.zeros((*self.values.shape, self.n_classes), dtype=np.float32)
        np.put_along_axis(certain, self.values[:, :, None], 1, axis=2)
        return certain

    def decoded(self) -> NDArray[Any]:
        """What a user gets: votes in their own labels, or the probabilities."""
        return decode_labels(self.values, self.classes) if self.kind == "votes" else self.values

    def take_members(self, indices: Sequence[int] | NDArray[np.integer]) -> "Outputs":
        names = self.names and tuple(self.names[i] for i in indices)
        return Outputs(self.values.take(indices, axis=1), self.classes, names)

    def take_samples(self, rows: slice | NDArray[Any]) -> "Outputs":
        return Outputs(np.ascontiguousarray(self.values[rows]), self.classes, self.names)
