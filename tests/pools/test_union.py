import numpy as np
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine

from pyeoc.pools import PoolUnion, RandomSubspaceKNN, RandomSubspaceQDC
from tests.support import assert_sklearn_compliant

X, y = load_wine(return_X_y=True)


def three_pools():
    return [
        RandomSubspaceKNN(3, random_state=0),
        RandomSubspaceQDC(2, random_state=0),
        RandomSubspaceKNN(3, n_neighbors=5, weights="distance", random_state=0),
    ]


def test_members_stand_in_order_and_neighbour_pools_share_their_search():
    first, second, third = three_pools()
    union, groups = first + second + third, np.arange(len(y)) % 7
    apart = np.hstack([pool.fit_predict_members_proba(X, y, groups) for pool in three_pools()])
    assert_allclose(union.fit_predict_members_proba(X, y, groups), apart)
    assert len(union.parts_) == 2
    assert len(set(union.member_names_)) == 8


def test_fitted_pools_with_different_classes_join_and_subset():
    pools = three_pools()
    union = pools[0].fit(X[y > 0], y[y > 0]) + pools[1].fit(X, y) + pools[2].fit(X, y)
    votes = np.hstack([pool.predict_members(X + 1) for pool in pools])
    assert_array_equal(union.predict_members(X + 1), votes)
    assert_allclose(union.predict_proba(X + 1), union.predict_members_proba(X + 1).mean(axis=1))
    assert_array_equal(union.subset([7, 0, 5]).predict_members(X + 1), votes[:, [7, 0, 5]])


def test_estimator_checks():
    assert_sklearn_compliant(PoolUnion([RandomSubspaceKNN(2, random_state=s) for s in (0, 1)]))
