import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble
from sklearn.base import clone
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from pyeoc import _core
from pyeoc.pools import EstimatorPool
from tests.pools.samples import blobs
from tests.support import assert_interruptible, layouts

X, NEW = np.split(blobs(800, 6, 3)[0], [200])
y, NEW_Y = np.split(blobs(800, 6, 3)[1], [200])
COLUMNS = list("abcdef")

AVERAGING = {
    "forest": ensemble.RandomForestClassifier(20, random_state=0),
    "shallow_extra_trees": ensemble.ExtraTreesClassifier(5, max_depth=3, random_state=0),
    "bagged_trees": ensemble.BaggingClassifier(max_features=0.5, bootstrap_features=True),
    "bagged_knn": ensemble.BaggingClassifier(
        KNeighborsClassifier(1), max_samples=4, max_features=3
    ),
    "voting": ensemble.VotingClassifier(
        [("bayes", GaussianNB()), ("off", "drop"), ("knn", KNeighborsClassifier())], voting="soft"
    ),
    "pipeline": make_pipeline(StandardScaler(), ensemble.RandomForestClassifier(3)),
    "search": GridSearchCV(ensemble.RandomForestClassifier(3), {"max_depth": [2, 3]}, cv=2),
}


@pytest.mark.parametrize("name", AVERAGING)
@pytest.mark.parametrize("labels", [np.array([1, 2, 3]), np.array(["a", "b", "c"])])
@pytest.mark.parametrize("form", [np.asarray, lambda rows: pd.DataFrame(rows, columns=COLUMNS)])
def test_an_ensembles_members_average_to_the_ensemble(name, labels, form):
    model = clone(AVERAGING[name]).fit(form(X), labels[y])
    pool = EstimatorPool.from_fitted(model, classes=labels)
    members = pool.predict_members_proba(form(NEW))
    assert_allclose(members.mean(axis=1), model.predict_proba(form(NEW)), atol=1e-12)
    assert_allclose(pool.predict_proba(NEW), members.mean(axis=1), atol=1e-12)
    assert_array_equal(pool.predict_members(form(NEW)), labels[members.argmax(axis=2)])


@pytest.mark.parametrize("labels", [np.array([1, 2, 3]), np.array(["a", "b", "c"])])
def test_boosted_members_keep_their_labels(labels):
    boosted = ensemble.AdaBoostClassifier(n_estimators=5).fit(X, labels[y])
    expected = np.transpose([stump.predict(NEW) for stump in boosted.estimators_])
    assert_array_equal(EstimatorPool.from_fitted(boosted).predict_members(NEW), expected)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("missing", [0, 0.2])
def test_native_trees_answer_as_scikit_learns_do(threads, missing, tmp_path):
    rng = np.random.default_rng(0)
    rows = np.where(rng.random(X.shape) < missing, np.nan, X)
    trees = [DecisionTreeClassifier(max_depth=depth).fit(rows, y) for depth in (1, 4, None)]
    trees.append(DecisionTreeClassifier().fit(rows[y == 2], y[y == 2]))
    at = trees[2].tree_.threshold[np.isfinite(trees[2].tree_.threshold)].astype(np.float32)
    edges = rng.choice(np.r_[at, np.nextafter(at, 9), np.nextafter(at, -9)], (700, 6))
    edges[300:][rng.random((400, 6)) < 0.2] = np.nan
    expected = np.transpose([tree.predict(edges) for tree in trees])
    pool = EstimatorPool.from_fitted(trees)
    with threadpool_limits(threads, "openmp"):
        for queries in layouts(edges, tmp_path).values():
            assert_array_equal(pool.predict_members(queries), expected)
    assert_array_equal(pool.predict_members(sparse.csr_array(edges[:300])), expected[:300])


@pytest.mark.parametrize(("left", "feature"), [(0, 0), (2, 0), (3, 0), (1, 2), (1, -1)])
def test_a_damaged_tree_is_refused(left, feature):
    with pytest.raises(ValueError, match="out of range"):
        _core.TreePool(2, 1).add(
            [left, -1, -1], [2, -1, -1], [feature, 0, 0], [0.0] * 3, [0] * 3, [[1.0]] * 3, [0]
        )


def test_the_pool_reports_the_names_that_its_members_know():
    table, forest = pd.DataFrame(X, columns=COLUMNS), ensemble.RandomForestClassifier(2)
    scaled = make_pipeline(StandardScaler(), forest).fit(table, y)
    for models in ([GaussianNB().fit(table, y)], scaled):
        assert EstimatorPool.from_fitted(models).feature_names_in_.tolist() == COLUMNS


def test_signed_zeros_and_a_branch_cut_off_by_hand():
    tree = DecisionTreeClassifier().fit([[-3], [-1], [1], [3]], [0, 1, 2, 3])
    queries = np.array([[-2], [-1e-45], [-0.0], [0.0], [1e-45], [2.5]])
    for _ in range(2):
        found = EstimatorPool.from_fitted([tree]).predict_members_proba(queries)
        assert_array_equal(found[:, 0], tree.predict_proba(queries))
        tree.tree_.children_left[tree.tree_.children_left.argmax()] = -1


def test_ctrl_c_stops_the_trees():
    deep = DecisionTreeClassifier().fit(np.arange(400)[:, None], np.arange(400) % 2)
    pool = EstimatorPool.from_fitted([deep] * 2000)
    assert_interruptible(lambda: pool.predict(np.full((1_000_000, 1), 399, np.float32)))


def test_classes_that_a_member_never_saw_get_zeros():
    models = {"no_0": GaussianNB().fit(X[y > 0], y[y > 0]), "all": GaussianNB().fit(X, y)}
    found = EstimatorPool.from_fitted(models).predict_members_proba(NEW)
    assert_array_equal(found[:, 0], np.c_[np.zeros(600), models["no_0"].predict_proba(NEW)])


def test_each_member_gets_the_form_that_it_was_fitted_on():
    frame = pd.DataFrame(X, columns=COLUMNS)
    models = [GaussianNB().fit(rows, y) for rows in (X, frame, frame[["e", "b"]])]
    expected = np.transpose([models[0].predict(X)] * 2 + [models[2].predict(frame[["e", "b"]])])
    assert_array_equal(EstimatorPool.from_fitted(models).predict_members(frame), expected)
    assert_array_equal(EstimatorPool.from_fitted(models[:2]).predict_members(X), expected[:, :2])


def test_columns_are_matched_by_name():
    frame = pd.DataFrame(X, columns=COLUMNS)
    forest = clone(AVERAGING["forest"]).fit(frame, y)
    pool = EstimatorPool.from_fitted(forest)
    assert_allclose(pool.predict_proba(frame[COLUMNS[::-1]]), forest.predict_proba(frame))
    with pytest.raises(ValueError, match=r"lacks columns.*'a'"):
        pool.predict(frame[COLUMNS[1:]])


def test_models_may_come_from_an_iterator_or_a_dicts_values():
    models = {"only": GaussianNB().fit(X, y)}
    for given in (models.values(), iter(models.values())):
        assert EstimatorPool.from_fitted(given).estimators_ == [models["only"]]


def test_a_pool_knows_when_its_probabilities_are_only_votes():
    for depth in (None, 2):
        pool = EstimatorPool.from_fitted([DecisionTreeClassifier(max_depth=depth).fit(X, y)])
        assert (
            pool.is_certain == np.isin(pool.predict_members_proba(NEW), [0, 1]).all() == (not depth)
        )


def test_members_stay_fitted():
    model = GaussianNB().fit(X, y)
    pool = EstimatorPool.from_fitted([model])
    assert_array_equal(clone(pool).fit(NEW, NEW_Y).predict(X), model.predict(X))
    assert cross_val_score(pool, NEW, NEW_Y, cv=3).mean() == pytest.approx(model.score(NEW, NEW_Y))
    search = GridSearchCV(pool, {"n_jobs": [1, 2]}, cv=2).fit(NEW, NEW_Y)
    assert_array_equal(search.predict(X), model.predict(X))


def test_a_pruned_forest_keeps_only_its_members():
    pool = EstimatorPool.from_fitted(clone(AVERAGING["forest"]).fit(X, y))
    saved = pickle.dumps(clone(pool.subset([7, 2])))
    assert len(saved) < len(pickle.dumps(pool)) / 5
    assert_array_equal(
        pickle.loads(saved).predict_members(NEW), pool.predict_members(NEW)[:, [7, 2]]
    )


def test_labels_of_y_are_joined_with_the_members_or_refused():
    pool = EstimatorPool.from_fitted([GaussianNB().fit(X[y > 0], y[y > 0])])
    assert clone(pool).fit_predict_members_proba(NEW, NEW_Y).shape == (600, 1, 3)
    with pytest.raises(ValueError, match="members predict 1, 2, but y has 2, 3, 4"):
        pool.fit(NEW, NEW_Y + 2)


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ([GaussianNB()], "not a fitted classifier"),
        (ensemble.RandomForestClassifier(), "not a fitted classifier"),
        (ensemble.GradientBoostingClassifier(n_estimators=1).fit(X, y), "not an ensemble"),
        (OneVsRestClassifier(GaussianNB()).fit(X, y), "not an ensemble"),
        (ensemble.RandomForestClassifier(1).fit(X, np.c_[y, y]), "several outputs"),
    ],
)
def test_unusable_models_are_refused(models, message):
    with pytest.raises(ValueError, match=message):
        EstimatorPool.from_fitted(models)
