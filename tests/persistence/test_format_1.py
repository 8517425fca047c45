"""Files that pyeoc wrote in format 1 still load, whole and with the same answers."""

from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

import numpy as np
import pandas as pd
import pytest
import sklearn
from sklearn.base import clone

import pyeoc

ARCHIVE = Path(__file__).with_name("format_1.zip")


def load(name, trusted=()):
    with ZipFile(ARCHIVE) as archive, TemporaryDirectory() as folder:
        return pyeoc.load(archive.extract(name, folder), trusted)


@cache
def records():
    return load("records")


def names():
    with ZipFile(ARCHIVE) as archive:
        return [name for name in archive.namelist() if name not in ("records", "unfitted")]


def assert_same(found, expected, label):
    if isinstance(expected, float | np.ndarray) and np.asarray(expected).dtype.kind == "f":
        np.testing.assert_allclose(found, expected, atol=1e-4, err_msg=label)
    else:
        np.testing.assert_equal(found, expected, err_msg=label)


@pytest.mark.parametrize("name", names())
def test_a_model_keeps_its_answers_and_attributes(name, tmp_path):
    record = records()[name]
    if record["scikit-learn"] not in (None, sklearn.__version__):
        pytest.skip("scikit-learn reads only the estimators that its own version wrote")
    trusted = [kind for kind in record["trusted"] if not kind.startswith("pyeoc.")]
    X = pd.DataFrame(record["X"]) if isinstance(record["X"], dict) else record["X"]
    upgraded = load(name, trusted)
    pyeoc.save(upgraded, tmp_path / name)
    for model in (upgraded, pyeoc.load(tmp_path / name, trusted)):
        for method, answer in record["answers"].items():
            assert_same(np.asarray(getattr(model, method)(X)), answer, method)
        for attribute, value in record["attributes"].items():
            assert_same(getattr(model, attribute), value, attribute)
        assert clone(model).get_params(deep=False).keys() == model.get_params(deep=False).keys()
        if hasattr(model, "describe"):
            assert "members" in model.describe()


def test_unfitted_models_can_be_fitted():
    default, staged = load("unfitted")
    assert default.get_params() == pyeoc.EnsembleClassifier(random_state=0).get_params()
    y = np.arange(60) % 3
    X = np.random.default_rng(0).normal(size=(60, 4)) + 4 * y[:, None]
    assert staged.fit(X, y).score(X, y) > 0.95
