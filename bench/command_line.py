"""Whole commands, from starting Python to the last file, beside a script that does the same job.

The files are large, since on a small one both sides only wait for the same imports.
"""

import os
import subprocess
import sys
from functools import cache, partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from bench.harness import Cell, Contest, main

_PEER = "pandas + scikit-learn"
_FOLDER = TemporaryDirectory()
_FEW_ROWS = 2_000
# The two sides draw different subspaces and splits, so their accuracies differ by chance.
_ACCURACY_SLACK = 0.08

_PAPER_POOL = "--members 20 --max-features 0.5 --rule MAJ --objective none"
_BAGGING = """
from sklearn.ensemble import BaggingClassifier
from sklearn.neighbors import KNeighborsClassifier
model = BaggingClassifier(KNeighborsClassifier(1), 20, max_features=0.5, bootstrap=False)
"""
_NAIVE_BAYES = """
from sklearn.naive_bayes import CategoricalNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OrdinalEncoder
model = make_pipeline(OrdinalEncoder(), CategoricalNB())
"""
_READ = """
import sys, joblib, pandas
X = pandas.read_csv(sys.argv[1])
y = X.pop("label")
"""
_FIT = "joblib.dump(model.fit(X, y), 'theirs')"
_PREDICT = "print(pandas.DataFrame({'prediction': joblib.load('theirs').predict(X)}).to_csv())"

# Each kind of file: rows, columns, our options, and the peer's model.
_JOBS = {
    "200,000 × 50": (200_000, 50, _PAPER_POOL, _BAGGING),
    "200,000 × 50 text votes": (200_000, 50, "--votes --objective none --rule NB", _NAIVE_BAYES),
}


def python(*arguments: str) -> str:
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    return subprocess.check_output(
        [sys.executable, *arguments],
        cwd=_FOLDER.name,
        env=environment,
        stderr=subprocess.DEVNULL,
        text=True,
    )


def pyeoc(command: str) -> str:
    return python("-m", "pyeoc", *command.split())


@cache
def write_table(n_rows: int, n_columns: int, votes: bool) -> tuple[str, str, list[str]]:
    """The name of a CSV, that of its first rows, and its labels."""
    X, y = make_classification(n_rows, n_columns, n_informative=12, n_classes=5, random_state=0)
    names = np.array(["ash", "elm", "fir", "oak", "yew"])
    if votes:
        X = names[np.where(X > 0.5, y[:, None], np.random.default_rng(0).integers(5, size=X.shape))]
    frame = pd.DataFrame(X).round(4).add_prefix("f").assign(label=names[y])
    name = f"{n_rows}-{n_columns}-{votes}.csv"
    frame.to_csv(Path(_FOLDER.name, name), index=False)
    frame[:_FEW_ROWS].to_csv(Path(_FOLDER.name, f"first-{name}"), index=False)
    return name, f"first-{name}", names[y].tolist()


def fitting(job: str, _: Path | None) -> Contest:
    n_rows, n_columns, options, model = _JOBS[job]
    file, first_rows, labels = write_table(n_rows, n_columns, "--votes" in options)

    def both_learnt(*_: str) -> bool:
        ours, theirs = _predictors(first_rows)
        return _no_less_accurate(labels[:_FEW_ROWS], ours(), theirs())

    ours = partial(pyeoc, f"fit {file} --target label {options} -o ours")
    return Contest(ours, {_PEER: partial(python, "-c", _READ + model + _FIT, file)}, both_learnt)


def predicting(job: str, _: Path | None) -> Contest:
    n_rows, n_columns, options, model = _JOBS[job]
    file, first_rows, labels = write_table(n_rows, n_columns, "--votes" in options)
    pyeoc(f"fit {first_rows} --target label {options} -o ours")
    python("-c", _READ + model + _FIT, first_rows)
    ours, theirs = _predictors(file)
    return Contest(ours, {_PEER: theirs}, partial(_no_less_accurate, labels))


def _predictors(file: str) -> tuple[partial[str], partial[str]]:
    return partial(pyeoc, f"predict ours {file}"), partial(python, "-c", _READ + _PREDICT, file)


def _no_less_accurate(labels: list[str], *outputs: str) -> bool:
    ours, theirs = (
        np.mean(np.array([line.split(",")[-1] for line in output.split()[1:]]) == labels)
        for output in outputs
    )
    return bool(ours > theirs - _ACCURACY_SLACK)


CELLS = [
    *(Cell(f"fit, {job}", partial(fitting, job)) for job in _JOBS),
    *(Cell(f"predict, {job}", partial(predicting, job)) for job in _JOBS),
]

if __name__ == "__main__":
    main(CELLS)
