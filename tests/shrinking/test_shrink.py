import pickle
import sys
import tracemalloc
from copy import copy

import numpy as np
import pytest
from lightgbm import LGBMClassifier
from scipy import sparse
from scipy.special import softmax
from sklearn.datasets import make_classification
from sklearn.decomposition import PCA
from sklearn.ensemble import (
    AdaBoostClassifier,
    BaggingClassifier,
    GradientBoostingClassifier,
    RandomForestClassifier,
    RandomForestRegressor,
)
from sklearn.exceptions import NotFittedError
from sklearn.metrics import brier_score_loss, log_loss
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MaxAbsScaler
from threadpoolctl import threadpool_limits

import pyeoc
from pyeoc.shrinking import shrink
from pyeoc.shrinking.matching import fit_leaves
from tests.shrinking import models
from tests.shrinking.models import MODELS, mixed_table, with_surprises


@pytest.fixture(scope="module")
def numbers():
    X, y = mixed_table(200)
    return models.without_gaps(X), y


def test_twelve_trees_score_as_the_forest_does():
    X, y = make_classification(3600, 10, n_informative=4, random_state=0)
    forest = RandomForestClassifier(100, random_state=0).fit(X[:600], y[:600])
    first = copy(forest)
    first.estimators_ = forest.estimators_[:12]
    small = shrink(forest, X[:600], y[:600], max_members=12, random_state=0)
    whole, cut, shrunk = (
        brier_score_loss(y[600:], model.predict_proba(X[600:])[:, 1])
        for model in (forest, first, small)
    )
    assert small.n_members_ == len(set(small.members_)) == 12
    # On one table, the ratio varies by about 0.03 with the seeds.
    assert shrunk < 1.05 * whole < 1.12 * whole < cut
    assert len(pickle.dumps(small)) < len(pickle.dumps(forest)) / 30
    on_new_rows = np.mean(small.predict(X[600:]) == forest.predict(X[600:]))
    assert small.agreement_ == pytest.approx(on_new_rows, abs=0.04)


def test_a_quarter_of_a_booster_scores_as_the_whole_does():
    X, y = mixed_table(4000, 3)
    X = models.as_categories(X)
    booster = LGBMClassifier(n_estimators=40, num_leaves=6, n_jobs=1, verbose=-1)
    booster.fit(X[:1000], y[:1000])
    small = shrink(booster, X[:1000], y[:1000], max_members=30, random_state=0)
    whole = log_loss(y[1000:], booster.predict_proba(X[1000:]))
    cut = log_loss(y[1000:], booster.predict_proba(X[1000:], num_iteration=10))
    assert log_loss(y[1000:], small.predict_proba(X[1000:])) < 1.03 * whole < 0.9 * cut


@pytest.mark.parametrize("n_outputs", [1, 3])
def test_refitted_leaves_zero_the_gradient(n_outputs):
    rng = np.random.default_rng(0)
    leaves = (rng.integers(4, size=(3, 500)) + np.c_[[0, 4, 8]]).astype(np.int32)
    every_class = softmax(rng.normal(size=(12, 3))[leaves].sum(axis=0), axis=1)
    targets = every_class[:, :n_outputs].astype(np.float32)
    base, values = fit_leaves(leaves, 12, targets, penalty=3)
    log_odds = base + values[leaves].sum(axis=0)
    found = 1 / (1 + np.exp(-log_odds)) if n_outputs == 1 else softmax(log_odds, axis=1)
    for leaf in range(12):
        pull = (targets - found)[(leaves == leaf).any(axis=0)].sum(axis=0)
        np.testing.assert_allclose(pull, 3 * values[leaf], atol=0.02)


@pytest.mark.parametrize("name", ["forest", "histogram", "lightgbm", "xgboost", "one-hot forest"])
def test_it_pickles_and_saves_without_skops(name, tmp_path, monkeypatch):
    make, form = MODELS[name]
    X, y = mixed_table(200, 3)
    small = shrink(make().fit(form(X), y), form(X), y, max_members=3, random_state=0)
    monkeypatch.setitem(sys.modules, "skops", None)
    monkeypatch.setitem(sys.modules, "skops.io", None)
    pyeoc.save(small, tmp_path / "small.pyeoc")
    new = form(with_surprises(X))
    expected = small.predict_proba(new)
    np.testing.assert_allclose(expected.sum(axis=1), 1)
    for again in (pyeoc.load(tmp_path / "small.pyeoc"), pickle.loads(pickle.dumps(small))):
        np.testing.assert_array_equal(again.predict_proba(new), expected)
    np.testing.assert_array_equal(small.predict_proba(new[:1]), expected[:1])


def test_a_state_with_other_steps_is_refused(numbers):
    small = shrink(models.forest().fit(*numbers), numbers[0], max_members=1)
    small.transformers_ = [3]
    with pytest.raises(ValueError, match="not transformers"):
        small._check_state()


@pytest.mark.parametrize("max_bytes", [12_000, 25_000])
def test_a_budget_of_bytes_is_kept_and_used(max_bytes, tmp_path):
    X, y = mixed_table(300)
    model = models.encoded(models.one_hot(), RandomForestClassifier(40, random_state=0)).fit(X, y)
    small = shrink(model, X, y, max_bytes=max_bytes, random_state=0)
    pyeoc.save(small, tmp_path / "small.pyeoc")
    assert len(pickle.dumps(small)) <= max_bytes
    assert max_bytes - 4000 < (tmp_path / "small.pyeoc").stat().st_size <= max_bytes
    assert shrink(model, X, max_members=1, max_bytes=max_bytes).n_members_ == 1
    with pytest.raises(ValueError, match=r"max_bytes must be at least \d+"):
        shrink(model, X, y, max_bytes=500)


@pytest.mark.parametrize("labels", [["no", "yes"], [3, 11], [False, True], [1.0, 2.0]])
def test_labels_are_the_users(numbers, labels):
    X, y = numbers
    plain, named = (
        shrink(models.forest().fit(X, given), X, given, max_members=2, random_state=0)
        for given in (y, np.array(labels)[y])
    )
    np.testing.assert_array_equal(named.predict(X), np.array(labels)[plain.predict(X)])
    np.testing.assert_array_equal(plain.predict(X), plain.predict_proba(X).argmax(axis=1))


def test_a_seed_fixes_the_result_on_any_threads(numbers):
    X, y = numbers
    forest = models.forest().fit(X, y)
    before, found = pickle.dumps(forest), []
    for threads, seed in [(1, 0), (2, 0), (1, 1)]:
        with threadpool_limits(threads):
            found.append(shrink(forest, X, max_members=3, random_state=seed).predict_proba(X))
    np.testing.assert_allclose(found[0], found[1], atol=1e-5)
    assert np.abs(found[0] - found[2]).max() > 0.01
    assert pickle.dumps(forest) == before


def test_columns_are_found_by_name():
    X, y = mixed_table(200)
    small = shrink(models.encoded(models.ordinal(), models.forest()).fit(X, y), X, max_members=2)
    assert small.feature_names_in_.tolist() == X.columns.tolist()
    np.testing.assert_array_equal(small.predict_proba(X.iloc[:, ::-1]), small.predict_proba(X))
    with pytest.raises(ValueError, match=r"lacks columns.*'age'"):
        small.predict(X.drop(columns="age"))


def test_wide_sparse_rows_are_never_made_dense():
    rng = np.random.default_rng(0)
    words = rng.integers(30, size=(3000, 6)) * 1000
    X = sparse.csr_matrix((np.ones(words.size, np.uint8), words.ravel(), np.arange(3001) * 6))
    X.sum_duplicates()
    y = (words < 4000).any(axis=1)
    bagged = BaggingClassifier(n_estimators=3, random_state=0)
    model = make_pipeline(MaxAbsScaler(), bagged).fit(X[:2000], y[:2000])
    tracemalloc.start()
    small = shrink(model, X[:2000], y[:2000], max_members=2, random_state=0)
    accuracy = small.score(X[2000:], y[2000:])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert accuracy > 0.98 and peak < 2000 * X.shape[1]


def test_kept_steps_and_a_generous_budget(numbers):
    X, y = numbers
    model = make_pipeline(PCA(2), models.forest()).fit(X, y)
    small = shrink(model, X, y, max_members=100, random_state=0)
    assert (small.n_members_, small.n_features_in_) == (8, 3)
    assert np.abs(small.predict_proba(X) - model.predict_proba(X)).mean() < 0.05


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (AdaBoostClassifier(n_estimators=3), "AdaBoostClassifier: it is none of the classifiers"),
        (RandomForestRegressor(2), "it is none of the classifiers"),
        (BaggingClassifier(GaussianNB(), 2), "its members are GaussianNB"),
        (GradientBoostingClassifier(n_estimators=2, init=GaussianNB()), "own probabilities on"),
        (models.lightgbm(objective="multiclassova", num_class=2), "own probabilities on"),
        (models.lightgbm(linear_tree=True), "linear_tree"),
        (models.xgboost(missing=-1), "reads -1 as missing"),
        (models.xgboost(booster="gblinear").set_params(max_depth=None), "no trees"),
    ],
    ids=lambda value: type(value).__name__,
)
def test_other_models_are_refused(numbers, model, message):
    X, y = numbers
    with pytest.raises(ValueError, match=message):
        shrink(model.fit(X, y), X, y, max_members=2)


def test_bad_arguments_are_refused(numbers):
    X, y = numbers
    forest = models.forest().fit(X, y)
    with pytest.raises(NotFittedError):
        shrink(models.forest(), X, y, max_members=2)
    for arguments, budget, message in [
        ((forest, X, y), {}, "needs a budget"),
        ((forest, X, y), {"max_members": 0}, "max_members must be an integer of at least 1"),
        ((forest, X[:, :2], y), {"max_members": 2}, "X has 2 features"),
        ((forest, X, y[:5]), {"max_members": 2}, "Inconsistent numbers of samples"),
        ((forest, X, y + 5), {"max_members": 2}, "class"),
        ((models.forest().fit(X, np.c_[y, y]), X), {"max_members": 2}, "several labels"),
        ((models.forest().fit(X, 0 * y), X), {"max_members": 2}, "only one class"),
    ]:
        with pytest.raises(ValueError, match=message):
            shrink(*arguments, **budget)
    with pytest.raises(TypeError, match="cannot be fitted again"):
        shrink(forest, X, max_members=1).fit(X, y)
