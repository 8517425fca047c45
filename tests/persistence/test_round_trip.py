import inspect
import json
import os
import pickle
import pkgutil
import subprocess
import sys
from functools import partial, wraps
from importlib import import_module
from zipfile import ZipFile

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, clone
from sklearn.metrics import f1_score, log_loss, matthews_corrcoef
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import pyeoc
from pyeoc import _core, fusion, pools, selection, views
from pyeoc.persistence import classes, reading
from tests.persistence import models
from tests.support import LABEL_KINDS, random_votes


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.pyeoc"


def round_trip(model, path):
    pyeoc.save(model, path)
    return pyeoc.load(path, trusted=models.TRUSTED)


def public(model):
    return {name for name in vars(model) if not name.startswith("_")}


@pytest.mark.parametrize("name", models.MODELS)
def test_a_loaded_model_answers_and_refits_the_same(name, path):
    model, X = models.fitted(name), models.new_input(name)
    expected = models.answer(model, X)
    loaded = round_trip(model, path)
    assert type(loaded) is type(model) and public(loaded) == public(model)
    np.testing.assert_array_equal(models.answer(loaded, X), expected)
    with ZipFile(path) as archive:
        assert ("foreign.skops" in archive.namelist()) == (name in models.FOREIGN)
    if name != "shrunk":
        refitted = clone(loaded).fit(*models.MODELS[name][1](0))
        np.testing.assert_array_equal(models.answer(refitted, X), expected)


@pytest.mark.parametrize("name", models.MODELS)
def test_every_route_works_across_instruction_sets(name, isa, path):
    model, X = models.fitted(name), models.new_input(name)
    expected = models.answer(model, X)
    joblib.dump(model, path)
    _core.use_isa("baseline")
    for copy in (joblib.load(path), pickle.loads(pickle.dumps(model)), round_trip(model, path)):
        found = models.answer(copy, X)
        assert (
            np.allclose(found, expected, atol=1e-5, equal_nan=True)
            if found.dtype == float
            else (found == expected).all()
        )


def test_every_estimator_states_what_it_saves():
    modules = [
        m.name for m in pkgutil.walk_packages(pyeoc.__path__, "pyeoc.") if "__main__" not in m.name
    ]
    kinds = {
        kind
        for name in modules
        for kind in vars(import_module(name)).values()
        if inspect.isclass(kind)
    }
    own = {k for k in kinds if issubclass(k, BaseEstimator) and k.__module__.startswith("pyeoc.")}
    bases = {base for kind in own for base in kind.__mro__[1:]}
    assert [
        kind for kind in own - bases if hasattr(kind, "fit") and not classes.is_savable(kind)
    ] == []
    savable = {kind for kind in kinds if classes.is_savable(kind)}
    assert [k for k in savable if classes.find_class(classes.name_in_file(k)) is not k] == []


def test_the_file_holds_declared_fields_under_their_declared_names(path, monkeypatch):
    view = views.ScaledView().fit(models.features(0)[0])
    view.scratch_, view._width = "a cache", 4
    fields = classes.fitted_fields_of(views.ScaledView) | {"width": "_width"}
    for module in (classes, reading):
        monkeypatch.setattr(module, "fitted_fields_of", lambda _: fields)
    loaded = round_trip(view, path)
    with ZipFile(path) as archive:
        state = json.loads(archive.read("model.json"))["model"]["object"]["state"]
    assert state["width"] == loaded._width == 4
    assert "scratch_" not in state and "_width" not in state


def test_a_fault_in_a_check_is_not_hidden(path, monkeypatch):
    monkeypatch.setattr(fusion.MajorityVote, "_check_state", lambda self: 1 / 0)
    with pytest.raises(ValueError, match="ZeroDivisionError"):
        round_trip(models.fitted("majority"), path)


@pytest.mark.parametrize("kind", LABEL_KINDS)
def test_labels_keep_their_type(kind, path):
    votes, y = map(LABEL_KINDS[kind], random_votes(50, 4, 3))
    rule = fusion.NaiveBayes().fit(votes, y)
    predicted = round_trip(rule, path).predict(votes)
    assert np.array_equal(predicted, rule.predict(votes)) and predicted.dtype == rule.classes_.dtype


@pytest.mark.parametrize(
    "value",
    [
        [None, True, 2**80, -0.5, float("inf"), float("nan"), "é\ud800", b"\xff", range(1, 9, 2)],
        {1: (2, [3]), ("a", None): {"array": 0}},
        [np.float32(0.1), np.float64(0.1), np.str_(""), np.True_, np.datetime64("2020-01-01")],
        [np.empty((0, 3)), np.asfortranarray(np.arange(6).reshape(2, 3)), np.arange(9)[::-2]],
        np.array([["a", 1], [None, (2, 3)]], dtype=object),
        pd.Series([1.5, 2.5], index=["a", "b"]),
    ],
)
def test_parameters_keep_their_values(value, path):
    assert repr(round_trip(fusion.MajorityVote(classes=value), path).classes) == repr(value)


@pytest.mark.parametrize("make", [np.random.RandomState, np.random.default_rng])
def test_a_random_generator_goes_on_where_it_was(make, path):
    rng = make(0)
    rng.normal()
    loaded = round_trip(pools.RandomSubspaceKNN(random_state=rng), path).random_state
    assert np.array_equal(loaded.normal(size=3), rng.normal(size=3))


def test_equal_models_give_equal_files(path):
    loaded = round_trip(models.fitted("paper"), path)
    first = path.read_bytes()
    pyeoc.save(loaded, path)
    assert path.read_bytes() == first


@pytest.mark.parametrize(
    ("model", "parameter"),
    [
        (
            pyeoc.EnsembleClassifier(selector=selection.GreedySelector(objective=np.mean)),
            r"EnsembleClassifier\.selector\.objective",
        ),
        (selection.GreedySelector(objective=selection.Metric(lambda a, b: 0)), "objective"),
        (pyeoc.EnsembleClassifier(scoring=wraps(f1_score)(lambda a, b: 0)), "scoring"),
        (pyeoc.ECOCClassifier(KNeighborsClassifier(weights=lambda d: d)), r"estimator\.weights"),
        (fusion.Stacking(make_pipeline(FunctionTransformer(round_trip))), "transformer__func"),
    ],
)
def test_a_callable_is_refused_by_name(model, parameter, path):
    with pytest.raises(ValueError, match=f"{parameter}.*callable"):
        pyeoc.save(model, path)
    assert not path.exists()


@pytest.mark.parametrize(
    "scoring",
    [matthews_corrcoef, partial(f1_score, average="macro"), selection.Metric(log_loss)],
    ids=["function", "partial", "Metric"],
)
def test_scikit_learns_metrics_are_saved_by_name(scoring, path):
    X, y = models.features(0)
    model = pyeoc.EnsembleClassifier(models.knn(), scoring=scoring, random_state=0).fit(X, y)
    loaded = round_trip(model, path)
    assert repr(loaded.scoring) == repr(scoring)
    assert loaded.estimated_scores_ == model.estimated_scores_
    for same in loaded, clone(loaded).fit(X, y):
        assert np.array_equal(same.predict_proba(X + 0.3), model.predict_proba(X + 0.3))


def test_a_failed_save_leaves_the_old_file(path, monkeypatch):
    def full_disk(_):
        raise OSError("No space left on device")

    path.write_bytes(b"old")
    monkeypatch.setattr(os, "fsync", full_disk)
    with pytest.raises(OSError, match="No space"):
        pyeoc.save(models.fitted("knn"), path)
    assert path.read_bytes() == b"old" and list(path.parent.iterdir()) == [path]


def test_only_foreign_estimators_need_skops(path, monkeypatch):
    pyeoc.save(models.fitted("ecoc"), path)
    monkeypatch.setitem(sys.modules, "skops.io", None)
    with pytest.raises(ImportError, match="pip install skops"):
        pyeoc.load(path)
    with pytest.raises(ImportError, match=r"ECOCClassifier\.estimator .* needs skops"):
        pyeoc.save(models.fitted("ecoc"), path)
    assert round_trip(models.fitted("defaults"), path).classes_.tolist() == ["ant", "bee", "cow"]


def test_a_fresh_process_loads_without_unpickling(path):
    pyeoc.save(models.fitted("paper"), path)
    script = (
        "import sys, pyeoc\n"
        "sys.addaudithook(lambda event, _: event == 'pickle.find_class' and sys.exit('pickle'))\n"
        "print(pyeoc.load(sys.argv[1]).predict([[2, 2, 2, 2]])[0])"
    )
    printed = subprocess.check_output([sys.executable, "-c", script, path], text=True)
    assert printed.strip() == models.fitted("paper").predict([[2, 2, 2, 2]])[0]
