import numpy as np
import pandas as pd
import polars as pl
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


def test_numbers_stay_numbers_in_any_frame():
    X = pd.DataFrame({"income": np.linspace(0, 1, 30), "job": ["a", "b"] * 15})
    expected = np.c_[X["income"], X["job"] == "a", X["job"] == "b"]
    for same in (X, pl.DataFrame(X.to_dict("list")), X.astype(object)):
        assert np.array_equal(TableEncoder().fit_transform(same), expected)
    dated = X.assign(sold=pd.date_range("2020", periods=30))
    assert TableEncoder().fit(dated).get_feature_names_out().tolist() == [
        *("income", "sold.elapsed", "sold.day", "sold.weekday", "job=a", "job=b")
    ]
    assert TableEncoder().fit(dated).categories_ == [None, ["a", "b"], None]
    assert TableEncoder.width_of(dated) == 6


class Recorder(KNeighborsClassifier):
    def fit(self, X, y, X_val=None):
        self.X_val_ = X_val
        return super().fit(X, y)


def test_validation_rows_are_encoded_too():
    X, X_val = pd.DataFrame({"soil": ["sand", "clay"]}), pd.DataFrame({"soil": ["sand"]})
    model = TableClassifier(Recorder(1)).fit(X, [0, 1], X_val=X_val)
    assert model.estimator_.X_val_.to_numpy().tolist() == [[0, 1]]


def test_labels_are_matched_with_the_rows_by_their_ids():
    X = pd.DataFrame({"soil": ["sand", "clay", "peat"]}, index=["a", "b", "c"])
    y = pd.Series({"c": "damp", "a": "dry", "b": "wet"})
    model = TableClassifier(KNeighborsClassifier(1)).fit(X, y)
    assert model.predict(X).tolist() == ["dry", "wet", "damp"] and model.score(X, y) == 1
