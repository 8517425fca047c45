import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import entropy
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from pyeoc.pools import ForestPool
from tests.support import assert_interruptible, assert_sklearn_compliant, layouts

DIGITS, LABELS = load_digits(return_X_y=True)
X, Y = DIGITS[:300], LABELS[:300]


def trees(forest):
    sizes, *nodes = forest
    return zip(*(np.split(part, sizes.cumsum()[:-1]) for part in nodes), strict=True)


def vote(tree, row):
    left, features, thresholds = tree
    node = 0
    while left[node] >= 0:
        node = left[node] + (row[features[node]] > thresholds[node])
    return features[node]


def entropy_left(y, goes_left):
    return sum(len(side) * entropy(np.bincount(side)) for side in (y[goes_left], y[~goes_left]))


def test_estimator_checks():
    drawn = "Weights set how often a row is drawn, which repeating it does not reproduce."
    assert_sklearn_compliant(
        ForestPool(2, n_trees=6, random_state=0),
        {"check_sample_weight_equivalence_on_dense_data": drawn},
    )


def test_every_split_is_the_best_and_every_leaf_pure():
    rng = np.random.default_rng(0)
    rows, y = rng.integers(0, 30, (120, 4)), rng.integers(0, 4, 120)
    pool = ForestPool(1, 1.0, n_trees=3, random_state=0)
    # No tree leaves a lone group out, so each has all the rows.
    pool.fit_outputs(rows, y, "votes", groups=np.zeros(120), rows=np.arange(0))
    left, features, thresholds = next(trees(pool.forests_[0]))
    parts = {0: np.arange(120)}
    for node, child in enumerate(left):
        X, labels = rows[parts[node]], y[parts[node]]
        if child < 0:
            assert (labels == features[node]).all()
            continue
        goes_left = X[:, features[node]] <= thresholds[node]
        least = min(entropy_left(labels, x <= cut) for x in X.T for cut in np.unique(x)[:-1])
        assert entropy_left(labels, goes_left) == pytest.approx(least, abs=1e-2)
        parts[child], parts[child + 1] = parts[node][goes_left], parts[node][~goes_left]


def test_probabilities_are_the_shares_of_the_trees_votes():
    pool = ForestPool(3, ["sqrt", 0.5], n_trees=6, random_state=0).fit(X, Y)
    queries = DIGITS[-40:]
    expected = np.array(
        [
            [np.eye(10)[[vote(t, row) for t in trees(f)]].mean(axis=0) for f in pool.forests_]
            for row in queries
        ]
    )
    assert_allclose(pool.predict_members_proba(queries), expected, atol=1e-6)
    assert_array_equal(pool.predict_members(queries), expected.argmax(axis=2))
    assert_allclose(pool.subset([2, 0]).predict_proba(queries), expected[:, [2, 0]].mean(axis=1))


@pytest.mark.parametrize("group_size", [1, 20])
def test_no_tree_votes_on_a_group_that_it_saw(group_size):
    groups = np.arange(60) // group_size
    pool = ForestPool(2, random_state=0)
    shares = pool.fit_predict_members_proba(X[:60], groups, groups)
    assert not shares[np.arange(60), :, groups].any()
    assert_allclose(shares.sum(axis=2), 1)


def test_out_of_sample_accuracy_is_that_on_new_rows():
    order = np.random.default_rng(0).permutation(len(LABELS))
    train, test = order[:900], order[900:]
    pool = ForestPool(max_samples=400, random_state=0)
    mean = pool.fit_predict_members_proba(DIGITS[train], LABELS[train]).mean(axis=1)
    accuracy = pool.score(DIGITS[test], LABELS[test])
    assert accuracy > 0.93
    assert np.mean(mean.argmax(axis=1) == LABELS[train]) == pytest.approx(accuracy, abs=0.03)


def test_weights_decide_between_equal_rows():
    rows, y = np.tile(X[:20], (12, 1)), np.arange(240) // 20 % 3
    pool = ForestPool(2, random_state=0).fit(rows, y, np.choose(y, [1, 9, 0]))
    shares = pool.predict_proba(X[:20]).mean(axis=0)
    assert shares[1] > 0.9 and shares[2] == 0


def test_threads_layout_and_pickling_change_nothing(tmp_path):
    with threadpool_limits(1):
        expected = ForestPool(2, random_state=0).fit(X, Y).predict_proba(DIGITS[-50:])
    for rows in layouts(X, tmp_path).values():
        pool = pickle.loads(pickle.dumps(ForestPool(2, random_state=0).fit(rows, Y)))
        assert_array_equal(pool.predict_proba(DIGITS[-50:]), expected)


@pytest.mark.parametrize(
    ("options", "rows", "cause"),
    [
        ({"n_trees": 10}, X, "multiple of 3"),
        ({"max_features": 65}, X, "max_features"),
        ({"max_features": []}, X, "max_features"),
        ({}, X * 1e40, "too large for float32"),
        ({"n_estimators": 10**6, "n_trees": 3 * 10**8}, X[:2], "The forests"),
    ],
)
def test_bad_input_names_the_cause(options, rows, cause):
    with pytest.raises(ValueError, match=cause):
        ForestPool(**options).fit(rows, Y[: len(rows)])


def test_ctrl_c():
    rng = np.random.default_rng(0)
    rows, y = rng.random((20_000, 200), np.float32), rng.integers(2, size=20_000)
    assert_interruptible(lambda: ForestPool(1000, 1.0).fit(rows, y))
