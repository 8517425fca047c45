import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.frozen import FrozenEstimator
from sklearn.linear_model import LinearRegression, LogisticRegression, RidgeClassifier
from sklearn.model_selection import (
    GroupKFold,
    KFold,
    ShuffleSplit,
    StratifiedKFold,
    cross_val_predict,
)
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from pyeoc.pools import EstimatorPool
from tests.pools.samples import blobs
from tests.support import LABEL_KINDS, assert_sklearn_compliant

X, y = blobs(120, 6, 3)
MODELS = {"bayes": GaussianNB(), "tree": DecisionTreeClassifier(max_depth=3, random_state=0)}


@pytest.mark.parametrize(
    "estimators",
    [[LogisticRegression(solver="newton-cg", tol=1e-10)], DecisionTreeClassifier(random_state=0)],
)
def test_scikit_learn_checks(estimators):
    assert_sklearn_compliant(EstimatorPool(estimators))


@pytest.mark.parametrize(
    ("cv", "groups"),
    [
        (StratifiedKFold(5), None),
        (KFold(3, shuffle=True, random_state=0), None),
        (GroupKFold(3), np.arange(120) % 7),
    ],
)
def test_out_of_fold_outputs_are_those_of_cross_validation(cv, groups):
    pool = EstimatorPool(MODELS, cv)
    votes = pool.fit_predict_members(X, y, groups)
    probabilities = pool.fit_predict_members_proba(X, y, groups)
    assert pool.member_names_ == ["bayes", "tree"]
    for i, model in enumerate(MODELS.values()):
        assert_array_equal(votes[:, i], cross_val_predict(model, X, y, groups=groups, cv=cv))
        expected = cross_val_predict(model, X, y, groups=groups, cv=cv, method="predict_proba")
        assert_allclose(probabilities[:, i], expected)
        assert_array_equal(pool.predict_members(X)[:, i], model.fit(X, y).predict(X))


@pytest.mark.parametrize("n_groups", [100, 300])
@pytest.mark.parametrize("cv", [5, KFold(4), "rows"])
def test_no_fold_sees_a_copy_from_the_same_group(n_groups, cv):
    rng = np.random.default_rng(0)
    groups = rng.permutation(np.arange(2 * n_groups) // 2)
    rows, noise = rng.normal(size=(n_groups, 3))[groups], rng.integers(2, size=n_groups)[groups]
    pool = EstimatorPool(
        KNeighborsClassifier(1), list(KFold(4).split(rows)) if cv == "rows" else cv
    )
    assert np.mean(pool.fit_predict_members(rows, noise)[:, 0] == noise) > 0.8
    assert np.mean(pool.fit_predict_members(rows, noise, groups)[:, 0] == noise) < 0.65


@pytest.mark.parametrize("labels", [[0, 1], [0, 0, 0, 0, 0, 0, 1], [0, 1, 2, 2, 1]])
def test_folds_cope_with_tiny_classes(labels):
    pool = EstimatorPool(LogisticRegression())
    left_out = pool.fit_predict_members_proba(X[: len(labels)], labels)[:, 0]
    alone = np.bincount(labels)[labels] == 1
    assert_allclose(left_out.sum(axis=1), 1)
    assert not left_out[alone, np.array(labels)[alone]].any()


def test_a_member_that_cannot_read_text_is_named_with_a_remedy():
    with pytest.raises(ValueError, match="could not convert string") as raised:
        EstimatorPool({"bayes": GaussianNB()}).fit([["male"], ["female"]], [0, 1])
    assert "bayes" in raised.value.__notes__[0] and "TableClassifier" in raised.value.__notes__[1]


def test_a_label_counts_as_probability_one():
    pool = EstimatorPool([RidgeClassifier()]).fit(X, y)
    assert_array_equal(pool.predict_proba(X), np.eye(3)[RidgeClassifier().fit(X, y).predict(X)])


@pytest.mark.parametrize("kind", LABEL_KINDS)
def test_labels_come_back_as_given(kind):
    expected = LABEL_KINDS[kind](EstimatorPool(MODELS).fit_predict_members(X, y))
    assert_array_equal(EstimatorPool(MODELS).fit_predict_members(X, LABEL_KINDS[kind](y)), expected)


@pytest.mark.parametrize("form", [np.asarray, sparse.coo_array, pd.DataFrame, np.ndarray.tolist])
@pytest.mark.parametrize("model", [LogisticRegression(), DecisionTreeClassifier()])
def test_each_member_of_a_random_subspace_gets_its_columns(form, model):
    pool = EstimatorPool(model, 2, n_estimators=4, max_features=2, random_state=0)
    pool.fit_predict_members(form(X), y)
    assert len({tuple(columns) for columns in pool.estimators_features_}) == 4
    for i, columns in enumerate(pool.estimators_features_):
        expected = pool.estimators_[i].predict_proba(X[:, columns] + 0.1)
        assert_allclose(pool.predict_members_proba(form(X + 0.1))[:, i], expected)


def test_members_draw_their_own_rows_and_seeds():
    pool = EstimatorPool(
        ExtraTreeClassifier(random_state=1), n_estimators=5, max_samples=0.5, bootstrap=True
    )
    trees = pool.fit(X, y).estimators_
    assert {tree.tree_.n_node_samples[0] for tree in trees} == {60}
    assert len({tree.random_state for tree in trees}) == 5


def test_a_seed_fixes_the_result_whatever_the_jobs():
    def run(n_jobs):
        members = [ExtraTreeClassifier(), GaussianNB()]
        pool = EstimatorPool(members, 2, bootstrap=True, n_jobs=n_jobs, random_state=3)
        return np.r_[pool.fit_predict_members_proba(X, y), pool.predict_members_proba(X)]

    assert_array_equal(run(1), run(2))


def test_pipelines_get_frames_and_texts():
    frame = pd.DataFrame({"colour": np.array(["r", "g", "b"])[y], "size": X[:, 0]})
    by_name = make_column_transformer((OneHotEncoder(), ["colour"]))
    pool = EstimatorPool([make_pipeline(by_name, LogisticRegression())])
    assert_array_equal(pool.fit_predict_members(frame, y)[:, 0], y)
    assert_array_equal(pool.predict(frame), y)

    texts = [f"about topic{label}" for label in y]
    pool = EstimatorPool([make_pipeline(CountVectorizer(), MultinomialNB(fit_prior=False))])
    assert_array_equal(pool.fit_predict_members(texts, y)[:, 0], y)
    assert_array_equal(pool.predict(texts), y)


def test_sample_weights_are_used_or_refused():
    pool = EstimatorPool([make_pipeline(StandardScaler(), LogisticRegression())])
    assert (pool.fit_predict_members(X, y, sample_weight=np.where(y == 2, 1, 1e-6)) == 2).all()
    with pytest.raises(ValueError, match=r"kneighborsclassifier .* no sample_weight"):
        EstimatorPool([KNeighborsClassifier()]).fit(X, y, np.ones(120))


def test_sample_weights_follow_metadata_routing():
    with config_context(enable_metadata_routing=True):
        pool = EstimatorPool(
            [make_pipeline(LogisticRegression().set_fit_request(sample_weight=True))]
        )
        assert (pool.fit(X, y, np.where(y == 2, 1, 1e-6)).predict(X) == 2).all()


def test_improper_probabilities_name_the_member():
    class Negative(GaussianNB):
        def predict_proba(self, X):
            return -super().predict_proba(X)

    with pytest.raises(ValueError, match="member odd"):
        EstimatorPool({"fine": GaussianNB(), "odd": Negative()}).fit_predict_members_proba(X, y)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"estimators": []}, "at least one"),
        ({"estimators": [LinearRegression()]}, "not a classifier"),
        ({"estimators": [GaussianNB]}, "not a classifier"),
        ({"estimators": [("a", GaussianNB()), ("a", GaussianNB())]}, "must differ"),
        ({"estimators": [FrozenEstimator(GaussianNB().fit(X, y))]}, "from_fitted"),
        ({"cv": 1}, "cv"),
        ({"cv": ShuffleSplit(3)}, "exactly one test fold"),
        ({"max_features": 7}, "max_features"),
        ({"max_samples": 0.0}, "max_samples"),
        ({"n_estimators": 0}, "n_estimators"),
    ],
)
def test_bad_settings_are_refused(settings, message):
    with pytest.raises(ValueError, match=message):
        EstimatorPool(MODELS).set_params(**settings).fit_predict_members(X, y)
