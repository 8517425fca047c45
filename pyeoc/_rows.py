"""Picking rows and columns of X, in whatever form the user holds it."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray

# The one private name of scikit-learn that pyeoc uses. It is documented, and has no public twin.
from sklearn.utils import _safe_indexing

_VALUES_PER_BATCH = 1 << 24


def take_rows(X: Any, rows: slice | NDArray[Any]) -> Any:
    # Finding out what X is takes `_safe_indexing` longer than a small array takes to index.
    return X[rows] if type(X) is np.ndarray else _safe_indexing(X, rows)


def take_columns(X: Any, features: NDArray[np.intp] | None) -> Any:
    return X if features is None else _safe_indexing(X, features, axis=1)


def as_indexable(X: Any) -> Any:
    """`X` in a form whose rows can be picked. Frames, and lists of texts or dicts, stay so."""
    if hasattr(X, "tocsr"):
        return X.tocsr()
    if hasattr(X, "columns") or hasattr(X, "iloc"):
        return X
    if isinstance(X, list | tuple) and X and not isinstance(X[0], list | tuple | np.ndarray):
        return X
    rows = np.asarray(X)
    if rows.ndim < (1 if rows.dtype.kind in "OUST" else 2):
        raise ValueError(f"X must have a row for each sample; got {rows.shape}. Reshape your data.")
    # NumPy would turn numbers that stand beside strings into strings.
    return np.array(X, dtype=object) if rows.dtype.kind == "U" and rows is not X else rows


def without_frame(X: Any) -> Any:
    """A frame of plain numbers as an array, and anything else as it is.

    scikit-learn examines a frame column by column, which is slow if there are thousands.
    """
    types = set(X.dtypes) if hasattr(X, "iloc") and X.ndim == 2 else ()
    is_plain = types and all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in types)
    return X.to_numpy(np.result_type(*types)) if is_plain else X


def count_rows(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)


def row_batches(X: Any, values_per_row: int) -> Iterator[Any]:
    """`X` in runs of rows whose outputs take a bounded amount of memory."""
    shape = getattr(X, "shape", None) or ((len(X),) if isinstance(X, list | tuple) else (0,))
    step = max(1, _VALUES_PER_BATCH // values_per_row)
    if shape[0] <= step:
        yield X
        return
    rows = X.tocsr() if hasattr(X, "tocsr") else X
    for start in range(0, shape[0], step):
        yield take_rows(rows, slice(start, start + step))
