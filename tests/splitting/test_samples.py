import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.splitting import sample_rows


@pytest.mark.parametrize("seed", range(4))
def test_a_rare_class_is_kept_whole_and_weighted_back(seed):
    codes = np.random.default_rng(seed).permutation(np.repeat([0, 1], [99_970, 30]))
    rows, weights = sample_rows(codes, 4000, np.random.RandomState(seed))
    assert len(rows) == 4000 and (np.diff(rows) > 0).all()
    assert codes[rows].sum() == 30
    assert np.average(codes[rows], weights=weights) == pytest.approx(30 / 100_000)
    assert weights.mean() == pytest.approx(1)


def test_common_classes_keep_their_shares_and_need_no_weights():
    codes = np.repeat([0, 1, 2], [5000, 3000, 2000])
    rows, weights = sample_rows(codes, 1000, np.random.default_rng(0))
    assert np.bincount(codes[rows]).tolist() == [500, 300, 200] and weights is None


def test_few_rows_are_all_kept():
    weights = np.arange(20.0)
    rows, kept = sample_rows(np.arange(20) % 2, 20, np.random.default_rng(0), weights)
    assert rows is None
    assert_array_equal(kept, weights)


def test_weighted_means_are_unbiased_and_weightless_rows_are_never_drawn():
    rng = np.random.default_rng(0)
    codes, weights = rng.choice(3, 2000, p=[0.9, 0.09, 0.01]), rng.lognormal(0, 2, 2000)
    weights[::3] = 0
    values = np.log1p(weights) + codes
    samples = [sample_rows(codes, 200, rng, weights) for _ in range(100)]
    assert all(weights[rows].all() for rows, _ in samples)
    means = [np.average(values[rows], weights=undone) for rows, undone in samples]
    assert_allclose(np.mean(means), np.average(values, weights=weights), rtol=0.01)


def test_every_class_and_group_is_reached():
    rng = np.random.default_rng(0)
    codes = np.r_[np.zeros(5000, int), np.arange(1, 300)]
    assert len(set(codes[sample_rows(codes, 100, rng).rows])) == 300
    groups = rng.permutation(np.arange(5000) % 100)
    assert len(set(groups[sample_rows(codes[:5000], 100, rng, groups=groups).rows])) == 100
