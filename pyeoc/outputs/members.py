"""Outputs that come one member at a time, in any mix of shapes, as one array."""

from collections.abc import Sequence
from itertools import chain
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import as_label_array, encode_known, show_labels

_ITEMS_PER_SCAN = 1 << 14


class RawOutputs(NamedTuple):
    """`values` is samples first. `class_axis` labels their last axis, if it is known."""

    values: NDArray[Any]
    names: tuple[str, ...] | None = None
    class_axis: NDArray[Any] | None = None

    def holds_probabilities(self) -> bool:
        return self.values.ndim == 3 or _holds_fractions(self.values)


class _Member(NamedTuple):
    """One column of votes or probabilities, or a table with the class of each column if known."""

    name: str | int
    values: NDArray[Any]
    header: list[Any] | None


def stack_members(
    given: Sequence[Any], names: tuple[str, ...] | None, classes: NDArray[Any]
) -> RawOutputs:
    """Columns of one kind stand side by side. Any other mix becomes tables of probabilities."""
    if not given:
        raise ValueError("The outputs are empty: there are no members.")
    members = [_read(names[i] if names else i, one, classes) for i, one in enumerate(given)]
    for member in members:
        if len(member.values) != len(members[0].values):
            raise ValueError(
                f"Member {member.name} has outputs of shape {member.values.shape}, but the first "
                f"has {len(members[0].values)} samples."
            )
    if any(member.values.ndim == 2 for member in members) or _mixes_kinds(members):
        return _stack_tables([_as_table(member, classes) for member in members], names, classes)
    columns = [member.values for member in members]
    # NumPy would silently turn numbers that stand beside strings into strings.
    mixed = len({column.dtype.kind in "US" for column in columns}) > 1
    return RawOutputs(np.stack(columns, dtype=object if mixed else None).T, names)


def _mixes_kinds(members: list[_Member]) -> bool:
    """Whether some columns hold fractions and others do not."""
    return len({_holds_fractions(member.values[:, None]) for member in members}) > 1


def _holds_fractions(table: NDArray[Any]) -> bool:
    if table.size and table.dtype.kind == "O" and not isinstance(table.flat[0], str | bytes):
        table = as_floats(table)
    elif table.dtype.kind != "f":
        return False
    step = max(1, _ITEMS_PER_SCAN // table.shape[1])
    parts = (table[start : start + step] for start in range(0, len(table), step))
    return any((np.floor(part) < part).any() for part in parts)


def as_floats(objects: NDArray[Any]) -> NDArray[np.float64]:
    """What is no number becomes NaN, so that the check of probabilities names its member."""
    try:
        return objects.astype(np.float64)
    except (TypeError, ValueError):
        return np.vectorize(lambda item: item if isinstance(item, Real) else np.nan, "d")(objects)


def with_complement(positive: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    """Both classes' probabilities on a new last axis, from those of the second class."""
    if len(classes) != 2:
        raise ValueError(
            "X holds fractions, which are never votes. One column of probabilities for a member "
            f"needs two classes, and there are {len(classes)}; pass (samples, members, classes)."
        )
    both = np.empty((*positive.shape, 2), positive.dtype if positive.dtype.kind == "f" else float)
    both[..., 1] = positive
    np.subtract(1, both[..., 1], out=both[..., 0])
    return both


def _read(name: str | int, given: Any, classes: NDArray[Any]) -> _Member:
    values, header = as_label_array(given), _read_header(given, classes)
    if values.ndim not in (1, 2):
        raise ValueError(
            f"Member {name} has outputs of shape {values.shape}; each needs (samples,), "
            "(samples, 1) or (samples, classes)."
        )
    if values.shape[1:] == (1,) and len(classes) > 1:
        if header is None or header[0] not in classes.tolist():
            return _Member(name, values[:, 0], None)
        if len(classes) == 2:
            return _from_one_class(name, as_floats(values[:, 0]), header[0], classes)
    return _Member(name, values, header)


def _from_one_class(name: str | int, column: NDArray[Any], label: Any, classes: Any) -> _Member:
    if label == 0 and (column != 1).any():
        raise ValueError(
            f"Member {name} has one column, headed 0, which may be a class or the column's number. "
            f"Give the probabilities of the class {show_labels(classes[1:])} as a vector."
        )
    both = with_complement(column, classes)
    return _Member(name, both if label == classes[1] else both[:, ::-1], None)


def _read_header(given: Any, classes: NDArray[Any]) -> list[Any] | None:
    """The class of each column of a frame, or None if its library merely numbered the columns."""
    if not hasattr(given, "columns"):
        return None
    header = list(given.columns)
    by_pandas = getattr(given.columns, "start", None) == 0
    if by_pandas or header == [f"column_{i}" for i in range(len(header))]:
        return None
    if not all(isinstance(label, str) for label in header) or set(header) & set(classes.tolist()):
        return header
    # Files and polars spell every class as text, often behind a prefix: "3", "p_yes", "class_0".
    spelled = dict(zip(classes.astype(str).tolist(), classes.tolist(), strict=True))
    may_have_prefix = len(header) == len(classes)
    for cut in range(len(header[0]) if may_have_prefix else 1):
        if all(h[:cut] == header[0][:cut] and h[cut:] in spelled for h in header):
            return [spelled[label[cut:]] for label in header]
    return header


def _as_table(member: _Member, classes: NDArray[Any]) -> _Member:
    """Beside probabilities, a column holds those of the second class, or else votes."""
    column = member.values
    if column.ndim == 2:
        return member
    # For the classes 1 and 2, the float 1.0 is a probability, and the integer 1 is a vote.
    in_range = column.dtype.kind == "f" and len(classes) == 2 and not (column > 1).any()
    if not in_range and not _holds_fractions(column[:, None]):
        is_flag = column.dtype.kind in "biu" and len(classes) == 2 and np.isin(column, (0, 1)).all()
        if not is_flag or set(np.unique(column).tolist()) <= set(classes.tolist()):
            votes = encode_known(column, classes, f"Member {member.name}")
            return member._replace(values=votes[:, None] == np.arange(len(classes)))
    positive = column if column.dtype.kind == "f" else as_floats(column)
    return member._replace(values=with_complement(positive, classes))


def _stack_tables(
    members: list[_Member], names: tuple[str, ...] | None, classes: NDArray[Any]
) -> RawOutputs:
    """The tables on the classes and any other headers, with zeros for those that one lacks."""
    for member in members:
        if member.header and set(member.header).isdisjoint(classes.tolist()):
            raise ParameterError(
                f"Member {member.name} has the columns {show_labels(member.header)}, and none is "
                f"one of the classes {show_labels(classes)}.",
                "Name each column after its class or, if these are real labels, list every class "
                "in {classes}.",
            )
    if not any(m.header for m in members) and len({m.values.shape for m in members}) == 1:
        return RawOutputs(np.stack([member.values for member in members], axis=1), names)
    headers = [member.header or classes.tolist() for member in members]
    union = list(dict.fromkeys(chain(classes.tolist(), *headers)))
    position = {label: i for i, label in enumerate(union)}
    dtype = np.result_type(*{member.values.dtype for member in members})
    stacked = np.zeros((len(members[0].values), len(members), len(union)), dtype)
    for i, (member, header) in enumerate(zip(members, headers, strict=True)):
        if member.values.shape[1] != len(set(header)):
            raise ValueError(
                f"Member {member.name} has outputs of shape {member.values.shape}, and needs one "
                f"column for each of the classes {show_labels(list(dict.fromkeys(header)))}."
            )
        stacked[:, i, [position[label] for label in header]] = member.values
    return RawOutputs(stacked, names, np.array(union, dtype=object))
