"""Parquet, through pandas and pyarrow."""

import io
from functools import partial
from typing import Any

import pandas as pd

from pyeoc.readers.table import Dialect, Table, check_distinct


def read_parquet(content: bytes, dialect: Dialect) -> Table:
    try:
        from pyarrow import ArrowException
    except ImportError:
        raise ImportError("Parquet needs pyarrow; run `pip install pyarrow`.") from None
    try:
        frame = _read(content)
    except (ArrowException, OSError) as error:
        raise ValueError(f"This is not a readable Parquet file: {error}") from None
    nominal = list(frame.iloc[:0].select_dtypes("category"))
    # With NumPy's types, one gap would turn long identifiers into rounded floats.
    return Table(frame, nominal=nominal, reread=partial(_reread, content))


def _reread(content: bytes, wanted: list[str]) -> pd.DataFrame:
    return _read(content, dtype_backend="numpy_nullable")[wanted]


def _read(content: bytes, **options: Any) -> pd.DataFrame:
    frame = pd.read_parquet(io.BytesIO(content), engine="pyarrow", **options)
    # An index with a name is data, such as identifiers. One without is pandas' own numbering.
    levels = [name for name in frame.index.names if name is not None and name not in frame]
    frame = (frame.reset_index(levels) if levels else frame).rename(columns=str)
    check_distinct(frame.columns)
    return frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
