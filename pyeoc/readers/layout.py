"""Works out the delimiter, header and decimal mark of a text table from its first lines."""

import io
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice, pairwise, takewhile, zip_longest

from pyeoc._errors import ParameterError
from pyeoc.readers.number_marks import NumberMarks, find_marks
from pyeoc.readers.records import Record, Syntax, check_width, find_syntax
from pyeoc.readers.table import Dialect, check_distinct, positional_name

Column = Sequence[str]

_MIN_LINES, _MAX_LINES, _ENOUGH_BYTES = 30, 300, 100_000
_MAX_CELLS = 50
# In order of preference: commas and spaces also occur inside the cells of other files.
_DELIMITERS = ("\t", ";", ",", "|", " ")
_NUMBER = re.compile(r"[-+]?(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d+)?")
_SPELLING_MATTERS = re.compile(r"\n(0\d+|(?i:true|false))\n")
_UNIT = re.compile(r"[^\d#]+\d?\W?")


@dataclass(frozen=True)
class Layout:
    """How a delimited file is laid out.

    The `verbatim` columns hold cells such as 007 or TRUE, whose spelling pandas would lose.
    `n_digits` gives the length of each column's whole numbers, where the sample has only one.
    """

    syntax: Syntax
    marks: NumberMarks
    names: list[str]
    named: bool
    n_title_lines: int
    n_lines_before_data: int
    verbatim: list[str]
    n_digits: dict[str, int]

    @property
    def width(self) -> int:
        return len(self.names)


def find_layout(content: bytes, dialect: Dialect) -> Layout:
    """The layout of UTF-8 `content`."""
    delimiter, records = _sample_records(content, dialect)
    width = _usual_width(records)
    titles = [] if dialect.header is False else _titles(records, width)
    records = records[len(titles) :]
    header = None if dialect.header is False else records.pop(0)
    if not records:
        raise ParameterError(
            "The file has no rows of data.", "If it has no header, pass {header:False}."
        )
    for record in records:
        if record.n_filled and record.line == record.last_line:
            check_width(record, width)
    columns = list(zip_longest(*(record.cells[:width] for record in records), fillvalue=""))
    if header and dialect.header is None:
        _check_header(header, records[0], columns, dialect.missing_marks)
    names = _names(header, width, ends_empty=not any(columns[-1]))
    samples = dict(zip(names, columns, strict=False))
    return Layout(
        syntax=find_syntax(content, delimiter),
        marks=find_marks(chain.from_iterable(columns), delimiter, dialect),
        names=names,
        named=header is not None,
        n_title_lines=sum(title.n_filled > 0 for title in titles),
        n_lines_before_data=header.last_line if header else dialect.skip_lines,
        verbatim=[name for name, cells in samples.items() if _spelling_matters(cells)],
        n_digits={name: n for name, cells in samples.items() if (n := _n_digits(cells)) > 1},
    )


def _sample_records(content: bytes, dialect: Dialect) -> tuple[str, list[Record]]:
    """The likeliest delimiter, and the first records as it splits them."""
    stream, n_skipped = io.BytesIO(content), dialect.skip_lines
    read = [*islice(stream, n_skipped + _MIN_LINES), *stream.readlines(_ENOUGH_BYTES)]
    lines = [line.decode() for line in read[: n_skipped + _MAX_LINES]]
    is_whole = len(lines) == len(read) and not stream.read(1)
    sample = "".join(lines[n_skipped:]).encode()
    delimiters = [dialect.delimiter] if dialect.delimiter else _DELIMITERS
    readings = {
        mark: _records(lines, is_whole, find_syntax(sample, mark), n_skipped)
        for mark in delimiters
        if mark == delimiters[0] or mark.encode() in sample
    }
    best = max(readings, key=lambda mark: _plausibility(readings[mark], mark))
    if not any(record.n_filled for record in readings[best]):
        raise ValueError("The file is empty.")
    has_columns = _plausibility(readings[best], best)[0]
    delimiter = best if has_columns else delimiters[0]
    return delimiter, readings[delimiter]


def _records(lines: list[str], is_whole: bool, syntax: Syntax, n_skipped: int) -> list[Record]:
    records = [
        record._replace(cells=list(map(str.strip, record.cells)))
        for record in syntax.records(lines, n_skipped)
    ]
    # The sample may end inside a quoted cell.
    return records if is_whole or len(records) < 3 else records[:-1]


def _usual_width(records: list[Record]) -> int:
    counts = Counter(len(record.cells) for record in records if record.n_filled)
    return max(counts, key=lambda width: (counts[width], width), default=0)


def _plausibility(records: list[Record], delimiter: str) -> tuple[bool, bool, bool, float, float]:
    """A key that is greatest for the right delimiter.

    In order of importance: it gives several columns; most rows have one width; it is not a space;
    more rows have that width; more cells are numbers, and fewer are cut inside quotes.
    """
    width = _usual_width(records)
    regular = sum(len(record.cells) == width for record in records) / max(len(records), 1)
    cells = [cell for record in records[-_MIN_LINES:] for cell in record.cells[:_MAX_CELLS]]
    if width < 2:
        return False, False, False, 0, 0
    numbers = sum(bool(_NUMBER.fullmatch(cell)) for cell in cells) / len(cells)
    split_quotes = sum(cell.count('"') % 2 for cell in cells) / len(cells)
    # A single column of phrases has spaces too.
    has_columns = delimiter != " " or numbers > 0 or regular == 1
    return has_columns, regular >= 0.5, delimiter != " ", regular, numbers - split_quotes


def _titles(records: list[Record], width: int) -> list[Record]:
    """The leading lines that fill too few cells to be the header, which may leave one unnamed."""
    needed = min(width, max(record.n_filled for record in records))
    needed = max(min(needed, 2), needed - 1)
    return list(takewhile(lambda record: record.n_filled < needed, records))


def _spelling_matters(cells: Column) -> bool:
    return bool(_SPELLING_MATTERS.search("\n".join(["", *cells, ""])))


def _n_digits(cells: Column) -> int:
    """The one length of the cells that are whole numbers, or 0."""
    lengths = set(map(len, filter(str.isdigit, cells)))
    return lengths.pop() if len(lengths) == 1 else 0


def _check_header(
    header: Record, first: Record, body: Sequence[Column], missing_marks: Sequence[str]
) -> None:
    if not _is_header(header, body, missing_marks):
        raise ParameterError(
            f"Line {header.line} looks like data, not column names.",
            "Pass {header:False} and give columns by position (1, 2, ..., last), or "
            "{header:True} if these are names.",
        )
    above_numbers = (
        cells[0]
        for cells in body
        if len(cells) > 5 and all(map(_NUMBER.fullmatch, cells[1:_MIN_LINES]))
        if cells[0] not in ("", *missing_marks)
    )
    units = list(map(_UNIT.fullmatch, islice(above_numbers, _MAX_CELLS)))
    if len(units) > 1 and all(units):
        raise ParameterError(
            f"Line {first.line} looks like units or a second row of names, not data.",
            "Remove it; or pass {skip_lines} if it has the names, or {header:True} if it is data.",
            skip_lines=first.line - 1,
        )


def _is_header(first: Record, body: Sequence[Column], missing_marks: Sequence[str]) -> bool:
    """Whether the first row differs in kind from the columns below it."""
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


def _names(header: Record | None, width: int, ends_empty: bool) -> list[str]:
    cells = header.cells if header else []
    if header and any(cells[width:]):
        raise ParameterError(
            f"Line {header.line} has {len(cells)} names, but most rows have {width} cells.",
            "If it is not the header, pass {skip_lines}.",
        )
    # Some programs end each row with a delimiter, and R leaves the first column without a name.
    unnamed = [""] * (width - len(cells))
    cells = cells[:width] + unnamed if ends_empty else unnamed + cells[:width]
    names = [cell or positional_name(position) for position, cell in enumerate(cells, 1)]
    check_distinct(names)
    return names
