"""Users' labels to class codes and back. The work on whole tables is native and sorts nothing."""

from __future__ import annotations

from collections.abc import Iterable
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._errors import ParameterError

Codes = NDArray[np.uint16]

_PEEKED_ITEMS = 2048


def show_labels(labels: Iterable[Any]) -> str:
    shown = [repr(label) for label in np.asarray(labels, dtype=object).tolist()]
    return ", ".join(shown if len(shown) <= 8 else [*shown[:6], "...", shown[-1]])


def as_label_array(labels: Any) -> NDArray[Any]:
    if _is_long_pandas_text(labels):
        return _as_shared_strings(labels)
    values = np.asarray(labels)
    if values is not labels:
        values = _restore_missing(labels, values)
    # Variable-width strings live outside the array, so their bytes cannot be compared.
    return values.astype(object) if values.dtype.kind == "T" else values


def _is_long_pandas_text(labels: Any) -> bool:
    if not hasattr(labels, "iloc") or len(labels) < _PEEKED_ITEMS or not labels.size:
        return False
    return all(kind.type is str for kind in (labels.dtypes if labels.ndim == 2 else [labels.dtype]))


def _as_shared_strings(text: Any) -> NDArray[np.object_]:
    """One Python string for each label of a column. One for each cell takes ten times as long."""
    if text.ndim == 2:
        return np.stack([_as_shared_strings(column) for _, column in text.items()]).T
    codes, distinct = text.factorize(use_na_sentinel=False)
    return np.asarray(distinct, dtype=object)[codes]


def _restore_missing(labels: Any, values: NDArray[Any]) -> NDArray[Any]:
    """`np.asarray` drops a mask, and spells out a NaN or a number that stands beside strings."""
    if isinstance(labels, np.ndarray) and np.any(mask := getattr(labels, "mask", False)):
        return np.where(mask, np.array(None), values)
    if isinstance(labels, list | tuple) and values.dtype.kind == "U":
        items = np.array(labels, dtype=object)
        if not all(issubclass(kind, str) for kind in set(map(type, items.flat))):
            return items
    return values


def _is_fraction(label: Any) -> bool:
    return isinstance(label, float | np.floating) and np.isfinite(label) and label % 1 != 0


def factorize(table: NDArray[Any], expected: NDArray[Any]) -> tuple[Codes, list[Any]]:
    """Codes into a list of labels: the `expected` ones, then any others that the table holds."""
    code_of = {label: code for code, label in enumerate(expected.tolist())}

    def codes_for(items: NDArray[Any]) -> Codes:
        try:
            codes = [code_of.setdefault(label, len(code_of)) for label in items.tolist()]
        except TypeError as error:
            raise ValueError(f"Labels must be numbers or strings ({error}).") from None
        if len(code_of) > _core.MAX_CLASSES:
            raise ValueError(f"There are more than {_core.MAX_CLASSES:,} different labels.")
        return np.array(codes, dtype=np.uint16)

    keys = _likely_keys(table, expected)
    codes, unknown = _core.encode_labels(table, keys, codes_for(keys))
    if len(unknown) > _core.MAX_CLASSES:
        # Equal strings that are separate objects cannot be told by their addresses.
        codes = codes_for(table.ravel()).reshape(table.shape)
    elif len(unknown):
        keys = np.concatenate([keys, table.flat[unknown]], dtype=table.dtype)
        codes, _ = _core.encode_labels(table, keys, codes_for(keys))
    return codes, list(code_of)


def _likely_keys(table: NDArray[Any], expected: NDArray[Any]) -> NDArray[Any]:
    """Labels in the table's own type that should cover it, so that one pass is enough."""
    comparable = {table.dtype.kind, expected.dtype.kind}
    if len(expected) and (comparable <= set("biuf") or comparable == {"U"}):
        with np.errstate(invalid="ignore", over="ignore"):
            keys = expected.astype(table.dtype)
        return keys[keys == expected]
    sample = table[:: max(1, table.size // _PEEKED_ITEMS)]
    _, firsts = _core.encode_labels(sample, np.empty(0, table.dtype), np.empty(0, np.uint16))
    return np.asarray(sample.flat[firsts])


def check_labels(labels: list[Any], what: str) -> None:
    for label in labels:
        if isinstance(label, str | bytes | int | np.integer | np.bool_):
            continue
        if label is None or ((label == label) is not True and not isinstance(label, np.floating)):
            raise ValueError(f"{what} contains a missing label ({label!r}).")
        if isinstance(label, Real) and not np.isfinite(float(label)):
            raise ValueError(f"{what} contains a missing label (NaN or infinity).")
        if isinstance(label, complex):
            raise ValueError(f"Complex data not supported: {what} contains {label!r}.")
        if _is_fraction(label):
            raise ValueError(
                f"Unknown label type: {what} is continuous (it contains {label!r}); "
                "labels must be whole numbers, strings or booleans."
            )


def sorted_classes(labels: list[Any], dtype: np.dtype[Any]) -> NDArray[Any]:
    """The labels in order, in `dtype` if that holds them all."""
    try:
        ordered = sorted(labels)
    except TypeError:
        raise ValueError(f"Labels mix strings and numbers: {show_labels(labels)}.") from None
    natural = np.array(ordered)
    if dtype.kind == "O" and natural.dtype.kind in "biuf":
        return natural
    with np.errstate(invalid="ignore", over="ignore"):
        typed = natural.astype(dtype)
    return typed if typed.tolist() == ordered else natural


def recode(codes: Codes, labels: list[Any], classes: NDArray[Any]) -> Codes:
    """Codes into `labels` as codes into `classes`, which holds them all."""
    code_of = {label: code for code, label in enumerate(classes.tolist())}
    mapping = [code_of[label] for label in labels]
    if mapping == list(range(len(mapping))):
        return codes
    return np.array(mapping, dtype=np.uint16)[codes]


def check_classes(classes: ArrayLike) -> NDArray[Any]:
    """The user's `classes=`, in the user's order."""
    values = as_label_array(classes)
    if values.ndim != 1 or not 1 <= len(values) <= _core.MAX_CLASSES:
        raise ValueError(
            f"classes must list 1 to {_core.MAX_CLASSES:,} labels; got shape {values.shape}."
        )
    if values.dtype.kind not in "iubUS":
        check_labels(values.tolist(), "classes")
    if len(set(values.tolist())) < len(values):
        raise ValueError(f"classes names a label twice: {show_labels(values)}.")
    return values.copy()


def encode_known(labels: ArrayLike, classes: NDArray[Any], what: str) -> Codes:
    """Codes of a vector or table of labels, each of which must be in `classes`.

    Parameters
    ----------
    labels : array-like
    classes : ndarray of shape (n_classes,)
    what : str
        What an error message calls the labels.

    Returns
    -------
    ndarray of uint16
        Each label's position in `classes`, in the shape of `labels`.

    Examples
    --------
    >>> import numpy as np
    >>> from pyeoc.outputs import encode_known
    >>> encode_known(["b", "a"], np.array(["a", "b"]), "y").tolist()
    [1, 0]
    """
    values = as_label_array(labels)
    table = values.reshape(len(values), -1) if values.size else values.reshape(0, 1)
    if table.dtype == classes.dtype != object:
        # Comparing bytes with the classes as they are halves the time for one row.
        positions = np.arange(len(classes), dtype=np.uint16)
        codes, unmatched = _core.encode_labels(table, np.ascontiguousarray(classes), positions)
        if not len(unmatched):
            return codes.reshape(values.shape)
    codes, found = factorize(table, classes)
    if unknown := found[len(classes) :]:
        check_labels(unknown, what)
        raise ParameterError(
            f"{what} contains labels that are not among the classes: {show_labels(unknown)}. "
            f"The classes are {show_labels(classes)}.",
            "Name all of them with {classes}.",
        )
    return codes.reshape(values.shape)


def as_target(y: ArrayLike | None) -> NDArray[Any]:
    if y is None:
        raise ValueError("This requires y to be passed, but the target y is None.")
    values = as_label_array(y)
    if values.ndim == 2 and values.shape[1] == 1:
        from sklearn.utils import column_or_1d

        values = column_or_1d(values, warn=True)
    if values.ndim != 1:
        raise ValueError(f"y should be a 1d array of labels; got shape {values.shape}.")
    if not len(values):
        raise ValueError("y is empty: found 0 samples, and at least 1 is required.")
    return values


def encode_target(
    y: ArrayLike | None, classes: ArrayLike | None = None
) -> tuple[Codes, NDArray[Any]]:
    """The codes of `y`, and its classes.

    Parameters
    ----------
    y : array-like of shape (n_samples,)
        Whole numbers, strings or booleans, with no missing value.
    classes : array-like, default=None
        All classes, in order. None is the sorted labels of `y`.

    Returns
    -------
    codes : ndarray of shape (n_samples,)
        Each label's position in `classes`, as uint16.
    classes : ndarray of shape (n_classes,)

    Examples
    --------
    >>> from pyeoc.outputs import encode_target
    >>> codes, classes = encode_target([11, 3, 11])
    >>> codes.tolist(), classes.tolist()
    ([1, 0, 1], [3, 11])
    """
    values = as_target(y)
    if classes is not None:
        named = check_classes(classes)
        return encode_known(values, named, "y"), named
    if values.dtype.kind == "f":
        # A regression target should be called continuous, not refused for its many values.
        check_labels(values[:16].tolist(), "y")
    codes, labels = factorize(values[:, None], values[:0])
    check_labels(labels, "y")
    found = sorted_classes(labels, values.dtype)
    return recode(codes.ravel(), labels, found), found


def decode_labels(codes: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    """The labels that these codes stand for.

    Parameters
    ----------
    codes : ndarray of int
    classes : ndarray of shape (n_classes,)

    Returns
    -------
    ndarray
        Labels, in the shape of `codes`.

    Examples
    --------
    >>> import numpy as np
    >>> from pyeoc.outputs import decode_labels
    >>> decode_labels(np.array([1, 0]), np.array(["no", "yes"])).tolist()
    ['yes', 'no']
    """
    return classes[codes]
