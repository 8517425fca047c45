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
_SAMPLED_LEVELS, _MAX_LEVELS_OF_A_SCALE = 32, 20


class Column(NamedTuple):
    """Numbers and times as they are, NaN for gaps, and a code for each text.

    `text_hashes` is None without texts. It tells apart texts that share a code, and is 0 elsewhere.
    """

    values: NDArray[np.float64]
    text_hashes: NDArray[np.uint64] | None = None


def count_columns(X: Any) -> int:
    """The number of cells in a row. A list of texts has one."""
    return int(np.prod(X.shape[1:])) if hasattr(X, "shape") else _as_array(X[:1]).shape[1]


def as_numeric_matrix(X: Any) -> NDArray[Any] | None:
    """`X` as an array of shape (rows, columns), if all its columns have NumPy's number types."""
    if hasattr(X, "columns"):
        types = set(getattr(X, "dtypes", [None]))
        if not all(isinstance(kind, np.dtype) and kind.kind in "biuf" for kind in types):
            return None
        return X.to_numpy(np.result_type(bool, *types))
    values = _as_array(X)
    return values if values.dtype.kind in "biuf" else None


def read_columns(X: Any, parse: bool = False) -> Iterator[Column]:
    """The columns of a frame, an array or a list, one at a time.

    With `parse`, a column of many written numbers, such as "1,200 kg", gives their values.
    """
    if isinstance(X, pd.DataFrame):
        return (_read(column, parse) for _, column in X.items())
    if hasattr(X, "columns"):
        names = getattr(X, "column_names", X.columns)
        return (_read(pd.Series(np.asarray(X[name])), parse) for name in names)
    return (_read(pd.Series(column), parse) for column in _as_array(X).T)


def _as_array(X: Any) -> NDArray[Any]:
    # NumPy would turn a list's numbers that stand beside texts into texts.
    values = np.asarray(X) if hasattr(X, "shape") else np.array(X, dtype=object)
    return values.reshape(len(values), int(np.prod(values.shape[1:])))


def _read(column: pd.Series, parse: bool) -> Column:
    if column.dtype.kind in "biuf":
        return Column(column.to_numpy(np.float64, na_value=np.nan))
    try:
        codes, levels = pd.factorize(column)
    except TypeError:
        codes, levels = pd.factorize(column.map(str, na_action="ignore"))
    levels = pd.Index(levels).to_numpy()
    values, hashes = _read_levels(levels)
    if parse and hashes.any() and _are_written_numbers(levels):
        values[hashes != 0] = [_as_number(level) for level in levels[hashes != 0]]
        hashes[:] = 0
    values = np.append(values, np.nan)[codes]
    return Column(values, np.append(hashes, np.uint64(0))[codes] if hashes.any() else None)


def _are_written_numbers(levels: NDArray[Any]) -> bool:
    sample = [_as_number(level) for level in levels[:: 1 + len(levels) // _SAMPLED_LEVELS]]
    return len(levels) > _MAX_LEVELS_OF_A_SCALE and bool(np.isnan(sample).mean() < 0.5)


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
