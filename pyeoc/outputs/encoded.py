"""The form in which the stages pass outputs among themselves."""

from collections.abc import Mapping, Sequence, Sized
from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.outputs.labels import Codes, decode_labels, show_labels

Kind = Literal["votes", "probabilities"]


def numbered_names(n_members: int) -> tuple[str, ...]:
    return tuple(f"member_{i}" for i in range(n_members))


@dataclass(eq=False, slots=True)
class Outputs:
    """Members' votes or probabilities, checked and encoded.

    Every stage takes one as `X` and does not encode it again. Make one with `encode_outputs`.

    Parameters
    ----------
    values : ndarray
        Contiguous: uint16 class codes of shape (n_samples, n_members), or float32 or float64
        probabilities of shape (n_samples, n_members, n_classes).
    classes : ndarray of shape (n_classes,)
        The labels. A class's code is its position here.
    names : tuple of str, default=None
        The members' names, or None if they have none.

    Examples
    --------
    >>> from pyeoc.outputs import encode_outputs
    >>> outputs, _ = encode_outputs({"a": [0.2, 0.9], "b": [0.6, 0.7]}, ["no", "yes"])
    >>> outputs.kind, outputs.member_names
    ('probabilities', ['a', 'b'])
    >>> outputs.votes.tolist()
    [[0, 1], [1, 1]]
    """

    values: NDArray[Any]
    classes: NDArray[Any]
    names: tuple[str, ...] | None = None
    _other_kind: NDArray[Any] | None = field(default=None, init=False, repr=False)

    @classmethod
    def empty(cls, kind: Kind, classes: NDArray[Any], members: Sequence[str] | int) -> "Outputs":
        """Outputs with no rows, for members with these names, or for this many."""
        n_members, names = (
            (len(members), tuple(members)) if isinstance(members, Sized) else (members, None)
        )
        if kind == "votes":
            return cls(np.empty((0, n_members), np.uint16), classes, names)
        return cls(np.empty((0, n_members, len(classes))), classes, names)

    @property
    def kind(self) -> Kind:
        """Whether `values` holds "votes" or "probabilities"."""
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
        """The names; unnamed members are called member_0, member_1 and so on."""
        return list(self.names or numbered_names(self.n_members))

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
        """The outputs of the members at these positions."""
        names = self.names and tuple(self.names[i] for i in indices)
        return Outputs(self.values.take(indices, axis=1), self.classes, names)

    def take_samples(self, rows: slice | NDArray[Any]) -> "Outputs":
        """The outputs for these rows: a slice, positions or a mask."""
        if isinstance(rows, np.ndarray) and rows.dtype.kind == "i":
            # On short rows this is many times as fast as indexing.
            return Outputs(self.values.take(rows, axis=0), self.classes, self.names)
        return Outputs(np.ascontiguousarray(self.values[rows]), self.classes, self.names)
