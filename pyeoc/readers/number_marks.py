"""Decimal commas and marks between thousands: finding them, and rewriting numbers without them."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

from pyeoc._errors import ParameterError
from pyeoc.preprocessing.cells import spread_sample
from pyeoc.preprocessing.number_text import parse_quantity
from pyeoc.readers.table import Dialect, Table, map_texts, text_columns

# A currency or a unit may stand beside a number, as in "€ 1,50" or "12,5 kg".
_BEFORE, _AFTER = r"[-+$€£¥ ]{0,3}", r"(?:[eE][-+]?\d+)?(?: ?[^\d\s.,:]{1,4})?"
_SPACE = "[ \N{NO-BREAK SPACE}\N{NARROW NO-BREAK SPACE}]"
_AMBIGUOUS = r"[-+]?[1-9]\d{{0,2}}[{0}]\d{{3}}"
_SAMPLED_CELLS = 1000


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
        return re.compile(rf"({_BEFORE})((?:{whole})(?:{decimal}\d*)?|{decimal}\d+)({_AFTER})")

    def respell(self, text: str) -> str:
        """A number with a decimal point and no other mark. Any other text stays as it is."""
        if not (match := self._number.fullmatch(text)):
            return text
        parts = (re.sub(r"\D", "", part) for part in match[2].split(self.decimal))
        return match[1] + ".".join(parts) + match[3]


def find_marks(cells: Iterable[str], delimiter: str, dialect: Dialect) -> NumberMarks:
    """The marks that the dialect gives, or else the decimal mark that reads more of the cells."""
    if dialect.decimal or dialect.thousands:
        decimal = dialect.decimal or ("," if dialect.thousands == "." else ".")
        if decimal == dialect.thousands:
            raise ParameterError("", "{decimal} and {thousands} must differ.")
        return NumberMarks(decimal, dialect.thousands, "." if decimal == "," else None)
    if delimiter == ",":
        return NumberMarks()
    marked = list(dict.fromkeys(cell for cell in cells if "," in cell or "." in cell))
    sample = spread_sample(marked, _SAMPLED_CELLS)
    by_point, by_comma = ({cell for cell in sample if parse_quantity(cell, mark)} for mark in ".,")
    only_point, only_comma = by_point - by_comma, by_comma - by_point
    # Where semicolons separate the cells, points often separate thousands.
    if delimiter == ";" and by_point == by_comma:
        for cell in filter(re.compile(_AMBIGUOUS.format(".")).fullmatch, sample):
            raise _ambiguous(repr(cell), ".")
    if len(only_comma) <= len(only_point):
        return NumberMarks(doubtful=None if only_point else ",")
    if any(re.search(r"\d\.\d", cell) for cell in only_comma):
        return NumberMarks(",", thousands=".")
    return NumberMarks(",", doubtful=".")


def respell_numbers(table: Table, marks: NumberMarks) -> None:
    """Rewrite the numbers in the columns that were read as text. Refuse one that is ambiguous."""
    table.respell = marks.respell
    for name in text_columns(table.frame):
        if marks.doubtful and marks.doubtful != marks.thousands:
            column, pattern = table.frame[name], _AMBIGUOUS.format(marks.doubtful)
            for cell in filter(re.compile(pattern).fullmatch, column.array.categories):
                raise _ambiguous(f"{cell!r} ({table.first_cell(column == cell)})", marks.doubtful)
        if marks.decimal != "." or marks.thousands:
            table.frame[name] = map_texts(table.frame[name], marks.respell)


def _ambiguous(cell: str, mark: str) -> ParameterError:
    return ParameterError(
        f"In {cell}, {mark!r} could be the decimal mark or stand between thousands.",
        "Say which, with {decimal} or {thousands}.",
        decimal=mark,
        thousands=mark,
    )
