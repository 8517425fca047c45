"""Parquet, through pyarrow."""

from functools import partial
from typing import Any

import pandas as pd

from pyeoc.readers.table import Dialect, Table, check_distinct, require_room, spelled


def read_parquet(content: bytes, dialect: Dialect) -> Table:
    try:
        from pyarrow import ArrowException, BufferReader
        from pyarrow.parquet import ParquetFile
    except ImportError:
        raise ImportError("Parquet needs pyarrow; run `pip install pyarrow`.") from None
    try:
        # The time of pandas.read_parquet grows with the square of the number of columns.
        file = ParquetFile(BufferReader(content))
        require_room(file.metadata.num_rows, file.metadata.num_columns)
        frame = _numbered(file.read().to_pandas())
    except (ArrowException, OSError) as error:
        raise ValueError(f"This is not a readable Parquet file: {error}") from None
    nominal = [name for name, dtype in frame.dtypes.items() if dtype == "category"]
    return Table(frame, nominal=nominal, reread=partial(_reread, file))


def _reread(file: Any, wanted: list[str]) -> pd.DataFrame:
    # With NumPy's types, one gap would turn long identifiers into rounded floats.
    columns = file.read(wanted, use_pandas_metadata=True)
    return spelled(_numbered(columns.to_pandas(integer_object_nulls=True))[wanted])


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    # An index with a name is data, such as identifiers. One without is pandas' own numbering.
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = frame.reset_index(levels) if levels else frame
    frame.columns, frame.index = frame.columns.map(str), pd.RangeIndex(1, len(frame) + 1)
    check_distinct(frame.columns)
    return frame
