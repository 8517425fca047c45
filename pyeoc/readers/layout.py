"""Works out the delimiter, header and decimal mark of a text table from its first lines."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, takewhile, zip_longest

from pyeoc.readers.table import Dialect, check_distinct, positional_name

Column = Sequence[str]

_FEWEST_LINES, _MOST_LINES, _ENOUGH_CHARACTERS = 30, 300, 100_000
# In order of preference: commas and spaces also occur inside the cells of other files.
_DELIMITERS = ("\t", ";", ",", "|", " ")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_CERTAIN_DECIMAL_COMMA = re.compile(r"[-+]?(0,\d+|[\d.]+,(\d{1,2}|\d{4,}))([eE][-+]?\d+)?")
_SPELLING_MATTERS = re.compile(r"^(0\d+|true|false)$", re.IGNORECASE | re.MULTILINE)
_WORD = re.compile(r"(?!inf|nan)[^\W\d]", re.IGNORECASE)


@dataclass(frozen=True)
class Record:
    """The cells of one row, and the line on which it ends."""

    line: int
    cells: list[str]

    @property
    def n_filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Layout:
    """`names` is None without a header. `verbatim` columns would lose their spelling if parsed, and
    `categorical` ones repeat a few words."""

    delimiter: str
    decimal: str
    width: int
    names: list[str] | None
    n_title_lines: int
    n_lines_before_data: int
    verbatim: list[int]
    categorical: list[int]


def find_layout(content: bytes, dialect: Dialect) -> Layout:
    lines = _first_lines(content, dialect)
    delimiters = [dialect.delimiter] if dialect.delimiter else _DELIMITERS
    readings = {mark: _records(lines, mark, dialect.skip_lines) for mark in delimiters}
    delimiter = max(readings, key=lambda mark: _regularity(readings[mark]))
    records = readings[delimiter]
    if not records:
        raise ValueError("The file is empty.")
    width = _usual_width(records)
    titles = [] if dialect.header is False else _titles(records, width)
    records = records[len(titles) :]
    header = None if dialect.header is False else records.pop(0)
    if not records:
        raise ValueError("The file has no rows of data. If it has no header, pass --no-header.")
    for record in records:
        _check_width(record, width)
    columns = list(zip_longest(*(record.cells[:width] for record in records), fillvalue=""))
    if header and dialect.header is None and not _is_header(header, columns, dialect.missing_marks):
        raise ValueError(
            f"Line {header.line} looks like data, not column names. Pass --no-header and give "
            "columns by position (--target 1, --target last), or --header if these are names."
        )
    return Layout(
        delimiter=delimiter,
        decimal=dialect.decimal or _decimal_mark(records, delimiter),
        width=width,
        names=_names(header, width) if header else None,
        n_title_lines=len(titles),
        n_lines_before_data=header.line if header else dialect.skip_lines,
        verbatim=[
            i for i, cells in enumerate(columns) if _SPELLING_MATTERS.search("\n".join(cells))
        ],
        categorical=[
            i for i, cells in enumerate(columns) if _repeats_words(cells, dialect.missing_marks)
        ],
    )


def _first_lines(content: bytes, dialect: Dialect) -> list[str]:
    text = dialect.open(content)
    lines = list(islice(text, dialect.skip_lines, dialect.skip_lines + _FEWEST_LINES))
    return [*lines, *text.readlines(_ENOUGH_CHARACTERS)][:_MOST_LINES]


def _records(lines: list[str], delimiter: str, n_skipped: int) -> list[Record]:
    trimmed = [line.strip() + "\n" for line in lines] if delimiter == " " else lines
    reader = csv.reader(trimmed, delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [Record(n_skipped + reader.line_num, list(map(str.strip, row))) for row in reader]
    except csv.Error:
        return []
    return [record for record in rows if record.n_filled]


def _usual_width(records: list[Record]) -> int:
    counts = Counter(len(record.cells) for record in records)
    return max(counts, key=lambda width: (counts[width], width))


def _regularity(records: list[Record]) -> tuple[bool, bool]:
    """Whether the rows have several cells, and whether most have equally many."""
    if not records:
        return False, False
    width = _usual_width(records)
    return width > 1, 2 * sum(len(record.cells) == width for record in records) >= len(records)


def _titles(records: list[Record], width: int) -> list[Record]:
    """The leading lines that fill too few cells to be the header."""
    needed = min(width, max(record.n_filled for record in records))
    needed = max(min(needed, 2), needed - 1)
    return list(takewhile(lambda record: record.n_filled < needed, records))


def _check_width(record: Record, width: int) -> None:
    if len(record.cells) != width and (record.n_filled > 1 or len(record.cells) < width):
        raise ValueError(
            f"Line {record.line} has {len(record.cells)} cell(s) where most have {width}. Correct "
            "it, or pass --delimiter, or --skip-lines N for lines above the table."
        )


def _repeats_words(cells: Column, missing_marks: Sequence[str]) -> bool:
    first = next((cell for cell in cells if cell and cell not in missing_marks), "")
    return bool(_WORD.match(first)) and 2 * len(set(cells)) <= len(cells)


def _is_header(first: Record, body: Sequence[Column], missing_marks: Sequence[str]) -> bool:
    beneath = body[max(0, len(body) - len(first.cells)) :]
    columns = [
        (cell, below) for cell, below in zip_longest(first.cells, beneath, fillvalue=()) if cell
    ]
    numbers = [float(cell.replace(",", ".")) for cell, _ in columns if _NUMBER.fullmatch(cell)]
    if not numbers:
        return 2 * sum(cell in below for cell, below in columns) < len(columns)
    # Numbers can be names too: positions or wavelengths, which ascend, beside a named label.
    return all(a < b for a, b in pairwise(numbers)) and any(
        not _NUMBER.fullmatch(cell)
        and cell not in (*missing_marks, *below)
        and (len(set(below)) < len(below) or all(map(_NUMBER.fullmatch, below)))
        for cell, below in columns
    )


def _names(header: Record, width: int) -> list[str]:
    cells = header.cells
    if any(cells[width:]):
        raise ValueError(
            f"Line {header.line} has {len(cells)} names, but most rows have {width} cells. If it "
            "is not the header, pass --skip-lines N."
        )
    # R and some archives leave the first column without a name.
    cells = [""] * (width - len(cells)) + cells[:width]
    names = [cell or positional_name(position) for position, cell in enumerate(cells, 1)]
    check_distinct(names)
    return names


def _decimal_mark(records: list[Record], delimiter: str) -> str:
    cells = (cell for record in records for cell in record.cells)
    return "," if delimiter != "," and any(map(_CERTAIN_DECIMAL_COMMA.fullmatch, cells)) else "."
