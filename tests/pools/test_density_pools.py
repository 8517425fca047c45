"""What the QDC and Parzen pools must both do."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from threadpoolctl import threadpool_limits

from pyeoc import _core
from pyeoc.pools import RandomSubspaceParzen, RandomSubspaceQDC
from tests.pools.samples import blobs
from tests.support import LABEL_KINDS, assert_interruptible, assert_sklearn_compliant, layouts

X, y = blobs(300, 9, 4)
QUERIES = blobs(150, 9, 4, seed=1)[0]


@pytest.fixture(params=[RandomSubspaceQDC, RandomSubspaceParzen])
def pool(request):
    return request.param(6, 5, random_state=0).fit(X, y)


def test_scikit_learn_checks():
    assert_sklearn_compliant(RandomSubspaceQDC(5, 1.0))
    reason = "Leaving out one copy of a repeated row is not leaving out a weighted row."
    assert_sklearn_compliant(
        RandomSubspaceParzen(5, 1.0), {"check_sample_weight_equivalence_on_dense_data": reason}
    )


def test_votes_and_means_follow_the_members_probabilities(pool, isa):
    members, weights = pool.predict_members_proba(QUERIES), np.arange(6.0)
    assert_array_equal(pool.predict_members(QUERIES), members.argmax(axis=2))
    assert_allclose(pool.predict_proba(QUERIES, weights), np.average(members, 1, weights))
    left_out = pool.fit_predict_members_proba(X, y)
    assert_array_equal(pool.fit_predict_members(X, y), left_out.argmax(axis=2))


def test_batches_and_threads_change_nothing(pool, isa):
    def answers(threads):
        with threadpool_limits(threads, "openmp"):
            left_out = pool.fit_predict_members_proba(X, y, groups=np.arange(300) % 23)
            return np.r_[left_out, pool.predict_members_proba(QUERIES)]

    assert_array_equal(answers(1), answers(2))
    whole = pool.predict_proba(QUERIES)
    for size in (1, 5, 70):
        parts = [pool.predict_proba(QUERIES[i : i + size]) for i in range(0, 70, size)]
        assert_array_equal(np.concatenate(parts), whole[:70])
    with ThreadPoolExecutor(4) as threads:
        for answer in threads.map(pool.predict_proba, [QUERIES] * 8):
            assert_array_equal(answer, whole)


def test_pickles_and_refits_agree_on_each_instruction_set(pool):
    expected = pool.predict_members_proba(QUERIES)
    tolerance = 1e-9 if isinstance(pool, RandomSubspaceQDC) else 1e-4
    for name in _core.supported_isas():
        _core.use_isa(name)
        for other in (pickle.loads(pickle.dumps(pool)), clone(pool).fit(X, y)):
            assert_allclose(other.predict_members_proba(QUERIES), expected, atol=tolerance)


def test_memory_layouts_change_nothing(pool, tmp_path):
    expected = pool.predict_members_proba(X)
    for rows in layouts(X, tmp_path).values():
        assert_array_equal(clone(pool).fit(rows, y).predict_members_proba(rows), expected)


@pytest.mark.parametrize("kind", LABEL_KINDS)
def test_labels_come_back_as_given(pool, kind):
    relabelled = clone(pool).fit(X, LABEL_KINDS[kind](y))
    assert_array_equal(relabelled.predict(QUERIES), LABEL_KINDS[kind](pool.predict(QUERIES)))


def test_a_named_class_without_rows_gets_nothing(pool):
    wider = clone(pool).set_params(classes=[0, 1, 9, 2, 3])
    assert not wider.fit_predict_members_proba(X, y)[:, :, 2].any()
    assert_allclose(wider.predict_proba(QUERIES)[:, [0, 1, 3, 4]], pool.predict_proba(QUERIES))


def test_a_subset_answers_as_its_members_did(pool):
    expected = pool.predict_members_proba(QUERIES)[:, [4, 1]]
    assert_allclose(pool.subset([4, 1]).predict_members_proba(QUERIES), expected, atol=1e-9)


def test_some_rows_can_be_left_out_alone(pool):
    groups, rows = np.arange(300) // 4, [250, 3, 2, 77]
    expected = pool.left_out_outputs("probabilities", groups).values[rows]
    assert_allclose(pool.left_out_outputs("probabilities", groups, rows).values, expected)


@pytest.mark.parametrize(
    "damage",
    [
        {"training_codes_": np.full(300, 9, np.uint16)},
        {"training_codes_": np.zeros(5, np.uint16)},
        {"training_weights_": np.full(300, np.nan)},
        {"training_rows_": np.full((300, 9), np.nan)},
        {"training_rows_": X[:, :2]},
        {"estimators_features_": [np.array([-1])]},
        {"estimators_features_": []},
    ],
)
def test_damaged_state_is_refused(pool, damage):
    with pytest.raises(ValueError):
        clone(pool).__setstate__(pool.__getstate__() | damage)


def test_ctrl_c_stops_a_long_call():
    rows, labels = blobs(20_000, 60, 2)
    parzen = RandomSubspaceParzen(2000, n_probes=20_000, random_state=0)
    assert_interruptible(lambda: parzen.fit(rows, labels))
    qdc = RandomSubspaceQDC(1000, 50, random_state=0).fit(rows, labels)
    endless = np.broadcast_to(rows[0].astype(np.float32), (2_000_000, 60))
    assert_interruptible(lambda: qdc.predict(endless))
