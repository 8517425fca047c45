"""CSV and TSV, through pandas."""

import csv
import io
import re
import warnings
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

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

_MAX_SEPARATE_COLUMNS, _MAX_COLUMNS_IN_CHUNKS = 80, 2000
# Older versions round the last digits wrongly unless they are asked not to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_NUMBERS = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_delimited(content: bytes, dialect: Dialect) -> Table:
    content = dialect.as_utf8(content)
    layout = find_layout(content, dialect)
    content = content.rstrip(b"\r\n") if layout.width == 1 else content
    starts = _line_starts(content, layout)
    require_room(len(starts), layout.width)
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
    _number_rows(table, content, layout, starts)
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


def _line_starts(content: bytes, layout: Layout) -> pd.Series:
    """Where each line below the header starts, by its number. Blank ones are left out.

    In a single column, though, a blank line is a row whose one cell is empty.
    """
    text = np.frombuffer(content, np.uint8)
    starts = np.append(0, 1 + np.flatnonzero(text[:-1] == ord("\n")))
    is_row = ~np.isin(text[starts], [*b"\r\n"]) | (layout.width == 1)
    is_row[: layout.n_lines_before_data] = False
    return pd.Series(starts[is_row], 1 + np.flatnonzero(is_row))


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


def _number_rows(table: Table, content: bytes, layout: Layout, starts: pd.Series) -> None:
    """Index the rows by their lines, and make sure that none was cut short or swallowed."""
    frame = table.frame
    if isinstance(frame.index, pd.RangeIndex) and len(starts) == len(frame):
        frame.index = starts.index
        # pandas fills a short row with gaps, so those that end in one are suspect.
        _check_widths(content, layout, starts, frame.iloc[:, -1].isna())
        return
    lines, wrapped = _check_rows(content, layout)
    if layout.width > 1 and len(lines) != len(frame):
        raise ValueError("The file's quotes can be read in more than one way; check them.")
    frame.index = pd.Index(lines) if len(lines) == len(frame) else starts.index[: len(frame)]
    if wrapped:
        where = f"{counted(len(wrapped), 'row')} (the first: line {wrapped[0]})"
        table.notes.append(f"Found a quoted line break in {where}.")


def _check_widths(content: bytes, layout: Layout, starts: pd.Series, suspect: pd.Series) -> None:
    """Refuse a short row among the suspects, each of which fills one line."""
    if layout.width == 1 or not suspect.any():
        return
    delimiter, first = layout.syntax.delimiter.encode(), starts.iloc[0]
    is_countable = delimiter != b" " and content.find(b'"', first) < 0
    if is_countable and content.count(delimiter, first) == (layout.width - 1) * len(starts):
        return
    ends = starts.shift(-1, fill_value=len(content))
    spans = zip(starts[suspect], ends[suspect], strict=True)
    records = layout.syntax.records([content[a:b].decode().rstrip("\r\n") for a, b in spans])
    for number, record in zip(starts.index[suspect], records, strict=True):
        check_width(record._replace(line=number), layout.width)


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
