"""Times pyeoc beside its peers, in turn and in one run, once their answers agree."""

import argparse
import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from statistics import geometric_mean
from time import perf_counter, sleep
from typing import Any

import numpy as np

_SECONDS_PER_CONTESTANT = 0.3
# Long enough for the previous contestant's idle threads to stop spinning.
_SETTLE_SECONDS = 0.15


def same_answer(ours: Any, theirs: Any, mismatches: float = 0.0) -> bool:
    """Equal labels, or floats equal up to rounding, in all but this share of the entries."""
    ours, theirs = np.asarray(ours), np.asarray(theirs)
    if ours.shape != theirs.shape:
        return False
    equal = np.isclose(ours, theirs, 1e-4, 1e-6) if ours.dtype.kind == "f" else ours == theirs
    return bool(np.mean(equal) >= 1 - mismatches)


def nearly_same_answer(mismatches: float) -> Callable[[Any, Any], bool]:
    return partial(same_answer, mismatches=mismatches)


@dataclass(frozen=True)
class Contest:
    ours: Callable[[], Any]
    peers: Mapping[str, Callable[[], Any]]
    agree: Callable[[Any, Any], bool] = same_answer


@dataclass(frozen=True)
class Cell:
    """One row of a table. `prepare` builds the inputs, given the folder of data sets if any."""

    name: str
    prepare: Callable[[Path | None], Contest]
    needs_data: bool = False


def best_time(call: Callable[[], Any]) -> tuple[float, Any]:
    """The shortest of as many runs as fit the time allowed, and the answer."""
    sleep(_SETTLE_SECONDS)
    times: list[float] = []
    # Early runs may warm a cache or build an index, so quick calls get at least three.
    while sum(times) < _SECONDS_PER_CONTESTANT or (len(times) < 3 and min(times) < 1):
        start = perf_counter()
        answer = call()
        times.append(perf_counter() - start)
    return min(times), answer


def show_seconds(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def run_cell(cell: Cell, data_dir: Path | None) -> float:
    contest = cell.prepare(data_dir)
    our_time, our_answer = best_time(contest.ours)
    peer_times = {}
    for name, peer in contest.peers.items():
        peer_times[name], answer = best_time(peer)
        if not contest.agree(our_answer, answer):
            raise SystemExit(f"{cell.name}: pyeoc and {name} give different answers.")
    fastest = min(peer_times, key=peer_times.__getitem__)
    ratio = peer_times[fastest] / our_time
    times = f"{show_seconds(our_time)} | {fastest} | {show_seconds(peer_times[fastest])}"
    print(f"| {cell.name} | {times} | {ratio:.1f} |", flush=True)
    return ratio


def main(cells: Iterable[Cell]) -> None:
    """Print a Markdown table of the cells that the command line asks for."""
    parser = argparse.ArgumentParser()
    parser.add_argument("--data-dir", type=Path, help="folder with digits132.npz and uci/")
    parser.add_argument("--only", default="", help="run the cells whose name matches this pattern")
    arguments = parser.parse_args()
    print("| Work | pyeoc | Fastest peer | Its time | Ratio |\n|---|--:|---|--:|--:|")
    ratios = [
        run_cell(cell, arguments.data_dir)
        for cell in cells
        if re.search(arguments.only, cell.name) and (arguments.data_dir or not cell.needs_data)
    ]
    if not ratios:
        raise SystemExit("No cell ran: check --only, and pass --data-dir for cells on real data.")
    print(
        f"\n{len(ratios)} cells: {sum(ratio >= 2 for ratio in ratios)} at least twice as fast, "
        f"lowest ratio {min(ratios):.1f}, geometric mean {geometric_mean(ratios):.1f}."
    )
