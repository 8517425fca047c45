"""Work through joblib, on a real Dask scheduler with two worker processes on loopback."""

import logging
import os
from contextlib import suppress
from functools import partial
from unittest import mock

import cloudpickle
import joblib
import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_digits
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from pyeoc import ECOCClassifier, _core
from pyeoc._jobs import run_jobs
from pyeoc.pools import EstimatorPool, RandomSubspaceKNN
from pyeoc.selection import GeneticSelector
from pyeoc.study import run_study

distributed = pytest.importorskip("distributed")

X, y = (part[:600] for part in load_digits(return_X_y=True))


def die_once(marker):
    """Kills the first worker that gets here, which is the one that holds the data."""
    if marker is not None:
        with suppress(FileExistsError):
            marker.touch(exist_ok=False)
            distributed.get_worker()
            os._exit(1)


class FatalTree(DecisionTreeClassifier):
    def __init__(self, marker=None):
        super().__init__(max_depth=4, random_state=0)
        self.marker = marker

    def fit(self, X, y):
        die_once(self.marker)
        return super().fit(X, y)


class FatalSelector(GeneticSelector):
    def __init__(self, marker=None, objective="vote_error", random_state=None):
        super().__init__(objective, population_size=8, n_generations=5, random_state=random_state)
        self.marker = marker

    def fit(self, *arguments, **keywords):
        die_once(self.marker)
        return super().fit(*arguments, **keywords)


def pool_outputs(marker=None):
    pool = EstimatorPool(FatalTree(marker), 3, n_estimators=3, max_features=20, random_state=0)
    return np.r_[pool.fit_predict_members_proba(X, y), pool.predict_members_proba(X)]


def ecoc_probabilities(marker=None):
    model = ECOCClassifier(FatalTree(marker), code="designed", decoder="hamming", random_state=0)
    return model.fit(X, y).predict_proba(X)


def study_runs(marker=None):
    pool = RandomSubspaceKNN(8, 12, random_state=0)
    settings = {"objectives": ["vote_error", "compound_q"], "n_replications": 3}
    return run_study(X, y, pool=pool, selector=FatalSelector(marker), **settings).runs.fillna(0)


WORK = [pool_outputs, ecoc_probabilities, study_runs]


@pytest.fixture(scope="module")
def cluster():
    # Dask writes its workers' thread limits into this process's environment.
    with (
        mock.patch.dict(os.environ),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            worker_dashboard_address="127.0.0.1:0",
            silence_logs=logging.CRITICAL,
        ) as running,
    ):
        yield running


@pytest.fixture
def client(cluster):
    with distributed.Client(cluster) as connected:
        connected.wait_for_workers(2, timeout=120)
        yield connected


@pytest.mark.parametrize("work", WORK)
def test_a_cluster_gives_the_local_result_and_gets_the_data_once(client, work):
    with (
        mock.patch.object(client, "submit", wraps=client.submit) as submit,
        mock.patch.object(client, "scatter", wraps=client.scatter) as scatter,
        joblib.parallel_config(backend="dask"),
    ):
        remote = work()
    assert_array_equal(remote, work())
    sizes = [len(cloudpickle.dumps(tuple(call))) for call in submit.call_args_list]
    assert len(sizes) > 3
    assert sum(size > X.nbytes for size in sizes) <= 1
    assert not scatter.called


@pytest.mark.parametrize("work", WORK)
def test_a_killed_worker_changes_nothing(client, work, tmp_path):
    before = set(client.run(os.getpid).values())
    with joblib.parallel_config(backend="dask"):
        remote = work(tmp_path / "died")
    assert_array_equal(remote, work())
    client.wait_for_workers(2, timeout=120)
    assert len(before & set(client.run(os.getpid).values())) == 1


def threads_and_jobs(_):
    return _core.max_threads(), joblib.effective_n_jobs(-1)


def test_a_task_keeps_to_one_core(client):
    def widen():
        threadpool_limits(4, "openmp")

    client.gather([client.submit(widen, workers=w, pure=False) for w in client.nthreads()])
    with joblib.parallel_config(backend="dask"):
        assert set(run_jobs(threads_and_jobs, range(6), None)) == {(1, 1)}


def test_a_cluster_of_one_core_works(client):
    with (
        mock.patch.object(client, "ncores", return_value={"only": 1}),
        joblib.parallel_config(backend="dask"),
    ):
        assert list(run_jobs(abs, [-1, -2], None)) == [1, 2]


def test_a_remote_error_reaches_the_caller(client):
    with joblib.parallel_config(backend="dask"), pytest.raises(ZeroDivisionError):
        list(run_jobs(partial(divmod, 1), [1, 0, 2], None))


@pytest.mark.parametrize("n_jobs", [None, 2])
def test_results_keep_their_order_on_one_machine(n_jobs):
    with joblib.parallel_config(backend="threading"):
        assert list(run_jobs(partial(pow, 2), range(20), n_jobs)) == [2**i for i in range(20)]


@pytest.mark.filterwarnings("ignore:.*use of fork:DeprecationWarning")
@pytest.mark.parametrize("setting", [{"backend": "multiprocessing"}, {"prefer": "processes"}])
def test_process_backends_give_the_local_result(setting):
    def work():
        pool = EstimatorPool(GaussianNB(), 3, n_estimators=2, max_features=20, random_state=0)
        code = ECOCClassifier(GaussianNB(), "one_per_class", decoder="loss").fit(X, y)
        return np.c_[pool.fit_predict_members(X, y), pool.predict_members(X), code.predict(X)]

    with joblib.parallel_config(n_jobs=2, **setting):
        parallel = work()
    assert_array_equal(parallel, work())
