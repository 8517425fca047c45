import os
import pickle
import subprocess
import sys
from functools import cache

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.utils.estimator_checks import check_estimator

from pyeoc import _core
from pyeoc.neighbors import NeighborSearch
from tests.hard_features import FEATURES, N_QUERIES, N_TRAIN
from tests.reference.neighbors import member_probabilities, nearest


@pytest.fixture(params=["tree", "short_scan", "byte_scan"])
def engine(request, isa):
    """Forces each engine in turn, on each instruction set."""
    if (request.param, isa) == ("byte_scan", "baseline"):
        pytest.skip("The baseline has no byte dot product.")
    _core.use_neighbor_engine(request.param)
    yield request.param
    _core.use_neighbor_engine("auto")


@cache
def case(name, n_features):
    X = FEATURES[name](np.random.default_rng(len(name)), (N_TRAIN + N_QUERIES, n_features))
    train, queries = X[:N_TRAIN], X[N_TRAIN:]
    groups = np.arange(200) % 9
    y = np.arange(N_TRAIN) % 3
    votes = [member_probabilities(train, y, queries, range(n_features), k) for k in (1, 5)]
    left_out = nearest(train[:200], train[:200], 40, groups)
    return train, queries, groups, y, nearest(train, queries, 40), left_out, votes


@pytest.mark.parametrize("n_features", [3, 37])
def test_each_engine_equals_brute_force(engine, n_features):
    for name in FEATURES:
        train, queries, groups, _, new, left_out, _ = case(name, n_features)
        for k in (1, 5, 40):
            search = NeighborSearch(k).fit(train)
            grouped = NeighborSearch(k).fit(train[:200], groups=groups)
            found = (*search.kneighbors(queries), *grouped.kneighbors())
            for ours, expected in zip(found, (*new, *left_out), strict=True):
                assert_array_equal(ours, expected[:, :k], err_msg=name)
            assert search._native.last_engine() == grouped._native.last_engine() == engine


@pytest.mark.parametrize("n_features", [3, 37])
def test_each_engine_votes_as_brute_force(engine, n_features):
    for name in FEATURES:
        train, queries, _, y, _, _, votes = case(name, n_features)
        for k, expected in zip((1, 5), votes, strict=True):
            features = [np.arange(n_features)]
            pool = _core.NeighborPool(train, y.astype(np.uint16), None, 3, features, [k], [False])
            assert_allclose(pool.probabilities(queries, None)[:, 0], expected, err_msg=name)
            assert pool.last_engines() == [engine]


def test_each_engine_on_many_rows(engine):
    X = np.random.default_rng(0).normal(size=(14_035, 9))
    for k in (1, 7):
        found = NeighborSearch(k).fit(X[35:]).kneighbors(X[:35])
        assert_array_equal(found, nearest(X[35:], X[:35], k))


def test_the_planner_takes_the_tree_for_few_features_and_a_scan_for_many():
    X = np.random.default_rng(0).normal(size=(20_000, 40))
    narrow, wide = NeighborSearch().fit(X[:, :2]), NeighborSearch().fit(X[:2000])
    narrow.kneighbors()
    wide.kneighbors()
    assert narrow._native.last_engine() == "tree"
    assert wide._native.last_engine().endswith("scan")


def test_a_row_is_not_its_own_neighbour_but_its_duplicate_is():
    search = NeighborSearch(1).fit([[0], [5], [0], [0]])
    assert search.kneighbors()[1].ravel().tolist() == [2, 0, 0, 0]
    assert search.kneighbors_of_rows([3, 0], n_neighbors=2)[1].tolist() == [[0, 2], [2, 3]]


def test_the_search_owns_its_rows_and_survives_pickling():
    X = np.arange(10.0)[:, None]
    search = NeighborSearch(2).fit(X)
    X[:] = 0
    for each in (search, pickle.loads(pickle.dumps(search))):
        assert each.kneighbors([[8.9]])[1].tolist() == [[9, 8]]


def test_bad_input_is_refused():
    X = np.arange(4.0)[:, None]
    with pytest.raises(ValueError, match="between 1 and the n_samples=4"):
        NeighborSearch(5).fit(X)
    with pytest.raises(ValueError, match="more than the 1 training rows that remain"):
        NeighborSearch(2).fit(X, groups=[0, 0, 0, 1]).kneighbors()
    with pytest.raises(ValueError, match="overflows"):
        NeighborSearch(1).fit(X).kneighbors([[1e200]])
    with pytest.raises(ValueError, match="must be auto, tree"):
        _core.use_neighbor_engine("ball")


def test_estimator_checks():
    check_estimator(NeighborSearch(2), on_skip=None)


@pytest.mark.parametrize(("name", "output"), [("baseline", "baseline\n"), ("avx1024", "")])
def test_the_environment_chooses_the_instruction_set(name, output):
    script = "from pyeoc import _core; print(_core.active_isa())"
    environment = os.environ | {"PYEOC_ISA": name}
    run = subprocess.run(
        [sys.executable, "-c", script], env=environment, capture_output=True, text=True
    )
    assert run.stdout == output
    assert (name in run.stderr) == (not output)
