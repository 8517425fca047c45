from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from scipy.stats import multivariate_normal

from pyeoc.pools import RandomSubspaceQDC
from tests.pools.samples import blobs
from tests.reference import densities

# Rows, features, classes and subspace size: full rank, low rank, mixed, and many classes.
SHAPES = [(90, 7, 3, 5), (40, 70, 5, 45), (120, 30, 8, 22), (60, 3, 2, 1), (150, 5, 40, 4)]


def reference_member(pool, X, weights, columns):
    return partial(
        densities.qdc,
        n_classes=len(pool.classes_),
        regularization=pool.regularization,
        variances=densities.variances(X[:, columns], weights),
    )


def some_weights(n_samples):
    return np.random.default_rng(1).choice([0, 0.5, 1, 3], n_samples)


@pytest.mark.parametrize("shape", [*SHAPES, (9000, 6, 2, 5), (700, 200, 2, 150)])
@pytest.mark.parametrize("n_members", [1, 4])
def test_members_match_the_definition(isa, shape, n_members):
    X, y = blobs(*shape[:3])
    queries, weights = blobs(77, shape[1], 2, seed=1)[0], some_weights(len(y))
    pool = RandomSubspaceQDC(n_members, shape[3], regularization=0.3, random_state=0)
    found = pool.fit(X, y, weights).predict_members_proba(queries)
    for member, columns in enumerate(pool.estimators_features_):
        reference = reference_member(pool, X, weights, columns)
        expected = reference(X[:, columns], y, weights, queries[:, columns])
        assert_allclose(found[:, member], expected, atol=1e-9)


@pytest.mark.parametrize("shape", SHAPES[:4])
@pytest.mark.parametrize("grouping", ["rows", "copies", "pairs", "thirds", "classes", "uneven"])
def test_leaving_out_equals_refitting(shape, grouping):
    X, y = blobs(*shape[:3])
    rows, weights = np.arange(len(y)), some_weights(len(y))
    if grouping == "copies":
        X, y = X[rows // 3], y[rows // 3]
    groups = {
        "rows": rows,
        "copies": rows // 3,
        "pairs": rows // 2,
        "thirds": rows % 3,
        "classes": y,
        "uneven": np.maximum(rows // 2, len(y) // 4),
    }[grouping]
    pool = RandomSubspaceQDC(2, shape[3], regularization=0.3, random_state=0)
    found = pool.fit_predict_members_proba(X, y, groups, weights)
    for member, columns in enumerate(pool.estimators_features_):
        reference = reference_member(pool, X, weights, columns)
        expected = densities.leave_groups_out(reference, X[:, columns], y, weights, groups)
        assert_allclose(found[:, member], expected, atol=1e-8)


def test_slight_regularization_gives_the_textbook_classifier():
    X, y = blobs(400, 4, 3)
    pool = RandomSubspaceQDC(1, 4, regularization=1e-6).fit(X, y)
    scores = [
        multivariate_normal(X[y == c].mean(0), np.cov(X[y == c].T, bias=True)).logpdf(X)
        + np.log(np.mean(y == c))
        for c in range(3)
    ]
    assert_allclose(pool.predict_proba(X), softmax(scores, axis=0).T, atol=1e-6)


def test_units_offsets_and_constant_columns_change_nothing():
    X, y = blobs(80, 4, 3)
    moved = np.c_[X * [1e200, 1e-200, 1, 1e6] + [0, 0, 1e4, 0], np.full(80, 0.1)]
    plain = RandomSubspaceQDC(1, 1.0).fit_predict_members_proba(X, y)
    assert_allclose(RandomSubspaceQDC(1, 1.0).fit_predict_members_proba(moved, y), plain, atol=1e-9)


def test_a_member_with_only_constant_columns_gives_the_priors():
    pool = RandomSubspaceQDC(1, 1.0)
    left_out = pool.fit_predict_members_proba(np.ones((4, 2)), [0, 1, 1, 1])
    assert_allclose(left_out[:2, 0], [[0, 1], [1 / 3, 2 / 3]])
    assert_allclose(pool.predict_proba([[5, 1]]), [[0.25, 0.75]])


def test_repeated_columns_and_distant_queries_give_probabilities():
    X, y = blobs(60, 2, 3)
    pool = RandomSubspaceQDC(1, 1.0, regularization=1e-6).fit(np.tile(X, 3), y)
    assert_allclose(pool.predict_proba(np.full((2, 6), [[1e300], [-1e30]])).sum(axis=1), 1)


def test_identical_classes_tie_on_the_first(isa):
    X = np.tile(blobs(20, 3, 1)[0], (2, 1))
    pool = RandomSubspaceQDC(3, 2, random_state=0).fit(X, np.repeat(["b", "a"], 20))
    assert_array_equal(pool.predict_members(X), "a")
    assert_array_equal(pool.predict_proba(X), 0.5)


@pytest.mark.parametrize("regularization", [0, -1, np.nan, "auto"])
def test_bad_regularization_is_refused(regularization):
    with pytest.raises(ValueError, match="regularization"):
        RandomSubspaceQDC(regularization=regularization).fit(*blobs(20, 3, 2))
