"""ARFF, dense or sparse, and its KEEL variant."""

import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.outputs.labels import show_labels
from pyeoc.readers.arff_syntax import (
    CLOSE,
    OPEN,
    Attribute,
    Token,
    parse_attribute,
    phrases,
    tokens,
)
from pyeoc.readers.table import Dialect, Table, check_distinct

Lines = Iterator[tuple[int, str]]

_KEYWORD = re.compile(r"\s*@([a-z]+)(.*)", re.IGNORECASE)
_NEEDS_TOKENS = re.compile(r"""[\s'"{}%<]""")
_BYTES_PER_CELL = 80.0


def read_arff(content: bytes, dialect: Dialect) -> Table:
    texts = re.split(r"\r\n?|\n", dialect.decode(content))
    lines = enumerate(texts, 1)
    attributes, target = _read_header(lines)
    names = [attribute.name for attribute in attributes]
    _core.require_memory(
        _BYTES_PER_CELL * len(texts) * len(names), f"A dense {len(texts):,} × {len(names):,} table"
    )
    rows, weights = _read_rows(lines, attributes)
    cells = np.array(rows, dtype=object).reshape(len(rows), len(names))
    written = pd.DataFrame(cells, list(weights), names, dtype=object)
    nominal = [a.name for a in attributes if a.kind in ("nominal", "string")]
    table = Table(written, "line", target, nominal)
    table.frame = pd.DataFrame({a.name: _typed(table, a) for a in attributes}, written.index)
    table.reread = written.__getitem__
    if any(weight != 1 for weight in weights.values()):
        table.weights = pd.Series(weights)
    return table


def _read_header(lines: Lines) -> tuple[list[Attribute], str | None]:
    """The attributes, and the one that a KEEL file marks as its output."""
    attributes, outputs = [], []
    for number, line in lines:
        if not (match := _KEYWORD.match(line)):
            continue
        keyword = match[1].lower()
        try:
            if keyword == "attribute":
                attributes.append(parse_attribute(_whole_declaration(line, lines)))
            elif keyword in ("output", "outputs"):
                outputs = phrases(match[2])
        except ValueError as error:
            raise ValueError(f"The ARFF header cannot be read on line {number}: {error}.") from None
        if keyword == "data":
            break
    else:
        raise ValueError("The ARFF file has no @data line.")
    names = [attribute.name for attribute in attributes]
    check_distinct(names)
    if not names:
        raise ValueError("The ARFF file declares no attribute.")
    return attributes, next((name for name in names if name in outputs), None)


def _whole_declaration(line: str, lines: Lines) -> str:
    """A long list of nominal values may go on over several lines."""
    parts, is_open = [line], OPEN in tokens(line)
    while is_open and CLOSE not in tokens(parts[-1]):
        parts.append(next(lines, (0, "@"))[1])
        if parts[-1].lstrip().startswith("@"):
            raise ValueError("the list of values has no closing brace")
    return "\n".join(parts)


def _read_rows(lines: Lines, attributes: list[Attribute]) -> tuple[list[Any], dict[int, float]]:
    """The rows, and their weights by line."""
    zeros = [a.levels[0] if a.levels else "0" if a.kind == "numeric" else None for a in attributes]
    rows, weights = [], {}
    for number, line in lines:
        try:
            if (row := _row(line.strip(), zeros)) is not None:
                rows.append(row[0])
                weights[number] = row[1]
        except ValueError as error:
            raise ValueError(f"Line {number} cannot be read: {error}.") from None
    return rows, weights


def _row(line: str, zeros: list[Any]) -> tuple[list[Any], float] | None:
    """A line's values and weight, or None if it holds no row."""
    width = len(zeros)
    if line and not _NEEDS_TOKENS.search(line) and len(plain := line.split(",")) == width:
        has_gaps = "?" in line or "" in plain
        return [None if text in ("", "?") else text for text in plain] if has_gaps else plain, 1.0
    values, weight = _weighted(tokens(line))
    if not values:
        return None
    if values[0] is OPEN and values[-1] is CLOSE:
        return _dense(values[1:-1], zeros), weight
    if ",," in line or ("," in line and len(values) != width):
        with suppress(ValueError):
            by_commas = _weighted(phrases(line))[0]
            values = by_commas if len(by_commas) == width else values
    if len(values) != width or OPEN in values or CLOSE in values:
        raise ValueError(f"it has {len(values)} value(s), and {width} attributes are declared")
    return values, weight


def _weighted(values: list[Token]) -> tuple[list[Token], float]:
    if len(values) < 4 or values[-3] is not OPEN or values[-1] is not CLOSE:
        return values, 1.0
    with suppress(ValueError):
        if 0 <= (weight := float(str(values[-2]))) < np.inf:
            return values[:-3], weight
    raise ValueError(f"its weight {values[-2]!r} is not a number of at least 0")


def _dense(pairs: list[Token], zeros: list[Any]) -> list[Any]:
    row = zeros.copy()
    if len(pairs) % 2 or OPEN in pairs or CLOSE in pairs:
        raise ValueError("a sparse row must hold pairs of an index and a value")
    for index, value in zip(pairs[::2], pairs[1::2], strict=True):
        if not (isinstance(index, str) and index.isdecimal() and int(index) < len(row)):
            raise ValueError(f"{index!r} is not an index from 0 to {len(row) - 1}")
        row[int(index)] = value
    return row


def _typed(table: Table, attribute: Attribute) -> Any:
    column = table.frame[attribute.name]
    refuse = partial(_refuse_unread, table, column)
    if attribute.kind == "numeric":
        try:
            return _numbers(column.to_numpy())
        except ValueError:
            return refuse(pd.to_numeric(column, errors="coerce"), "a number")
    if attribute.kind == "date":
        dates = pd.to_datetime(column, format=attribute.date_format, errors="coerce", utc=True)
        return refuse(dates.dt.tz_localize(None), "a date in the declared format")
    if attribute.kind == "nominal":
        declared = column.where(column.isin(attribute.levels))
        refuse(declared, f"among the declared values {show_labels(attribute.levels)}")
        return declared.astype("category")
    return column


def _numbers(texts: NDArray[Any]) -> NDArray[Any]:
    numbers = texts.astype(np.float64)
    is_whole = (np.abs(numbers) < 2**53).all() and (numbers == np.floor(numbers)).all()
    return numbers.astype(np.int64) if is_whole else numbers


def _refuse_unread(table: Table, column: pd.Series, parsed: pd.Series, expected: str) -> pd.Series:
    if (unread := parsed.isna() & column.notna()).any():
        value = column[unread].iloc[0]
        raise ValueError(f"{value!r} ({table.first_cell(unread)}) is not {expected}.")
    return parsed
