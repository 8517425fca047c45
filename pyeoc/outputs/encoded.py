"""The form in which the stages pass outputs among themselves."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.outputs.labels import Codes, decode_labels, show_labels

Kind = Literal["votes", "probabilities"]


@dataclass(eq=False, slots=True)
class Outputs:
    """Checked outputs. Every stage takes one as `X` and does not encode it again.

    `values` is contiguous: uint16 class codes of shape (samples, members), or float32 or float64
    probabilities of shape (samples, members, classes). `names` is None for unnamed members.
    `unchecked` probabilities are for a reader that checks them as it goes, to save a pass.
    """

    values: NDArray[Any]
    classes: NDArray[Any]
    names: tuple[str, ...] | None = None
    unchecked: bool = False
    _other_kind: NDArray[Any] | None = field(default=None, init=False, repr=False)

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

    @property
    def votes(self) -> Codes:
        """Class codes; from probabilities, each member's most probable class."""
        if self.values.ndim == 2:
            return self.values
        if self._other_kind is None:
            self._other_kind = _core.most_probable_classes(self.values)
        return self._other_kind

    @property
    def probabilities(self) -> NDArray[Any]:
        """Probabilities; a vote counts as probability 1."""
        if self.values.ndim == 3:
            return self.values
        if self._other_kind is None:
            _core.require_memory(4.0 * self.values.size * self.n_classes, "Votes as probabilities")
            certain = np.zeros((*self.values.shape, self.n_classes), dtype=np.float32)
            np.put_along_axis(certain, self.values[:, :, None], 1, axis=2)
            self._other_kind = certain
        return self._other_kind

    def checked(self) -> "Outputs":
        """These outputs, or a ValueError that names a member with improper probabilities."""
        if not self.unchecked:
            return self
        position = _core.find_improper_probabilities(self.values, _core.SUM_TOLERANCE)
        if position is None:
            return Outputs(self.values, self.classes, self.names)
        sample, member = divmod(position, self.n_members)
        row = self.values[sample, member]
        if not np.isfinite(row).all():
            problem = "contain NaN or infinity"
        elif row.min() < 0:
            problem = "are negative or above 1"
        else:
            problem = f"sum to {row.sum():.4g}, not 1"
        name = self.names[member] if self.names else member
        raise ValueError(
            f"The probabilities of member {name} {problem} at sample {sample}."
        ) from None

    def decoded(self) -> NDArray[Any]:
        """What a user gets: votes in their own labels, or the probabilities."""
        return decode_labels(self.values, self.classes) if self.kind == "votes" else self.values

    def in_member_order(self, parameter: str, values: Any, exact: bool = False) -> Any:
        """The values of a dict, or of a Series with names. Anything else is in order already.

        With `exact`, a name that is no member's is an error too.
        """
        if hasattr(values, "iloc") and any(isinstance(label, str) for label in values.index):
            if self.names is None and not set(self.member_names) & set(values.index):
                return values
        elif not isinstance(values, Mapping):
            return values
        by_name = {str(name): value for name, value in values.items()}
        if exact and by_name.keys() != set(self.member_names):
            raise ValueError(
                f"{parameter} names {show_labels(list(by_name))}, but the members are "
                f"{show_labels(self.member_names)}."
            )
        if missing := [name for name in self.member_names if name not in by_name]:
            raise ValueError(f"{parameter} lacks {len(missing)} member(s), such as {missing[0]!r}.")
        return [by_name[name] for name in self.member_names]

    def take_members(self, indices: Sequence[int] | NDArray[np.integer]) -> "Outputs":
        names = self.names and tuple(self.names[i] for i in indices)
        return Outputs(self.checked().values.take(indices, axis=1), self.classes, names)

    def take_samples(self, rows: slice | NDArray[Any]) -> "Outputs":
        values = self.checked().values
        listed = isinstance(rows, np.ndarray) and rows.dtype.kind == "i"
        taken = (
            values.take(np.asarray(rows), axis=0) if listed else np.ascontiguousarray(values[rows])
        )
        return Outputs(taken, self.classes, self.names)
