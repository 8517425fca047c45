import multiprocessing
import pickle
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits
from threadpoolctl import threadpool_limits

from pyeoc import _core
from pyeoc.pools import RandomSubspaceKNN
from tests.reference.neighbors import member_probabilities
from tests.support import LABEL_KINDS, assert_interruptible, assert_sklearn_compliant, layouts

X, y = load_digits(return_X_y=True)
X = X + np.random.default_rng(0).random(X.shape)
TRAIN, LABELS, QUERIES = X[:600], y[:600], X[600:]


def fitted(**options):
    options = {"n_neighbors": [1, 4], "weights": "distance", "random_state": 0} | options
    return RandomSubspaceKNN(6, 9, **options).fit(TRAIN, LABELS)


@pytest.fixture(scope="module")
def expected():
    return fitted().predict_proba(QUERIES)


def test_estimator_checks():
    assert_sklearn_compliant(RandomSubspaceKNN(5, random_state=0))


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_each_k_of_a_shared_search_with_sample_weights(weights):
    sample_weight = np.random.default_rng(0).integers(0, 4, 600)
    pool = RandomSubspaceKNN(2, 9, [9, 1, 4], weights=weights, random_state=0)
    pool.fit(TRAIN, LABELS, sample_weight)
    members = zip(pool.estimators_features_, pool.estimators_neighbors_, strict=True)
    wanted = [
        member_probabilities(TRAIN, LABELS, QUERIES[:80], f, k, weights, None, sample_weight)
        for f, k in members
    ]
    assert pool.member_names_[:2] == ["knn_0_k9", "knn_0_k1"]
    assert_allclose(pool.predict_members_proba(QUERIES[:80]), np.stack(wanted, 1), atol=1e-12)
    weighted = np.average(wanted, axis=0, weights=range(6))
    assert_allclose(pool.predict_proba(QUERIES[:80], range(6)), weighted, atol=1e-12)


@pytest.mark.parametrize("threads", [1, 2])
def test_batches_threads_and_isa_change_nothing(isa, threads, expected):
    with threadpool_limits(threads):
        pool = fitted()
        assert_array_equal(pool.predict_proba(QUERIES), expected)
        for size in (1, 5):
            parts = [pool.predict_proba(QUERIES[i : i + size]) for i in range(0, 40, size)]
            assert_array_equal(np.vstack(parts), expected[:40])


def test_memory_layout_changes_nothing(tmp_path, expected):
    for name, rows in layouts(X, tmp_path).items():
        pool = fitted().fit(rows[:600], LABELS)
        assert_array_equal(pool.predict_proba(rows[600:]), expected, name)


def test_python_threads_share_a_pool(expected):
    with ThreadPoolExecutor(4) as threads:
        for result in threads.map(fitted().predict_proba, [QUERIES] * 8):
            assert_array_equal(result, expected)


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no fork.")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_predict_in_a_forked_child(expected):
    pool = fitted()
    pool.predict(QUERIES)
    child = multiprocessing.get_context("fork").Process(
        target=lambda: assert_array_equal(pool.predict_proba(QUERIES), expected), daemon=True
    )
    child.start()
    child.join(120)
    assert child.exitcode == 0


def test_a_pickle_predicts_the_same_on_another_isa(isa, expected):
    saved = pickle.dumps(fitted())
    _core.use_isa("baseline")
    assert_array_equal(pickle.loads(saved).predict_proba(QUERIES), expected)


def test_fit_keeps_its_own_rows(expected):
    rows = TRAIN.copy()
    pool = fitted().fit(rows, LABELS)
    rows[:] = 0
    assert_array_equal(pool.predict_proba(QUERIES), expected)


@pytest.mark.parametrize("kind", LABEL_KINDS)
def test_votes_come_in_the_users_labels(kind):
    relabel = LABEL_KINDS[kind]
    votes = fitted().fit(TRAIN, relabel(LABELS)).predict_members(QUERIES)
    assert_array_equal(votes, relabel(fitted().predict_members(QUERIES)))


def test_copies_with_different_labels_go_by_row():
    pool = RandomSubspaceKNN(1, 1.0)
    votes = pool.fit_predict_members([[1.0]] * 3 + [[9.0]], ["c", "a", "b", "d"])
    assert votes.ravel().tolist() == ["a", "c", "c", "c"]


def test_subspaces_are_distinct_while_enough_exist():
    def drawn(count, width):
        pool = RandomSubspaceKNN(count, 2, random_state=0).fit(TRAIN[:, :width], LABELS)
        return len({tuple(features) for features in pool.estimators_features_})

    assert (drawn(10, 5), drawn(25, 5), drawn(90, 20)) == (10, 10, 90)


def test_own_subspaces_by_name_and_subset():
    frame = pd.DataFrame(TRAIN[:, 20:23], columns=list("abc"))
    pool = RandomSubspaceKNN(subspaces=[["c", "a"], ["b"], [0, 1]]).fit(frame, LABELS)
    assert pool.estimators_features_[0].tolist() == [0, 2]
    kept = pool.subset([2, 0])
    assert kept.member_names_ == ["knn_2", "knn_0"]
    assert_array_equal(kept.predict_members(frame + 1), pool.predict_members(frame + 1)[:, [2, 0]])


@pytest.mark.parametrize(
    ("options", "rows", "cause"),
    [
        ({"n_neighbors": 601}, TRAIN, "n_neighbors must be between 1 and"),
        ({"n_neighbors": 600}, TRAIN, "599 training rows that remain"),
        ({"n_neighbors": 0}, TRAIN, "n_neighbors must be an integer"),
        ({"max_features": 65}, TRAIN, "max_features"),
        ({"n_estimators": 0}, TRAIN, "n_estimators"),
        ({"n_estimators": 2**31 - 1}, TRAIN, "the limit is"),
        ({"weights": "nearest"}, TRAIN, "uniform, distance"),
        ({"subspaces": [[0, 64]]}, TRAIN, "Subspace 0"),
        ({}, TRAIN * 1e160, "overflows float64"),
        ({}, np.where(TRAIN > 16, np.nan, TRAIN), "NaN"),
        ({}, TRAIN[:0], "0 sample"),
        ({}, TRAIN[:5], "Inconsistent"),
    ],
)
def test_bad_input_names_the_cause(options, rows, cause):
    with pytest.raises(ValueError, match=cause):
        RandomSubspaceKNN(**{"n_estimators": 3} | options).fit_predict_members(rows, LABELS)


def test_ctrl_c():
    rows = np.random.default_rng(0).random((100_000, 40), dtype=np.float32)
    pool = RandomSubspaceKNN(500, 30).fit(rows, np.arange(100_000) % 2)
    assert_interruptible(lambda: pool.predict(rows))
