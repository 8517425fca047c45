"""Each method against its slow reference."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import LogisticRegression

from pyeoc import _core
from pyeoc.dynamic import (
    METHODS,
    Above,
    Best,
    DynamicEnsembleClassifier,
    LocalAccuracy,
    MetaClassifier,
    Method,
    Potential,
    Region,
    get_method,
)
from tests.reference.dynamic import Reference

N_TRAIN, N_QUERIES = 60, 16


@cache
def case(kind, n_classes=3, n_members=11):
    """Members that are each good on one side of a plane. Some queries repeat a training row."""
    rng = np.random.default_rng(n_classes)
    n = N_TRAIN + N_QUERIES
    X, y = rng.normal(size=(n, 3)), rng.permutation(n) % n_classes
    X[-2:] = X[:2]
    good = X @ rng.normal(size=(3, n_members)) > 0
    scores = rng.normal(size=(n, n_members, n_classes))
    scores[np.arange(n), :, y] += 2 * good
    P = np.exp(scores) / np.exp(scores).sum(axis=2, keepdims=True)
    certain = {"soft": 0, "certain": n, "certain_in_training": N_TRAIN + 3}[kind]
    P[:certain] = np.eye(n_classes)[P[:certain].argmax(axis=2)]
    return X[:N_TRAIN], P[:N_TRAIN], y[:N_TRAIN], X[N_TRAIN:], P[N_TRAIN:]


def check(name, data, k=7, groups=None, mode=None, voting="hard", prune=False):
    X, P, y, queries, outputs = data
    model = DynamicEnsembleClassifier(
        "precomputed", name, k, "raw", mode=mode, voting=voting, frienemy_pruning=prune
    )
    model.set_params(random_state=0).fit(X, y, groups, outputs=P)
    centers = model.method_.region_.centers_.training_rows_ if name == "des_clustering" else None
    reference = Reference(name, X, P, y, k, groups, centers)
    competence, weights = np.stack(
        [reference.decide(x, p, mode, prune) for x, p in zip(queries, outputs, strict=True)], axis=1
    )
    found = model.explain(queries, outputs=outputs)
    tolerance = 1e-6 if name == "rrc" else 1e-10
    assert_allclose(found.competence, competence, atol=tolerance)
    assert_allclose(found.weights, weights, atol=tolerance)
    counted = outputs if voting == "soft" else np.eye(P.shape[2])[outputs.argmax(axis=2)]
    expected = (weights[:, :, None] * counted).sum(axis=1)
    assert_allclose(model.predict_proba(queries, outputs=outputs), expected, atol=tolerance)
    assert_array_equal(found.predictions, model.predict(queries, outputs=outputs))
    for i in (0, 1):
        assert found.neighbors[i].tolist() == reference.region(queries[i], outputs[i])[0] or not k


def test_there_are_twenty_methods():
    assert len(METHODS) == 20


@pytest.mark.parametrize("name", METHODS)
@pytest.mark.parametrize(("kind", "n_classes", "k"), [("soft", 3, 7), ("certain", 2, 4)])
def test_each_method(name, kind, n_classes, k):
    check(name, case(kind, n_classes), k)


@pytest.mark.parametrize("name", METHODS)
def test_frienemy_pruning_with_soft_voting(name):
    check(name, case("soft", 4), 3, voting="soft", prune=True)


@pytest.mark.parametrize("name", ["knora_e", "des_p", "des_knn", "minimum_difference", "ola"])
@pytest.mark.parametrize("mode", ["weighting", "hybrid"])
def test_modes(name, mode):
    check(name, case("soft"), mode=mode)
    check(name, case("certain"), 2, mode=mode, prune=True)


@pytest.mark.parametrize(
    "name", sorted(set(METHODS) - {"knop", "meta_des", "mla", "a_priori", "a_posteriori"})
)
def test_all_rows_as_the_region(name):
    check(name, case("soft"), None)


@pytest.mark.parametrize("name", ["knop", "meta_des"])
def test_certain_training_profiles_with_soft_queries(name):
    check(name, case("certain_in_training"))


@pytest.mark.parametrize("kind", ["soft", "certain"])
def test_meta_training_leaves_groups_out(kind):
    check("meta_des", case(kind), groups=np.arange(N_TRAIN) // 10)


@pytest.mark.parametrize("name", METHODS)
def test_answers_do_not_depend_on_the_batch(name, monkeypatch):
    X, P, y, queries, outputs = case("certain_in_training")
    model = DynamicEnsembleClassifier("precomputed", name, random_state=0).fit(X, y, outputs=P)
    whole = model.predict_proba(queries, outputs=outputs)
    monkeypatch.setattr("pyeoc.dynamic.classifier._VALUES_PER_CALL", 1)
    assert_array_equal(model.predict_proba(queries, outputs=outputs), whole)


@pytest.mark.parametrize(("n_rows", "n_members", "k"), [(1, 1, 1), (63, 3, 63), (200, 300, 9)])
def test_the_search_of_votes(isa, n_rows, n_members, k):
    rng = np.random.default_rng(k)
    codes = np.array([0, 1, 256, 65_534], np.uint16)
    votes, queries = (rng.choice(codes, (n, n_members)) for n in (n_rows, 10))
    different = (queries[:, None] != votes).sum(axis=2)
    expected = different.argsort(axis=1, kind="stable")[:, :k]
    distances, rows = _core.VoteSearch(votes).find(queries, k, None)
    assert_array_equal(rows, expected)
    assert_array_equal(distances, np.take_along_axis(different, expected, axis=1))


def test_far_queries_keep_their_nearest_rows_potential():
    X, P, y, queries, outputs = case("soft")
    answers = [
        DynamicEnsembleClassifier("precomputed", "exponential", k, "raw")
        .fit(1e3 * X, y, outputs=P)
        .explain(1e3 * queries, outputs=outputs)
        .competence
        for k in (1, 7, None)
    ]
    assert_allclose(answers[1:], [answers[0]] * 2, atol=1e-12)


def test_large_classes_do_not_underflow_the_imbalance_weights():
    y = np.repeat([0, 1], [2000, 1000])
    X = np.r_[np.arange(2000), np.arange(1000) * 2 + 0.5][:, None]
    votes = np.tile([0, 1], (3000, 1))
    model = DynamicEnsembleClassifier("precomputed", "des_mi").fit(X, y, outputs=votes)
    assert_allclose(model.explain([[50]], outputs=[[0, 1]]).competence, [[0, 1]])


def test_the_signed_divergence_is_zero_for_a_guess():
    P = np.array([[[0.5, 0.5], [1, 0], [0, 1]]] * 2)
    method = Method(Potential("signed_divergence"), Above(0))
    model = DynamicEnsembleClassifier("precomputed", method).fit([[0], [1]], [0, 1], outputs=P)
    assert_allclose(model.method_.competence_.sources_, [[0, 1, -1], [0, -1, 1]], atol=1e-12)


def test_another_meta_classifier_tells_right_members_from_wrong():
    X, P, y, _, _ = case("soft")
    method = Method(MetaClassifier(estimator=LogisticRegression(), max_consensus=0.9), Above(0.5))
    model = DynamicEnsembleClassifier("precomputed", method).fit(X, y, outputs=P)
    competence, hits = model.explain(X, outputs=P).competence, model.competence_set_.hits
    assert competence[hits].mean() > competence[~hits].mean() + 0.1


def test_a_method_of_plain_functions_equals_the_published_one():
    X, P, y, queries, outputs = case("soft")
    own = Method(lambda region: region.hits.sum(axis=1), lambda c, _: c > 0, mode="hybrid")
    models = [DynamicEnsembleClassifier("precomputed", m) for m in (own, "knora_u")]
    assert_allclose(
        *(m.fit(X, y, outputs=P).predict_proba(queries, outputs=outputs) for m in models)
    )


def test_a_region_of_ones_own():
    def everywhere(reference, queries):
        yield slice(None), Region(reference, queries, np.arange(len(reference.target))[None])

    X, P, y, queries, outputs = case("soft")
    method = Method(LocalAccuracy(), Best(), everywhere)
    model = DynamicEnsembleClassifier("precomputed", method).fit(X, y, outputs=P)
    best = (P.argmax(axis=2) == y[:, None]).sum(axis=0).argmax()
    assert_array_equal(model.predict(queries, outputs=outputs), outputs[:, best].argmax(axis=1))


@pytest.mark.parametrize(
    ("method", "message"),
    [
        (Method(lambda region: region.hits), "competence must return shape"),
        (Method(lambda region: region.votes * np.nan), "NaN or infinity"),
        (Method(lambda region: region.votes, lambda c, _: c.argmax(1)), "choice must return"),
        (Method("accuracy"), "competence must be a function"),
        (get_method("des_knn").set_params(choice__diverse_fraction=0.9), "between 0 and 0.5"),
        (get_method("des_p").set_params(choice__threshold="luck"), "threshold"),
    ],
)
def test_faulty_parts_are_named(method, message):
    X, P, y, _, _ = case("soft")
    model = DynamicEnsembleClassifier("precomputed", method)
    with pytest.raises(ValueError, match=message):
        model.fit(X, y, outputs=P).predict(X, outputs=P)
