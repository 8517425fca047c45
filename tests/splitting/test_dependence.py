import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from scipy import sparse

from pyeoc.splitting.dependence import group_copies
from pyeoc.splitting.duplicates import hash_rows

ROWS = np.array([[1, 2], [2, 1], [1, 2], [0, 0], [-0.0, 0], [1 + 1e-15, 2]])


def partition(keys):
    return pd.factorize(np.asarray(keys))[0].tolist()


@pytest.mark.parametrize(
    "form", [np.asfortranarray, pd.DataFrame, sparse.csr_matrix, np.ndarray.tolist]
)
def test_only_equal_rows_hash_alike(form):
    assert partition(hash_rows(form(ROWS))) == [0, 1, 0, 2, 2, 3]


def test_texts_mixed_frames_and_precision():
    assert partition(hash_rows(["a", "b", "a"])) == [0, 1, 0]
    assert partition(hash_rows(pd.DataFrame({"n": [1, 1, 2, 1], "s": list("abaa")}))) == [
        0,
        1,
        2,
        0,
    ]
    assert_array_equal(hash_rows(ROWS, np.float32), hash_rows(ROWS.astype(np.float32)))


def test_copies_join_groups_unless_their_labels_differ():
    codes = np.array([0, 0, 0, 0, 1, 1], np.uint16)
    assert partition(group_copies(ROWS, codes, None)) == [0, 1, 0, 2, 3, 4]
    assert partition(group_copies(ROWS, codes, list("abcdec"))) == [0, 1, 0, 2, 3, 0]
    assert group_copies(ROWS[:2], codes[:2], None) is None
