"""Tables as CSV that a spreadsheet will not run."""

import re
from typing import Any

import pandas as pd
from pandas.api.types import is_numeric_dtype

_FORMULA = re.compile(r"\s*[=+\-@]|[\t\r]")
_NUMBER_OR_SIGNS = re.compile(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?|[-+]")


def csv_text(frame: pd.DataFrame, copied: pd.DataFrame | None = None) -> str:
    """The frame without its index. Text that would be a formula gets an apostrophe before it.

    `copied` columns come first and stay as they are, since they must still match their source.
    """
    safe = frame.rename(columns=_as_text)
    for position, dtype in enumerate(frame.dtypes):
        if not is_numeric_dtype(dtype):
            column = frame.iloc[:, position]
            safe.isetitem(position, column.map({text: _as_text(text) for text in column.unique()}))
    return str(pd.concat([copied, safe], axis=1).to_csv(index=False, lineterminator="\n"))


def _as_text(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and _FORMULA.match(cell)
    return f"'{cell}" if is_formula and not _NUMBER_OR_SIGNS.fullmatch(cell) else cell
