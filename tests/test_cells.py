import numpy as np
import pandas as pd

from pyeoc._cells import gather_cells


def test_each_column_keeps_its_type_and_gets_its_own_rows():
    X = pd.DataFrame(
        {
            "real": [0.5, np.nan, 2.5],
            "word": pd.Series(["a", None, "c"], dtype=object),
            "count": [1, 2, 3],
            "level": pd.Categorical(["x", "y", "x"]),
            "day": pd.date_range("2020", periods=3),
            "zoned": pd.date_range("2020", periods=3, tz="UTC"),
            "nullable": pd.array([1, None, 3], "Int64"),
            "other": [3.0, 4.0, 5.0],
        }
    ).set_axis([7, 7, 2])
    sources = np.random.default_rng(0).integers(3, size=(5, X.shape[1]))
    columns = [X.iloc[rows, j].reset_index(drop=True) for j, rows in enumerate(sources.T)]
    pd.testing.assert_frame_equal(gather_cells(X, sources), pd.concat(columns, axis=1))
