"""Which line each row of a delimited file starts on, and whether the row is whole.

pandas tells neither: it fills a short row with gaps, and lets a stray quote swallow lines.
"""

import io

import numpy as np
import pandas as pd

from pyeoc.readers.layout import Layout
from pyeoc.readers.records import check_width
from pyeoc.readers.table import Table, counted


class Lines:
    """The lines below the header. Blank ones are left out, unless there is a single column."""

    def __init__(self, content: bytes, layout: Layout) -> None:
        self._content, self._layout = content, layout
        text = np.frombuffer(content, np.uint8)
        starts = np.append(0, 1 + np.flatnonzero(text[:-1] == ord("\n")))
        is_row = ~np.isin(text[starts], [*b"\r\n"]) | (layout.width == 1)
        is_row[: layout.n_lines_before_data] = False
        self.numbers, self._starts = 1 + np.flatnonzero(is_row), starts[is_row]

    def number_rows(self, table: Table) -> None:
        """Index the table's rows by their lines, and refuse one that is malformed."""
        frame = table.frame
        if isinstance(frame.index, pd.RangeIndex) and len(self.numbers) == len(frame):
            frame.index = self.numbers
            self._check_widths(np.flatnonzero(frame.iloc[:, -1].isna()))
            return
        lines, wrapped = self.check_all()
        if self._layout.width > 1 and len(lines) != len(frame):
            raise ValueError("The file's quotes can be read in more than one way; check them.")
        frame.index = lines if len(lines) == len(frame) else self.numbers[: len(frame)]
        if wrapped:
            where = f"{counted(len(wrapped), 'row')} (the first: line {wrapped[0]})"
            table.notes.append(f"Found a quoted line break in {where}.")

    def check_all(self) -> tuple[list[int], list[int]]:
        """Check every row. Returns the first line of each, and of those that span several."""
        source, layout = [line.decode() for line in io.BytesIO(self._content)], self._layout
        lines, wrapped = [], []
        for record in layout.syntax.records(source, layout.n_lines_before_data):
            if record.last_line > record.line:
                layout.syntax.check_quotes(source, record)
                wrapped.append(record.line)
            check_width(record, layout.width)
            lines.append(record.line)
        return lines, wrapped

    def _check_widths(self, rows: np.ndarray) -> None:
        """Check only these rows, each of which fills one line."""
        if self._layout.width == 1 or not len(rows) or self._has_every_delimiter():
            return
        ends = np.append(self._starts[1:], len(self._content))
        spans = zip(self._starts[rows], ends[rows], strict=True)
        source = [self._content[start:end].decode().rstrip("\r\n") for start, end in spans]
        for row, record in zip(rows, self._layout.syntax.records(source), strict=True):
            check_width(record._replace(line=self.numbers[row]), self._layout.width)

    def _has_every_delimiter(self) -> bool:
        """Without quotes, a count proves that no row is short. pandas refuses the long ones."""
        delimiter, first = self._layout.syntax.delimiter.encode(), self._starts[0]
        if delimiter == b" " or self._content.find(b'"', first) >= 0:
            return False
        return self._content.count(delimiter, first) == (self._layout.width - 1) * len(self.numbers)
