"""Work with the default threads beside the same on one thread, when the cores are shared.

Each case runs in new processes, since OpenMP reads its settings once. The target is a ratio of at
most 1.3 on a busy machine, and below 1 on an idle one. For a CPU quota, run this in a container,
such as `docker run --cpus 1`: every row is then under the quota.
"""

import argparse
import os
import re
import subprocess
import sys
import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from statistics import median
from time import perf_counter

from joblib import cpu_count
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV

from bench.pool_shapes import PoolShape
from pyeoc import ECOCClassifier, EnsembleClassifier
from pyeoc.pools import RandomSubspaceKNN
from pyeoc.selection import GeneticSelector
from pyeoc.study import run_study

_THREAD_SETTINGS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS")
_BUSY_PROCESSES_PER_CORE = 2


def search() -> Callable[[], object]:
    votes, y, _ = PoolShape(10_000, 100).votes()
    return lambda: [GeneticSelector(random_state=seed).fit(votes, y) for seed in range(3)]


def default_fit() -> Callable[[], object]:
    X, y = load_digits(return_X_y=True)
    return lambda: EnsembleClassifier(random_state=0).fit(X[:800], y[:800])


def study() -> Callable[[], object]:
    X, y = load_digits(return_X_y=True)
    return lambda: run_study(X, y, n_replications=2, random_state=0)


def grid_search() -> Callable[[], object]:
    X, y = load_digits(return_X_y=True)
    model = EnsembleClassifier(RandomSubspaceKNN(), GeneticSelector(), random_state=0)
    grid = GridSearchCV(model, {"pool__n_neighbors": [1, 3]}, cv=3, n_jobs=-1)
    # The first search starts joblib's workers.
    grid.fit(X[:200], y[:200])
    return lambda: grid.fit(X, y)


def blend() -> Callable[[], object]:
    X, y = load_digits(return_X_y=True)
    outputs = RandomSubspaceKNN(30, n_neighbors=9, random_state=0).fit_predict_members_proba(X, y)
    return lambda: EnsembleClassifier("precomputed", random_state=0).fit(outputs, y)


def output_code() -> Callable[[], object]:
    X, y = load_digits(return_X_y=True)
    return lambda: ECOCClassifier(LogisticRegression(), random_state=0).fit(X / 16, y)


WORK = {
    prepare.__name__: prepare
    for prepare in (search, default_fit, study, grid_search, blend, output_code)
}


@contextmanager
def busy_processes(count: int) -> Iterator[None]:
    processes = [subprocess.Popen([sys.executable, "-c", "while True: pass"]) for _ in range(count)]
    try:
        yield
    finally:
        for process in processes:
            process.kill()
            process.wait()


def seconds_in_new_process(work: str, one_thread: bool, n_busy: int) -> float:
    environment = {key: value for key, value in os.environ.items() if key not in _THREAD_SETTINGS}
    environment |= dict.fromkeys(_THREAD_SETTINGS, "1") if one_thread else {}
    command = [sys.executable, "-m", "bench.contention", "--time", work, "--busy", str(n_busy)]
    return float(subprocess.check_output(command, env=environment).split()[-1])


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--only", default="", help="run the rows whose name matches this pattern")
    parser.add_argument("--repeats", type=int, default=3, help="runs, of which the median counts")
    parser.add_argument("--time", choices=WORK, help=argparse.SUPPRESS)
    parser.add_argument("--busy", type=int, default=0, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.time:
        warnings.simplefilter("ignore")
        call = WORK[arguments.time]()
        with busy_processes(arguments.busy):
            start = perf_counter()
            call()
            print(perf_counter() - start)
        return
    print("| Work | One thread | Default threads | Ratio |\n|---|--:|--:|--:|")
    for work in WORK:
        for machine, n_busy in (("idle", 0), ("busy", _BUSY_PROCESSES_PER_CORE * cpu_count())):
            if not re.search(arguments.only, name := f"{work}, {machine}"):
                continue
            runs = [
                [seconds_in_new_process(work, one_thread, n_busy) for one_thread in (True, False)]
                for _ in range(arguments.repeats)
            ]
            one, default = map(median, zip(*runs, strict=True))
            print(f"| {name} | {one:.2f} s | {default:.2f} s | {default / one:.2f} |", flush=True)


if __name__ == "__main__":
    main()
