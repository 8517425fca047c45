"""Arrays, DataFrames, dicts and lists of outputs, as one array with its names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc.outputs.labels import as_label_array, show_labels


class RawOutputs(NamedTuple):
    """`values` is samples first. `class_axis` holds the column labels of probability frames."""

    values: NDArray[Any]
    names: tuple[str, ...] | None = None
    class_axis: NDArray[Any] | None = None


def unpack(X: Any, classes: NDArray[Any], wanted: ArrayLike | None = None) -> RawOutputs:
    """Of named members, only those `wanted` are read, in that order."""
    plain = type(X) is np.ndarray
    raw = RawOutputs(as_label_array(X)) if plain else _unpack_container(X, classes, wanted)
    _check_shape(raw.values.shape)
    return raw


def find_members(names: Sequence[str], wanted: ArrayLike | None) -> list[int]:
    """The position of each `wanted` name, or all positions."""
    if wanted is None:
        return list(range(len(names)))
    position, listed = {name: i for i, name in enumerate(names)}, np.asarray(wanted).tolist()
    if missing := [name for name in listed if name not in position]:
        raise ValueError(f"X lacks members that were seen at fit time: {show_labels(missing)}.")
    return [position[name] for name in listed]


def _unpack_container(X: Any, classes: NDArray[Any], wanted: ArrayLike | None) -> RawOutputs:
    if hasattr(X, "tocsr"):
        raise ValueError("Sparse outputs are not supported; pass a dense array.")
    if isinstance(X, Mapping):
        keys, names = _pick_keys(list(X), wanted)
        return _stack_members([X[key] for key in keys], names, classes)
    if _is_frame(X) and any(isinstance(column, str) for column in X.columns):
        columns = list(X.columns)
        keys, names = _pick_keys(columns, wanted)
        return RawOutputs(as_label_array(X if keys == columns else X[keys]), names)
    if isinstance(X, list | tuple) and X and all(getattr(x, "ndim", 0) == 2 for x in X):
        return _stack_members(list(X), None, classes)
    try:
        return RawOutputs(as_label_array(X))
    except ValueError:
        raise ValueError("Every sample needs one output from each member.") from None


def _is_frame(value: Any) -> bool:
    return hasattr(value, "columns")


def _pick_keys(keys: list[Any], wanted: ArrayLike | None) -> tuple[list[Any], tuple[str, ...]]:
    names = [str(key) for key in keys]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"Member names must differ; repeated: {show_labels(repeated)}.")
    kept = find_members(names, wanted)
    return [keys[i] for i in kept], tuple(names[i] for i in kept)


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


def _stack_members(
    members: list[Any], names: tuple[str, ...] | None, classes: NDArray[Any]
) -> RawOutputs:
    if not members:
        raise ValueError("The outputs are empty: there are no members.")
    arrays, class_axis = [as_label_array(member) for member in members], None
    headers = [_header(member) for member in members]
    if any(headers):
        arrays, class_axis = _align_columns(arrays, [h or classes.tolist() for h in headers])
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


def _header(member: Any) -> list[Any] | None:
    """A frame's column labels, unless pandas merely numbered them."""
    if not _is_frame(member):
        return None
    numbered = type(member.columns).__name__ == "RangeIndex" and member.columns.start == 0
    return None if numbered else list(member.columns)


def _align_columns(
    tables: list[NDArray[Any]], headers: list[list[Any]]
) -> tuple[list[NDArray[Any]], NDArray[Any]]:
    """The tables on the union of their headers, with zeros for what one lacks, and that union."""
    union = list(dict.fromkeys(label for header in headers for label in header))
    position = {label: i for i, label in enumerate(union)}

    def align(table: NDArray[Any], header: list[Any]) -> NDArray[Any]:
        if table.shape[1:] != (len(set(header)),):
            raise ValueError(
                f"A member's outputs of shape {table.shape} need one column for each of the "
                f"classes {show_labels(list(dict.fromkeys(header)))}."
            )
        if header == union:
            return table
        aligned = np.zeros((len(table), len(union)), dtype=table.dtype)
        aligned[:, [position[label] for label in header]] = table
        return aligned

    return list(map(align, tables, headers)), np.array(union, dtype=object)
