"""Columns of numbers, times of day and durations."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time, timedelta
from itertools import takewhile
from typing import ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._saved import require, saved_as
from pyeoc.preprocessing.cells import (
    Cell,
    are_few_strays,
    is_placeholder,
    quoted,
    spread_sample,
    without_gaps,
)
from pyeoc.preprocessing.number_text import (
    CURRENCY,
    SECONDS_PER_DAY,
    TIME,
    Quantity,
    parse_quantity,
    plain_number,
)
from pyeoc.preprocessing.tables import Column, Reading

_MAX_LEVELS_OF_A_SCALE = 20
# One number with a separator, amid other text.
_AMOUNT = re.compile(r"\D*\d+(?:[.,_]\d+)+\D*")
_MULTIPLIERS = {"k", "m", "b", "bn"}
_MEASURES = _MULTIPLIERS | {
    *("", "%", "mg", "g", "kg", "t", "oz", "lb", "mm", "cm", "km", "in", "ft", "mi", "mile"),
    *("ml", "l", "ms", "s", "sec", "min", "h", "hr", "hour", "day", "week", "month", "year"),
    *("kb", "mb", "gb", "tb", "w", "kw", "hp", "mph", "km/h", "°c", "°f"),
}


@dataclass(frozen=True)
class NumberEncoding:
    """How `ColumnEncoder` reads text in a column of numbers. A number is always itself.

    Parameters
    ----------
    decimal : {".", ","}, default="."
        The decimal mark. The other one, a space or an apostrophe may separate thousands.
    unit : str, default=""
        The currency or unit that may stand beside a number, and is ignored. Times of day and
        durations have the unit "day".
    allows_strays : bool, default=False
        Whether other text is a gap, as it is if the training rows had some. If not, it is an error.

    Examples
    --------
    >>> from pyeoc.preprocessing import ColumnEncoder
    >>> ColumnEncoder().fit([["1.250,50 €"], ["80 €"]]).encodings_[0]
    NumberEncoding(decimal=',', unit='€', allows_strays=False)
    """

    decimal: str = "."
    unit: str = ""
    allows_strays: bool = False

    _saved: ClassVar[dict[str, str]] = saved_as()

    def encode(self, column: Column) -> NDArray[np.float64]:
        """The column as a matrix with one column."""
        return self._numbers(column.values)[column.codes, None]

    def _numbers(self, values: list[Cell] | pd.Index) -> NDArray[np.float64]:
        if isinstance(values, pd.TimedeltaIndex) and self.unit == TIME:
            return values.to_numpy().astype("m8[us]") / np.timedelta64(1, "s") / SECONDS_PER_DAY
        return np.array([self._read(cell) for cell in values], np.float64)

    def _read(self, cell: Cell) -> float:
        quantity = _as_quantity(cell, self.decimal)
        if quantity and quantity.unit in ("", self.unit):
            return quantity.value
        if isinstance(cell, str) and (number := plain_number(cell)) is not None:
            return number
        if cell is None or cell is pd.NaT or self.allows_strays or is_placeholder(cell):
            return np.nan
        raise ValueError(f"held numbers in training, and now holds {quoted([cell])}.")

    def _check_state(self) -> None:
        require(self.decimal in (".", ",") and isinstance(self.unit, str), "no such number format")


def learn_numbers(column: Column) -> Reading[NumberEncoding]:
    if isinstance(column.values, pd.TimedeltaIndex):
        encoding = NumberEncoding(unit=TIME)
        return Reading(encoding, "", encoding._numbers(column.values))
    sample = without_gaps(spread_sample(column.values))
    if 2 * sum(map(_is_number_somehow, sample)) <= len(sample):
        holds_amounts = 2 * sum(bool(_AMOUNT.fullmatch(str(cell))) for cell in sample) > len(sample)
        if holds_amounts and len(sample) > _MAX_LEVELS_OF_A_SCALE:
            return _as_category(f"{quoted(sample[:1])} is no known kind of number")
        return Reading()
    cells = without_gaps(column.values)
    if are_padded_codes(cells):
        return Reading()
    decimal, quantities = _read_with_best_decimal_mark(cells)
    units = Counter(quantity.unit for quantity in quantities if quantity)
    unit = _main_unit(units)
    pairs = zip(cells, quantities, strict=True)
    read = {cell: found.value for cell, found in pairs if found and found.unit in ("", unit)}
    strays = [cell for cell in cells if cell not in read]

    mixes_scales = unit in _MULTIPLIERS and units[""] > 1
    is_unreadable = mixes_scales or not are_few_strays(len(strays), len(read))
    if len(cells) <= _MAX_LEVELS_OF_A_SCALE:
        # Such as 0, 1, 2, 3+, or 2, 4, more.
        has_bounds = any(quantity.is_bound for quantity in quantities if quantity)
        has_words = bool(strays) or not _is_symbol(unit)
        if is_unreadable or has_bounds or (has_words and 2 * len(cells) <= len(column.codes)):
            return Reading()
    if is_unreadable:
        _refuse_mixed_notation(cells, quantities, units)
        return _as_category(f"it has many numbers, but also {quoted(strays)}")
    encoding = NumberEncoding(decimal, unit, bool(strays))
    placeholders = [cell for cell in column.values if cell not in read and is_placeholder(cell)]
    numbers = np.array([read.get(cell, np.nan) for cell in column.values], np.float64)
    return Reading(encoding, _describe(encoding, cells, strays + placeholders), numbers)


def _as_category(reason: str) -> Reading[NumberEncoding]:
    return Reading(None, f"is read as a category: {reason}")


def _as_quantity(cell: Cell, decimal: str) -> Quantity | None:
    if isinstance(cell, str):
        return parse_quantity(cell, decimal)
    if cell is None or isinstance(cell, datetime):
        return None
    if isinstance(cell, time):
        seconds = 3600 * cell.hour + 60 * cell.minute + cell.second + cell.microsecond / 1e6
        return Quantity(seconds / SECONDS_PER_DAY, TIME)
    if isinstance(cell, timedelta):
        seconds = timedelta(cell.days, cell.seconds, cell.microseconds).total_seconds()
        return Quantity(seconds / SECONDS_PER_DAY, TIME)
    return Quantity(cell)


def _is_number_somehow(cell: Cell) -> bool:
    return bool(_as_quantity(cell, ".") or _as_quantity(cell, ","))


def are_padded_codes(cells: Sequence[Cell]) -> bool:
    """Whether the cells are digits of one length, some of which begin with a zero, as postcodes do.

    Many values of two digits are numbers all the same, such as hours or days of the month.
    """
    texts = list(takewhile(str.isdigit, (cell if isinstance(cell, str) else "" for cell in cells)))
    if len(texts) < len(cells) or len(set(map(len, texts))) != 1:
        return False
    is_long = len(texts[0]) > (1 if len(texts) <= _MAX_LEVELS_OF_A_SCALE else 2)
    return is_long and min(texts).startswith("0")


def _read_with_best_decimal_mark(cells: list[Cell]) -> tuple[str, list[Quantity | None]]:
    by_point = [_as_quantity(cell, ".") for cell in cells]
    unread = [cell for cell, quantity in zip(cells, by_point, strict=True) if not quantity]
    if any(_as_quantity(cell, ",") for cell in unread):
        by_comma = [_as_quantity(cell, ",") for cell in cells]
        if by_comma.count(None) < len(unread):
            return ",", by_comma
    return ".", by_point


def _is_symbol(unit: str) -> bool:
    return unit in ("", "%", TIME) or bool(re.fullmatch(CURRENCY, unit))


def _main_unit(units: Counter[str]) -> str:
    unit = max(sorted(units.keys() - {""}), key=units.__getitem__, default="")
    is_stray = not _is_symbol(unit) and units[unit] <= min(5, units[""])
    return "" if is_stray else unit


def _refuse_mixed_notation(
    cells: list[Cell], quantities: list[Quantity | None], units: Counter[str]
) -> None:
    """Measurements that cannot be put on one scale would be useless as a category."""
    n_numbers = sum(map(_is_number_somehow, cells))
    if not are_few_strays(len(cells) - n_numbers, n_numbers):
        return
    if len(units) > 1 and all(re.sub(CURRENCY, "", unit) in _MEASURES for unit in units):
        examples = {q.unit: cell for cell, q in zip(cells, quantities, strict=True) if q}
        raise ValueError(
            f"mixes units, as in {quoted(list(examples.values()))}. Convert it to one unit, or "
            "leave it out."
        )
    if len(units) == 1:
        unread = [cell for cell, quantity in zip(cells, quantities, strict=True) if not quantity]
        raise ValueError(
            f"mixes decimal points and decimal commas: {quoted(unread)} disagree with the other "
            "values. Write its numbers in one way, or leave it out."
        )


def _describe(encoding: NumberEncoding, cells: list[Cell], gaps: list[Cell]) -> str:
    repairs = []
    if encoding.decimal == ",":
        repairs.append("with a decimal comma")
    elif any(isinstance(cell, str) and "," in cell for cell in cells):
        repairs.append("with commas between thousands")
    if encoding.unit not in ("", TIME):
        repairs.append(f"without the {encoding.unit!r}")
    if gaps:
        repairs.append(f"with {quoted(gaps)} as missing")
    return f"is read as numbers, {', '.join(repairs)}" if repairs else ""
