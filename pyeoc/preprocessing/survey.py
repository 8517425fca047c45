"""One pass over a training table, which decides how each column is read."""

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from pyeoc.preprocessing.categories import CategoryEncoding, count_levels, rank_levels
from pyeoc.preprocessing.cells import MAX_NAMES_SHOWN, Cell, quoted
from pyeoc.preprocessing.dates import DateEncoding, learn_dates
from pyeoc.preprocessing.numeric import NumberEncoding, learn_numbers
from pyeoc.preprocessing.screening import (
    CONSTANT,
    EMPTY,
    KEY,
    UNIQUE_TEXT,
    screen_levels,
    screen_numbers,
)
from pyeoc.preprocessing.tables import Column, Reading, Table, in_blocks

Encoding: TypeAlias = NumberEncoding | CategoryEncoding | DateEncoding

_WHY_LEFT_OUT = {
    KEY: "as identifiers (integers that hardly ever repeat)",
    UNIQUE_TEXT: "as identifiers (text that hardly ever repeats)",
    CONSTANT: "as constant",
    EMPTY: "as empty",
}


@dataclass
class Survey:
    """What was found, by column position. Plain numbers have no entry in `encodings`."""

    encodings: dict[int, Encoding] = field(default_factory=dict)
    remarks: dict[int, str] = field(default_factory=dict)
    useless: dict[int, str] = field(default_factory=dict)
    infinite: list[int] = field(default_factory=list)
    with_text: list[int] = field(default_factory=list)


@contextmanager
def naming_column(name: str) -> Iterator[None]:
    """Complete the message of an error that was raised about an unnamed column."""
    try:
        yield
    except ValueError as error:
        kind = type(error) if isinstance(error, TypeError) else ValueError
        raise kind(f"Column {name!r} {error}") from None
    except OverflowError as error:
        raise ValueError(f"Column {name!r} holds a value that is too large ({error}).") from None


def survey_table(table: Table, names: list[str], categorical: Collection[int]) -> Survey:
    survey = Survey()
    is_plain = table.is_numeric.copy()
    is_plain[list(categorical)] = False
    for block in in_blocks(np.flatnonzero(is_plain), table.shape[0]):
        positions = block.tolist()
        _screen(survey, table.numbers(block), positions, [names[i] for i in positions])
    for position in np.flatnonzero(~is_plain).tolist():
        with naming_column(names[position]):
            column = table.column(position)
            is_category = position in categorical or _is_category_of_integers(column)
            _survey_column(survey, column, position, names[position], is_category)
    return survey


def _survey_column(
    survey: Survey, column: Column, position: int, name: str, is_category: bool
) -> None:
    if column.holds_text:
        survey.with_text.append(position)
    reading: Reading[Encoding] = Reading() if is_category else learn_dates(column)
    if not (is_category or reading.encoding or reading.remark):
        reading = learn_numbers(column)
    encoding, remark, numbers = reading
    if remark:
        survey.remarks[position] = remark
    if encoding is None:
        counts = count_levels(column)
        if reason := screen_levels(counts):
            survey.useless[position] = reason
        survey.encodings[position] = rank_levels(counts)
        return
    may_be_key = isinstance(encoding, NumberEncoding) and not encoding.unit
    _screen(survey, numbers[column.codes, None], [position], [name] if may_be_key else None)
    if encoding != NumberEncoding():
        survey.encodings[position] = encoding


def _screen(
    survey: Survey, block: NDArray[np.float64], positions: list[int], names: list[str] | None
) -> None:
    is_infinite = np.isinf(block)
    block[is_infinite] = np.nan
    survey.infinite += [positions[i] for i in np.flatnonzero(is_infinite.any(axis=0))]
    reasons = screen_numbers(block, names, starts_table=positions[0] == 0)
    survey.useless |= {positions[i]: reasons[i] for i in np.flatnonzero(reasons)}


def _is_category_of_integers(column: Column) -> bool:
    return column.is_declared_category and all(map(_is_integer_or_gap, column.values))


def _is_integer_or_gap(cell: Cell) -> bool:
    if isinstance(cell, str):
        return cell.strip().removeprefix("-").isdigit()
    return cell is None or type(cell) is int or (isinstance(cell, float) and cell.is_integer())


def choose_left_out(survey: Survey, kept: set[int], names: list[str]) -> dict[int, str]:
    left_out = {i: reason for i, reason in sorted(survey.useless.items()) if i not in kept}
    # Integers that look like keys may be all the features there are. Constants give the prior.
    for reason in (KEY, CONSTANT):
        if len(left_out) == len(names):
            left_out = {i: why for i, why in left_out.items() if why != reason}
    if len(left_out) == len(names):
        raise ValueError(
            "X has no column to learn from. Each is empty, or has text that hardly ever repeats: "
            f"{quoted(names, MAX_NAMES_SHOWN)}."
        )
    return left_out


def find_text(table: Table, encodings: dict[int, Encoding], left_out: Collection[int]) -> list[int]:
    """The categories and left-out columns in which some cell is neither a number nor a gap."""
    categories = [i for i, encoding in encodings.items() if isinstance(encoding, CategoryEncoding)]
    unencoded = sorted({*categories, *left_out})
    return [i for i in unencoded if not table.is_numeric[i] and table.column(i).holds_text]


def write_notes(survey: Survey, left_out: dict[int, str], names: list[str]) -> list[str]:
    notes = []
    for reason, why in _WHY_LEFT_OUT.items():
        if columns := [names[i] for i in left_out if left_out[i] == reason]:
            notes.append(f"Left out {why}: {quoted(columns, MAX_NAMES_SHOWN)}.")
    notes += [f"Column {names[i]!r} {r}." for i, r in survey.remarks.items() if i not in left_out]
    if columns := [names[i] for i in sorted(survey.infinite) if i not in left_out]:
        notes.append(f"Infinite values count as missing in {quoted(columns, MAX_NAMES_SHOWN)}.")
    return notes
