"""What a user's outputs mean: votes or probabilities, and of which classes."""

import warnings
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc.outputs.containers import RawOutputs, find_members, unpack
from pyeoc.outputs.encoded import Kind, Outputs
from pyeoc.outputs.labels import (
    Codes,
    as_target,
    check_labels,
    encode_known,
    encode_target,
    factorize,
    recode,
    show_labels,
    sorted_classes,
)

_ITEMS_PER_SCAN = 1 << 14
_FLOATS = np.dtype(np.float64), np.dtype(np.float32)


def encode_outputs(
    X: Any, y: ArrayLike | None, classes: ArrayLike | None = None, *, check: bool = True
) -> tuple[Outputs, Codes]:
    """Outputs and their true labels, encoded on the same classes.

    Without `check`, probabilities may come back `unchecked`.
    """
    if isinstance(X, Outputs):
        if classes is None:
            named, target = X.classes, encode_known(as_target(y), X.classes, "y")
        else:
            target, named = encode_target(y, classes)
        _check_lengths(X.n_samples, target)
        return _on_classes(X, named), target

    target, known = encode_target(y, classes)
    raw = unpack(X, known)
    _check_lengths(len(raw.values), target)
    if _holds_probabilities(raw.values):
        named = known if classes is not None else _with_column_labels(known, raw.class_axis)
        outputs = _encode_probabilities(raw, named)
        if named is not known:
            target = recode(target, known.tolist(), named)
        return outputs.checked() if check else outputs, target
    if classes is not None:
        return Outputs(encode_known(raw.values, known, "X"), known, raw.names), target

    if (plain := _core.encode_plain_labels(raw.values, known)) is not None:
        return Outputs(plain, known, raw.names), target
    votes, labels = factorize(raw.values, known)
    if len(labels) == len(known):
        return Outputs(votes, known, raw.names), target
    _check_strangers(votes, labels, known)
    union = sorted_classes(labels, known.dtype)
    outputs = Outputs(recode(votes, labels, union), union, raw.names)
    return outputs, recode(target, known.tolist(), union)


def encode_fitted(
    X: Any,
    classes: NDArray[Any],
    n_members: int,
    names: ArrayLike | None = None,
    *,
    kind: Kind = "votes",
    owner: str = "The fitted model",
    check: bool = True,
) -> Outputs:
    """New outputs for a stage that was fitted on outputs of this `kind`.

    Named members are matched by name. A label outside `classes` is an error. Without `check`,
    probabilities may come back `unchecked`.
    """
    if plain := encode_plain(X, classes, n_members, check):
        return plain
    if isinstance(X, Outputs):
        outputs = _on_classes(_match_members(X, names), classes)
    else:
        raw = unpack(X, classes, names)
        if _holds_probabilities(raw.values) or (
            kind == "probabilities" and _all_certain(raw.values, classes)
        ):
            outputs = _encode_probabilities(raw, classes)
        else:
            outputs = Outputs(encode_known(raw.values, classes, "X"), classes, raw.names)
    if outputs.n_members != n_members:
        raise ValueError(
            f"X has {outputs.n_members} features, but {owner} is expecting {n_members} features "
            "as input, one for each member."
        )
    return outputs.checked() if check else outputs


def encode_plain(X: Any, classes: NDArray[Any], n_members: int, check: bool) -> Outputs | None:
    """`encode_fitted` for the two commonest inputs, or None: the general route costs more than a
    one-row prediction."""
    if type(X) is not np.ndarray:
        return None
    if (shape := X.shape[1:]) == (n_members,):
        votes = _core.encode_plain_labels(X, classes)
        return None if votes is None else Outputs(votes, classes)
    if shape == (n_members, len(classes)) and _is_native(X):
        outputs = Outputs(X, classes, None, True)
        return outputs.checked() if check else outputs
    return None


def _is_native(probabilities: NDArray[Any]) -> bool:
    flags = probabilities.flags
    return (
        probabilities.dtype in _FLOATS
        and flags.c_contiguous
        and flags.aligned
        and len(probabilities) > 0
    )


def _check_lengths(n_samples: int, target: Codes) -> None:
    if n_samples != len(target):
        raise ValueError(
            f"Inconsistent numbers of samples: the outputs have {n_samples} and y has "
            f"{len(target)}. Outputs are samples first, then members."
        )


def _match_members(outputs: Outputs, names: ArrayLike | None) -> Outputs:
    if outputs.names is None:
        return outputs
    kept = find_members(outputs.names, names)
    return outputs if kept == list(range(outputs.n_members)) else outputs.take_members(kept)


def _on_classes(outputs: Outputs, classes: NDArray[Any]) -> Outputs:
    if outputs.classes is classes or outputs.classes.tolist() == classes.tolist():
        return outputs
    if outputs.kind == "probabilities":
        raw = RawOutputs(outputs.values, outputs.names, outputs.classes)
        return Outputs(_align_class_axis(raw, classes), classes, outputs.names)
    encode_known(outputs.classes, classes, "X")
    return Outputs(
        recode(outputs.values, outputs.classes.tolist(), classes), classes, outputs.names
    )


def _holds_probabilities(values: NDArray[Any]) -> bool:
    if values.ndim == 3:
        return True
    if (kind := values.dtype.kind) == "O" and not isinstance(values.flat[0], str | bytes):
        values = _as_floats(values)
    elif kind != "f":
        return False
    step = max(1, _ITEMS_PER_SCAN // values.shape[1])
    parts = (values[start : start + step] for start in range(0, len(values), step))
    return any((np.floor(part) < part).any() for part in parts)


def _all_certain(values: NDArray[Any], classes: NDArray[Any]) -> bool:
    """Whether a table without fractions still reads as the positive class's probability."""
    return values.dtype.kind == "f" and len(classes) == 2 and bool(np.isin(values, (0, 1)).all())


def _check_strangers(votes: Codes, labels: list[Any], known: NDArray[Any]) -> None:
    """Refuse votes whose labels outside `y` suggest a mistake, not a class that `y` lacks."""
    check_labels(labels[len(known) :], "X")
    used = np.zeros(len(labels), dtype=bool)
    used[votes] = True
    voted = [label for label, is_used in zip(labels, used, strict=True) if is_used]
    if set(voted) <= set(range(len(known))):
        problem = "look like class indices"
    elif not used[: len(known)].any():
        problem = "share no label with y"
    else:
        if len(voted) == len(known) > 1 and set(voted) in ({-1, 1}, set(range(1, len(known) + 1))):
            warnings.warn(
                f"The votes ({show_labels(sorted(voted))}) may number the classes differently from "
                f"y ({show_labels(known)}). If they do not, list every class in classes=.",
                stacklevel=4,
            )
        return
    raise ValueError(
        f"The votes ({show_labels(voted)}) {problem}; y has {show_labels(known)}. Give votes in "
        "y's labels or, if these are real labels, list every class in classes=."
    )


def _with_column_labels(known: NDArray[Any], class_axis: NDArray[Any] | None) -> NDArray[Any]:
    if class_axis is None or not set(class_axis.tolist()) & set(known.tolist()):
        return known
    return sorted_classes(list({*known.tolist(), *class_axis.tolist()}), known.dtype)


def _align_class_axis(raw: RawOutputs, classes: NDArray[Any]) -> NDArray[Any]:
    axis = raw.class_axis
    if axis is None or axis.tolist() == classes.tolist():
        return raw.values
    # Column labels read from a text file are strings even where the classes are numbers.
    spelled = classes.astype(str)
    known = spelled if set(axis.tolist()) <= set(spelled.tolist()) else classes
    aligned = np.zeros((*raw.values.shape[:2], len(classes)), dtype=raw.values.dtype)
    aligned[:, :, encode_known(axis, known, "The probabilities' header")] = raw.values
    return aligned


def _as_floats(objects: NDArray[Any]) -> NDArray[np.float64]:
    """What is no number becomes NaN, so that the usual check names its member."""
    try:
        return objects.astype(np.float64)
    except (TypeError, ValueError):
        return np.vectorize(lambda item: item if isinstance(item, Real) else np.nan, "d")(objects)


def _encode_probabilities(raw: RawOutputs, classes: NDArray[Any]) -> Outputs:
    values = _align_class_axis(raw, classes)
    if values.dtype.kind == "O":
        values = _as_floats(values)
    if values.dtype.kind not in "biuf":
        raise ValueError(f"Probabilities must be real numbers; got {values.dtype}.")
    if values.ndim == 2:
        if len(classes) != 2:
            raise ValueError(
                "X holds fractions, which are never votes. A 2-D table of probabilities needs two "
                f"classes, and there are {len(classes)}; pass (samples, members, classes)."
            )
        values = np.stack([1 - values, values], axis=2)
    if values.shape[2] != len(classes):
        raise ValueError(
            f"The probabilities have {values.shape[2]} columns for {len(classes)} classes "
            f"({show_labels(classes)}). Name the class axis with classes=."
        )
    if type(values) is not np.ndarray or not _is_native(values):
        values = np.array(values, np.float32 if values.dtype.char == "f" else np.float64, order="C")
    return Outputs(values, classes, raw.names, unchecked=True)
