"""Excel workbooks, through openpyxl. A sheet is then read as its CSV would be."""

import csv
import io
import warnings
from dataclasses import replace
from datetime import datetime, time
from typing import Any

from pyeoc._errors import ParameterError
from pyeoc.outputs.labels import show_labels
from pyeoc.readers.delimited import read_delimited
from pyeoc.readers.table import Dialect, Table

Rows = list[list[str]]


def read_workbook(content: bytes, dialect: Dialect) -> Table:
    sheets = _read_sheets(content, dialect.sheet)
    name = dialect.sheet or _only_table(sheets)
    rows = sheets[name]
    width = max(map(len, rows), default=0)
    margin = next((i for i in range(width) if any(any(row[i : i + 1]) for row in rows)), 0)
    text = io.StringIO()
    csv.writer(text).writerows((row + [""] * width)[margin:width] for row in rows)
    as_csv = replace(dialect, encoding=Dialect.encoding, delimiter=",")
    table = read_delimited(text.getvalue().encode(), as_csv)
    if len(sheets) > 1:
        table.notes.append(f"Read the sheet {name!r}.")
    return table


def _read_sheets(content: bytes, wanted: str | None) -> dict[str, Rows]:
    """The wanted sheet, or all visible ones. A formula gives the value that was saved with it."""
    try:
        from openpyxl import load_workbook
    except ImportError:
        raise ImportError("Workbooks need openpyxl; run `pip install openpyxl`.") from None
    try:
        # Its warnings are about styles and other parts that hold no data.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = load_workbook(io.BytesIO(content), read_only=True, data_only=True)
            sheets = {
                sheet.title: _rows(sheet)
                for sheet in book.worksheets
                if (sheet.title == wanted if wanted else sheet.sheet_state == "visible")
            }
    except MemoryError:
        raise
    except Exception as error:
        # A damaged archive or damaged XML fails in many ways, all of which mean the same.
        raise ValueError(f"This is not a readable .xlsx workbook: {error}") from error
    if not sheets:
        raise ParameterError(
            f"There is no such sheet among {show_labels(book.sheetnames)}.", "Check {sheet}."
        )
    return sheets


def _rows(sheet: Any) -> Rows:
    # Some programs record a wrong size, which would cut the table short.
    sheet.reset_dimensions()
    rows = [list(map(_cell_text, row)) for row in sheet.iter_rows(values_only=True)]
    for row in rows:
        while row and not row[-1]:
            row.pop()
    while rows and not rows[-1]:
        rows.pop()
    return rows


def _cell_text(value: Any) -> str:
    if isinstance(value, datetime) and value.time() == time():
        return value.date().isoformat()
    return "" if value is None else str(value)


def _only_table(sheets: dict[str, Rows]) -> str:
    """The sheet that holds a table, where the others hold no more than a few notes."""
    sizes = {name: sum(len(row) > 1 for row in rows) for name, rows in sheets.items()}
    largest = max(sizes, key=sizes.__getitem__)
    tables = [name for name, size in sizes.items() if size > min(3, sizes[largest] - 1)]
    if len(tables) > 1 and sizes[largest]:
        raise ParameterError(
            f"Several sheets hold tables: {show_labels(tables)}.", "Name one with {sheet}."
        )
    return largest
