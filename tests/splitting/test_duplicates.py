import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from pyeoc.splitting import refuse_repeated_rows
from pyeoc.splitting.duplicates import hash_rows

ROWS = np.array([[1, 2], [2, 1], [1, 2], [0, 0], [-0.0, 0], [1 + 1e-6, 2], [np.nan, 1]])
MIXED = {
    "count": [1, None, 3, 1],
    "size": [0.5, 1.5, None, 0.5],
    "flag": [True, False, None, True],
    "name": ["a", None, "c", "a"],
}


def partition(keys):
    return pd.factorize(np.asarray(keys))[0].tolist()


@pytest.mark.parametrize(
    "form", [np.asfortranarray, pd.DataFrame, pl.DataFrame, sparse.csr_matrix, np.ndarray.tolist]
)
def test_only_equal_rows_hash_alike_in_every_form(form):
    assert partition(hash_rows(ROWS)) == [0, 1, 0, 2, 2, 3, 4]
    assert_array_equal(hash_rows(form(ROWS)), hash_rows(ROWS))


@pytest.mark.parametrize(
    "form",
    [
        lambda frame: frame.convert_dtypes(),
        lambda frame: frame.convert_dtypes().to_numpy(),
        lambda frame: frame.astype("category"),
        lambda frame: frame.to_numpy().tolist(),
        lambda frame: pl.DataFrame(MIXED),
    ],
)
def test_a_mixed_row_hashes_alike_whatever_its_gaps_and_the_other_rows(form):
    frame = pd.DataFrame(MIXED)
    expected = hash_rows(frame)
    assert partition(expected) == [0, 1, 2, 0]
    assert_array_equal(hash_rows(form(frame)), expected)
    assert_array_equal(hash_rows(form(frame)[:1]), expected[:1])


def test_times_hash_alike_in_every_form():
    frame = pd.DataFrame({"day": pd.to_datetime(["2020-01-01", None, "2021-05-05"]), "n": 1})
    assert len(set(hash_rows(frame))) == 3
    for other in (frame.to_numpy(), pl.from_pandas(frame), frame.assign(day=frame.day.dt.date)):
        assert_array_equal(hash_rows(other), hash_rows(frame))


def test_texts_lists_and_precision():
    assert partition(hash_rows(["a", "b", "a"])) == [0, 1, 0]
    assert partition(hash_rows([{"a": 1}, {"a": 2}, {"a": 1}])) == [0, 1, 0]
    assert partition(hash_rows(pd.DataFrame({"tags": [[1], [1, 2], [1], None]}))) == [0, 1, 0, 2]
    assert_array_equal(hash_rows(ROWS), hash_rows(ROWS.astype(np.float32)))


@pytest.mark.parametrize("n_flags", [8, 14, 40])
def test_repeated_rows_are_refused_but_natural_repeats_are_not(n_flags):
    rng = np.random.default_rng(n_flags)
    X, new = rng.random((2, 1000, n_flags)) < 0.2
    refuse_repeated_rows(X, new)
    refuse_repeated_rows(X, new[:5])
    with pytest.raises(ValueError, match="X_val repeats X: 1,000 of its 1,000 rows"):
        refuse_repeated_rows(X, pd.DataFrame(rng.permutation(X).astype(float)))


def test_a_part_of_the_rows_is_refused_through_single_precision():
    X, new = np.random.default_rng(0).normal(size=(2, 300, 4))
    with pytest.raises(ValueError, match="50 of its 100 rows"):
        refuse_repeated_rows(X, np.r_[X[:50], new[:50]].astype(np.float32))


def test_a_tenth_of_old_rows_is_refused():
    X, new = np.random.default_rng(0).normal(size=(2, 300, 4))
    with pytest.raises(ValueError, match="30 of its 330 rows"):
        refuse_repeated_rows(X, np.r_[X[:30], new])
