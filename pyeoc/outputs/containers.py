"""Arrays, DataFrames, dicts and lists of outputs, as one array with its names."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pyeoc.outputs.labels import as_label_array, show_labels


class RawOutputs(NamedTuple):
    """`values` is samples first. `class_axis` holds the column labels of probability frames."""

    values: NDArray[Any]
    names: tuple[str, ...] | None = None
    class_axis: NDArray[Any] | None = None


def unpack(X: Any) -> RawOutputs:
    if hasattr(X, "tocsr"):
        raise ValueError("Sparse outputs are not supported; pass a dense array.")
    if isinstance(X, Mapping):
        raw = _stack_members(list(X.values()), _unique_names(X))
    elif _is_frame(X):
        named = any(isinstance(column, str) for column in X.columns)
        raw = RawOutputs(as_label_array(X), _unique_names(X.columns) if named else None)
    elif isinstance(X, list | tuple) and X and all(getattr(x, "ndim", 0) == 2 for x in X):
        raw = _stack_members(list(X), None)
    else:
        try:
            raw = RawOutputs(as_label_array(X))
        except ValueError:
            raise ValueError("Every sample needs one output from each member.") from None
    _check_shape(raw.values.shape)
    return raw


def _is_frame(value: Any) -> bool:
    return hasattr(value, "columns")


def _unique_names(keys: Any) -> tuple[str, ...]:
    names = tuple(str(key) for key in keys)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Member names must differ; repeated: {show_labels(repeated)}.")
    return names


def _check_shape(shape: tuple[int, ...]) -> None:
    if len(shape) not in (2, 3):
        raise ValueError(
            "Outputs must be votes of shape (samples, members) or probabilities of shape "
            f"(samples, members, classes); got shape {shape}. Reshape your data."
        )
    if shape[0] == 0:
        raise ValueError(f"The outputs are empty: found 0 sample(s) (shape={shape}).")
    if 0 in shape:
        raise ValueError(
            f"The outputs are empty: 0 feature(s) (shape={shape}) while a minimum of 1 is required."
        )


def _stack_members(members: list[Any], names: tuple[str, ...] | None) -> RawOutputs:
    if not members:
        raise ValueError("The outputs are empty: there are no members.")
    class_axis = _shared_class_axis(members)
    if class_axis is not None:
        members = [_align_columns(member, class_axis.tolist()) for member in members]
    arrays = [as_label_array(member) for member in members]
    for i, array in enumerate(arrays):
        if array.shape != arrays[0].shape or array.ndim not in (1, 2):
            raise ValueError(
                f"Member {names[i] if names else i} has outputs of shape {array.shape}; each needs "
                f"(samples,) or (samples, classes), and the first has {arrays[0].shape}."
            )
    if arrays[0].ndim == 2:
        return RawOutputs(np.stack(arrays, axis=1), names, class_axis)
    # NumPy would silently turn numbers that stand beside strings into strings.
    mixed = len({array.dtype.kind in "US" for array in arrays}) > 1
    return RawOutputs(np.stack(arrays, dtype=object if mixed else None).T, names)


def _shared_class_axis(members: list[Any]) -> NDArray[Any] | None:
    """The union of the members' column labels, if all are frames whose columns were named."""
    if not all(_is_frame(member) for member in members):
        return None
    if all(
        type(member.columns).__name__ == "RangeIndex" and member.columns.start == 0
        for member in members
    ):
        return None
    labels = dict.fromkeys(label for member in members for label in member.columns)
    return np.array(list(labels), dtype=object)


def _align_columns(frame: Any, labels: list[Any]) -> NDArray[Any]:
    values = np.asarray(frame)
    if list(frame.columns) == labels:
        return values
    position = {label: i for i, label in enumerate(labels)}
    aligned = np.zeros((len(values), len(labels)), dtype=values.dtype)
    aligned[:, [position[label] for label in frame.columns]] = values
    return aligned
