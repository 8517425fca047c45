"""Checking a table of numeric features."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_is_fitted, validate_data

from pyeoc import _core
from pyeoc._saved import require
from pyeoc.outputs import Codes, encode_target

_REAL_TYPES = [np.float64, np.float32]


def check_training_rows(estimator: Any, X: Any, copy: bool = False) -> NDArray[Any]:
    """Finite float32 or float64 rows. Records the features' number and names on `estimator`."""
    try:
        return validate_data(
            estimator, X, dtype=_REAL_TYPES, order="C" if copy else None, copy=copy
        )
    except ValueError as error:
        if not (hasattr(X, "select_dtypes") and "could not convert" in str(error)):
            raise
        text = X.select_dtypes(exclude=["number", "bool"]).columns.tolist()
        raise ValueError(
            f"Features must be numbers ({error}). Encode or drop the columns {text[:10]}."
        ) from None


def check_queries(estimator: Any, X: Any) -> NDArray[Any]:
    """Finite float32 or float64 rows with the features that `estimator` was fitted on."""
    # Nested pools hand each other valid arrays. Validating those again would take most of the
    # time of predicting one row.
    if (
        type(X) is np.ndarray
        and X.dtype in _REAL_TYPES
        and X.size
        and X.shape[1:] == (getattr(estimator, "n_features_in_", None),)
        and not hasattr(estimator, "feature_names_in_")
        and _core.all_finite(X)
    ):
        return X
    check_is_fitted(estimator)
    return validate_data(estimator, X, dtype=_REAL_TYPES, reset=False)


def check_target(
    y: ArrayLike | None, n_rows: int, classes: Any = None
) -> tuple[Codes, NDArray[Any]]:
    """The codes and classes of one label for each row."""
    codes, found = encode_target(y, classes)
    if len(codes) != n_rows:
        raise ValueError(f"Inconsistent numbers of samples: X has {n_rows} and y has {len(codes)}.")
    return codes, found


def check_input_description(estimator: Any) -> None:
    """For `_check_state`: the features' names, if any, are strings and as many as the features."""
    if (names := getattr(estimator, "feature_names_in_", None)) is not None:
        require(names.shape == (estimator.n_features_in_,), "feature_names_in_ has another length")
        require(all(isinstance(name, str) for name in names), "feature_names_in_ are not names")


def copy_input_description(source: Any, target: Any) -> None:
    """Give `target` the number and names of the features that `source` was fitted on."""
    for name in ("n_features_in_", "feature_names_in_"):
        vars(target).pop(name, None)
        if hasattr(source, name):
            setattr(target, name, getattr(source, name))
