import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.base import clone
from sklearn.datasets import load_wine, make_classification
from sklearn.discriminant_analysis import QuadraticDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import train_test_split
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

import pyeoc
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
    "model",
    [
        RandomForestClassifier(8, min_samples_leaf=3, random_state=0),
        KNeighborsClassifier(15, algorithm="brute"),
        SVC(),
    ],
)
def test_the_proofs_hold_in_any_order(model):
    fitted = clone(model).fit(X, y)
    pool = EstimatorPool.from_fitted(fitted if hasattr(fitted, "estimators_") else [fitted])
    with pytest.raises(ValueError, match="trained on these very rows"):
        pool.fit_predict_members(X[::-1], y[::-1])


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame])
def test_memorised_labels_are_refused_whatever_the_model(form):
    rows, labels = make_classification(1200, 8, n_informative=6, flip_y=0.3, random_state=0)
    boosted = HistGradientBoostingClassifier(max_iter=60, min_samples_leaf=5)
    models = [
        model.fit(form(rows[:600]), labels[:600]) for model in (LogisticRegression(), boosted)
    ]
    pool = EstimatorPool.from_fitted(models)
    pool.fit_predict_members(form(rows[600:]), labels[600:])
    with pytest.raises(ValueError, match=r"histgradient.* where a forest's out-of-bag"):
        pool.fit_predict_members(form(rows[599:99:-1]), labels[599:99:-1])


@pytest.mark.filterwarnings("ignore::pyeoc.pools.SeenRowsWarning")
@pytest.mark.parametrize("shape", ["plane", "checkerboard", "collinear"])
def test_members_that_are_far_better_than_a_forest_pass(shape):
    rng = np.random.default_rng(0)
    if shape == "plane":
        rows, model = rng.normal(size=(6300, 60)), LogisticRegression()
        labels = rows.sum(axis=1) > 0
    elif shape == "checkerboard":
        rows, model = rng.random((6300, 2)), KNeighborsClassifier(3)
        labels = (8 * rows).astype(int).sum(axis=1) % 2
    else:
        options = {"n_informative": 40, "n_redundant": 20, "n_clusters_per_class": 1, "flip_y": 0}
        rows, labels = make_classification(6300, 60, random_state=0, **options)
        model = QuadraticDiscriminantAnalysis(reg_param=0.01)
    pool = EstimatorPool.from_fitted([model.fit(rows[300:], labels[300:])])
    assert np.mean(pool.fit_predict_members(rows[:300], labels[:300])[:, 0] == labels[:300]) > 0.9


def test_a_perfect_score_without_other_signs_draws_a_warning():
    pool = EstimatorPool.from_fitted([DecisionTreeClassifier().fit(X, y)])
    with pytest.warns(SeenRowsWarning, match="right on 150 of 150"):
        pool.fit_predict_members_proba(sparse.csr_array(X[50:200]), y[50:200])


def test_a_flawless_member_that_is_always_certain_is_refused():
    pool = EstimatorPool.from_fitted([DecisionTreeClassifier().fit(X, y)])
    with pytest.raises(ValueError, match=r"right on 100\.0% of these rows"):
        pool.fit_predict_members_proba(X[50:200], y[50:200])


@pytest.mark.parametrize("form", [np.float32, sparse.csr_array, pd.DataFrame])
def test_known_training_rows_are_refused_even_among_fresh_ones(form):
    known = sparse.csr_array(X) if form is sparse.csr_array else X
    pool = EstimatorPool.from_fitted([LogisticRegression().fit(X, y)], X_train=known)
    pool.fit_predict_members(form(NEW), NEW_Y)
    with pytest.raises(ValueError, match="30 of these 330 rows"):
        pool.fit_predict_members(form(np.r_[NEW, X[:30]]), np.r_[NEW_Y, y[:30]])


@pytest.mark.parametrize(
    ("rows", "hashes"),
    [
        (["a b", "c", "d e"], [0x22703F45258C45E6, 0xFC9C21457F86C0F3, 0xD0438CFAE2820EB8]),
        (
            sparse.csr_matrix(np.diag([1, 0.1, 3])),
            [0xBD4BA4276AE1D59B, 0x1D77E12E67BDEAE9, 0x28C5C759CF344726],
        ),
        (
            pd.DataFrame({"n": [1, 0.1, 4], "t": ["a", "b", "d"]}).iloc[[0, 2, 0]],
            [0xB494590431CB2DCF, 0xFBA23648340C59],
        ),
    ],
)
def test_the_hashes_in_a_format_1_file_still_know_their_rows(rows, hashes, tmp_path):
    pool = EstimatorPool.from_fitted([DummyClassifier().fit(rows, [0, 1, 0])])
    state = vars(pool) | {"training_hashes_": np.array(hashes, np.uint64), "drawn_rows_": {}}
    vars(pool).update(pool._upgrade(state))
    pyeoc.save(pool, tmp_path / "pool")
    with pytest.raises(ValueError, match="3 of these 3 rows are in X_train"):
        pyeoc.load(tmp_path / "pool").fit_predict_members(rows, [0, 1, 0])


@pytest.mark.parametrize("step", [1, 2, 10])
def test_rows_that_repeat_by_nature_are_not_taken_for_a_leak(step):
    coarse, new = np.round(X / step), np.round(NEW / step)
    models = [KNeighborsClassifier().fit(coarse, y), SVC().fit(coarse, y)]
    for known in (None, coarse):
        votes = EstimatorPool.from_fitted(models, X_train=known).fit_predict_members(new, NEW_Y)
        assert votes.shape == (300, 2)
