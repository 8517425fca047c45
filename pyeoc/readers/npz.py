"""NumPy's files: an archive of the arrays X and y, or one array of features."""

import io
import zlib
from collections.abc import Sequence
from zipfile import BadZipFile

import numpy as np
import pandas as pd

from pyeoc.outputs.labels import show_labels
from pyeoc.readers.table import Dialect, Table, positional_name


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
    vectors = read_arrays(content, ["X"], optional=["y"])
    return _table(vectors.pop("X"), vectors)


def read_npy(content: bytes, dialect: Dialect) -> Table:
    try:
        X = np.lib.format.read_array(io.BytesIO(content))
    except (EOFError, ValueError) as error:
        raise ValueError(f"This is not a readable .npy file of a plain array: {error}") from None
    return _table(X[:, None] if X.ndim == 1 else X, {})


def _table(X: np.ndarray, vectors: dict[str, np.ndarray]) -> Table:
    if X.ndim not in (2, 3) or not X.size:
        raise ValueError(f"X must be a table of rows and columns; its shape is {X.shape}.")
    flat = _native(X).reshape(len(X), -1)
    frame = pd.DataFrame(
        flat,
        index=pd.RangeIndex(1, len(X) + 1),
        columns=[positional_name(position) for position in range(1, flat.shape[1] + 1)],
        copy=False,
    )
    for name, vector in vectors.items():
        if vector.shape not in ((len(X),), (len(X), 1)):
            raise ValueError(f"X has {len(X):,} rows, but {name} has shape {vector.shape}.")
        frame[name] = _native(vector).ravel()
    depth = X.shape[2] if X.ndim == 3 else 1
    return Table(frame, target="y" if vectors else None, named=False, depth=depth)


def _native(array: np.ndarray) -> np.ndarray:
    if array.dtype.kind not in "biufSU":
        raise ValueError(f"Arrays must hold real numbers or text; got {array.dtype}.")
    return array.astype(
        str if array.dtype.kind == "S" else array.dtype.newbyteorder("="), copy=False
    )
