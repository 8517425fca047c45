"""CSV and TSV, through pandas."""

import warnings
from typing import IO, Any

import numpy as np
import pandas as pd

from pyeoc.readers.layout import find_layout
from pyeoc.readers.table import Dialect, Table, counted, positional_name, text_columns

_MOST_COLUMNS_IN_STRETCHES = 2000


def read_delimited(content: bytes, dialect: Dialect) -> Table:
    layout = find_layout(content, dialect)
    blank_names = [positional_name(position) for position in range(1, layout.width + 1)]
    names = layout.names or blank_names
    frame = parse_rows(
        dialect.open(content),
        layout.n_lines_before_data,
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        names=names,
        dtype={names[position]: "category" for position in layout.categorical}
        | {names[position]: "str" for position in layout.verbatim},
        decimal=layout.decimal,
        thousands=dialect.thousands,
        na_values=["", *dialect.missing_marks],
    )
    table = Table(frame, "line", named=layout.names is not None, decimal=layout.decimal)
    if layout.n_title_lines:
        table.notes.append(f"Skipped {counted(layout.n_title_lines, 'line')} above the header.")
    if layout.decimal == ",":
        table.notes.append("Read commas in numbers as decimal marks.")
    _drop_empty(table, set(names) & set(blank_names))
    return table


def parse_rows(text: IO[str], n_lines_before: int, **options: Any) -> pd.DataFrame:
    """One row for each further line, blank ones too, indexed by line number. Text is trimmed."""
    try:
        frame = _read_csv(
            text,
            header=None,
            skiprows=n_lines_before,
            skip_blank_lines=False,
            skipinitialspace=True,
            keep_default_na=False,
            **options,
        )
    except pd.errors.ParserError as error:
        raise ValueError(f"{str(error).split('C error:')[-1].strip()}.") from None
    if not isinstance(frame.index, pd.RangeIndex):
        raise ValueError(f"Line {n_lines_before + 1} has more cells than there are columns.")
    frame.index += n_lines_before + 1
    for name in text_columns(frame):
        frame[name] = _trimmed(frame[name], options["na_values"])
    # The copy joins the columns of each type, so that later steps take them in one go.
    return frame.copy()


def _read_csv(text: IO[str], **options: Any) -> pd.DataFrame:
    # pandas reads stretches of rows that stay in cache, and each costs it some time per column.
    if len(options["names"]) > _MOST_COLUMNS_IN_STRETCHES:
        return pd.read_csv(text, low_memory=False, **options)
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
            return pd.read_csv(text, **options)
    except pd.errors.DtypeWarning:
        # pandas took a column for numbers in some stretches only, and lost their spelling.
        text.seek(0)
        return pd.read_csv(text, low_memory=False, **options)


def _trimmed(column: pd.Series, missing_marks: list[str]) -> pd.Categorical:
    """As categories, so that this and each later step looks at a text once, not once per row."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        codes, texts = column.array.codes, column.array.categories
    else:
        codes, texts = pd.factorize(np.asarray(column))
    texts = pd.Index(texts).astype(str).str.strip().str.normalize("NFC")
    merged, categories = pd.factorize(texts.where(~texts.isin(missing_marks)))
    return pd.Categorical.from_codes(np.append(merged, -1)[codes], categories)


def _drop_empty(table: Table, unnamed: set[str]) -> None:
    filled = table.frame.notna()
    rows = filled.any(axis=1)
    if not rows.all():
        table.frame = table.frame[rows]
        inner = int((~rows.loc[rows.idxmax() : rows[::-1].idxmax()]).sum())
        if inner:
            table.notes.append(f"Skipped {counted(inner, 'line')} without any value.")
    last = table.frame.columns[-1]
    while last in unnamed and not filled[last].any() and table.frame.shape[1] > 1:
        table.frame = table.frame.drop(columns=last)
        last = table.frame.columns[-1]
