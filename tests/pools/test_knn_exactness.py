"""Neighbours equal brute force, on data chosen to break each shortcut."""

from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.pools import RandomSubspaceKNN
from tests.hard_features import FEATURES, N_QUERIES, N_TRAIN
from tests.reference.fusion import winners
from tests.reference.neighbors import member_probabilities

SUBSPACES = [[0], [0, 1], [0, 2, 4, 6, 7], list(range(1, 14)), list(range(37))]


@cache
def case(name, k, weights, n_classes, group_size):
    rng = np.random.default_rng(len(name) + k)
    X = FEATURES[name](rng, (N_TRAIN + N_QUERIES, 37))
    train, queries = X[:N_TRAIN], X[N_TRAIN:]
    y = rng.permutation(N_TRAIN) % n_classes
    groups = None
    if group_size:
        train, y = train[:200], np.unique(y[:200], return_inverse=True)[1]
        queries, groups = train, rng.permutation(200) // group_size
    expected = [member_probabilities(train, y, queries, s, k, weights, groups) for s in SUBSPACES]
    return train, y, queries, groups, np.stack(expected, axis=1)


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize(
    ("k", "weights", "n_classes"),
    [(1, "uniform", N_TRAIN), (1, "uniform", 3), (5, "uniform", N_TRAIN), (33, "distance", 4)],
)
def test_new_queries(isa, name, k, weights, n_classes):
    train, y, queries, _, expected = case(name, k, weights, n_classes, 0)
    pool = RandomSubspaceKNN(n_neighbors=k, weights=weights, subspaces=SUBSPACES).fit(train, y)
    # Later calls, and single rows, are planned differently and so reach the other engines.
    assert_allclose(pool.predict_members_proba(queries), expected, atol=1e-12)
    assert_array_equal(pool.predict_members(queries[:1]), winners(expected[:1]))
    assert_array_equal(pool.predict_members(queries), winners(expected))
    assert_array_equal(pool.fit(train, y).predict_members(queries[-2:]), winners(expected[-2:]))


@pytest.mark.parametrize("name", FEATURES)
@pytest.mark.parametrize(("k", "group_size"), [(1, 1), (4, 1), (3, 60)])
def test_rows_left_out(isa, name, k, group_size):
    train, y, _, groups, expected = case(name, k, "uniform", 9, group_size)
    pool = RandomSubspaceKNN(n_neighbors=k, subspaces=SUBSPACES)
    given = groups if group_size > 1 else None
    assert_allclose(pool.fit_predict_members_proba(train, y, given), expected, atol=1e-12)
    assert_array_equal(pool.left_out_outputs("votes", given).votes, winners(expected))


@pytest.mark.parametrize("name", ["normal", "unscaled", "heavy_tails", "copies", "tenths"])
@pytest.mark.parametrize("k", [1, 7, 400])
def test_many_rows(isa, name, k):
    rng = np.random.default_rng(k)
    X = FEATURES[name](rng, (15_020, 20))
    train, queries, y = X[20:], X[:20], rng.integers(0, 300, 15_000)
    subspaces = [range(3), range(20)]
    pool = RandomSubspaceKNN(n_neighbors=k, subspaces=subspaces).fit(train, y)
    expected = np.stack([member_probabilities(train, y, queries, s, k) for s in subspaces], axis=1)
    for _ in range(2):
        assert_allclose(pool.predict_members_proba(queries), expected, atol=1e-12)


@pytest.mark.parametrize("name", ["normal", "integers", "far_queries"])
@pytest.mark.parametrize("k", [1, 33])
def test_many_features_in_any_batch(isa, name, k):
    rng = np.random.default_rng(k)
    X = FEATURES[name](rng, (2_500 + N_QUERIES, 150))
    train, queries, y = X[:2_500], X[2_500:], rng.integers(0, 50, 2_500)
    expected = member_probabilities(train, y, queries, range(150), k)
    pool = RandomSubspaceKNN(1, 1.0, k)
    for n_queries in (1, 4, 19, 35, N_QUERIES):
        found = pool.fit(train, y).predict_members_proba(queries[:n_queries])
        assert_allclose(found[:, 0], expected[:n_queries], atol=1e-12)
