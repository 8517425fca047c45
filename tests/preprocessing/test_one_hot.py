import numpy as np
import pandas as pd
from sklearn.neighbors import KNeighborsClassifier

from pyeoc.preprocessing.one_hot import TableClassifier, TableEncoder
from tests.support import assert_sklearn_compliant


def test_new_rows_are_encoded_as_the_training_rows_were():
    train = pd.DataFrame({"soil": ["sand", "clay", None], "width": [2, 4, 10], "flat": 7})
    new = pd.DataFrame({"soil": ["clay", "peat", None], "width": [np.nan, 18, 2], "flat": 8})
    assert TableEncoder().fit(train).transform(new).tolist() == [
        [4, 8, 1, 0],
        [18, 8, 0, 0],
        [2, 8, 0, 0],
    ]
    scaled = TableEncoder(scale=True).fit(train).transform(new)
    assert scaled[:, :2].tolist() == [[0.25, 1], [2, 1], [0, 1]]


def test_estimator_checks():
    assert_sklearn_compliant(TableEncoder(scale=True))
    assert_sklearn_compliant(TableClassifier(KNeighborsClassifier(1)))
