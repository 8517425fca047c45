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
import pandas as pd

from pyeoc._estimators import peel
from pyeoc.outputs.labels import show_labels


def column_names(X: Any) -> list[str] | None:
    """The names of a frame's columns, if they are all strings."""
    columns = getattr(X, "columns", [None])
    # Iterating over a pandas index is far slower than `tolist`.
    names = columns.tolist() if hasattr(columns, "tolist") else list(columns)
    return names if all(isinstance(name, str) for name in names) else None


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


def matching_columns(columns: list[str], names: list[str]) -> list[str | None]:
    """For each name the column of that name, or None. LightGBM spells spaces as `_`."""
    found = {re.sub(r"\s", "_", column): column for column in columns}
    found |= {column: column for column in columns}
    return [found.get(name) for name in names]


def select_named(X: Any, names: list[str] | None) -> Any:
    """The frame's columns of these names, in this order. Without names on either side, `X`."""
    if names is None or (columns := column_names(X)) is None or columns == names:
        return X
    chosen = matching_columns(columns, names)
    if missing := [name for name, column in zip(names, chosen, strict=True) if column is None]:
        raise ValueError(f"X lacks columns that were seen at fit time: {show_labels(missing)}.")
    return X if chosen == columns else X[chosen]


def input_for(model: Any, X: Any) -> Any:
    """`X`, with the model's own column names if it has any."""
    if hasattr(X, "columns"):
        return select_named(X, reported_names(model))
    names = getattr(model, "feature_names_in_", None)
    if names is None or not isinstance(X, np.ndarray) or X.shape[1:] != (len(names),):
        return X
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
