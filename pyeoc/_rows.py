"""Picking rows and columns of X, in whatever form the user holds it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

# The one private name of scikit-learn that pyeoc uses. It is documented, and has no public twin.
from sklearn.utils import _safe_indexing


def take_rows(X: Any, rows: slice | NDArray[Any]) -> Any:
    return _safe_indexing(X, rows)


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


def count_rows(X: Any) -> int:
    return int(X.shape[0]) if hasattr(X, "shape") else len(X)
