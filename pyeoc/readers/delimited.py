"""CSV and TSV, through pandas."""

import csv
import io
import re
import warnings
from functools import partial
from itertools import islice
from typing import Any

import pandas as pd

from pyeoc.readers.layout import Layout, find_layout
from pyeoc.readers.number_marks import respell_numbers
from pyeoc.readers.records import check_width, lines_of
from pyeoc.readers.table import Dialect, Table, counted, positional_name, text_columns, trimmed

_MAX_COLUMNS_IN_CHUNKS = 2000
# Older versions round the last digits wrongly unless they are asked not to.
_IS_EXACT = tuple(map(int, pd.__version__.split(".")[:2])) >= (3, 1)
_EXACT_NUMBERS = {} if _IS_EXACT else {"float_precision": "round_trip"}


def read_delimited(content: bytes, dialect: Dialect) -> Table:
    content = _as_utf8(content, dialect)
    layout = find_layout(content, dialect)
    blank_names = [positional_name(position) for position in range(1, layout.width + 1)]
    names = layout.names or blank_names
    start = sum(
        len(line.encode()) for line in islice(lines_of(content), layout.n_lines_before_data)
    )
    body = content[start:].rstrip(b"\r\n")
    try:
        frame = _parse(
            body,
            layout,
            names=names,
            dtype={names[position]: "category" for position in layout.categorical}
            | {names[position]: object for position in layout.verbatim},
            na_values=["", *dialect.missing_marks],
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        last = max(_row_lines(body, layout)[0], default=1)
        if "EOF inside string" in str(error):
            raise ValueError(f"A quote on line {last} is never closed.") from None
        raise ValueError(f"{str(error).split('C error:')[-1].strip()}.") from None
    table = Table(frame, "line", named=bool(layout.names), missing_marks=dialect.missing_marks)
    _number_rows(table, body, layout)
    for name in text_columns(frame):
        frame[name] = trimmed(frame[name], dialect.missing_marks)
    # The copy joins the columns of each type, so that later steps take them in one go.
    table.frame = frame.copy()
    table.reread = partial(_reread, body, layout, names, frame.index)
    _refuse_repeated_header(table)
    respell_numbers(table, layout.marks)
    _drop_unnamed_empty_ends(table, set(names) & set(blank_names))
    if layout.n_title_lines:
        table.notes.append(f"Skipped {counted(layout.n_title_lines, 'line')} above the header.")
    if layout.marks.decimal == ",":
        table.notes.append("Read commas in numbers as decimal marks.")
    return table


def _as_utf8(content: bytes, dialect: Dialect) -> bytes:
    text = dialect.decode(content)
    if (position := text.find("\0")) >= 0:
        line = text.count("\n", 0, position) + 1
        raise ValueError(f"Line {line} holds a NUL character, so the file is not plain text.")
    # pandas misreads some files whose lines end in a lone carriage return.
    return (re.sub("\r(?!\n)", "\n", text) if "\r" in text else text).encode()


def _parse(body: bytes, layout: Layout, **options: Any) -> pd.DataFrame:
    syntax = layout.syntax
    read = partial(
        pd.read_csv,
        header=None,
        sep=r"\s+" if syntax.delimiter == " " else syntax.delimiter,
        quoting=csv.QUOTE_MINIMAL if syntax.quoted else csv.QUOTE_NONE,
        decimal=layout.marks.decimal,
        keep_default_na=False,
        # In a single column, a blank line is a row whose one cell is empty.
        skip_blank_lines=layout.width > 1,
        **_EXACT_NUMBERS,
        **options,
    )
    # pandas reads chunks of rows that stay in cache, and each costs it some time per column.
    if layout.width > _MAX_COLUMNS_IN_CHUNKS:
        return read(io.BytesIO(body), low_memory=False)
    try:
        with warnings.catch_warnings(action="error", category=pd.errors.DtypeWarning):
            return read(io.BytesIO(body))
    except pd.errors.DtypeWarning:
        # pandas took a column for numbers in some chunks only, and lost their spelling.
        return read(io.BytesIO(body), low_memory=False)


def _reread(
    body: bytes, layout: Layout, names: list[str], lines: pd.Index, wanted: list[str]
) -> pd.DataFrame:
    # Spaces before a cell are kept, unless they would hide a quote that opens it.
    padded = b' "' in body and re.search(
        rb'(?m)(^|%b) +"' % re.escape(layout.syntax.delimiter.encode()), body
    )
    cells = _parse(
        body, layout, names=names, usecols=wanted, dtype=object, skipinitialspace=bool(padded)
    )
    return cells.set_axis(lines)


def _number_rows(table: Table, body: bytes, layout: Layout) -> None:
    """Index the rows by their lines, and make sure that none was cut short or swallowed."""
    frame, first = table.frame, layout.n_lines_before_data + 1
    is_plain = isinstance(frame.index, pd.RangeIndex) and len(frame) == body.count(b"\n") + 1
    # pandas fills a short row with gaps, so only a complete last column rules one out.
    if is_plain and (layout.width == 1 or frame.iloc[:, -1].notna().all()):
        frame.index += first
        return
    lines, wrapped = _row_lines(body, layout)
    if layout.width > 1 and len(lines) != len(frame):
        raise ValueError("The file's quotes can be read in more than one way; check them.")
    frame.index = pd.Index(lines) if len(lines) == len(frame) else frame.index + first
    if wrapped:
        table.notes.append(
            f"Found a quoted line break in {counted(len(wrapped), 'row')} (the first: line "
            f"{wrapped[0]})."
        )


def _row_lines(body: bytes, layout: Layout) -> tuple[list[int], list[int]]:
    """The first line of each row, and of each that spans several. A malformed row is refused."""
    source, before = lines_of(body).readlines(), layout.n_lines_before_data
    lines, wrapped = [], []
    for record in layout.syntax.records(source, before):
        if record.last_line > record.line:
            own_lines = source[record.line - before - 1 : record.last_line - before]
            layout.syntax.check_quotes(own_lines, record)
            wrapped.append(record.line)
        if len(record.cells) > layout.width or any(map(str.strip, record.cells)):
            check_width(record, layout.width)
        lines.append(record.line)
    return lines, wrapped


def _refuse_repeated_header(table: Table) -> None:
    frame = table.frame
    if table.named and len(text_columns(frame)) == frame.shape[1] > 1:
        repeats = frame.index[frame.iloc[:, 0] == frame.columns[0]]
        for line in repeats:
            if frame.loc[line].tolist() == frame.columns.tolist():
                raise ValueError(f"Line {line} repeats the header; remove it.")


def _drop_unnamed_empty_ends(table: Table, unnamed: set[str]) -> None:
    """A delimiter at the end of each line does not make a column."""
    while table.frame.shape[1] > 1 and (last := table.frame.columns[-1]) in unnamed:
        if table.frame[last].notna().any() or table.as_written([last])[last].str.strip().any():
            return
        table.frame = table.frame.drop(columns=last)
