"""The row hashes that a format 1 file holds of `X_train`."""

from typing import Any

import numpy as np
import pandas as pd

from pyeoc.splitting.duplicates import Hashes, hash_rows


def hash_rows_as_format_1(X: Any) -> Hashes:
    """These equal `hash_rows` for dense numbers, and differ for sparse rows and texts."""
    if hasattr(X, "tocoo"):
        cells, hashes = X.tocoo(copy=True), np.zeros(X.shape[0], np.uint64)
        cells.sum_duplicates()
        cells.eliminate_zeros()
        np.add.at(hashes, cells.row, hash_rows(np.c_[cells.col, cells.data]))
        return hashes
    values = np.asarray(X, dtype=None if hasattr(X, "shape") else object)
    frame = pd.DataFrame(values.reshape(len(values), -1)).infer_objects()
    hashes = hash_rows(frame.select_dtypes(["number", "bool"]).to_numpy(float))
    if (others := frame.select_dtypes(exclude=["number", "bool"])).shape[1]:
        hashes += pd.util.hash_pandas_object(others.map(str), index=False).to_numpy()
    return hashes
