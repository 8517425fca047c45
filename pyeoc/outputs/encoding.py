"""What a user's outputs mean: votes or probabilities, and of which classes."""

from __future__ import annotations

import warnings
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._errors import ParameterError
from pyeoc.outputs.alignment import row_ids
from pyeoc.outputs.containers import Expected, find_members, unpack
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
from pyeoc.outputs.members import RawOutputs, as_floats, with_complement


def encode_outputs(
    X: Any, y: ArrayLike | None, classes: ArrayLike | None = None
) -> tuple[Outputs, Codes]:
    """Outputs and their true labels, encoded on the same classes.

    Parameters
    ----------
    X : array-like, DataFrame, dict, list or Outputs
        The members' votes or probabilities, in any form that :doc:`/api/outputs` lists.
    y : array-like of shape (n_samples,)
        The true labels. If `X` and `y` are indexed by the same ids, the rows follow `y`.
    classes : array-like, default=None
        All classes, in the order of the probabilities' last axis. None is the sorted union of `y`
        and the votes.

    Returns
    -------
    outputs : Outputs
    codes : ndarray of shape (n_samples,)
        The position of each label of `y` in `outputs.classes`, as uint16.

    Examples
    --------
    >>> from pyeoc.outputs import encode_outputs
    >>> outputs, codes = encode_outputs([["no", "yes"], ["yes", "yes"]], ["no", "yes"])
    >>> outputs.votes.tolist(), codes.tolist()
    ([[0, 1], [1, 1]], [0, 1])
    """
    if isinstance(X, Outputs):
        if classes is None:
            named, target = X.classes, encode_known(as_target(y), X.classes, "y")
        else:
            target, named = encode_target(y, classes)
        _check_lengths(X.n_samples, target)
        return _on_classes(X, named), target

    target, known = encode_target(y, classes)
    raw = unpack(X, Expected(known, len(target), row_ids(y)))
    _check_lengths(len(raw.values), target)
    if raw.holds_probabilities():
        if classes is not None or raw.class_axis is None:
            return _encode_probabilities(raw, known), target
        union = sorted_classes(raw.class_axis.tolist(), known.dtype)
        return _encode_probabilities(raw, union), recode(target, known.tolist(), union)
    if classes is not None:
        return Outputs(encode_known(raw.values, known, "X"), known, raw.names), target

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
) -> Outputs:
    """New outputs for a stage that was fitted on outputs of this `kind`.

    Parameters
    ----------
    X : array-like, DataFrame, dict, list or Outputs
        Members that are indexed by the same ids are put in the order of the first.
    classes : ndarray of shape (n_classes,)
        A label outside these is an error.
    n_members : int
    names : array-like of str, default=None
        The fitted members' names. If `X` has names too, members are matched by name.
    kind : {"votes", "probabilities"}, default="votes"
        After a fit on probabilities, a table of floats that are all 0 or 1 holds probabilities.
    owner : str, default="The fitted model"
        What an error message calls the stage.

    Returns
    -------
    Outputs

    Examples
    --------
    >>> import numpy as np
    >>> from pyeoc.outputs import encode_fitted
    >>> encode_fitted({"b": [3], "a": [11]}, np.array([3, 11]), 2, ["a", "b"]).votes.tolist()
    [[1, 0]]
    """
    if isinstance(X, Outputs):
        outputs = _on_classes(_match_members(X, names), classes)
    else:
        raw = unpack(X, Expected(classes, n_members=n_members, names=names))
        if raw.holds_probabilities() or (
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
    return outputs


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


def _all_certain(values: NDArray[Any], classes: NDArray[Any]) -> bool:
    """Whether a table without fractions still reads as the positive class's probability."""
    # Older pandas hands nullable floats over as objects.
    floats = values.dtype.kind == "f" or isinstance(values.flat[0], float)
    return floats and len(classes) == 2 and bool(np.isin(values, (0, 1)).all())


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
    raise ParameterError(
        f"The votes ({show_labels(voted)}) {problem}; y has {show_labels(known)}.",
        "Give votes in y's labels or, if these are real labels, list every class in {classes}.",
    )


def _align_class_axis(raw: RawOutputs, classes: NDArray[Any]) -> NDArray[Any]:
    axis = raw.class_axis
    if axis is None or axis.tolist() == classes.tolist():
        return raw.values
    aligned = np.zeros((*raw.values.shape[:2], len(classes)), dtype=raw.values.dtype)
    aligned[:, :, encode_known(axis, classes, "The probabilities' header")] = raw.values
    return aligned


def _encode_probabilities(raw: RawOutputs, classes: NDArray[Any]) -> Outputs:
    values = _align_class_axis(raw, classes)
    if values.dtype.kind == "O":
        values = as_floats(values)
    if values.dtype.kind not in "biuf":
        raise ValueError(f"Probabilities must be real numbers; got {values.dtype}.")
    if values.ndim == 2 or (values.shape[2], len(classes)) == (1, 2):
        values = with_complement(values.reshape(values.shape[:2]), classes)
    if values.shape[2] != len(classes):
        raise ParameterError(
            f"The probabilities have {values.shape[2]} columns for {len(classes)} classes "
            f"({show_labels(classes)}).",
            "Name the class axis with {classes}.",
        )
    dtype = np.float32 if values.dtype.char == "f" else np.float64
    values = np.require(values, dtype, ["C_CONTIGUOUS", "ALIGNED", "ENSUREARRAY"])
    _check_probabilities(values, raw.names)
    return Outputs(values, classes, raw.names)


def _check_probabilities(values: NDArray[Any], names: tuple[str, ...] | None) -> None:
    position = _core.find_improper_probabilities(values, _core.SUM_TOLERANCE)
    if position is None:
        return
    sample, member = divmod(position, values.shape[1])
    row = values[sample, member]
    remedy = " If these are margins, pass scipy.special.expit or softmax of them."
    if not np.isfinite(row).all():
        problem, remedy = "contain NaN or infinity", ""
    elif row.min() < 0:
        problem = "are negative or above 1"
    else:
        problem = f"sum to {row.sum():.4g}, not 1"
    name = names[member] if names else member
    raise ValueError(f"The probabilities of member {name} {problem} at sample {sample}.{remedy}")
