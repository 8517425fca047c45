import io
import pickle
import sys

import numpy as np
import pandas as pd
import polars as pl
import pytest
from joblib import parallel_config
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.metrics import log_loss
from sklearn.model_selection import train_test_split
from threadpoolctl import threadpool_limits

import pyeoc
from pyeoc import EnsembleClassifier, _progress
from pyeoc.ensemble.families import FAMILIES
from pyeoc.preprocessing import ColumnEncoder
from tests.pools.tabular.tables import customers
from tests.support import assert_interruptible

RNG = np.random.default_rng(0)
WINE, GRAPES = load_wine(return_X_y=True)
(TABLE, LABELS), (NEW_TABLE, NEW_LABELS) = customers(400), customers(1000, seed=1)

AWKWARD = {
    "two rows": ([[0.0], [1.0]], [0, 1]),
    "ten rows": (RNG.random((10, 3)), np.arange(10) % 2),
    "one feature": (RNG.random((50, 1)), np.arange(50) % 3),
    "a class of one": (RNG.random((30, 4)), [0] * 15 + [1] * 14 + [2]),
    "every class of one": (RNG.random((12, 4)), np.arange(12)),
    "one class": (RNG.random((12, 4)), ["a"] * 12),
    "copies": (np.tile(RNG.random((6, 4)), (5, 1)), np.arange(30) % 2),
    "all rows equal": (np.ones((20, 3)), np.arange(20) % 2),
    "wide": (RNG.random((12, 1500)), np.arange(12) % 2),
    "extreme values": (RNG.normal(size=(40, 3)) * [1e300, 1e-300, 1], np.arange(40) % 2),
    "one value among gaps": (np.c_[RNG.random(30), [1.0] + [np.nan] * 29], np.arange(30) % 2),
    "only text": (pd.DataFrame({"a": list("xyz") * 10, "b": list("uv") * 15}), np.arange(30) % 3),
}


def fast(**parameters):
    return EnsembleClassifier(effort="fast", random_state=0, **parameters)


@pytest.fixture(scope="module")
def model():
    return EnsembleClassifier(random_state=0).fit(TABLE, LABELS)


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data(name):
    X, y = AWKWARD[name]
    model = EnsembleClassifier(random_state=0).fit(X, y)
    probabilities = model.predict_proba(X)
    assert probabilities.min() > 0
    assert_allclose(probabilities.sum(axis=1), 1)
    assert f"Kept {model.support_.sum()} of" in model.describe()


@pytest.mark.parametrize("load", [load_breast_cancer, load_digits])
def test_beats_a_forest_and_a_booster_on_bundled_data(load):
    X, X_new, y, y_new = train_test_split(*load(return_X_y=True), train_size=300, random_state=0)
    ours, *rivals = (
        log_loss(y_new, model.set_params(random_state=0).fit(X, y).predict_proba(X_new))
        for model in (
            EnsembleClassifier(),
            RandomForestClassifier(),
            HistGradientBoostingClassifier(max_iter=40),
        )
    )
    assert ours < 0.9 * min(rivals)


def test_a_mixed_table_needs_no_preparation(model):
    assert model.score(NEW_TABLE, NEW_LABELS) > 0.78
    assert "Left out as identifiers" in model.describe()
    strange = NEW_TABLE[:50].assign(plan="platinum", noise=None, joined=pd.NaT).drop(columns="id")
    assert np.isfinite(model.predict_proba(strange)).all()
    assert_array_equal(model.predict_proba(NEW_TABLE[7:8]), model.predict_proba(NEW_TABLE)[7:8])


def test_every_form_of_a_table_gives_the_same_model():
    nullable = TABLE.convert_dtypes().astype({"town": "category"})
    expected, *others = (
        fast().fit(form, LABELS).predict_proba(NEW_TABLE)
        for form in (TABLE, nullable, TABLE.astype(object), pl.from_pandas(TABLE))
    )
    for found in others:
        assert_array_equal(found, expected)


def test_a_column_of_lists_is_refused_by_name():
    with pytest.raises(ValueError, match="tags"):
        fast().fit(TABLE.assign(tags=[[1, 2]] * len(TABLE)), LABELS)


def test_the_encoder_can_be_overruled():
    model = fast(encoder=ColumnEncoder(keep=["id"])).fit(TABLE[:100], LABELS[:100])
    assert model.encoder_.kinds_[0] == "category"


def test_the_leaderboard_ranks_the_families(model):
    board = model.leaderboard()
    assert {"boosting_shallow", "logistic", "kernel_manhattan", "network"} < set(board["family"])
    assert board["log_loss"].is_monotonic_increasing
    assert board["weight"].sum() == pytest.approx(1)
    assert model.choice_.best_member == board["best_member"][0]


def test_best_effort_trains_every_family():
    model = EnsembleClassifier(effort="best", random_state=0).fit(TABLE[:60], LABELS[:60])
    assert set(model.leaderboard()["family"]) == {family.name for family in FAMILIES}


def test_a_saved_model_needs_no_skops(model, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "skops.io", None)
    pyeoc.save(model, tmp_path / "model")
    loaded = pyeoc.load(tmp_path / "model")
    assert_array_equal(loaded.predict_proba(NEW_TABLE), model.predict_proba(NEW_TABLE))
    assert loaded.describe() == model.describe()


def test_a_compact_model_holds_no_training_rows():
    X = np.random.default_rng(0).normal(size=(3000, 3))
    saved = pickle.dumps(fast(compact=True).fit(X, X[:, 0] + X[:, 1] > 0))
    assert sum(row.tobytes() in saved for row in X) == 0
    assert not hasattr(pickle.loads(saved), "oof_proba_")
    assert not any("kernel" in name for name in pickle.loads(saved).member_names_)


def test_no_time_at_all_still_gives_a_model():
    model = EnsembleClassifier(time_limit=0, random_state=0).fit(TABLE, LABELS)
    assert model.member_names_ == ["boosting_shallow"]
    assert "The time limit left out: logistic" in model.describe()
    assert model.score(NEW_TABLE, NEW_LABELS) > 0.6


def test_ample_time_changes_nothing(model):
    limited = EnsembleClassifier(time_limit=1e6, random_state=0).fit(TABLE, LABELS)
    assert_array_equal(limited.predict_proba(NEW_TABLE), model.predict_proba(NEW_TABLE))


def test_a_table_too_large_for_the_time_is_sampled():
    X = np.random.default_rng(0).normal(size=(30_000, 10))
    model = fast(time_limit=0).fit(X, X[:, 0] > 0)
    left_out = np.isnan(model.oof_proba_[:, 0])
    assert 0 < left_out.sum() < len(X)
    assert_array_equal(left_out, model.oof_weights_ == 0)
    assert f"allowed {len(X) - left_out.sum():,} of 30,000 rows" in model.describe()


def test_ctrl_c_stops_a_fit():
    X = np.random.default_rng(0).normal(size=(20_000, 30))
    model = EnsembleClassifier(effort="best", dependence="none")
    assert_interruptible(lambda: model.fit(X, np.sin(X).sum(axis=1).argsort().argsort() // 1000))
    assert not hasattr(model, "classes_")


@pytest.mark.parametrize(
    ("progress", "terminal", "shown"),
    [("auto", True, True), ("auto", False, False), (True, False, True), (False, True, False)],
)
def test_progress(progress, terminal, shown, monkeypatch):
    stream = io.StringIO()
    stream.isatty = lambda: terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(_progress, "_SECONDS_BEFORE_AUTOMATIC_BAR", 0)
    fast(progress=progress).fit(WINE[::3], GRAPES[::3])
    assert ("Training [########################] 8/8" in stream.getvalue()) == shown


@pytest.mark.parametrize("flipped", [0.0, 0.1])
def test_a_few_discrete_rows_that_repeat_are_learnt(flipped):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (600, 3))
    truth = X.sum(axis=1) % 2
    model = EnsembleClassifier(random_state=0).fit(X, truth ^ (rng.random(600) < flipped))
    assert_array_equal(model.predict(X), truth)


def test_rows_of_no_weight_teach_nothing():
    X, y = np.vstack([WINE, WINE + 1e-3]), np.r_[GRAPES, (GRAPES + 1) % 3]
    model = fast().fit(X, y, np.arange(len(y)) < len(GRAPES))
    assert model.score(WINE + 1e-3, GRAPES) > 0.98


def wine_probabilities():
    return EnsembleClassifier(random_state=0).fit(WINE[::2], GRAPES[::2]).predict_proba(WINE)


@pytest.fixture(scope="module")
def on_one_thread():
    with threadpool_limits(1):
        return wine_probabilities()


def test_a_seed_fixes_the_result_on_any_threads_and_instruction_set(on_one_thread, isa):
    with threadpool_limits(2):
        assert_allclose(wine_probabilities(), on_one_thread, atol=1e-9)


def test_a_cluster_gives_the_same_result(on_one_thread):
    from distributed import Client, get_task_stream

    options = {"n_workers": 2, "threads_per_worker": 1, "dashboard_address": None}
    with (
        Client(processes=False, **options),
        parallel_config(backend="dask"),
        get_task_stream() as tasks,
    ):
        found = wine_probabilities()
    assert len({task["worker"] for task in tasks.data}) == 2
    assert_allclose(found, on_one_thread, atol=1e-9)
