"""LIBSVM's `label index:value ...` lines, through scikit-learn."""

import io

import pandas as pd

from pyeoc import _core
from pyeoc.readers.table import Dialect, Table, positional_name


def read_libsvm(content: bytes, dialect: Dialect) -> Table:
    from sklearn.datasets import load_svmlight_file

    try:
        # Indices are kept as written, so that two files agree whether or not both use index 0.
        X, y = load_svmlight_file(
            io.BytesIO(dialect.open(content).read().encode()), zero_based=True
        )
    except (ValueError, OverflowError) as error:
        raise ValueError(f"This is not LIBSVM's `label index:value ...` format: {error}") from None
    n_rows, n_columns = X.shape
    _core.require_memory(
        (16.0 * n_rows + 200) * n_columns, f"A dense {n_rows:,} × {n_columns:,} table"
    )
    first = 0 if (X.indices == 0).any() else 1
    frame = pd.DataFrame(
        X[:, first:].toarray(),
        index=pd.RangeIndex(1, n_rows + 1),
        columns=[positional_name(index) for index in range(first, n_columns)],
        copy=False,
    )
    return Table(frame.assign(label=y), target="label", named=False, sparse=True)
