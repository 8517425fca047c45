"""Decimal commas and marks between thousands: finding them, and rewriting numbers without them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from pyeoc._errors import ParameterError
from pyeoc.readers.table import Dialect, Table, map_texts, text_columns

# A currency or a unit may stand beside a number, as in "€ 1,50" or "12,5 kg".
_BEFORE, _AFTER = r"[-+$€£¥ ]{0,3}", r"(?:[eE][-+]?\d+)?(?: ?[^\d\s.,:]{1,4})?"
# No mark between thousands has other than three digits after it, or a lone zero before it.
_DECIMAL = r"(?:0?{0}\d+|\d{{4,}}{0}\d+|\d+{0}(?:\d{{1,2}}|\d{{4,}}))"
_GROUPED = r"[1-9]\d{{0,2}}(?:(?:{1}\d{{3}})+{0}\d+|(?:{1}\d{{3}}){{2,}})"
_SPACE = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"


def _cell(number: str) -> re.Pattern[str]:
    return re.compile(f"({_BEFORE})({number})({_AFTER})")


_POINTS_BETWEEN_THOUSANDS = _cell(_GROUPED.format(",", r"\."))
_SHOWS_COMMA = _cell(_DECIMAL.format(",") + "|" + _GROUPED.format(",", rf"(?:\.|{_SPACE})"))
_SHOWS_POINT = _cell(_DECIMAL.format(r"\.") + "|" + _GROUPED.format(r"\.", ","))
_AMBIGUOUS = r"[-+]?[1-9]\d{{0,2}}{0}\d{{3}}"


@dataclass(frozen=True)
class NumberMarks:
    """`doubtful` is a mark that could be either, should a number such as 1,234 turn up."""

    decimal: str = "."
    thousands: str | None = None
    doubtful: str | None = None

    @cached_property
    def _number(self) -> re.Pattern[str]:
        between = _SPACE if self.thousands is None else f"(?:{re.escape(self.thousands)}|{_SPACE})"
        whole, decimal = rf"\d{{1,3}}(?:{between}\d{{3}})+|\d+", re.escape(self.decimal)
        return _cell(rf"(?:{whole})(?:{decimal}\d*)?|{decimal}\d+")

    def respell(self, text: str) -> str:
        """A number with a decimal point and no other mark. Any other text stays as it is."""
        if not (match := self._number.fullmatch(text)):
            return text
        parts = (re.sub(r"\D", "", part) for part in match[2].split(self.decimal))
        return match[1] + ".".join(parts) + match[3]


def find_marks(cells: Iterable[str], delimiter: str, dialect: Dialect) -> NumberMarks:
    if dialect.decimal or dialect.thousands:
        decimal = dialect.decimal or ("," if dialect.thousands == "." else ".")
        if decimal == dialect.thousands:
            raise ParameterError("", "{decimal} and {thousands} must differ.")
        return NumberMarks(decimal, dialect.thousands, "." if decimal == "," else None)
    if delimiter == ",":
        return NumberMarks()
    distinct = set(cells)
    n_commas = sum(bool(_SHOWS_COMMA.fullmatch(cell)) for cell in distinct)
    n_points = sum(bool(_SHOWS_POINT.fullmatch(cell)) for cell in distinct)
    doubts = list(filter(re.compile(_AMBIGUOUS.format(r"\.")).fullmatch, distinct))
    # Where semicolons part the cells, points often part thousands.
    if doubts and delimiter == ";" and not n_commas + n_points:
        raise _ambiguous(repr(min(doubts)), ".")
    if n_commas <= n_points:
        return NumberMarks(doubtful=None if n_points else ",")
    grouped = any(map(_POINTS_BETWEEN_THOUSANDS.fullmatch, distinct))
    return NumberMarks(",", "." if grouped else None, ".")


def respell_numbers(table: Table, marks: NumberMarks) -> None:
    """Rewrite the numbers in the columns that were read as text. Refuse one that is ambiguous."""
    table.respell = marks.respell
    for name in text_columns(table.frame):
        column = table.frame[name]
        if marks.doubtful not in (None, marks.thousands):
            _refuse_ambiguous(table, column, str(marks.doubtful))
        if marks.decimal != "." or marks.thousands:
            table.frame[name] = map_texts(column, marks.respell)


def _refuse_ambiguous(table: Table, column: pd.Series, mark: str) -> None:
    texts = column.array.categories
    if len(found := texts[texts.str.fullmatch(_AMBIGUOUS.format(re.escape(mark)))]):
        flagged = column.isin(found)
        raise _ambiguous(f"{column[flagged].iloc[0]!r} ({table.first_cell(flagged)})", mark)


def _ambiguous(cell: str, mark: str) -> ParameterError:
    return ParameterError(
        f"In {cell}, {mark!r} could be the decimal mark or stand between thousands.",
        "Say which, with {decimal} or {thousands}.",
        decimal=mark,
        thousands=mark,
    )
