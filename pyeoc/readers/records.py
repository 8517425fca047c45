"""The records of a delimited file, through the csv module. A record may span several lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from pyeoc._errors import ParameterError

# A tab-parted cell that opens with a quote, and is not a quoted text on one line.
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
    """How lines part into cells. If `quoted` is False, a quote is a character like any other."""

    delimiter: str
    quoted: bool = True

    def records(self, lines: Iterable[str], n_lines_before: int) -> Iterator[Record]:
        """Every record but the blank lines."""
        source: list[str] = []

        def remembered() -> Iterator[str]:
            for line in lines:
                source.append(line)
                yield re.sub(r"[ \t]+", " ", line.strip()) + "\n" if self.delimiter == " " else line

        blanks = " \t\r\n" if self.delimiter == " " else " \t\r\n".replace(self.delimiter, "")
        limit, last = csv.field_size_limit(_MAX_CELL_LENGTH), n_lines_before
        try:
            for cells in self._reader(remembered()):
                first, last = last + 1, last + len(source)
                if len(source) > 1 or source[0].strip(blanks):
                    yield Record(first, last, cells)
                source.clear()
        finally:
            csv.field_size_limit(limit)

    def check_quotes(self, lines: list[str], record: Record) -> None:
        """Refuse a record whose `lines` only a stray quote holds together."""
        try:
            list(self._reader(lines, strict=True))
        except csv.Error:
            raise ValueError(
                f"A quote on line {record.line} is never closed properly, and swallows the lines "
                f"up to {record.last_line}. Remove it, or double it and put the cell in quotes."
            ) from None

    def _reader(self, lines: Iterable[str], **options: Any) -> Iterator[list[str]]:
        quoting: Any = csv.QUOTE_MINIMAL if self.quoted else csv.QUOTE_NONE
        return csv.reader(
            lines, delimiter=self.delimiter, quoting=quoting, skipinitialspace=True, **options
        )


def find_syntax(content: bytes, delimiter: str) -> Syntax:
    """Many programs write TSV without quoting. Such a file has equally many tabs on every line."""
    if delimiter != "\t" or not _STRAY_QUOTE.search(content):
        return Syntax(delimiter)
    n_tabs = [line.count(b"\t") for line in content.splitlines() if line.strip()]
    below_titles = n_tabs[next((i for i, n in enumerate(n_tabs) if n), 0) :]
    return Syntax(delimiter, quoted=len(set(below_titles)) > 1)


def lines_of(content: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(content), encoding="utf-8", newline="")


def check_width(record: Record, width: int) -> None:
    if len(record.cells) != width:
        raise ParameterError(
            f"Line {record.line} has {len(record.cells)} cell(s) where most have {width}.",
            "Correct it, or pass {delimiter}, or {skip_lines} for lines above the table.",
        )
