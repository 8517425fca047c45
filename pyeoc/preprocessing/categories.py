"""Columns of categories, as codes."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._saved import require, saved_as
from pyeoc.preprocessing.cells import Cell
from pyeoc.preprocessing.number_text import plain_number
from pyeoc.preprocessing.tables import Column

GAP = ""


@dataclass(frozen=True)
class CategoryEncoding:
    """How `ColumnEncoder` turns a column of categories into codes.

    A value gets the position of the level that is spelled as it is. Failing that, it gets the first
    level that is the same number, so that 1, 1.0 and "1" agree whatever type a batch of rows was
    read as. Any other value becomes NaN.

    Parameters
    ----------
    levels : list of str
        The levels, most frequent first, and in alphabetical order among equals. The empty string
        stands for a gap, and is present if the training rows had gaps.

    Examples
    --------
    >>> from pyeoc.preprocessing import ColumnEncoder
    >>> ColumnEncoder().fit([["red"], [None], ["red"], ["blue"]]).encodings_[0]
    CategoryEncoding(levels=['red', '', 'blue'])
    """

    levels: list[str]

    _saved: ClassVar[dict[str, str]] = saved_as()

    def encode(self, column: Column) -> NDArray[np.float64]:
        """The column as a matrix with one column."""
        codes = np.array([self._code(cell) for cell in column.values], np.float64)
        return codes[column.codes, None]

    def _code(self, cell: Cell) -> float:
        text = spell(cell)
        if (code := self._codes_by_text.get(text)) is not None:
            return code
        return self._codes_by_number.get(plain_number(text), np.nan)

    @cached_property
    def _codes_by_text(self) -> dict[str, int]:
        return {level: code for code, level in enumerate(self.levels)}

    @cached_property
    def _codes_by_number(self) -> dict[float | None, int]:
        numbered = reversed([(plain_number(level), code) for code, level in enumerate(self.levels)])
        return {number: code for number, code in numbered if number is not None}

    def _check_state(self) -> None:
        are_texts = isinstance(self.levels, list) and all(isinstance(x, str) for x in self.levels)
        require(are_texts and len(set(self.levels)) == len(self.levels), "levels are not distinct")


def unseen_levels(encoding: CategoryEncoding, column: Column) -> list[str]:
    return [spell(cell) for cell in column.values if spell(cell) and np.isnan(encoding._code(cell))]


def find_respelling(encoding: CategoryEncoding, column: Column) -> str:
    """A remark, if most cells differ from a level only in letter case or surrounding spaces."""
    known = {level.strip().casefold(): level for level in encoding.levels}
    alike = [text for text in unseen_levels(encoding, column) if text.strip().casefold() in known]
    if 2 * sum(map(count_levels(column).__getitem__, alike)) <= len(column.codes):
        return ""
    return f"holds {alike[0]!r} where training had {known[alike[0].strip().casefold()]!r}"


def count_levels(column: Column) -> Counter[str]:
    counts: Counter[str] = Counter()
    for cell, count in zip(column.values, np.bincount(column.codes).tolist(), strict=True):
        counts[spell(cell)] += count
    return counts


def rank_levels(counts: Counter[str]) -> CategoryEncoding:
    return CategoryEncoding(sorted(sorted(counts), key=counts.__getitem__, reverse=True))


def spell(cell: Cell) -> str:
    """The cell as a level."""
    if cell is None or cell != cell:
        return GAP
    return str(int(cell) if isinstance(cell, float) and cell.is_integer() else cell)
