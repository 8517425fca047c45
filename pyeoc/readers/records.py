"""The records of a delimited file, through the csv module. A record may span several lines."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyeoc._errors import ParameterError

# A tab-separated cell that opens with a quote, and is not a quoted text on one line.
_STRAY_QUOTE = re.compile(rb'"(?<![^\t\r\n]")(?!(?:[^"\t\r\n]|"")*+"(?:[\t\r\n]|$))')
_MAX_CELL_LENGTH = 2**31 - 1


class Record(NamedTuple):
    """The cells of one row, and its first and last lines."""

    line: int
    last_line: int
    cells: list[str]

    @property
    def n_filled(self) -> int:
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Syntax:
    """How lines split into cells. If `quoted` is False, a quote is a character like any other."""

    delimiter: str
    quoted: bool = True

    def records(self, lines: list[str], n_skipped: int = 0) -> Iterator[Record]:
        """Every record below the skipped lines. A blank line is not one."""
        reader, last = self._reader(lines[n_skipped:]), n_skipped
        blanks = " \t\r\n" if self.delimiter == " " else " \t\r\n".replace(self.delimiter, "")
        limit = csv.field_size_limit(_MAX_CELL_LENGTH)
        try:
            for cells in reader:
                first, last = last + 1, n_skipped + reader.line_num
                if lines[first - 1].strip(blanks):
                    yield Record(first, last, cells)
        finally:
            csv.field_size_limit(limit)

    def check_quotes(self, lines: list[str], record: Record) -> None:
        """Refuse a record whose lines only a stray quote holds together."""
        try:
            list(self._reader(lines[record.line - 1 : record.last_line], strict=True))
        except csv.Error:
            raise ValueError(
                f"A quote on line {record.line} is never closed properly, and swallows the lines "
                f"up to {record.last_line}. Remove it, or double it and put the cell in quotes."
            ) from None

    def _reader(self, lines: Iterable[str], strict: bool = False) -> Any:
        if self.delimiter == " ":
            lines = (re.sub(r"[ \t]+", " ", line.strip()) + "\n" for line in lines)
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, strict=strict
        )


def find_syntax(content: bytes, delimiter: str) -> Syntax:
    """Many programs write TSV without quoting. Such a file has equally many tabs on every line."""
    if delimiter != "\t" or not _STRAY_QUOTE.search(content):
        return Syntax(delimiter)
    n_tabs = [line.count(b"\t") for line in content.splitlines() if line.strip()]
    below_titles = n_tabs[next((i for i, n in enumerate(n_tabs) if n), 0) :]
    return Syntax(delimiter, quoted=len(set(below_titles)) > 1)


def check_width(record: Record, width: int) -> None:
    """Refuse a row of another width, unless it is short and holds nothing."""
    n_cells = len(record.cells)
    if n_cells > width or (n_cells < width and any(map(str.strip, record.cells))):
        raise ParameterError(
            f"Line {record.line} has {n_cells} cell(s) where most have {width}.",
            "Correct it, or pass {delimiter}, or {skip_lines} for lines above the table.",
        )
