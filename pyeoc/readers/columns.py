"""A table's columns as numbers, for models that take nothing else."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from pyeoc._errors import ParameterError
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.readers.table import Table

_NUMBER = r"[-+]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][-+]?[0-9]+)?"


def read_numbers(table: Table, X: pd.DataFrame, names: Collection[str], strict: bool) -> list[str]:
    """Make numbers of the text columns of `X` that hold them, and return those that hold dates.

    A cell that spoils such a column becomes a gap, or if `strict` an error.
    """
    if not names:
        return []
    texts = X[list(names)].astype(object)
    encoder = ColumnEncoder(keep="all").fit(texts)
    encoded, kinds = encoder.transform(texts), dict(zip(names, encoder.kinds_, strict=True))
    for position, name in enumerate(names):
        if kinds[name] == "number":
            X[name] = encoded[:, np.searchsorted(encoder.sources_, position)]
            if strict:
                _refuse_spoilt(table, texts[name], X[name].isna() & texts[name].notna())
    table.notes += encoder.notes_
    return [name for name in names if kinds[name] == "date"]


def as_numbers(table: Table, name: str) -> pd.Series:
    column = table.frame[name]
    if is_numeric_dtype(column):
        return column
    text = column.dropna().astype(str).replace({"(?i)^true$": "1", "(?i)^false$": "0"}, regex=True)
    _refuse_spoilt(table, text, ~text.str.fullmatch(_NUMBER).astype(bool))
    return text.astype(float).reindex(column.index)


def _refuse_spoilt(table: Table, texts: pd.Series, spoilt: pd.Series) -> None:
    if not spoilt.any():
        return
    value = str(texts[spoilt].iloc[0])
    raise ParameterError(
        f"{value!r} is not a number ({table.first_cell(spoilt)}).",
        "Say how numbers are written, with {decimal} and {thousands}."
        if re.fullmatch(r"[-+]?[0-9][0-9\s.,']*", value)
        else "Correct it, or pass it to {missing_marks} if it marks a missing value.",
    )


def check_finite(table: Table, frame: pd.DataFrame) -> None:
    infinite = np.isinf(frame.select_dtypes("floating"))
    if infinite.any(axis=None):
        raise ValueError(f"A value is infinite ({table.first_flag(infinite)}).")
