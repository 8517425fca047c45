"""New rows made from the cells of given ones, in the form that the user's table has."""

from collections import defaultdict
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_SWAPPED_SHARE = 0.3


def draw_swaps(codes: NDArray[Any], width: int, rng: np.random.RandomState) -> NDArray[np.int32]:
    """For each cell, the row to take it from: its own, or for some, another of the same class.

    Such rows look like real ones, but no model can remember them.
    """
    shape = len(codes), width
    by_class = np.argsort(codes, kind="stable")
    partners = np.empty(shape, np.int32)
    partners[by_class] = np.argsort(codes[:, None] + rng.random_sample(shape), axis=0)
    own = np.arange(len(codes), dtype=np.int32)[:, None]
    return np.where(rng.random_sample(shape) < _SWAPPED_SHARE, partners, own)


def gather_cells(X: Any, sources: NDArray[np.int32]) -> Any:
    """A table like X, whose cell (i, j) is X's cell (sources[i, j], j)."""
    if not hasattr(X, "columns"):
        return np.take_along_axis(np.asarray(X), sources, axis=0)
    if not hasattr(X, "iloc"):
        return type(X)([X[name][sources[:, j]] for j, name in enumerate(X.columns)])
    # Columns of one NumPy type go together, since pandas takes long over each single column.
    by_type = defaultdict(list)
    for j, dtype in enumerate(X.dtypes):
        by_type[dtype.name if isinstance(dtype, np.dtype) else None].append(j)
    parts = []
    for dtype, places in by_type.items():
        part, rows = X.iloc[:, places], sources[:, places]
        if dtype is None:
            columns = zip(places, part.items(), rows.T, strict=True)
            cells = {j: column.array.take(own_rows) for j, (_, column), own_rows in columns}
        else:
            cells = gather_cells(part.to_numpy(), rows)
        parts.append(pd.DataFrame(cells, columns=places, dtype=dtype, copy=False))
    return pd.concat(parts, axis=1).sort_index(axis=1).set_axis(X.columns, axis=1)
