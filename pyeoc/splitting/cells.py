"""Any table's cells as numbers, the same for every form that the table may take."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc.preprocessing.number_text import parse_quantity

# A text becomes a whole number below this, which single precision holds exactly.
_TEXT_CODES = 2**24
_VALUES_PER_BLOCK, _MIN_BLOCK_WIDTH = 2**20, 32
_SAMPLED_LEVELS = 32
# Texts with so few levels, such as "1" to "5", are categories even if they read as numbers.
_MAX_LEVELS_OF_A_SCALE = 20


class Block(NamedTuple):
    """The columns at some `positions` of a table.

    `values` has shape (rows, positions). It holds numbers and times as they are, NaN for gaps, and
    a code for each text. `text_hashes`, of the same shape, tells apart texts that share a code and
    is 0 for other cells. It is None if there are no texts.
    """

    positions: NDArray[np.intp]
    values: NDArray[Any]
    text_hashes: NDArray[np.uint64] | None = None


def count_columns(X: Any) -> int:
    """The number of cells in a row. A list of texts has one."""
    return int(np.prod(X.shape[1:])) if hasattr(X, "shape") else _as_array(X[:1]).shape[1]


def read_blocks(X: Any, parse: bool = False) -> Iterator[Block]:
    """The columns of a frame, an array or a list: numeric ones together, then each of the others.

    With `parse`, a column of many written numbers, such as "1,200 kg", gives their values.
    """
    if isinstance(X, pd.DataFrame):
        frame = X
    elif hasattr(X, "columns"):
        names = getattr(X, "column_names", X.columns)
        frame = pd.DataFrame({name: X[name].to_numpy() for name in names})
    elif (cells := _as_array(X)).dtype.kind in "biuf":
        for part in _parts(*cells.shape):
            yield Block(np.arange(cells.shape[1])[part], cells[:, part])
        return
    else:
        frame = pd.DataFrame(cells).infer_objects()
    is_numeric = np.array([dtype.kind in "biuf" for dtype in frame.dtypes], bool)
    for part in _parts(len(frame), is_numeric.sum()):
        positions = np.flatnonzero(is_numeric)[part]
        yield Block(positions, frame.iloc[:, positions].to_numpy(np.float64, na_value=np.nan))
    others = np.flatnonzero(~is_numeric).tolist()
    for position, (_, column) in zip(others, frame.iloc[:, others].items(), strict=True):
        yield _read_column(position, column, parse)


def _parts(n_rows: int, n_columns: int) -> list[slice]:
    step = max(_MIN_BLOCK_WIDTH, _VALUES_PER_BLOCK // max(n_rows, 1))
    return [slice(start, start + step) for start in range(0, n_columns, step)]


def _as_array(X: Any) -> NDArray[Any]:
    # NumPy would turn a list's numbers that stand beside texts into texts.
    values = np.asarray(X) if hasattr(X, "shape") else np.array(X, dtype=object)
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def _read_column(position: int, column: pd.Series, parse: bool) -> Block:
    try:
        codes, levels = pd.factorize(column)
    except TypeError:
        codes, levels = pd.factorize(column.map(str, na_action="ignore"))
    levels = np.asarray(levels)
    values, hashes = _read_levels(levels)
    if parse and hashes.any() and _are_written_numbers(levels):
        values[hashes != 0] = [_as_number(level) for level in levels[hashes != 0]]
        hashes[:] = 0
    # A gap has the code -1, and so takes the entry that is appended.
    text_hashes = np.append(hashes, np.uint64(0))[codes, None] if hashes.any() else None
    return Block(np.array([position]), np.append(values, np.nan)[codes, None], text_hashes)


def _are_written_numbers(levels: NDArray[Any]) -> bool:
    if len(levels) <= _MAX_LEVELS_OF_A_SCALE:
        return False
    sample = [_as_number(level) for level in levels[:: 1 + len(levels) // _SAMPLED_LEVELS]]
    return bool(np.isnan(sample).mean() < 0.5)


def _as_number(level: Any) -> float:
    quantity = parse_quantity(str(level), ".") or parse_quantity(str(level), ",")
    return np.nan if quantity is None else quantity.value


def _read_levels(levels: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.uint64]]:
    hashes = np.zeros(len(levels), np.uint64)
    kind = pd.api.types.infer_dtype(levels)
    if kind in ("datetime64", "datetime", "date"):
        times = pd.to_datetime(levels, utc=True, errors="coerce").tz_localize(None).to_numpy()
        return times.astype("M8[us]").astype(np.int64) / 1e6, hashes
    if kind in ("timedelta64", "timedelta"):
        return pd.to_timedelta(levels).total_seconds().to_numpy(), hashes
    if kind in ("integer", "floating", "mixed-integer-float", "boolean", "decimal", "empty"):
        return levels.astype(np.float64), hashes
    if kind == "string":
        is_text, texts = np.ones(len(levels), bool), levels.astype(object)
    else:
        is_text = np.array([not isinstance(level, Real | np.bool_) for level in levels])
        texts = np.array([str(level) for level in levels[is_text]], dtype=object)
    hashes[is_text] = pd.util.hash_array(texts, categorize=False)
    values = (hashes % np.uint64(_TEXT_CODES)).astype(np.float64)
    values[~is_text] = levels[~is_text]
    return values, hashes
