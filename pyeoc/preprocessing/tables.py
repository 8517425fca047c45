"""Arrays, pandas frames and polars frames behind one interface, read a column at a time."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, Protocol, TypeVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.extensions import ExtensionArray
from pandas.arrays import NumpyExtensionArray
from scipy.sparse import issparse
from sklearn.utils import check_array

from pyeoc._types import Positions
from pyeoc.preprocessing.cells import Cell, UnusableValueError, as_cell

_Encoding = TypeVar("_Encoding", covariant=True)

# Up to here, a frame's cells are quicker to reach as Python objects than column by column.
_FEW_ROWS = 16
_CELLS_PER_BLOCK = 1 << 22
_NUMBER_TYPES = {float, int, bool, type(None), np.float64, np.float32, np.int64, np.int32}


@dataclass(frozen=True)
class Column:
    """Row i holds `values[codes[i]]`, so each distinct value is read once."""

    values: list[Cell] | pd.DatetimeIndex | pd.TimedeltaIndex
    codes: NDArray[np.integer]
    is_declared_category: bool = False

    @property
    def holds_text(self) -> bool:
        """Whether some cell is neither a number nor a gap."""
        return not all(isinstance(cell, int | float | None) for cell in self.values)


class Reading(NamedTuple, Generic[_Encoding]):
    """What came of trying a column as numbers or dates. `numbers` follow the column's `values`."""

    encoding: _Encoding | None = None
    remark: str = ""
    numbers: NDArray[np.float64] = np.empty(0)


class Table(Protocol):
    shape: tuple[int, int]
    labels: list[Any] | None
    #: For each column, whether `numbers` can read it. `column` can read any.
    is_numeric: NDArray[np.bool_]

    def numbers(self, positions: Positions) -> NDArray[np.float64]: ...

    def column(self, position: int) -> Column: ...


def as_table(X: Any, needs_dtypes: bool = True) -> Table:
    """Sparse, complex, empty and one-dimensional input get scikit-learn's errors."""
    if _needs_pandas(X):
        X = pd.DataFrame(X)
    is_polars = type(X).__module__.startswith("polars.") and hasattr(X, "get_columns")
    if not (is_polars or isinstance(X, pd.DataFrame)):
        if hasattr(X, "column_names"):
            return as_table(X.to_pandas(), needs_dtypes)
        return _ArrayTable(_as_array(X))
    if 0 in X.shape:
        check_array(np.empty(X.shape))
    if needs_dtypes or len(X) > _FEW_ROWS:
        return _PolarsTable(X) if is_polars else _PandasTable(X)
    if is_polars:
        cells = np.fromiter((cell for row in X.rows() for cell in row), object)
        return _ArrayTable(cells.reshape(X.shape), X.columns)
    return _ArrayTable(X.to_numpy(dtype=object), X.columns.tolist())


def in_blocks(positions: Positions, n_rows: int) -> Iterator[Positions]:
    """Few enough columns at a time that a copy of them is small."""
    width = max(1, _CELLS_PER_BLOCK // n_rows)
    return (positions[start : start + width] for start in range(0, len(positions), width))


def _needs_pandas(X: Any) -> bool:
    """Whether X is a dict of columns, a list of records, or an array of records or of times."""
    if isinstance(X, np.ndarray):
        return bool(X.dtype.names) or (X.dtype.kind in "Mm" and X.ndim == 2)
    if isinstance(X, list):
        return len(X) > 0 and isinstance(X[0], Mapping)
    return isinstance(X, dict) and not issparse(X)


def _as_array(X: Any) -> NDArray[Any]:
    if isinstance(X, list | tuple):
        if len({len(row) for row in X if isinstance(row, list | tuple | np.ndarray)}) > 1:
            raise ValueError("The rows of X have different lengths.")
        # Left to itself, NumPy turns numbers that stand beside text into text.
        X = np.array(X, dtype=object)
    elif np.ma.isMaskedArray(X):
        X = np.where(np.ma.getmaskarray(X), np.array(None), X.data)
    if type(X) is not np.ndarray or X.ndim != 2 or not X.size or X.dtype.kind == "c":
        X = check_array(X, dtype=None, ensure_all_finite=False, input_name="X")
    return X if X.dtype.kind in "biufO" else X.astype(object)


def _distinct(values: pd.Index | ExtensionArray, is_declared_category: bool = False) -> Column:
    try:
        codes, distinct = values.factorize(use_na_sentinel=False)
    except (TypeError, NotImplementedError):
        # Lists and the like have no hash. Reading the cells finds the first of them.
        return Column([as_cell(value) for value in values], np.arange(len(values)))
    if isinstance(distinct, pd.DatetimeIndex | pd.TimedeltaIndex):
        return Column(distinct, codes)
    return Column([as_cell(value) for value in distinct.tolist()], codes, is_declared_category)


def _holds_numbers(values: Any) -> bool:
    return _NUMBER_TYPES.issuperset(map(type, values))


class _ArrayTable:
    def __init__(self, array: NDArray[Any], labels: list[Any] | None = None) -> None:
        self._array, self.shape, self.labels = array, array.shape, labels
        if array.dtype != object or _holds_numbers(array.flat):
            self.is_numeric = np.ones(array.shape[1], bool)
        else:
            self.is_numeric = np.array([_holds_numbers(column) for column in array.T])

    def numbers(self, positions: Positions) -> NDArray[np.float64]:
        return self._array.take(positions, axis=1).astype(np.float64, copy=False)

    def column(self, position: int) -> Column:
        values = self._array[:, position]
        if len(values) == 1:
            return Column([as_cell(values[0])], np.zeros(1, np.intp))
        return _distinct(NumpyExtensionArray(values))


class _PandasTable:
    def __init__(self, frame: pd.DataFrame) -> None:
        self._frame, self.shape, self.labels = frame, frame.shape, frame.columns.tolist()
        dtypes = frame.dtypes.tolist()
        self.is_numeric = np.array([dtype.kind in "biuf" for dtype in dtypes])
        objects = np.flatnonzero([dtype == np.dtype(object) for dtype in dtypes])
        for block in in_blocks(objects, len(frame)):
            self.is_numeric[block] = _ArrayTable(frame.iloc[:, block].to_numpy()).is_numeric

    def numbers(self, positions: Positions) -> NDArray[np.float64]:
        return self._frame.iloc[:, positions].to_numpy(np.float64, copy=True, na_value=np.nan)

    def column(self, position: int) -> Column:
        series = self._frame.iloc[:, position]
        is_category = isinstance(series.dtype, pd.CategoricalDtype) and not series.dtype.ordered
        return _distinct(
            pd.Index(series) if series.dtype.kind in "mM" else series.array, is_category
        )


class _PolarsTable:
    """Uses nothing of polars that needs pyarrow."""

    def __init__(self, frame: Any) -> None:
        import polars as pl

        self._frame, self.shape, self.labels = frame, frame.shape, frame.columns
        self.is_numeric = np.array(
            [
                dtype.is_integer() or dtype.is_float() or dtype == pl.Boolean
                for dtype in frame.dtypes
            ]
        )

    def numbers(self, positions: Positions) -> NDArray[np.float64]:
        columns = map(self._frame.to_series, positions.tolist())
        floats = [series if series.dtype.is_float() else series.cast(float) for series in columns]
        return np.array([series.to_numpy() for series in floats], np.float64).T

    def column(self, position: int) -> Column:
        import polars as pl

        series = self._frame.to_series(position)
        if series.dtype.is_nested():
            raise UnusableValueError.of(series.dtype)
        if series.dtype in (pl.String, pl.Categorical, pl.Enum):
            texts = series.cast(pl.String).fill_null("")
            distinct = texts.unique(maintain_order=True)
            codes = texts.cast(pl.Enum(distinct)).to_physical().to_numpy()
            return Column([as_cell(text) for text in distinct], codes, series.dtype != pl.String)
        if series.dtype == pl.Datetime and series.dtype.time_zone:
            instants = pd.DatetimeIndex(series.to_numpy(), tz="UTC")
            return _distinct(instants.tz_convert(series.dtype.time_zone))
        if series.dtype in (pl.Datetime, pl.Date, pl.Duration):
            return _distinct(pd.Index(series.to_numpy()))
        return _distinct(NumpyExtensionArray(np.fromiter(series.to_list(), object)))
