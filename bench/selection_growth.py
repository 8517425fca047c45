"""How the time and memory of diversity and the searches grow with each dimension of the outputs.

Each call runs in a forked process. Its memory is what it adds to that process's peak, which misses
the few megabytes that the allocator already held.
"""

import resource
import sys
import warnings
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from multiprocessing import get_context
from time import perf_counter
from typing import Any

from bench.harness import show_seconds
from bench.pool_shapes import Array, PoolShape
from pyeoc import diversity
from pyeoc.selection import GeneticSelector, GreedySelector, WeakEnsembleWarning

BASE = PoolShape(10_000, 50, 10)
SHAPES = [
    BASE,
    replace(BASE, rows=10 * BASE.rows),
    replace(BASE, members=10 * BASE.members),
    replace(BASE, classes=10 * BASE.classes),
]

Call = Callable[[Array, Array], Any]


def searches(*objectives: str) -> dict[str, Call]:
    calls: dict[str, Call] = {}
    for name in objectives:
        calls[f"Genetic, {name}"] = GeneticSelector(name, n_generations=10, random_state=0).fit
        calls[f"Greedy, {name}"] = GreedySelector(name, n_rounds=10).fit
    return calls


ON_VOTES: dict[str, Call] = {
    "All pairs' Q": diversity.pairwise,
    "Entropy": partial(diversity.score, measure="entropy"),
    **searches("vote_error", "compound_correlation", "entropy"),
}
ON_PROBABILITIES = searches("log_loss", "brier", "error")


def peak_bytes() -> int:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit


def measure(call: Call, X: Array, y: Array) -> tuple[float, int]:
    """The best of three times, and the memory."""
    context = get_context("fork")
    results = context.SimpleQueue()

    def run() -> None:
        # Faults in the code, which would otherwise count as memory.
        call(X[:2000, :5], y[:2000])
        before, times = peak_bytes(), []
        for _ in range(3):
            start = perf_counter()
            call(X, y)
            times.append(perf_counter() - start)
        results.put((min(times), peak_bytes() - before))

    process = context.Process(target=run)
    process.start()
    process.join()
    if process.exitcode:
        raise SystemExit("A call failed.")
    return results.get()


def main() -> None:
    warnings.simplefilter("ignore", WeakEnsembleWarning)
    rows: dict[str, list[str]] = {}
    for shape in SHAPES:
        for calls, draw in [(ON_VOTES, shape.votes), (ON_PROBABILITIES, shape.probabilities)]:
            X, y, _ = draw()
            for name, call in calls.items():
                seconds, size = measure(call, X, y)
                rows.setdefault(name, []).append(f"{show_seconds(seconds)}, {size / 1e6:.0f} MB")
    print(f"| Work | {BASE} | 10 × rows | 10 × members | 10 × classes |\n|---|--:|--:|--:|--:|")
    for name, cells in rows.items():
        print(f"| {name} | {' | '.join(cells)} |")


if __name__ == "__main__":
    main()
