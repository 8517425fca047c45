"""Handing X to a model that was fitted on a table.

A model gets the user's X as it came. The only changes follow the column names that the model
itself reports: a frame's columns are put in that order, and an array is given those names.
"""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from pyeoc._estimators import peel
from pyeoc.outputs.labels import show_labels


def has_named_columns(X: Any) -> bool:
    return hasattr(X, "columns") and all(isinstance(name, str) for name in X.columns)


def reported_names(model: Any) -> list[str] | None:
    """The names of the columns that the model was fitted on, if it tells them."""
    if (names := getattr(model, "feature_names_in_", None)) is None:
        transformers, classifier = peel(model)
        reader = transformers[0] if transformers else classifier
        names = getattr(reader, "feature_names_in_", getattr(reader, "feature_names_", None))
    # CatBoost and LightGBM make such names up for an array's columns.
    if names is None or all(name in (f"{i}", f"Column_{i}") for i, name in enumerate(names)):
        return None
    return list(names)


def matching_columns(X: Any, names: list[str]) -> list[str | None]:
    """For each name the frame's column of that name, or None. LightGBM spells spaces as `_`."""
    columns = list(X.columns)
    if columns == names:
        return columns
    found = {re.sub(r"\s", "_", column): column for column in columns}
    found |= {column: column for column in columns}
    return [found.get(name) for name in names]


def select_named(X: Any, names: list[str]) -> Any:
    """The frame's columns of these names, in this order."""
    columns = matching_columns(X, names)
    if missing := [name for name, column in zip(names, columns, strict=True) if column is None]:
        raise ValueError(f"X lacks columns that were seen at fit time: {show_labels(missing)}.")
    return X if columns == list(X.columns) else X[columns]


def input_for(model: Any, X: Any) -> Any:
    """`X`, with the model's own column names if it has any."""
    if has_named_columns(X):
        names = reported_names(model)
        return X if names is None else select_named(X, names)
    names = getattr(model, "feature_names_in_", None)
    if names is None or not isinstance(X, np.ndarray) or X.shape[1:] != (len(names),):
        return X
    import pandas as pd

    return pd.DataFrame(X, columns=names).infer_objects()


@contextmanager
def frames_allowed(X: Any) -> Iterator[None]:
    """Lets models that were fitted on arrays, as a forest's trees are, read a frame in silence."""
    if not hasattr(X, "columns"):
        yield
        return
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "X has feature names, but")
        yield
