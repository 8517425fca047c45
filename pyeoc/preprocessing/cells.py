"""One cell of a table, in a form that does not depend on the library that held it."""

from collections.abc import Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from enum import Enum
from fractions import Fraction
from pathlib import PurePath
from typing import TypeAlias, TypeVar
from uuid import UUID

import numpy as np
import pandas as pd

Cell: TypeAlias = str | int | float | datetime | time | timedelta | None
_Value = TypeVar("_Value")

MAX_NAMES_SHOWN = 10

# What gaps become when NumPy or pandas turns a column into text.
_GAPS_AS_TEXT = {"", "nan", "NaN", "NaT", "<NA>"}
_PLACEHOLDERS = {
    *("na", "n/a", "n.a.", "nan", "null", "none", "nil", "missing", "unknown", "error", "\\n"),
    *("?", "-", "--", "---", ".", "..", "\N{EN DASH}", "\N{EM DASH}"),
    *("inf", "+inf", "-inf", "infinity", "-infinity"),
    *("#div/0!", "#n/a", "#name?", "#null!", "#num!", "#ref!", "#value!", "#spill!", "#error!"),
}


class UnusableValueError(ValueError, TypeError):
    """Also a TypeError, which is what scikit-learn raises for such a value."""

    @classmethod
    def of(cls, value: object) -> "UnusableValueError":
        return cls(
            f"holds a value of type {type(value).__name__}, which cannot be used. Each value of "
            "the argument must be a string, a number, a boolean, a date, a time or missing."
        )


def as_cell(value: object) -> Cell:
    """The value as one of a few built-in types, or None for any kind of gap."""
    if isinstance(value, str):
        return None if value.strip() in _GAPS_AS_TEXT else value
    if value is None or value is pd.NA or value is pd.NaT:
        return None
    if isinstance(value, float | np.floating | Decimal | Fraction):
        return float(value) if value == value else None
    if isinstance(value, int | datetime | time | timedelta):
        return value
    if isinstance(value, np.datetime64):
        return as_cell(pd.Timestamp(value))
    if isinstance(value, np.timedelta64):
        return as_cell(pd.Timedelta(value))
    if isinstance(value, np.integer | np.bool_):
        return value.item()
    if isinstance(value, date):
        return datetime.combine(value, time())
    if isinstance(value, pd.Period):
        return value.start_time
    if isinstance(value, bytes):
        return as_cell(value.decode(errors="backslashreplace"))
    if isinstance(value, Enum | UUID | PurePath | pd.Interval):
        return str(value)
    raise UnusableValueError.of(value)


def is_placeholder(cell: Cell) -> bool:
    """Whether the cell is text that stands for a gap among numbers or dates, such as "#N/A"."""
    return isinstance(cell, str) and cell.strip().lower() in _PLACEHOLDERS


def are_few_strays(n_strays: int, n_readable: int) -> bool:
    """Whether so many distinct unreadable values are mistakes, rather than a sign of a category."""
    return n_strays <= max(min(5, n_readable // 4), n_readable // 10)


def without_gaps(cells: list[Cell]) -> list[Cell]:
    return [cell for cell in cells if cell is not None and not is_placeholder(cell)]


def spread_sample(cells: list[_Value], size: int = 200) -> list[_Value]:
    return cells[:: max(1, len(cells) // size)]


def quoted(values: Sequence[object], limit: int = 3) -> str:
    shown = ", ".join(repr(str(value)[:40]) for value in values[:limit])
    return shown if len(values) <= limit else f"{shown} and {len(values) - limit:,} more"
