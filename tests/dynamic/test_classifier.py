import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.base import clone
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import TruncatedSVD
from sklearn.ensemble import BaggingClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

import pyeoc
from pyeoc.dynamic import METHODS, DynamicEnsembleClassifier, get_method
from pyeoc.dynamic.features import ScaledFeatures
from pyeoc.pools import EstimatorPool, ForestPool, RandomSubspaceKNN
from tests.support import LABEL_KINDS, assert_sklearn_compliant, random_votes

WINE, CULTIVARS = load_wine(return_X_y=True)


def small(**parameters):
    return DynamicEnsembleClassifier(RandomSubspaceKNN(9, 3, 3), random_state=0, **parameters)


def messy_frame(n=240):
    rng = np.random.default_rng(0)
    colour, size = rng.choice(["red", "green", "blue"], n), rng.normal(size=n)
    y = np.where((colour == "red") ^ (size > 0), "yes", "no")
    frame = pd.DataFrame({"colour": colour, "size": size * 1e6, "noise": rng.normal(size=n)})
    frame.loc[::11, "noise"], frame.loc[::29, "colour"] = np.nan, None
    return frame, y


@pytest.mark.parametrize(
    "model",
    [
        DynamicEnsembleClassifier(),
        DynamicEnsembleClassifier(ForestPool(3), "meta_des", 3, "raw", voting="soft"),
    ],
    ids=["default", "meta_des"],
)
def test_estimator_checks(model):
    assert_sklearn_compliant(model)


def test_local_experts_beat_every_member_and_their_vote():
    rng = np.random.default_rng(0)
    X, y = rng.uniform(0, 3, (900, 1)), rng.integers(0, 2, 900)
    votes = np.where(X.astype(int) == np.arange(3), y[:, None], 1 - y[:, None])
    model = DynamicEnsembleClassifier("precomputed").fit(X[:600], y[:600], outputs=votes[:600])
    assert (model.predict(X[600:], outputs=votes[600:]) == y[600:]).mean() > 0.97


def test_the_default_is_accurate_on_digits():
    X, y = load_digits(return_X_y=True)
    assert (
        DynamicEnsembleClassifier(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.97
    )


@pytest.mark.parametrize("method", ["knora_u", "knop"])
def test_a_frame_with_text_and_gaps(method):
    frame, y = messy_frame()
    model = DynamicEnsembleClassifier(method=method, random_state=0).fit(frame[:180], y[:180])
    assert model.score(frame[180:], y[180:]) > 0.8
    assert model.feature_names_in_.tolist() == ["colour", "size", "noise"]
    unseen = pd.DataFrame({"noise": [1e300], "size": [np.nan], "colour": ["mauve"]})
    assert_allclose(model.predict_proba(unseen).sum(), 1)


def test_transformers_may_be_set_to_return_frames():
    frame, y = messy_frame(60)
    model = DynamicEnsembleClassifier(random_state=0)
    expected = model.fit(frame, y).predict_proba(frame)
    with config_context(transform_output="pandas"):
        assert_array_equal(model.fit(frame, y).predict_proba(frame), expected)


def test_scaled_features_are_standard_scores_in_any_unit():
    expected = StandardScaler().fit_transform(WINE)
    for unit in (1, 1e-200, 1e200):
        assert_allclose(ScaledFeatures().fit_transform(WINE * unit), expected, atol=1e-12)


def test_scaled_features_mark_gaps_and_levels():
    frame = pd.DataFrame({"a": [0.5, np.nan, 2.5, np.nan], "b": ["x", "y", "x", "x"]})
    expected = [[-1, 0, 1, 0], [0, 1, 0, 1], [1, 0, 1, 0], [0, 1, 1, 0]]
    assert_allclose(ScaledFeatures().fit_transform(frame), expected)


def test_the_region_is_scaled_unless_told_otherwise():
    found = [
        small(region=region).fit(WINE[::2], CULTIVARS[::2]).explain(WINE[1::2]).neighbors
        for region in ("scaled", StandardScaler(), "raw")
    ]
    assert_array_equal(found[0], found[1])
    assert not np.array_equal(found[0], found[2])


def test_competence_is_out_of_sample_with_groups_and_copies_left_out():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(100, 6)).repeat(3, axis=0), rng.integers(0, 2, 100).repeat(3)
    near, groups = X + rng.normal(size=X.shape) / 10, np.arange(300) // 3
    assert small(dependence="none").fit(near, y).competence_set_.hits.mean() > 0.7
    assert small(dependence="none").fit(near, y, groups).competence_set_.hits.mean() < 0.6
    copied = small().fit(X, y)
    assert copied.competence_set_.hits.shape == (300, 9)
    assert copied.competence_set_.hits.mean() < 0.6
    assert copied.dependence_


def test_interpolated_rows_are_not_neighbours():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(340, 5)), np.repeat([0, 1], [300, 40])
    rare = X[300:]
    nearest = np.linalg.norm(rare[:, None] - rare, axis=2).argsort(axis=1)
    first = rng.integers(0, 40, 260)
    second = nearest[first, rng.integers(1, 6, 260)]
    made = rare[first] + rng.random((260, 1)) * (rare[second] - rare[first])
    model = small().fit(np.vstack([made, X]), np.r_[np.ones(260, int), y])
    assert [rows[0] for rows in model.explain(X[:5]).neighbors] == list(range(260, 265))
    assert len(model.competence_set_.target) < 400

    rows, pool = np.vstack([made, X]), EstimatorPool([SVC(kernel="precomputed")])
    model = DynamicEnsembleClassifier(pool, "knop").fit(rows @ rows.T, np.r_[np.ones(260, int), y])
    assert model.predict(X @ rows.T).shape == y.shape


@pytest.mark.parametrize("method", ["knora_e", "knop", "meta_des", "rrc"])
def test_fitted_members_equal_their_precomputed_outputs(method):
    bagging = BaggingClassifier(max_features=0.5, random_state=0).fit(WINE[::3], CULTIVARS[::3])
    pool = EstimatorPool.from_fitted(bagging)
    X, y, queries = WINE[1::3], CULTIVARS[1::3], WINE[2::3]
    direct = clone(DynamicEnsembleClassifier(pool, method, voting="soft")).fit(X, y)
    given = DynamicEnsembleClassifier("precomputed", method, voting="soft")
    given.fit(X, y, outputs=pool.predict_members_proba(X))
    outputs = pool.predict_members_proba(queries)
    assert_allclose(direct.predict_proba(queries), given.predict_proba(queries, outputs=outputs))


def test_precomputed_frames_are_matched_by_ids_and_names():
    votes, y = random_votes(80, 4, 3)
    ids = [f"row {i}" for i in range(80)]
    X, frame = pd.DataFrame(WINE[:80], ids), pd.DataFrame(votes, ids, list("abcd"))
    model = DynamicEnsembleClassifier("precomputed")
    expected = model.fit(WINE[:80], y, outputs=votes).predict_proba(WINE[:80], outputs=votes)
    model.fit(X, pd.Series(y, ids).sort_index(), outputs=frame[::-1])
    assert_array_equal(model.predict_proba(X, outputs=frame[list("dcba")].sort_index()), expected)


@pytest.mark.parametrize("method", ["knop", "knora_u"])
def test_texts(method):
    rng = np.random.default_rng(0)
    y = np.arange(90) % 2
    texts = [" ".join(f"w{word}" for word in rng.integers(0, 20, 9) + 12 * label) for label in y]
    member = make_pipeline(CountVectorizer(), MultinomialNB())
    pool = EstimatorPool([member, clone(member).set_params(multinomialnb__alpha=5)])
    region = make_pipeline(CountVectorizer(), TruncatedSVD()) if method == "knora_u" else "scaled"
    model = DynamicEnsembleClassifier(pool, method, region=region, random_state=0)
    assert model.fit(texts[:60], y[:60]).score(texts[60:], y[60:]) > 0.9


@pytest.mark.parametrize("kind", LABEL_KINDS)
def test_labels_of_any_kind(kind):
    relabel = LABEL_KINDS[kind]
    expected = small().fit(WINE[::2], CULTIVARS[::2]).predict(WINE[1::2])
    model = small().fit(WINE[::2], relabel(CULTIVARS[::2]))
    assert_array_equal(model.predict(WINE[1::2]), relabel(expected))


@pytest.mark.parametrize("method", ["knora_u", "meta_des", "des_clustering", "rrc"])
def test_tiny_and_degenerate_data(method):
    for X, y in [([[0.0], [1.0]], [0, 1]), (np.ones((9, 2)), [0] * 8 + [1])]:
        probabilities = DynamicEnsembleClassifier(method=method).fit(X, y).predict_proba(X)
        assert_allclose(probabilities.sum(axis=1), 1)


def test_the_explanation_as_a_frame():
    model = small(frienemy_pruning=True).fit(WINE[::2], CULTIVARS[::2])
    explanation = model.explain(WINE[1::2])
    frame = explanation.to_frame()
    row = frame.loc[40]
    assert row.index.tolist() == model.member_names_
    assert_allclose(
        row.local_accuracy, model.competence_set_.hits[explanation.neighbors[40]].mean(0)
    )
    assert frame.pruned.any()
    assert not (frame.pruned & frame.selected).any()
    totals = frame.pivot_table("weight", "row", "vote", "sum", fill_value=0)
    assert_allclose(totals, model.predict_proba(WINE[1::2]))


@pytest.mark.parametrize("method", METHODS)
def test_saving_and_pickling(method, tmp_path):
    frame, y = messy_frame(60)
    pool = "auto" if method in ("knop", "ola") else "precomputed"
    given = {"outputs": np.c_[y, np.roll(y, 1), np.roll(y, 2)]} if pool == "precomputed" else {}
    model = DynamicEnsembleClassifier(pool, get_method(method)).fit(frame, y, **given)
    expected = model.predict_proba(frame, **given)
    pyeoc.save(model, tmp_path / "model.pyeoc")
    for loaded in (pyeoc.load(tmp_path / "model.pyeoc"), pickle.loads(pickle.dumps(model))):
        assert_array_equal(loaded.predict_proba(frame, **given), expected)


def test_a_search_reaches_the_parts():
    grid = {"method__choice__fraction": [0.2], "pool__n_estimators": [10]}
    best = GridSearchCV(small(method=get_method("des_mi")), grid, cv=2).fit(WINE, CULTIVARS)
    assert (best.best_estimator_.explain(WINE).selected.sum(axis=1) == 2).all()


@pytest.mark.parametrize(("method", "k"), [("knora_u", 50), ("exponential", None)])
def test_memory_does_not_grow_with_queries_times_neighbours(method, k):
    votes, y = random_votes(20_000, 60, 3)
    X = np.random.default_rng(0).normal(size=(20_000, 2))
    model = DynamicEnsembleClassifier("precomputed", method, k)
    model.fit(X[:1000], y[:1000], outputs=votes[:1000])
    tracemalloc.start()
    model.predict(X, outputs=votes)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 40e6


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"method": "knora"}, "valid names are: knora_e, knora_u"),
        ({"n_neighbors": 0}, "n_neighbors must be an integer"),
        ({"method": "knop", "n_neighbors": None}, "n_neighbors must be an integer"),
        ({"region": "sphere"}, "Unknown region"),
        ({"mode": "both"}, "Unknown mode"),
        ({"voting": "loud"}, "Unknown voting"),
        ({"pool": "trees"}, "Unknown pool"),
        ({"pool": "precomputed"}, "must be passed as outputs="),
        ({"classes": [0, 1, 2]}, "Give it to your pool"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        small().set_params(**parameters).fit(WINE, CULTIVARS)


def test_outputs_must_match_the_rows():
    votes, y = random_votes(len(WINE), 3, 3)
    model = DynamicEnsembleClassifier("precomputed").fit(WINE, y, outputs=votes)
    with pytest.raises(ValueError, match="X has 5 rows, but outputs has 6"):
        model.predict(WINE[:5], outputs=votes[:6])
    with pytest.raises(ValueError, match="only then"):
        small().fit(WINE, y, outputs=votes)
