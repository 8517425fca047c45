"""Columns that name or number the rows, and so must not be features.

A suspect is refused, not left out, so the net is wider than `ColumnEncoder`'s.
"""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from pyeoc._errors import ParameterError

_IDENTIFIER_NAME = re.compile(r"(?i:(.*[_ .-])?id|index|row(_?n\w*)?|unnamed: 0)|.*[a-z]I[dD]")
_MIN_ROWS_TO_JUDGE = 20
_DISTINCT_SHARE = 0.85
_MIN_SERIAL_NUMBER = 1000


def check_no_identifier(frame: pd.DataFrame, kept: Collection[str]) -> None:
    if len(frame) < _MIN_ROWS_TO_JUDGE:
        return
    for name in frame.columns.difference([*kept, *_plain_measurements(frame)], sort=False):
        if _is_identifier(frame[name], name, first=name == frame.columns[0]):
            raise ParameterError(
                f"Column {name!r} looks like an identifier or row number, which can give the class "
                "away.",
                "Leave it out with {drop}, or use it with {keep}.",
                drop=[name],
                keep=[name],
            )


def _plain_measurements(frame: pd.DataFrame) -> pd.Index:
    """The numeric columns whose first rows show fractions or repeats: nearly all real features.

    A suspect is refused, not left out, so the net is wider than `ColumnEncoder`'s.
    """
    start = frame.iloc[:1000].select_dtypes(["number", "bool"])
    values = np.sort(start.to_numpy(float), axis=0)
    n_distinct = 1 + (values[1:] > values[:-1]).sum(axis=0)
    return start.columns[
        (values > np.floor(values)).any(axis=0) | (n_distinct <= _DISTINCT_SHARE * len(values))
    ]


def _is_identifier(column: pd.Series, name: str, first: bool) -> bool:
    if column.dtype.kind in "mM":
        return False
    if not is_numeric_dtype(column):
        return bool(column.nunique() > _DISTINCT_SHARE * len(column))
    numbers_rows = column.is_unique and float(column.max()) - float(column.min()) == len(column) - 1
    serial = column.is_monotonic_increasing or column.min() >= _MIN_SERIAL_NUMBER
    return bool((first and serial) or numbers_rows or _IDENTIFIER_NAME.fullmatch(name))
