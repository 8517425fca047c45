import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.ensemble import BaggingClassifier, ExtraTreesClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from pyeoc.pools import EstimatorPool, SeenRowsWarning
from tests.pools.samples import blobs

X, NEW = np.split(blobs(600, 6, 3)[0], 2)
y, NEW_Y = np.split(blobs(600, 6, 3)[1], 2)


@pytest.mark.parametrize(
    "model",
    [
        RandomForestClassifier(3, min_samples_leaf=3, random_state=0),
        ExtraTreesClassifier(3, random_state=0),
        BaggingClassifier(max_features=0.5, max_samples=0.5, random_state=0),
        KNeighborsClassifier(15),
        make_pipeline(StandardScaler(), SVC()),
    ],
)
def test_proven_training_rows_are_refused_and_fresh_ones_pass(model):
    fitted = clone(model).fit(X, y)
    pool = EstimatorPool.from_fitted(fitted if hasattr(fitted, "estimators_") else [fitted])
    pool.fit_predict_members(NEW, NEW_Y)
    with pytest.raises(ValueError, match="trained on these very rows"):
        pool.fit_predict_members(X, y)
    pool.set_params(check_unseen=False).fit_predict_members(X, y)


@pytest.mark.parametrize("seed", range(5))
def test_small_trees_prove_it_together(seed):
    rows, new, labels, new_labels = train_test_split(
        *load_wine(return_X_y=True), test_size=0.5, random_state=seed
    )
    forest = RandomForestClassifier(8, max_leaf_nodes=8, random_state=seed).fit(rows, labels)
    pool = EstimatorPool.from_fitted(forest)
    pool.fit_predict_members(new, new_labels)
    with pytest.raises(ValueError, match="trees were trained on these very rows"):
        pool.fit_predict_members(rows, labels)


@pytest.mark.parametrize(
    ("model", "who"),
    [(ExtraTreesClassifier(3), "Member"), (RandomForestClassifier(60, random_state=0), "majority")],
)
def test_part_of_the_training_set_draws_a_warning(model, who):
    pool = EstimatorPool.from_fitted(clone(model).fit(X, y))
    with pytest.warns(SeenRowsWarning, match=who):
        pool.fit_predict_members_proba(X[50:200], y[50:200])


@pytest.mark.parametrize("form", [np.float32, sparse.csr_array, pd.DataFrame])
def test_known_training_rows_are_refused_even_among_fresh_ones(form):
    known = sparse.csr_array(X) if form is sparse.csr_array else X
    pool = EstimatorPool.from_fitted([LogisticRegression().fit(X, y)], X_train=known)
    pool.fit_predict_members(form(NEW), NEW_Y)
    with pytest.raises(ValueError, match="30 of these 330 rows"):
        pool.fit_predict_members(form(np.r_[NEW, X[:30]]), np.r_[NEW_Y, y[:30]])


@pytest.mark.parametrize("step", [1, 2, 10])
def test_rows_that_repeat_by_nature_are_not_taken_for_a_leak(step):
    coarse, new = np.round(X / step), np.round(NEW / step)
    models = [KNeighborsClassifier().fit(coarse, y), SVC().fit(coarse, y)]
    for known in (None, coarse):
        votes = EstimatorPool.from_fitted(models, X_train=known).fit_predict_members(new, NEW_Y)
        assert votes.shape == (300, 2)
