"""CSV and TSV, through pandas."""

import warnings
from typing import IO, Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

from pyeoc.readers.layout import find_layout
from pyeoc.readers.table import Dialect, Table, counted, positional_name


def read_delimited(content: bytes, dialect: Dialect) -> Table:
    layout = find_layout(content, dialect)
    blank_names = [positional_name(position) for position in range(1, layout.width + 1)]
    names = layout.names or blank_names
    frame = parse_rows(
        dialect.open(content),
        layout.n_lines_before_data,
        sep=r"\s+" if layout.delimiter == " " else layout.delimiter,
        names=names,
        dtype={names[position]: str for position in layout.verbatim},
        decimal=layout.decimal,
        thousands=dialect.thousands,
        na_values=["", *dialect.missing_marks],
    )
    table = Table(frame, "line", named=layout.names is not None, decimal=layout.decimal)
    if layout.n_title_lines:
        table.notes.append(f"Skipped {counted(layout.n_title_lines, 'line')} above the header.")
    if layout.decimal == ",":
        table.notes.append("Read commas in numbers as decimal marks.")
    _drop_empty(table, [name for name in names if name in blank_names])
    return table


def parse_rows(text: IO[str], n_lines_before: int, **options: Any) -> pd.DataFrame:
    """One row for each further line, blank ones too, indexed by line number. Text is trimmed."""
    with warnings.catch_warnings():
        # A column of mixed types is reported later, with its line.
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        try:
            frame = pd.read_csv(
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
    for name in [name for name, dtype in frame.dtypes.items() if not is_numeric_dtype(dtype)]:
        trimmed = frame[name].astype(str).str.strip().str.normalize("NFC")
        frame[name] = trimmed.mask(frame[name].isna() | trimmed.isin(options["na_values"]))
    return frame


def _drop_empty(table: Table, unnamed: list[str]) -> None:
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
