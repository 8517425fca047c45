"""The paper's whole study, beside the time that scikit-learn's pool takes merely to predict."""

import json
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
from sklearn.neighbors import KNeighborsClassifier

from bench.harness import Cell, Contest, main
from pyeoc.pools import RandomSubspaceKNN
from pyeoc.study.split import PAPER_SIZES

# A child's peak memory counts its parent's, so a small process starts the study and reports on it.
_LAUNCHER = """
import resource, subprocess, sys
subprocess.run([sys.executable, "-m", "pyeoc", *sys.argv[1:]], check=True, capture_output=True)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""
_peaks: list[int] = []


def whole_study(data_dir: Path | None) -> Contest:
    assert data_dir is not None
    path, n_train = data_dir / "digits132.npz", PAPER_SIZES[0]
    with np.load(path) as arrays:
        X, y = arrays["X"], arrays["y"]
    pool = RandomSubspaceKNN(100, 32, random_state=0).fit(X[:n_train], y[:n_train])

    def ours() -> float:
        """The command, from starting Python to the last file. Returns the whole pool's accuracy."""
        with TemporaryDirectory() as folder:
            output = Path(folder, "study.json")
            options = [str(path), "--split", "paper", "--quiet", "--json", str(output)]
            launch = [sys.executable, "-c", _LAUNCHER, "study", *options]
            _peaks.append(int(subprocess.check_output(launch)))
            return float(json.loads(output.read_text())["runs"][0]["accuracy"])

    def scikit_learn() -> list[Any]:
        return [
            KNeighborsClassifier(1)
            .fit(X[:n_train, columns], y[:n_train])
            .predict(X[n_train:, columns])
            for columns in pool.estimators_features_
        ]

    def same_vote(accuracy: float, votes: list[Any]) -> bool:
        n_test = len(y) - sum(PAPER_SIZES)
        tested = np.array(votes)[:, -n_test:]
        winners = np.argmax([(tested == label).sum(axis=0) for label in range(10)], axis=0)
        return bool(abs((winners == y[-n_test:]).mean() - accuracy) < 1e-4)

    return Contest(ours, {"scikit-learn's pool, predicting only": scikit_learn}, same_vote)


CELLS = [
    Cell("Whole study: 21 objectives × 30 replications × 4 rules", whole_study, needs_data=True)
]

if __name__ == "__main__":
    main(CELLS)
    bytes_per_unit = 1 if sys.platform == "darwin" else 1024
    if _peaks:
        print(f"The study's process peaked at {max(_peaks) * bytes_per_unit / 1e6:.0f} MB.")
