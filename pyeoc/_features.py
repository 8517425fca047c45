"""Checking a table of numeric features."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, validate_data

from pyeoc import _core
from pyeoc.outputs import Codes, encode_target

_REAL_TYPES = [np.float64, np.float32]
_FEW_VALUES = 16_384


def check_training_rows(estimator: Any, X: Any, copy: bool = False) -> NDArray[Any]:
    """Finite float32 or float64 rows. Records the features' number and names on `estimator`."""
    order: Any = "C" if copy else None
    if (rows := _sound_rows(X)) is not None:
        if _has_numbered_columns(X):
            vars(estimator).pop("feature_names_in_", None)
            estimator.n_features_in_ = rows.shape[1]
        else:
            validate_data(estimator, X, skip_check_array=True)
        return np.array(rows, order=order) if copy else rows
    try:
        return validate_data(estimator, X, dtype=_REAL_TYPES, order=order, copy=copy)
    except ValueError as error:
        if not (hasattr(X, "select_dtypes") and "could not convert" in str(error)):
            raise
        text = X.select_dtypes(exclude=["number", "bool"]).columns.tolist()
        raise ValueError(
            f"Features must be numbers ({error}). Encode or drop the columns {text[:10]}."
        ) from None


def check_queries(estimator: Any, X: Any) -> NDArray[Any]:
    """Finite float32 or float64 rows with the features that `estimator` was fitted on."""
    if _has_fitted_columns(estimator, X) and (rows := _sound_rows(X)) is not None:
        return rows
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=_REAL_TYPES, reset=False)


def _has_fitted_columns(estimator: Any, X: Any) -> bool:
    if getattr(X, "shape", ())[1:] != (getattr(estimator, "n_features_in_", None),):
        return False
    names = getattr(estimator, "feature_names_in_", None)
    if names is None:
        return _has_numbered_columns(X)
    return hasattr(X, "columns") and np.asarray(X.columns).tolist() == names.tolist()


def _has_numbered_columns(X: Any) -> bool:
    return not hasattr(X, "columns") or type(X.columns).__name__ == "RangeIndex"


def _sound_rows(X: Any) -> NDArray[Any] | None:
    """An array or frame of finite numbers as floats, or None for scikit-learn to judge.

    Its check takes longer than predicting a few rows, and reads a frame column by column.
    """
    if type(X).__name__ == "DataFrame" and hasattr(X, "iloc"):
        # Other columns would become Python objects, which only a small frame can afford.
        kinds = set(X.dtypes) if X.size > _FEW_VALUES else ()
        if not all(isinstance(kind, np.dtype) and kind.kind in "fiu" for kind in kinds):
            return None
        X = X.to_numpy()
    if type(X) is not np.ndarray or X.ndim != 2 or not X.size:
        return None
    if X.dtype.kind in "iu":
        return X.astype(np.float64)
    return X if X.dtype in _REAL_TYPES and _core.all_finite(X) else None


def check_target(
    y: ArrayLike | None, n_rows: int, classes: Any = None
) -> tuple[Codes, NDArray[Any]]:
    """The codes and classes of one label for each row."""
    codes, found = encode_target(y, classes)
    if len(codes) != n_rows:
        raise ValueError(f"Inconsistent numbers of samples: X has {n_rows} and y has {len(codes)}.")
    return codes, found


def copy_input_description(source: Any, target: Any) -> None:
    """Give `target` the number and names of the features that `source` was fitted on."""
    for name in ("n_features_in_", "feature_names_in_"):
        vars(target).pop(name, None)
        if hasattr(source, name):
            setattr(target, name, getattr(source, name))
