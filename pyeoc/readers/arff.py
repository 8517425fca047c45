"""ARFF, dense or sparse, and its KEEL variant.

Each row is rewritten with one separator between its cells, so that pandas can parse them all.
"""

import csv
import io
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from pyeoc.outputs.labels import show_labels
from pyeoc.readers.arff_syntax import (
    GAPS,
    Attribute,
    parse_attribute,
    phrases,
    tokens,
    unquote,
    with_separator,
)
from pyeoc.readers.delimited import parse_rows
from pyeoc.readers.table import Dialect, Table, check_distinct, map_texts, require_room

Lines = Iterator[tuple[int, str]]

_KEYWORD = re.compile(r"\s*@([a-z]+)(.*)", re.IGNORECASE)
_SEPARATOR = "\x1f"


def read_arff(content: bytes, dialect: Dialect) -> Table:
    # The file's own separator characters become ARFF's octal escapes.
    texts = dialect.as_utf8(content).decode().replace(_SEPARATOR, r"\037").split("\n")
    lines = enumerate(texts, 1)
    attributes, target = _read_header(lines)
    names = [attribute.name for attribute in attributes]
    require_room(len(texts), len(names))
    rows, weights = _read_rows(lines, attributes)
    parse = partial(_parse, rows, names, weights.index)
    table = Table(
        parse(dtype={a.name: str for a in attributes if a.kind != "numeric"} or None),
        "line",
        target,
        nominal=[a.name for a in attributes if a.kind in ("nominal", "string")],
        weights=weights if (weights != 1).any() else None,
        reread=lambda wanted: parse(usecols=wanted, dtype=str).apply(_as_written),
    )
    for attribute, dtype in zip(attributes, table.frame.dtypes, strict=True):
        if dtype.kind not in "iuf":
            table.frame[attribute.name] = _typed(table, attribute)
    table.frame = table.frame.copy()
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
                outputs = list(map(unquote, phrases(match[2])))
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
    parts, is_open = [line], "{" in tokens(line)
    while is_open and "}" not in tokens(parts[-1]):
        parts.append(next(lines, (0, "@"))[1])
        if parts[-1].lstrip().startswith("@"):
            raise ValueError("the list of values has no closing brace")
    return "\n".join(parts)


def _read_rows(lines: Lines, attributes: list[Attribute]) -> tuple[bytes, pd.Series]:
    """The rewritten rows, and their weights by line."""
    zeros = [a.levels[0] if a.levels else "0" if a.kind == "numeric" else "?" for a in attributes]
    rows, weights = [], {}
    for number, line in lines:
        try:
            if row := with_separator(line.strip(), len(zeros), _SEPARATOR):
                rows.append(row)
                weights[number] = 1.0
            elif found := tokens(line):
                cells, weights[number] = _row(line, found, zeros)
                rows.append(_SEPARATOR.join(cells))
        except ValueError as error:
            raise ValueError(f"Line {number} cannot be read: {error}.") from None
    return "\n".join(rows).encode(), pd.Series(weights, dtype=float)


def _row(line: str, found: list[str], zeros: list[str]) -> tuple[list[str], float]:
    """A line's cells and weight, given the tokens that were `found` in it."""
    (cells, weight), width = _weighted(found), len(zeros)
    if cells[0] == "{" and cells[-1] == "}":
        return _dense(cells[1:-1], zeros), weight
    if "," in line and len(cells) != width and len(phrases(line)) >= width:
        cells, weight = _weighted(phrases(line))
    if len(cells) != width or "{" in cells or "}" in cells:
        raise ValueError(f"it has {len(cells)} value(s), and {width} attributes are declared")
    return cells, weight


def _weighted(cells: list[str]) -> tuple[list[str], float]:
    if len(cells) < 4 or cells[-3] != "{" or cells[-1] != "}":
        return cells, 1.0
    with suppress(ValueError):
        if 0 <= (weight := float(cells[-2])) < np.inf:
            return cells[:-3], weight
    raise ValueError(f"its weight {cells[-2]!r} is not a number of at least 0")


def _dense(pairs: list[str], zeros: list[str]) -> list[str]:
    row = zeros.copy()
    if len(pairs) % 2 or "{" in pairs or "}" in pairs:
        raise ValueError("a sparse row must hold pairs of an index and a value")
    for index, cell in zip(pairs[::2], pairs[1::2], strict=True):
        if not (index.isdecimal() and int(index) < len(row)):
            raise ValueError(f"{index!r} is not an index from 0 to {len(row) - 1}")
        row[int(index)] = cell
    return row


def _parse(rows: bytes, names: list[str], lines: pd.Index, **options: Any) -> pd.DataFrame:
    """The cells, which still have their quotes."""
    options |= {"sep": _SEPARATOR, "quoting": csv.QUOTE_NONE, "skipinitialspace": True}
    return parse_rows(io.BytesIO(rows), names, na_values=GAPS, **options).set_axis(lines)


def _as_written(cells: pd.Series) -> pd.Series:
    return cells.fillna("").map(lambda cell: unquote(cell) or "")


def _typed(table: Table, attribute: Attribute) -> pd.Series:
    cells = table.frame[attribute.name]
    column = pd.Series(map_texts(cells, unquote), cells.index, name=attribute.name)
    if attribute.kind == "string":
        return column
    if attribute.kind == "nominal":
        levels = list(dict.fromkeys(map(unquote, attribute.levels)))
        typed = column.where(column.isin(levels))
        expected = f"among the declared values {show_labels(levels)}"
    elif attribute.kind == "date":
        texts = column.astype(object)
        dates = pd.to_datetime(texts, format=attribute.date_format, errors="coerce", utc=True)
        typed, expected = dates.dt.tz_localize(None), "a date in the declared format"
    else:
        column = column.mask(column.isin(["nan", "NaN"]))
        typed, expected = pd.to_numeric(column.astype(object), errors="coerce"), "a number"
    if (unread := typed.isna() & column.notna()).any():
        value = column[unread].iloc[0]
        raise ValueError(f"{value!r} ({table.first_cell(unread)}) is not {expected}.")
    return typed
