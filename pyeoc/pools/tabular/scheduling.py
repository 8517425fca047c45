"""Running the folds of several pools side by side, within a deadline."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from itertools import islice
from math import ceil, inf
from time import perf_counter
from typing import Any, NamedTuple, Protocol

import numpy as np
from joblib import effective_n_jobs, parallel_config
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._blas import one_blas_thread, thread_pools
from pyeoc._context import FitContext, OutOfTimeError
from pyeoc._jobs import run_jobs
from pyeoc._progress import tracked
from pyeoc.pools.tabular.table import TrainingTable

Job = Callable[[TrainingTable], Any]

# Each running job holds about this many copies of the table, so large tables run fewer at once.
_COPIES_PER_JOB = 3
_MAX_BYTES_IN_JOBS = 1.5e9
# The members' outputs, and the copies that blending them makes.
_BYTES_PER_ROW_AND_CLASS = 50
# Of the time left, one pool's jobs may take this much; the rest is for finishing it.
_SHARE_OF_TIME_LEFT = 0.7


class Plannable(Protocol):
    def plan_jobs(
        self, table: TrainingTable
    ) -> tuple[list[Job], Callable[[list[Any]], NDArray[Any]]]: ...


class Trained(NamedTuple):
    probabilities: NDArray[np.float32]
    seconds: float


def fit_in_parallel(
    pools: Sequence[Plannable], table: TrainingTable, n_jobs: int | None
) -> dict[int, Trained]:
    """The out-of-fold probabilities of each pool that finished, by its position.

    With a deadline the pools take turns, so that the early ones are whole when time runs out. The
    first always runs, and must be able to stop with a partial result.
    """
    outputs = _BYTES_PER_ROW_AND_CLASS * table.n_rows * table.n_classes
    size = f"{table.n_rows:,} rows, {table.X.shape[1]:,} columns and {table.n_classes:,} classes"
    _core.require_memory(_COPIES_PER_JOB * table.X.nbytes + outputs, f"Training on {size}")
    context = table.context
    numbered = list(enumerate(pools))
    rounds = [numbered] if context.deadline == inf else [[entry] for entry in numbered]
    trained: dict[int, Trained] = {}
    try:
        with one_blas_thread():
            for entries in rounds:
                if not (trained and context.expired):
                    trained.update(_run_round(entries, table, n_jobs))
    except BaseException:
        # Jobs in other threads cannot be interrupted, but they watch the deadline.
        context.cancel()
        raise
    return trained


def _run_round(
    entries: Sequence[tuple[int, Plannable]], table: TrainingTable, n_jobs: int | None
) -> Iterator[tuple[int, Trained]]:
    plans = [pool.plan_jobs(table) for _, pool in entries]
    jobs = [job for own, _ in plans for job in own]
    with _workers(table, len(jobs), n_jobs) as (n_workers, n_threads):
        context = table.context.within(_SHARE_OF_TIME_LEFT * table.context.seconds_left)
        seconds = context.seconds_left / ceil(len(jobs) / n_workers)
        run = partial(_run_job, replace(table, context=context, n_threads=n_threads), seconds)
        results = tracked(run_jobs(run, jobs, n_workers), len(jobs), "Training", context.progress)
        for (position, _), (own, finish) in zip(entries, plans, strict=True):
            values, durations = zip(*islice(results, len(own)), strict=True)
            if all(value is not None for value in values):
                probabilities = finish(list(values)).astype(np.float32, copy=False)
                yield position, Trained(probabilities, sum(durations))
        # Running the loop to its end closes the bar and joblib's workers.
        next(results, None)


@contextmanager
def _workers(table: TrainingTable, n_tasks: int, n_jobs: int | None) -> Iterator[tuple[int, int]]:
    """The number of jobs to run at once, and the threads of each."""
    with parallel_config(prefer="threads"):
        cores, asked = _core.max_threads(), effective_n_jobs(n_jobs)
        if n_jobs is None and asked == 1:
            spare = min(_MAX_BYTES_IN_JOBS, _core.available_memory() / 2)
            asked = min(cores, n_tasks, max(1, int(spare / (_COPIES_PER_JOB * table.X.nbytes + 1))))
        # Threads within one job pay only on large tables.
        yield asked, max(1, min(cores // asked, table.X.size // 200_000))


def _run_job(table: TrainingTable, seconds: float, job: Job) -> tuple[Any, float]:
    """The job's result, or None if time ran out, and its duration."""
    start = perf_counter()
    context: FitContext = table.context.within(seconds)
    # The job may be in another process, whose threads nobody has limited yet.
    with one_blas_thread(), thread_pools().select(user_api="openmp").limit(limits=table.n_threads):
        try:
            return job(replace(table, context=context)), perf_counter() - start
        except OutOfTimeError:
            return None, 0.0
