"""The paper's pool on one thread, beside faiss and the processor's peak rate of byte products.

The pool's rate counts the multiply-adds of brute force, although the scan skips some features.
It needs an x86 processor and a C++ compiler.
"""

import argparse
import os
import subprocess
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from time import process_time
from typing import Any

from threadpoolctl import threadpool_limits

from bench.harness import same_answer
from bench.neighbors import paper_workload
from bench.peers.neighbors import PeerPool
from pyeoc import _core


def measure_peak(isa: str) -> float:
    with TemporaryDirectory() as folder:
        program, source = Path(folder) / "byte_peak", Path(__file__).with_suffix(".cpp")
        compiler = os.environ.get("CXX", "c++")
        subprocess.run([compiler, "-std=c++17", "-O2", source, "-o", program], check=True)
        return float(subprocess.check_output([program, isa]))


def cpu_seconds(call: Callable[[], Any]) -> tuple[float, Any]:
    start = process_time()
    answer = call()
    return process_time() - start, answer


def main() -> None:
    parser = argparse.ArgumentParser()
    parser.add_argument("--data-dir", type=Path, required=True, help="folder with digits132.npz")
    parser.add_argument("--faiss-members", type=int, default=100, help="time fewer, and scale up")
    options = parser.parse_args()
    if (isa := _core.active_isa()) not in ("avx512", "avx2"):
        raise SystemExit(f"The peak is measured for avx512 and avx2 only; this is {isa}.")
    pool, X, y, queries = paper_workload(options.data_dir)
    subspaces, n = pool.estimators_features_, options.faiss_members
    with threadpool_limits(1):
        runs = [cpu_seconds(lambda: pool.fit(X, y).predict_members(queries)) for _ in range(2)]
        theirs, votes = cpu_seconds(
            lambda: PeerPool("faiss", X, y, subspaces[:n], 1).members(queries)
        )
    if not same_answer(runs[0][1][:, :n], votes, mismatches=1e-4):
        raise SystemExit("pyeoc and faiss give different answers.")
    ours, theirs = min(seconds for seconds, _ in runs), theirs * len(subspaces) / n
    rate, peak = len(X) * len(queries) * sum(map(len, subspaces)) / ours, measure_peak(isa)
    print(f"pyeoc {ours:.2f} s and faiss {theirs:.1f} s: a ratio of {theirs / ours:.1f}.")
    print(f"{rate / 1e9:.0f} G multiply-adds/s: {rate / peak:.0%} of {peak / 1e9:.0f} G ({isa}).")


if __name__ == "__main__":
    main()
