"""NumPy's files: an archive of the arrays X and y, or one array of features."""

import io
import zlib
from collections.abc import Sequence
from zipfile import BadZipFile

import numpy as np

from pyeoc.outputs.labels import show_labels
from pyeoc.readers.table import Dialect, Table, unnamed_frame


def read_arrays(
    content: bytes, needed: list[str], optional: Sequence[str] = ()
) -> dict[str, np.ndarray]:
    try:
        with np.lib.npyio.NpzFile(io.BytesIO(content)) as archive:
            present = archive.files
            arrays = {
                name: np.asarray(archive[name]) for name in (*needed, *optional) if name in present
            }
    except (BadZipFile, EOFError, ValueError, zlib.error) as error:
        raise ValueError(f"This is not a readable .npz file of plain arrays: {error}") from None
    if not set(needed) <= set(present):
        raise ValueError(
            f"The .npz file needs the arrays {show_labels([*needed, *optional])}; this has "
            f"{show_labels(present)}."
        )
    return arrays


def read_npz(content: bytes, dialect: Dialect) -> Table:
    arrays = read_arrays(content, ["X"], optional=["y"])
    table = _table(arrays["X"], dialect)
    if (y := arrays.get("y")) is not None:
        if y.shape not in ((len(table.frame),), (len(table.frame), 1)):
            raise ValueError(f"X has {len(table.frame):,} rows, but y has shape {y.shape}.")
        table.frame["y"], table.target = _native(y, dialect).ravel(), "y"
    return table


def read_npy(content: bytes, dialect: Dialect) -> Table:
    try:
        X = np.lib.format.read_array(io.BytesIO(content))
    except (EOFError, ValueError) as error:
        raise ValueError(f"This is not a readable .npy file of a plain array: {error}") from None
    return _table(X[:, None] if X.ndim == 1 else X, dialect)


def _table(X: np.ndarray, dialect: Dialect) -> Table:
    if X.ndim not in (2, 3) or not X.size:
        raise ValueError(f"X must be a table of rows and columns; its shape is {X.shape}.")
    frame = unnamed_frame(_native(X, dialect).reshape(len(X), -1))
    return Table(frame, named=False, depth=X.shape[2] if X.ndim == 3 else 1)


def _native(array: np.ndarray, dialect: Dialect) -> np.ndarray:
    if array.dtype.kind == "S":
        return np.char.decode(array, dialect.encoding)
    if array.dtype.kind not in "biufU":
        raise ValueError(f"Arrays must hold real numbers or text; got {array.dtype}.")
    return array.astype(array.dtype.newbyteorder("="), copy=False)
