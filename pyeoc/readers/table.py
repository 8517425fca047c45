"""What each format's reader is given and what it returns."""

import io
import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field

import pandas as pd

from pyeoc.outputs.labels import show_labels

MISSING_MARKS = ("?", "NA", "N/A", "n/a", "#N/A", "NaN", "nan", "null", "NULL", "<null>")


@dataclass(frozen=True)
class Dialect:
    """How a text file is written. What is None is worked out from the file."""

    encoding: str = "utf-8-sig"
    delimiter: str | None = None
    decimal: str | None = None
    thousands: str | None = None
    header: bool | None = None
    skip_lines: int = 0
    missing_marks: Sequence[str] = MISSING_MARKS

    def open(self, content: bytes) -> io.TextIOWrapper:
        return io.TextIOWrapper(io.BytesIO(content), encoding=self.encoding)


@dataclass
class Table:
    """A file's columns. The frame's index numbers the lines or rows, for messages.

    `target` is the column that the file itself marks as the label, and `nominal` are those that it
    declares to be categories. A `sparse` file leaves out zeros. A `depth` above 1 means that each
    run of that many columns is one member's probabilities.
    """

    frame: pd.DataFrame
    row_word: str = "row"
    target: str | None = None
    nominal: Sequence[str] = ()
    named: bool = True
    sparse: bool = False
    depth: int = 1
    decimal: str = "."
    notes: list[str] = field(default_factory=list)

    def find(self, column: str | int, option: str) -> str:
        """The column with this name, or at this position: from 1, "first" or "last"."""
        names, wanted = list(self.frame.columns), str(column).strip()
        if (name := self.match(wanted)) is not None:
            return name
        position = {"first": "1", "last": str(len(names)), "-1": str(len(names))}.get(
            wanted, wanted
        )
        if position.isdecimal() and 1 <= int(position) <= len(names):
            return str(names[int(position) - 1])
        raise ValueError(
            f"{option}: there is no column {wanted!r}. Give a position from 1 to {len(names)}, "
            f"or one of {show_labels(names)}."
        )

    def match(self, name: str) -> str | None:
        """The column of this name, or the only one that differs from it in case or punctuation."""
        if name in self.frame.columns:
            return name
        alike = [other for other in self.frame.columns if loosely(other) == loosely(name)]
        return alike[0] if len(alike) == 1 else None

    def first_cell(self, flagged: "pd.Series[bool]") -> str:
        """Where the first flagged cell of a column is."""
        return f"{self.row_word} {flagged.idxmax()}, column {flagged.name!r}"

    def first_flag(self, flags: pd.DataFrame) -> str:
        """Where the first flagged cell of several columns is."""
        return self.first_cell(flags[flags.loc[flags.any(axis=1).idxmax()].idxmax()])


def loosely(text: str) -> str:
    """The text without the differences that typing brings: case, spaces, stops, underscores."""
    return re.sub(r"[\s_]+|\.$", "", unicodedata.normalize("NFKC", text).casefold())


def text_columns(frame: pd.DataFrame) -> list[str]:
    return list(frame.iloc[:0].select_dtypes(exclude=["number", "bool"]))


def positional_name(position: int) -> str:
    return f"column_{position}"


def check_distinct(names: Sequence[str]) -> None:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise ValueError(f"More than one column is called {show_labels(repeated)}; rename them.")


def counted(count: int, noun: str) -> str:
    plural = "es" if noun.endswith(("s", "ch")) else "s"
    return f"{count:,} {noun}{'' if count == 1 else plural}"
