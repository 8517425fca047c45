import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator
from sklearn.utils.validation import validate_data

from pyeoc import _core
from pyeoc._features import check_queries, check_training_rows

VALUES = np.arange(12).reshape(4, 3)
FRAME = pd.DataFrame(VALUES, columns=list("abc"))
TABLES = [
    VALUES,
    VALUES.astype(np.float32),
    VALUES.astype(">f8"),
    VALUES > 5,
    pd.DataFrame(VALUES / 7),
    FRAME,
    FRAME.astype(np.float32),
    FRAME.astype({"a": np.float32, "b": np.uint64}),
    FRAME.astype({"a": np.float32, "b": np.int8, "c": np.float32}),
    FRAME.astype({"a": "Int64", "b": bool}),
]


class Reader(BaseEstimator):
    def fit(self, X):
        return check_training_rows(self, X, copy=True)


@pytest.mark.parametrize("X", TABLES)
def test_tables_are_read_as_scikit_learn_reads_them(X):
    ours, theirs = Reader(), Reader()
    expected = validate_data(theirs, X, dtype=[np.float64, np.float32])
    kept = ours.fit(X)
    assert kept.flags.c_contiguous and not np.shares_memory(kept, np.asarray(X))
    np.testing.assert_equal(vars(ours), vars(theirs))
    for rows in kept, check_queries(ours, X):
        assert rows.dtype == expected.dtype and rows.tolist() == expected.tolist()


@pytest.mark.parametrize(
    ("X", "cause"),
    [
        (FRAME[list("bac")], "same order"),
        (FRAME.rename(columns={"a": "z"}), "unseen at fit"),
        (FRAME.where(FRAME > 0), "NaN"),
        (FRAME.astype(float).replace(3, np.inf), "infinity"),
        (FRAME[:0], "0 sample"),
    ],
)
def test_bad_frames_are_refused(X, cause):
    (reader := Reader()).fit(FRAME)
    with pytest.raises(ValueError, match=cause):
        check_queries(reader, X)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("bad", [np.nan, -np.inf])
def test_one_bad_value_is_found_in_any_layout(isa, dtype, bad):
    rng = np.random.default_rng(0)
    whole = np.full((3001, 74), np.finfo(dtype).max, dtype)
    for X in whole, whole.T, whole[::-2, 3:], whole[:, ::2], whole[:1], whole[:, :1]:
        assert _core.all_finite(X)
        for cell in (0, 0), (-1, -1), tuple(rng.integers(X.shape)):
            X[cell] = bad
            assert not _core.all_finite(X)
            X[cell] = -1
