"""Whole commands, from starting Python to the last file, beside a script that does the same job.

The models are small, so that starting, reading, encoding and writing make up most of the time.
"""

import os
import subprocess
import sys
from collections.abc import Callable
from functools import cache, partial
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
from sklearn.datasets import dump_svmlight_file

from bench.harness import Cell, Contest, main

_SCRATCH = TemporaryDirectory()
_FOLDER = Path(_SCRATCH.name)
_FEW_ROWS = 1000
# The two sides fit different models, so their accuracies differ by chance.
_ACCURACY_SLACK = 0.08

# Rows, columns of numbers, and whether there are text and dates too.
_SHAPES = {
    "1,000 mixed rows": (1000, 8, True),
    "20,000 mixed rows": (20_000, 8, True),
    "200,000 mixed rows": (200_000, 8, True),
    "200,000 × 30": (200_000, 30, False),
    "300 × 3,000": (300, 3000, False),
}
_READ = {
    "csv": "X = pandas.read_csv(file)",
    "csv.gz": "X = pandas.read_csv(file)",
    "parquet": "X = pandas.read_parquet(file)",
    "xlsx": "X = pandas.read_excel(file)",
    "arff": "from scipy.io import arff\nX = pandas.DataFrame(arff.loadarff(file)[0])",
    "svm": "from sklearn.datasets import load_svmlight_file\n"
    "X = pandas.DataFrame(load_svmlight_file(file)[0].toarray())",
    "npz": "X = pandas.DataFrame(numpy.load(file)['X'])",
}
_PREPARE = """
import sys, joblib, lightgbm, numpy, pandas
file = sys.argv[1]
{read}
y = X.pop("label") if "label" in X else None
if "city" in X:
    X["sold"] = pandas.to_datetime(X["sold"]).astype("int64")
    X["price"] = X["price"].str.replace("[$,]", "", regex=True).astype(float)
    X = X.drop(columns="id").astype(dict(city="category"))
"""
_FIT = "joblib.dump(lightgbm.LGBMClassifier(verbose=-1).fit(X, y), 'theirs')"
_PREDICT = """
proba = pandas.DataFrame(joblib.load("theirs").predict_proba(X)).add_prefix("p_")
proba.assign(prediction=proba.to_numpy().argmax(axis=1)).to_csv(sys.stdout, index=False)
"""
_BLEND = """
import glob, sys, pandas
from sklearn.linear_model import LogisticRegressionCV
def read(role):
    files = sorted(glob.glob(f"{role}/*.csv"))
    return pandas.concat([pandas.read_csv(file, index_col="id") for file in files], axis=1)
y, test = pandas.read_csv("truth.csv", index_col="id")["label"], read("test")
model = LogisticRegressionCV(scoring="neg_log_loss").fit(read("oof").loc[y.index].to_numpy(), y)
pandas.Series(model.predict(test.to_numpy()), test.index, name="prediction").to_csv(sys.stdout)
"""
_PEER = "pandas + LightGBM"


def python(*arguments: str) -> str:
    environment = os.environ | {"PYTHONPATH": str(Path(__file__).parents[1])}
    command = [sys.executable, *arguments]
    return subprocess.check_output(
        command, cwd=_FOLDER, env=environment, stderr=subprocess.DEVNULL, text=True
    )


def pyeoc(command: str) -> Callable[[], str]:
    return partial(python, "-m", "pyeoc", *command.split())


def script(job: str, file: str) -> Callable[[], str]:
    return partial(python, "-c", _PREPARE.format(read=_READ[file.partition(".")[2]]) + job, file)


@cache
def make_table(shape: str) -> pd.DataFrame:
    (n_rows, n_columns, is_mixed), rng = _SHAPES[shape], np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(n_rows, n_columns)).round(4)).add_prefix("f")
    labels = np.digitize(frame["f0"] + frame["f1"] / 4, [-0.5, 0.5])
    if is_mixed:
        frame["id"] = [f"u{number}" for number in rng.permutation(n_rows)]
        frame["city"] = rng.choice([f"city {number}" for number in range(300)] + [""], n_rows)
        frame["price"] = [f"${price:,.2f}" for price in rng.uniform(1, 9000, n_rows)]
        frame["sold"] = pd.to_datetime(rng.integers(10**9, size=n_rows), unit="s")
    return frame.assign(label=labels)


def write(frame: pd.DataFrame, name: str) -> str:
    path, X, y = _FOLDER / name, frame.iloc[:, :-1], frame["label"]
    if path.suffix == ".arff":
        header = "".join(f"@attribute {column} numeric\n" for column in frame)
        path.write_text(f"@relation r\n{header}@data\n{frame.to_csv(header=False, index=False)}")
    elif path.suffix == ".svm":
        dump_svmlight_file(X.to_numpy(), y, str(path), zero_based=False)
    elif path.suffix == ".npz":
        np.savez(path, X=X, y=y)
    else:
        writers = {".parquet": frame.to_parquet, ".xlsx": frame.to_excel}
        writers.get(path.suffix, frame.to_csv)(path, index=False)
    return name


def no_less_accurate(labels: pd.Series, *outputs: str) -> bool:
    ours, theirs = (
        (pd.read_csv(StringIO(text))["prediction"] == labels).mean() for text in outputs
    )
    return bool(ours > theirs - _ACCURACY_SLACK)


def _fitters(file: str) -> tuple[Callable[[], str], Callable[[], str]]:
    return pyeoc(f"fit {file} --target label --effort fast --compact -o ours"), script(_FIT, file)


def fitting(shape: str, _: Path | None) -> Contest:
    table = make_table(shape)
    file = write(table, "train.csv")

    def both_learnt(*_: str) -> bool:
        ours, theirs = pyeoc(f"predict ours {file}")(), script(_PREDICT, file)()
        return no_less_accurate(table["label"], ours, theirs)

    ours, theirs = _fitters(file)
    return Contest(ours, {_PEER: theirs}, both_learnt)


def predicting(shape: str, extension: str, _: Path | None) -> Contest:
    table = make_table(shape)
    for fit in _fitters(write(table[:_FEW_ROWS], "train.csv")):
        fit()
    file = write(table, f"new.{extension}")
    ours, theirs = pyeoc(f"predict ours {file} --proba"), script(_PREDICT, file)
    return Contest(ours, {_PEER: theirs}, partial(no_less_accurate, table["label"]))


def blending(n_rows: int, n_models: int, _: Path | None) -> Contest:
    rng = np.random.default_rng(0)
    labels = pd.Series(rng.integers(2, size=n_rows), name="label").rename_axis("id")
    labels.to_csv(_FOLDER / "truth.csv")
    for role in ("oof", "test"):
        (_FOLDER / role).mkdir(exist_ok=True)
        for model in range(n_models):
            chance = 1 / (1 + np.exp(0.5 - labels - rng.normal(size=n_rows)))
            chance.rename("p").to_csv(_FOLDER / role / f"model{model}.csv")
    ours = pyeoc(
        "blend oof --truth truth.csv --target label --test test --write label --columns prediction"
    )
    theirs = {"pandas + scikit-learn": partial(python, "-c", _BLEND)}
    return Contest(ours, theirs, partial(no_less_accurate, labels))


_FILES = [
    *(
        ("200,000 × 30", extension)
        for extension in ("csv", "csv.gz", "parquet", "arff", "svm", "npz")
    ),
    ("1,000 mixed rows", "csv"),
    ("20,000 mixed rows", "xlsx"),
    ("200,000 mixed rows", "csv"),
    ("300 × 3,000", "csv"),
]
CELLS = [
    *(
        Cell(f"fit, {shape}", partial(fitting, shape))
        for shape in ("1,000 mixed rows", "20,000 mixed rows")
    ),
    *(
        Cell(f"predict, {shape}, .{kind}", partial(predicting, shape, kind))
        for shape, kind in _FILES
    ),
    Cell("blend, 20 models of 100,000 rows", partial(blending, 100_000, 20)),
]

if __name__ == "__main__":
    main(CELLS)
