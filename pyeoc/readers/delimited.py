"""CSV and TSV, through pandas."""

import csv
import io
import re
import warnings
from contextlib import suppress
from functools import partial
from typing import Any

import pandas as pd

from pyeoc.preprocessing.numeric import are_padded_codes
from pyeoc.readers.layout import Layout, find_layout
from pyeoc.readers.lines import Lines
from pyeoc.readers.number_marks import respell_numbers
from pyeoc.readers.table import (
    Dialect,
    Table,
    counted,
    positional_name,
    require_room,
    text_columns,
    trimmed,
)

_MAX_SEPARATE_COLUMNS, _MAX_COLUMNS_IN_CHUNKS = 80, 2000
# Older versions round the last digits wrongly unless they are asked not to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_NUMBERS = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_delimited(content: bytes, dialect: Dialect) -> Table:
    content = dialect.as_utf8(content)
    layout = find_layout(content, dialect)
    content = content.rstrip(b"\r\n") if layout.width == 1 else content
    lines = Lines(content, layout)
    require_room(len(lines.numbers), layout.width)
    try:
        frame = _parse(
            content,
            layout,
            # Even an empty mapping would cost pandas some time for each column.
            dtype=dict.fromkeys(layout.verbatim, str) or None,
            na_values=["", *dialect.missing_marks],
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        last = max(lines.check_all()[0], default=1)
        if "EOF inside string" in str(error):
            raise ValueError(f"A quote on line {last} is never closed.") from None
        raise ValueError(f"{str(error).split('C error:')[-1].strip()}.") from None
    table = Table(frame, "line", named=layout.named, missing_marks=dialect.missing_marks)
    lines.number_rows(table)
    table.reread = partial(_reread, content, layout, frame.index)
    for name in text_columns(frame):
        frame[name] = trimmed(frame[name], dialect.missing_marks)
    _restore_codes(table, layout)
    _refuse_repeated_header(table)
    respell_numbers(table, layout.marks)
    _drop_unnamed_empty_ends(table)
    if layout.width > _MAX_SEPARATE_COLUMNS:
        # The copy joins the columns of each type, so that later steps take them in one go.
        table.frame = table.frame.copy()
    if layout.n_title_lines:
        table.notes.append(f"Skipped {counted(layout.n_title_lines, 'line')} above the header.")
    if layout.marks.decimal == ",":
        table.notes.append("Read commas in numbers as decimal marks.")
    return table


def parse_rows(rows: io.BytesIO, names: list[str], **options: Any) -> pd.DataFrame:
    """The rest of `rows`. Only `na_values`, among pandas' `options`, mark a gap."""
    options |= {"header": None, "names": names, "keep_default_na": False, **_EXACT_NUMBERS}
    start = rows.tell()
    # pandas is quickest on chunks of rows, unless there are very many columns. It warns if it took
    # a column for numbers in some chunks only, which loses their spelling.
    if len(names) <= _MAX_COLUMNS_IN_CHUNKS:
        mixed = pd.errors.DtypeWarning
        with suppress(mixed), warnings.catch_warnings(action="error", category=mixed):
            return pd.read_csv(rows, **options)
    rows.seek(start)
    return pd.read_csv(rows, low_memory=False, **options)


def _parse(content: bytes, layout: Layout, **options: Any) -> pd.DataFrame:
    rows = io.BytesIO(content)
    for _ in range(layout.n_lines_before_data):
        rows.readline()
    return parse_rows(
        rows,
        layout.names,
        sep=r"\s+" if layout.syntax.delimiter == " " else layout.syntax.delimiter,
        quoting=csv.QUOTE_MINIMAL if layout.syntax.quoted else csv.QUOTE_NONE,
        decimal=layout.marks.decimal,
        # In a single column, a blank line is a row whose one cell is empty.
        skip_blank_lines=layout.width > 1,
        **options,
    )


def _reread(content: bytes, layout: Layout, lines: pd.Index, wanted: list[str]) -> pd.DataFrame:
    # Spaces before a cell are kept, unless they would hide a quote that opens it.
    delimiter = re.escape(layout.syntax.delimiter.encode())
    padded = b'"' in content and b' "' in content and re.search(rb'[\n%b] +"' % delimiter, content)
    cells = _parse(
        content, layout, usecols=wanted, dtype=str, na_filter=False, skipinitialspace=bool(padded)
    )
    return cells.set_axis(lines)


def _restore_codes(table: Table, layout: Layout) -> None:
    """Make text again of codes whose leading zeros first show below the lines that were sampled."""
    lowest = table.frame[list(layout.n_digits)].min(numeric_only=True)
    shorter = [name for name, value in lowest.items() if value < 10 ** (layout.n_digits[name] - 1)]
    for name, column in table.as_text(shorter).items():
        if are_padded_codes(column.cat.categories.tolist()):
            table.frame[name] = column


def _refuse_repeated_header(table: Table) -> None:
    frame = table.frame
    if table.named and len(text_columns(frame)) == frame.shape[1] > 1:
        for line in frame.index[frame.iloc[:, 0] == frame.columns[0]]:
            if frame.loc[line].tolist() == frame.columns.tolist():
                raise ValueError(f"Line {line} repeats the header; remove it.")


def _drop_unnamed_empty_ends(table: Table) -> None:
    """A delimiter at the end of each line does not make a column."""
    while (n := table.frame.shape[1]) > 1 and (last := positional_name(n)) in table.frame:
        if table.frame[last].notna().any() or table.as_written([last])[last].str.strip().any():
            return
        del table.frame[last]
