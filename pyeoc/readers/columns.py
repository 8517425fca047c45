"""A table's columns as numbers, for models that take nothing else."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_numeric_dtype

from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import show_labels
from pyeoc.preprocessing.column_encoder import ColumnEncoder
from pyeoc.preprocessing.number_text import plain_number
from pyeoc.preprocessing.screening import KEY_NAME, MIN_ROWS, are_distinct_integers
from pyeoc.readers.table import Table, counted, text_columns

_DISTINCT_FRACTION = 0.85
_MIN_SERIAL_NUMBER = 1000


def read_numbers(table: Table, X: pd.DataFrame, names: list[str], strict: bool) -> list[str]:
    """Make numbers of these text columns of `X` if they hold them, and return those with dates.

    A cell that spoils a column of numbers becomes a gap, or if `strict` an error.
    """
    if not names:
        return []
    texts = X[names].astype(object)
    encoder = ColumnEncoder(keep="all").fit(texts)
    kinds = np.array(encoder.kinds_)
    if len(positions := np.flatnonzero(kinds == "number")):
        others = dict.fromkeys(np.flatnonzero(kinds != "number").tolist(), "unused")
        numbers_only = ColumnEncoder.from_encodings(len(names), names, encoder.encodings_, others)
        for name, numbers in zip(
            texts.columns[positions], numbers_only.transform(texts).T, strict=True
        ):
            X[name] = numbers
            if strict:
                _refuse_spoilt(table, texts[name], X[name])
    table.notes += encoder.notes_
    return texts.columns[kinds == "date"].tolist()


def as_numbers(table: Table, name: str) -> pd.Series:
    """A column that must hold plain numbers or booleans."""
    column = table.frame[name]
    if is_numeric_dtype(column):
        return column
    numbers = column.map({cell: plain_number(str(cell)) for cell in column.dropna().unique()})
    _refuse_spoilt(table, column, numbers)
    return numbers.astype(float)


def _refuse_spoilt(table: Table, texts: pd.Series, numbers: pd.Series) -> None:
    if not (spoilt := numbers.isna() & texts.notna()).any():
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


def check_text(table: Table, X: pd.DataFrame, dates: Collection[str], one_hot: bool) -> None:
    """Refuse text features, unless the file declares them or `one_hot` allows them."""
    text = pd.Index(text_columns(X)).difference(dates, sort=False)
    if not one_hot and len(undeclared := text.difference(table.nominal, sort=False)):
        raise ParameterError(
            f"Some features hold text, such as {X[undeclared[0]].dropna().iloc[0]!r}: "
            f"{show_labels(undeclared)}.",
            "Pass {one_hot:True} to use them as categories, {drop} to leave them out, or "
            "{votes:True} if the columns are members' predictions.",
        )
    if len(text):
        table.notes.append(f"One-hot encoding {counted(len(text), 'text feature')}.")


def check_no_identifier(X: pd.DataFrame, kept: Collection[str]) -> None:
    """Refuse a column that names or numbers the rows.

    The user can overrule a refusal, so this suspects more columns than `ColumnEncoder` leaves out.
    """
    if len(X) < MIN_ROWS:
        return
    start = X.iloc[:1000].select_dtypes("number", exclude="timedelta")
    distinct = are_distinct_integers(start.to_numpy(float, na_value=np.nan), _DISTINCT_FRACTION)
    for name in [*start.columns[distinct], *text_columns(X)]:
        if name not in kept and _is_identifier(X[name], name, first=name == X.columns[0]):
            raise ParameterError(
                f"Column {name!r} looks like an identifier or row number, which can give the class "
                "away.",
                "Leave it out with {drop}, or use it with {keep}.",
                drop=[name],
                keep=[name],
            )


def _is_identifier(column: pd.Series, name: str, first: bool) -> bool:
    if not is_numeric_dtype(column):
        return bool(column.nunique() > _DISTINCT_FRACTION * len(column))
    numbers_rows = column.is_unique and float(column.max()) - float(column.min()) == len(column) - 1
    serial = column.is_monotonic_increasing or column.min() >= _MIN_SERIAL_NUMBER
    return bool((first and serial) or numbers_rows or KEY_NAME.fullmatch(name))
