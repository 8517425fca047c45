import numpy as np
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.pools.tabular.base import common_stop
from pyeoc.pools.tabular.ratios import Ratios
from pyeoc.pools.tabular.scaling import Scaling
from pyeoc.pools.tabular.target_means import TargetMeans
from tests.pools.tabular.tables import training_table

LEVELS = np.array([8, 0, 5])


def categories(seed=0, n_rows=300):
    rng = np.random.default_rng(seed)
    X = np.c_[rng.integers(8, size=n_rows), rng.random(n_rows), rng.integers(5, size=n_rows)]
    return X, rng.integers(2, size=n_rows), rng.uniform(0.5, 1.5, n_rows)


def learn(X, y, weights, groups=None, seed=0):
    table = training_table(X, LEVELS, y, weights, groups)
    planned = TargetMeans.plan(X, LEVELS, np.bincount(y), n_pairs=1)
    return planned.learn(X, table, np.arange(len(y)), seed)


def test_target_means_match_their_definition():
    X, y, weights = categories()
    new = categories(1, 20)[0]
    new[0, 0] = np.nan
    excess = (y - np.average(y, weights=weights)) * weights
    expected = []
    for row in new:
        matches = [(X[:, used] == row[used]).all(axis=1) for used in ([0], [2], [0, 2])]
        shares = [excess[same].sum() / (weights[same].sum() + 5) for same in matches]
        expected.append([*shares, weights[matches[2]].sum()])
    assert_allclose(learn(X, y, weights)[0].transform(new), expected, atol=1e-6)


def test_a_rows_own_features_ignore_the_labels_of_its_group():
    X, y, _ = categories()
    groups, swapped = np.arange(300) // 10, y.copy()
    # Reversing the group's labels leaves the prior as it was.
    swapped[:10] = y[9::-1]
    before, after = (learn(X, labels, None, groups, seed=0)[1] for labels in (y, swapped))
    assert_allclose(before[:10], after[:10], atol=1e-7)
    assert not np.allclose(before[10:], after[10:], atol=1e-3)


def test_ratios_pair_the_related_numbers_and_leave_a_gap_for_zero():
    X = np.random.default_rng(0).lognormal(size=(200, 4))
    X[:, 3] = X[:, 1] * (1 + X[:, 3] / 50)
    ratios = Ratios.fit(X, np.zeros(4, int), 1)
    assert_array_equal(ratios.transform(np.array([[1, 6, 1, 3.0], [1, 6, 1, 0]])), [[2], [np.nan]])


def test_scaling_keeps_order_and_ignores_units():
    column = np.random.default_rng(0).lognormal(sigma=2, size=1000)
    X = np.c_[column, column * 1e290, column * 1e-290, np.full(1000, 7.0)]
    X[:50, :3] = np.nan
    scaled = Scaling.fit(X, np.zeros(4, int)).scaled_numbers(X)
    assert_allclose(scaled[:, 1:3], scaled[:, [0, 0]], atol=1e-5)
    assert not scaled[:, 3].any()
    assert (np.diff(scaled[50:, 0][column[50:].argsort()]) >= 0).all()
    assert_allclose([scaled[50:, 0].mean(), scaled[50:, 0].std()], [0, 1], atol=0.1)
    assert_allclose(scaled[0, 0], np.median(scaled[50:, 0]), atol=0.01)


def test_folds_stop_together_where_their_summed_loss_is_least():
    assert common_stop([[5, 1, 2], [5, 4, 2, 0.5, 3]]) == 3
