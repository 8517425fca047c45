"""Other libraries' estimators inside pyeoc's, and pyeoc's inside theirs."""

import threading
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pyeoc
from pyeoc import ECOCClassifier, EnsembleClassifier, pools
from tests.persistence import models


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pyeoc"


def load_trusting_what_it_asks(path):
    with pytest.raises(ValueError, match=r"untrusted types.*trusted=\['") as refusal:
        pyeoc.load(path)
    return pyeoc.load(path, trusted=refusal.value.values["trusted"])


def xgboost():
    return pytest.importorskip("xgboost").XGBClassifier(n_estimators=3, enable_categorical=True)


def lightgbm():
    return pytest.importorskip("lightgbm").LGBMClassifier(
        n_estimators=3, min_child_samples=2, verbose=-1
    )


def catboost():
    return pytest.importorskip("catboost").CatBoostClassifier(
        3, depth=2, verbose=0, cat_features=("the soil",), allow_writing_files=False
    )


def balanced_forest():
    ensemble = pytest.importorskip("imblearn.ensemble")
    return ensemble.BalancedRandomForestClassifier(n_estimators=2, random_state=0)


def table(seed):
    X, y = models.frame(seed)
    codes = np.unique(y, return_inverse=True)[1]
    return X.assign(**{"the soil": pd.Categorical((codes + (X["a"] > 1)) % 3)}), codes


HOLDERS = {
    "pool": lambda member: pools.EstimatorPool([member], random_state=0),
    "fitted_pool": lambda member: pools.EstimatorPool.from_fitted([member.fit(*table(2))]),
    "ecoc": lambda member: ECOCClassifier(member, "one_per_class", decoder="likelihood"),
}


@pytest.mark.parametrize("holder", HOLDERS)
@pytest.mark.parametrize("member", [xgboost, lightgbm, catboost, balanced_forest])
def test_members_of_other_libraries_keep_their_answers(member, holder, path):
    model, X = HOLDERS[holder](member()).fit(*table(0)), table(1)[0]
    pyeoc.save(model, path)
    loaded = load_trusting_what_it_asks(path)
    assert np.ptp(model.predict_proba(X), axis=0).min() > 0
    assert np.array_equal(loaded.predict_proba(X), model.predict_proba(X))


@pytest.mark.parametrize(
    "model",
    [
        make_pipeline(SimpleImputer(), EnsembleClassifier(models.knn(), random_state=0)),
        GridSearchCV(models.knn(), {"n_neighbors": [1, 3]}, cv=2),
        make_pipeline(
            StandardScaler(), pools.EstimatorPool([make_pipeline(SimpleImputer(), models.knn())])
        ),
    ],
    ids=["pipeline", "search", "nested"],
)
def test_own_classes_inside_foreign_ones_need_no_trust(model, path):
    X, y = models.features(0)
    expected = model.fit(X, y).predict_proba(X + 0.3)
    pyeoc.save(model, path)
    assert np.array_equal(pyeoc.load(path).predict_proba(X + 0.3), expected)
    assert np.array_equal(model.predict_proba(X + 0.3), expected)
    with ZipFile(path) as archive:
        assert b"pyeoc.pools" not in archive.read("foreign.skops")


class Mine(GaussianNB):
    pass


def test_trust_is_left_to_the_user(path):
    X, y = models.features(0)
    model = make_pipeline(StandardScaler(), Mine()).fit(X, y)
    pyeoc.save(model, path)
    with pytest.raises(ValueError, match=r"trusted=\['[\w.]*Mine'\]"):
        pyeoc.load(path)
    with pytest.raises(ValueError, match="trusted must be a list"):
        pyeoc.load(path, trusted=True)
    assert np.array_equal(pyeoc.load(path, trusted=[Mine]).predict(X), model.predict(X))


class Forgetful(GaussianNB):
    def __setstate__(self, state):
        raise RuntimeError("no handle")


def test_what_could_not_be_loaded_is_refused_when_it_is_saved(path):
    locked = GaussianNB()
    locked.lock = threading.Lock()
    for member in (Forgetful(), locked):
        with pytest.raises(ValueError, match=r"Cannot save ECOCClassifier\.estimator: skops"):
            pyeoc.save(ECOCClassifier(member), path)
        assert not path.exists()
