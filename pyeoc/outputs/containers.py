"""Arrays, DataFrames, dicts and lists of outputs, as one array with its names."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc.outputs.alignment import Ids, align_members
from pyeoc.outputs.encoded import numbered_names
from pyeoc.outputs.labels import as_label_array, show_labels
from pyeoc.outputs.members import RawOutputs, stack_members


class Expected(NamedTuple):
    """What is known of the outputs before they are read: from `y`, or from an earlier fit."""

    classes: NDArray[Any]
    n_samples: int | None = None
    ids: Ids | None = None
    n_members: int | None = None
    names: ArrayLike | None = None


def unpack(X: Any, expected: Expected) -> RawOutputs:
    """Of named members, only the expected ones are read, in their order."""
    plain = type(X) is np.ndarray
    raw = RawOutputs(as_label_array(X)) if plain else _unpack_container(X, expected)
    _check_shape(raw.values.shape)
    return raw


def find_members(names: Sequence[str], wanted: ArrayLike | None) -> list[int]:
    """The position of each `wanted` name, or all positions."""
    if wanted is None or (_are_numbered(wanted) and set(names).isdisjoint(np.asarray(wanted))):
        return list(range(len(names)))
    position, listed = {name: i for i, name in enumerate(names)}, np.asarray(wanted).tolist()
    if missing := [name for name in listed if name not in position]:
        raise ValueError(f"X lacks members that were seen at fit time: {show_labels(missing)}.")
    return [position[name] for name in listed]


def _unpack_container(X: Any, expected: Expected) -> RawOutputs:
    if hasattr(X, "tocsr"):
        raise ValueError("Sparse outputs are not supported; pass a dense array.")
    if _has_member_and_class_levels(X):
        X, expected = align_members(X, expected.ids), expected._replace(ids=None)
        X = {member: X[member] for member in X.columns.unique(0)}
    if isinstance(X, Mapping):
        keys, names = _pick_keys(list(X), expected.names)
        picked = set(keys)
        members = align_members({key: X[key] for key in X if key in picked}, expected.ids)
        return stack_members([members[key] for key in keys], names, expected.classes)
    if isinstance(X, list | tuple):
        if _lists_members(X, expected):
            # These names tell a later square list that its columns are members too.
            by_column = any(np.ndim(member) == 1 for member in X)
            numbered = numbered_names(len(X)) if by_column else None
            return stack_members(align_members(X, expected.ids), numbered, expected.classes)
    elif hasattr(X, "columns"):
        X, columns = align_members(X, expected.ids), list(X.columns)
        if any(isinstance(column, str) for column in columns):
            keys, names = _pick_keys(columns, expected.names)
            return RawOutputs(as_label_array(X if keys == columns else X[keys]), names)
    try:
        return RawOutputs(as_label_array(X))
    except ValueError:
        raise ValueError("Every sample needs one output from each member.") from None


def _has_member_and_class_levels(X: Any) -> bool:
    """Whether X is members' probability frames side by side, as `pandas.concat` puts them."""
    if getattr(getattr(X, "columns", None), "nlevels", 1) != 2 or X.empty:
        return False
    first = X[X.columns[0][0]]
    if first.ndim != 2 or not all(dtype.kind == "f" for dtype in first.dtypes):
        return False
    return bool(abs(first.sum(axis=1).median() - 1) <= _core.SUM_TOLERANCE)


def _lists_members(X: Sequence[Any], expected: Expected) -> bool:
    """Whether a list has an item for each member, and not for each sample."""
    arrays = [item for item in X if getattr(item, "shape", ())]
    if not arrays:
        return False
    if any(len(array.shape) == 2 for array in arrays):
        return True
    if expected.n_samples is not None:
        return len(X) != expected.n_samples and len(arrays[0]) == expected.n_samples
    if len(arrays[0]) != expected.n_members:
        return len(X) == expected.n_members
    return len(X) == expected.n_members and _are_numbered(expected.names)


def _are_numbered(names: ArrayLike | None) -> bool:
    return names is not None and tuple(np.asarray(names)) == numbered_names(np.size(names))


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
