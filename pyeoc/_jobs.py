"""Python work through joblib, on this machine or on a Dask cluster."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

from joblib import effective_n_jobs, parallel_config
from joblib.parallel import get_active_backend
from sklearn.utils.parallel import Parallel, delayed
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


@dataclass(frozen=True)
class _Work:
    job: Callable[[Any], Any]
    items: list[Any]


def run_jobs(
    job: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> Iterator[Result]:
    """`job(item)` for each item, in order, on joblib's active backend.

    Bind the data into `job`, with `functools.partial`: a cluster then receives it once.
    """
    backend = get_active_backend()[0]
    if client := getattr(backend, "client", None):
        return _run_on_cluster(client, _Work(job, list(items)), n_jobs)
    if effective_n_jobs(n_jobs) == 1:
        return map(job, items)
    form = "generator" if backend.supports_return_generator else "list"
    return iter(Parallel(n_jobs, return_as=form)(delayed(job)(item) for item in items))


def run_in_threads(
    job: Callable[[Item], Result], items: Iterable[Item], n_jobs: int | None
) -> list[Result]:
    """`job(item)` for each item, in this process whatever the backend: for fitted models, which
    take longer to send to a worker than to run."""
    if effective_n_jobs(n_jobs) == 1:
        return list(map(job, items))
    threads = Parallel(effective_n_jobs(n_jobs), backend="threading")
    return threads(delayed(job)(item) for item in items)


def _run_on_cluster(client: Any, work: _Work, n_jobs: int | None) -> Iterator[Any]:
    # joblib would scatter the data, which is lost if its worker dies. As a task's result, the
    # scheduler keeps it and can hand it out again.
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Sending large graph")
        held = client.submit(_hold, work, pure=False)
    run = delayed(_Runner(work).run)
    tasks = (run(held, index) for index in range(len(work.items)))
    yield from Parallel(n_jobs, return_as="generator")(tasks)


def _hold(work: _Work) -> _Work:
    return work


class _Runner:
    """Travels without the work. It keeps it for when the cluster has a single core, since joblib
    then runs the tasks in this process."""

    def __init__(self, work: _Work | None = None) -> None:
        self.work = work

    def __reduce__(self) -> tuple[Any, ...]:
        return _Runner, ()

    def run(self, held: _Work, index: int) -> Any:
        work = self.work or held
        # Dask gives each task one core.
        with threadpool_limits(1, "openmp"), parallel_config(backend="sequential"):
            return work.job(work.items[index])
