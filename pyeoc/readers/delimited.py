"""CSV and TSV, through pandas."""

import csv
import io
import re
import warnings
from contextlib import suppress
from functools import partial
from itertools import compress, islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc.preprocessing.numeric import are_padded_codes
from pyeoc.readers.layout import Layout, find_layout
from pyeoc.readers.number_marks import respell_numbers
from pyeoc.readers.records import check_width
from pyeoc.readers.table import (
    Dialect,
    Table,
    counted,
    positional_name,
    require_room,
    text_columns,
    trimmed,
)

_MAX_COLUMNS_IN_CHUNKS = 2000
# Older versions round the last digits wrongly unless they are asked not to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_NUMBERS = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_delimited(content: bytes, dialect: Dialect) -> Table:
    content = dialect.as_utf8(content)
    layout = find_layout(content, dialect)
    # In a single column, a blank line is a row whose one cell is empty, unless it ends the file.
    blank = (b"\n", b"\r\n") if layout.width > 1 else ()
    content = content if blank else content.rstrip(b"\r\n")
    is_row = np.array([line not in blank for line in _below_header(content, layout)])
    require_room(is_row.sum(), layout.width)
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
        last = max(_check_rows(content, layout)[0], default=1)
        if "EOF inside string" in str(error):
            raise ValueError(f"A quote on line {last} is never closed.") from None
        raise ValueError(f"{str(error).split('C error:')[-1].strip()}.") from None
    table = Table(frame, "line", named=layout.named, missing_marks=dialect.missing_marks)
    _number_rows(table, content, layout, is_row)
    table.reread = partial(_reread, content, layout, frame.index)
    for name in text_columns(frame):
        frame[name] = trimmed(frame[name], dialect.missing_marks)
    _restore_codes(table, layout)
    _refuse_repeated_header(table)
    respell_numbers(table, layout.marks)
    _drop_unnamed_empty_ends(table)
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


def _below_header(content: bytes, layout: Layout) -> io.BytesIO:
    stream = io.BytesIO(content)
    list(islice(stream, layout.n_lines_before_data))
    return stream


def _parse(content: bytes, layout: Layout, **options: Any) -> pd.DataFrame:
    return parse_rows(
        _below_header(content, layout),
        layout.names,
        sep=r"\s+" if layout.syntax.delimiter == " " else layout.syntax.delimiter,
        quoting=csv.QUOTE_MINIMAL if layout.syntax.quoted else csv.QUOTE_NONE,
        decimal=layout.marks.decimal,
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


def _number_rows(table: Table, content: bytes, layout: Layout, is_row: NDArray[np.bool_]) -> None:
    """Index the rows by their lines, and make sure that none was cut short or swallowed."""
    frame, first = table.frame, layout.n_lines_before_data + 1
    if isinstance(frame.index, pd.RangeIndex) and is_row.sum() == len(frame):
        frame.index = first + np.flatnonzero(is_row)
        # pandas fills a short row with gaps, so those that end in one are suspect.
        is_row[is_row] = frame.iloc[:, -1].isna()
        for number, line in compress(enumerate(_below_header(content, layout), first), is_row):
            check_width(layout.syntax.record(line.decode(), number), layout.width)
        return
    lines, wrapped = _check_rows(content, layout)
    if layout.width > 1 and len(lines) != len(frame):
        raise ValueError("The file's quotes can be read in more than one way; check them.")
    frame.index = pd.Index(lines) if len(lines) == len(frame) else frame.index + first
    if wrapped:
        where = f"{counted(len(wrapped), 'row')} (the first: line {wrapped[0]})"
        table.notes.append(f"Found a quoted line break in {where}.")


def _check_rows(content: bytes, layout: Layout) -> tuple[list[int], list[int]]:
    """The first line of each row, and of each that spans several. A malformed row is refused."""
    source = [line.decode() for line in io.BytesIO(content)]
    lines, wrapped = [], []
    for record in layout.syntax.records(source, layout.n_lines_before_data):
        if record.last_line > record.line:
            layout.syntax.check_quotes(source, record)
            wrapped.append(record.line)
        check_width(record, layout.width)
        lines.append(record.line)
    return lines, wrapped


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
