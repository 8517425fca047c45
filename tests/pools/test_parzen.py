from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyeoc.pools import RandomSubspaceParzen
from tests.pools.samples import blobs
from tests.reference import densities

TOLERANCE = 1e-4

DISTORTIONS = {
    "plain": lambda X: X,
    "offset_float32": lambda X: (X + 1e4).astype(np.float32),
    "one_huge_feature": lambda X: X * np.r_[1e6, np.ones(X.shape[1] - 1)],
    "outlier": lambda X: np.r_[X[:1] + 1e30, X[1:]],
    "distant_clusters": lambda X: X + 1e5 * (np.arange(len(X)) % 2)[:, None],
    "tight_clusters": lambda X: X + 12 * (np.arange(len(X)) % 3)[:, None],
    "constant_column": lambda X: np.c_[X[:, 1:], np.ones(len(X))],
    "all_equal": np.ones_like,
    "integers": np.round,
    "tiny": lambda X: X * 1e-30,
    "huge": lambda X: X * 1e100,
    "heavy_tails": lambda X: X**7,
}


def assert_matches_definition(pool, X, y, weights, queries):
    found = pool.fit(X, y, weights).predict_members_proba(queries)
    X, queries = X.astype(float), queries.astype(float)
    for member, columns in enumerate(pool.estimators_features_):
        expected = densities.parzen(
            X[:, columns], y, weights, queries[:, columns], y.max() + 1, pool.bandwidths_[member]
        )
        assert_allclose(found[:, member], expected, atol=TOLERANCE)


@pytest.mark.parametrize("distortion", DISTORTIONS)
@pytest.mark.parametrize("size", [4, 24])
def test_members_match_the_definition_on_hard_features(isa, distortion, size):
    X, y = blobs(650, size + 1, 4)
    X = DISTORTIONS[distortion](X)
    pool = RandomSubspaceParzen(2, size, n_probes=50, random_state=0)
    assert_matches_definition(pool, X[:600], y[:600], np.ones(600), X[565:])


@pytest.mark.parametrize("shape", [(3, 1, 2), (64, 2, 3), (1100, 6, 300), (200, 150, 3)])
@pytest.mark.parametrize("bandwidth", [1e-3, 0.1, 0.7, 50])
def test_members_match_the_definition_on_any_shape(isa, shape, bandwidth):
    X, y = blobs(*shape)
    weights = np.resize([1, 0.25, 0, 7], len(y))
    pool = RandomSubspaceParzen(1, 1.0, bandwidth=bandwidth)
    assert_matches_definition(pool, X, y, weights, blobs(37, shape[1], 2, seed=1)[0])


def test_weights_beyond_float32_still_count():
    X, y = blobs(50, 2, 2)
    weights = np.r_[1, np.full(49, 1e-60)]
    assert_matches_definition(RandomSubspaceParzen(1, 2, bandwidth=0.05), X, y, weights, X)


@pytest.mark.parametrize(("n_samples", "n_groups"), [(40, 40), (600, 7)])
def test_leaving_out_equals_refitting(isa, n_samples, n_groups):
    X, y = blobs(n_samples, 4, 3)
    X[1] = X[0]
    groups, weights = np.arange(n_samples) % n_groups, np.resize([1.0, 2, 0], n_samples)
    pool = RandomSubspaceParzen(1, 1.0)
    found = pool.fit_predict_members_proba(X, y, groups, weights)
    member = partial(densities.parzen, n_classes=3, bandwidth=pool.bandwidths_[0])
    expected = densities.leave_groups_out(member, X, y, weights, groups)
    assert_allclose(found[:, 0], expected, atol=TOLERANCE)


@pytest.mark.parametrize("n_features", [1, 2, 8, 40])
def test_the_chosen_bandwidth_is_as_good_as_the_best_of_a_fine_grid(n_features):
    X, y = blobs(300, n_features, 3)

    def brier(bandwidth):
        pool = RandomSubspaceParzen(1, 1.0, bandwidth=bandwidth)
        left_out = pool.fit_predict_members_proba(X, y)[:, 0]
        return ((left_out - np.eye(3)[y]) ** 2).sum(axis=1).mean()

    assert brier("loo") <= min(map(brier, np.geomspace(0.01, 10, 40))) + 2e-3


def test_groups_keep_copies_from_shrinking_the_bandwidth():
    X, y = blobs(100, 3, 2)
    pool, twice = RandomSubspaceParzen(1, 1.0), np.tile(np.arange(100), 2)
    single = pool.fit(X, y).bandwidths_[0]
    assert pool.fit(X[twice], y[twice]).bandwidths_[0] < single / 2
    pool.fit_predict_members(X[twice], y[twice], groups=twice)
    assert pool.bandwidths_[0] == pytest.approx(single, rel=0.1)


def test_overflowing_distances_are_refused():
    pool = RandomSubspaceParzen(1, 1.0).fit(*blobs(20, 3, 2))
    with pytest.raises(ValueError, match="overflow"):
        pool.predict(np.full((1, 3), 1e200))


@pytest.mark.parametrize("bad", [{"bandwidth": 0}, {"bandwidth": "scott"}, {"n_probes": 0}])
def test_bad_settings_are_refused(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        RandomSubspaceParzen(**bad).fit(*blobs(20, 3, 2))
