"""Finding rows that are copies of each other."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

_VALUES_PER_BATCH = 1 << 16


def hash_rows(X: Any, precision: DTypeLike = np.float64) -> NDArray[np.uint64]:
    """One hash per row, the same for a frame as for its array. Numbers count to `precision`."""
    if hasattr(X, "tocsr"):
        cells = X.tocoo(copy=True)
        cells.sum_duplicates()
        cells.eliminate_zeros()
        hashes = np.zeros(X.shape[0], dtype=np.uint64)
        np.add.at(hashes, cells.row, _hash_numbers(np.c_[cells.col, cells.data], precision))
        return hashes
    values = np.asarray(X, dtype=None if hasattr(X, "shape") else object)
    values = values.reshape(len(values), -1)
    if values.dtype.kind in "biuf":
        return _hash_numbers(values, precision)
    import pandas as pd

    frame = pd.DataFrame(values).infer_objects()
    hashes = _hash_numbers(frame.select_dtypes(["number", "bool"]).to_numpy(float), precision)
    others = frame.select_dtypes(exclude=["number", "bool"])
    if others.shape[1]:
        hashes += pd.util.hash_pandas_object(others.map(str), index=False).to_numpy()
    return hashes


def _hash_numbers(values: NDArray[Any], precision: DTypeLike) -> NDArray[np.uint64]:
    salts = np.arange(1, values.shape[1] + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    hashes = np.empty(len(values), dtype=np.uint64)
    step = 1 + _VALUES_PER_BATCH // max(1, values.shape[1])
    for start in range(0, len(values), step):
        with np.errstate(over="ignore"):
            rounded = values[start : start + step].astype(precision).astype(np.float64)
        # Adding zero makes the two signs of zero alike.
        cells = _mix((rounded + 0.0).view(np.uint64) + salts)
        hashes[start : start + step] = _mix(cells.sum(axis=1))
    return hashes


def _mix(bits: NDArray[np.uint64]) -> NDArray[np.uint64]:
    for factor in (0xBF58476D1CE4E5B9, 0x94D049BB133111EB):
        bits ^= bits >> np.uint64(31)
        bits *= np.uint64(factor)
    return bits ^ (bits >> np.uint64(31))
