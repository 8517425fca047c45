import numpy as np
import pandas as pd

from pyeoc.splitting.dependence import group_copies

ROWS = np.array([[1, 2], [2, 1], [1, 2], [0, 0], [-0.0, 0], [1 + 1e-15, 2]])


def partition(keys):
    return pd.factorize(np.asarray(keys))[0].tolist()


def test_copies_join_groups_unless_their_labels_differ():
    codes = np.array([0, 0, 0, 0, 1, 1], np.uint16)
    assert partition(group_copies(ROWS, codes, None)) == [0, 1, 0, 2, 3, 4]
    assert partition(group_copies(ROWS, codes, list("abcdec"))) == [0, 1, 0, 2, 3, 0]
    assert group_copies(ROWS[:2], codes[:2], None) is None
