"""What a table's columns hold: numbers, categories, labels or identifiers."""

import re
from collections.abc import Collection

import numpy as np
import pandas as pd
from pandas.api.types import is_float_dtype, is_numeric_dtype

from pyeoc.outputs.labels import show_labels
from pyeoc.readers.table import Table, counted, loosely, text_columns

_NUMBER = r"[-+]?([0-9]+{0}?[0-9]*|{0}[0-9]+)([eE][-+]?[0-9]+)?"
_INTEGER = r"0|-?[1-9][0-9]{0,17}"
_NUMBER_WITH_MARKS = r"[^\w]{0,3}\d[\d\s.,']*[^\w]{0,3}"
_IDENTIFIER_NAME = re.compile(r"(?i:(.*[_ .-])?id|index|row(_?n\w*)?|unnamed: 0)|.*[a-z]I[dD]")
_FEWEST_ROWS_TO_JUDGE = 20
_DISTINCT_SHARE = 0.85
_LEAST_SERIAL_NUMBER = 1000


def as_feature(table: Table, name: str) -> pd.Series:
    """The column as numbers if it is meant as such, else as text. A spoilt number is an error."""
    column = table.frame[name]
    if is_numeric_dtype(column) or name in table.nominal:
        return column
    filled = column.dropna()
    if filled.str.fullmatch("(?i)true|false").all():
        return as_numbers(table, name)
    mostly_numbers = filled.str.fullmatch(_NUMBER_WITH_MARKS).mean() > 0.5
    return as_numbers(table, name) if mostly_numbers else column


def as_numbers(table: Table, name: str) -> pd.Series:
    column = table.frame[name]
    if is_numeric_dtype(column):
        return column
    text = column.dropna().astype(str).replace({"(?i)^true$": "1", "(?i)^false$": "0"}, regex=True)
    spoilt = ~text.str.fullmatch(_NUMBER.format(re.escape(table.decimal)))
    if spoilt.any():
        value = text[spoilt].iloc[0]
        if re.fullmatch(r"[-+]?[0-9][0-9\s.,']*", value):
            remedy = "Say how numbers are written, with --decimal and --thousands"
        else:
            remedy = "Correct it, or pass it to --na if it marks a missing value"
        raise ValueError(
            f"{value!r} is not a number ({table.first_cell(spoilt)}). {remedy}; or leave the "
            f"column out with --drop {name!r}."
        )
    return text.str.replace(table.decimal, ".").astype(float).reindex(column.index)


def check_finite(table: Table, frame: pd.DataFrame) -> None:
    infinite = np.isinf(frame.select_dtypes("floating"))
    if infinite.to_numpy().any():
        raise ValueError(f"A value is infinite ({table.first_flag(infinite)}).")


def as_labels(frame: pd.DataFrame) -> pd.DataFrame:
    """Complete columns of labels in one type: integers, text, or fractions as they came."""
    labels = pd.DataFrame({name: _plain_labels(column) for name, column in frame.items()})
    return as_text(labels) if text_columns(labels) else labels


def as_text(labels: pd.DataFrame) -> pd.DataFrame:
    return labels.astype(dict.fromkeys(labels.columns.difference(text_columns(labels)), str))


def _plain_labels(column: pd.Series) -> pd.Series:
    if isinstance(column.dtype, pd.CategoricalDtype):
        texts, codes = column.array.categories, column.array.codes
        integers = np.asarray(texts.str.fullmatch(_INTEGER), bool)
        if integers.any() and integers[codes].all():
            return pd.Series(texts.where(integers, "0").astype(np.int64)[codes], column.index)
    if is_float_dtype(column) and ((column % 1 == 0) & (column.abs() < 2**53)).all():
        return column.astype(np.int64)
    return column


def check_votes(table: Table, votes: pd.DataFrame, y: pd.Series) -> None:
    """Refuse a column that is no member and a misspelt vote; note other votes outside `y`."""
    if any(map(is_float_dtype, votes.dtypes)):
        return
    classes = y.unique()
    spellings = {loosely(str(label)): label for label in classes.tolist()}
    strange = ~votes.isin(classes)
    for name in votes.columns[strange.any()]:
        if strange[name].all():
            raise ValueError(
                f"Column {name!r} shares no label with the target ({show_labels(classes)}). If it "
                f"is not a member, pass --drop {name!r}."
            )
        for vote in votes.loc[strange[name], name].unique().tolist():
            if loosely(str(vote)) in spellings:
                raise ValueError(
                    f"The vote {vote!r} ({table.first_cell(votes[name] == vote)}) is spelled "
                    f"{spellings[loosely(str(vote))]!r} in the target. Spell both alike."
                )
    if n_strange := int(strange.to_numpy().sum()):
        labels = show_labels(pd.unique(votes.to_numpy()[strange.to_numpy()]))
        table.notes.append(f"{counted(n_strange, 'vote')} for labels outside the target: {labels}.")


def check_no_identifier(frame: pd.DataFrame, kept: Collection[str]) -> None:
    if len(frame) < _FEWEST_ROWS_TO_JUDGE:
        return
    for name in frame.columns.difference([*kept, *_plain_measurements(frame)], sort=False):
        if _is_identifier(frame[name], name, first=name == frame.columns[0]):
            raise ValueError(
                f"Column {name!r} looks like an identifier or row number, which can give the class "
                f"away. Leave it out with --drop {name!r}, or use it with --keep {name!r}."
            )


def _plain_measurements(frame: pd.DataFrame) -> pd.Index:
    """The numeric columns whose first rows show fractions or repeats: nearly all real features."""
    start = frame.iloc[:1000].select_dtypes(["number", "bool"])
    values = np.sort(start.to_numpy(float), axis=0)
    n_distinct = 1 + (values[1:] > values[:-1]).sum(axis=0)
    return start.columns[
        (values > np.floor(values)).any(axis=0) | (n_distinct <= _DISTINCT_SHARE * len(values))
    ]


def _is_identifier(column: pd.Series, name: str, first: bool) -> bool:
    if not is_numeric_dtype(column):
        return bool(column.nunique() > _DISTINCT_SHARE * len(column))
    numbers_rows = column.is_unique and float(column.max()) - float(column.min()) == len(column) - 1
    serial = column.is_monotonic_increasing or column.min() >= _LEAST_SERIAL_NUMBER
    return bool((first and serial) or numbers_rows or _IDENTIFIER_NAME.fullmatch(name))
