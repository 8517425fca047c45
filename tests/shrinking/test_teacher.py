import lightgbm as lgb
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xgboost as xgb
from scipy import sparse
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import (
    FunctionTransformer,
    MaxAbsScaler,
    OneHotEncoder,
    QuantileTransformer,
)

from pyeoc._estimators import peel
from pyeoc.shrinking.classifier import encode
from pyeoc.shrinking.imported import transformed
from pyeoc.shrinking.importing import find_importer
from pyeoc.shrinking.teacher import make_teacher
from pyeoc.trees.nodes import float32_thresholds
from tests.shrinking import models
from tests.shrinking.models import MODELS, mixed_table, with_surprises
from tests.support import SKLEARN_VERSION


def imported(model, X):
    """The teacher, and its probability of the last class as a function of raw rows."""
    steps, last = peel(model)
    teacher = make_teacher(steps, last, find_importer(last), X, np.arange(X.shape[0]))

    def predict(rows):
        encoded = encode(teacher.encoder, transformed(teacher.transformers, rows))
        return teacher.targets(encoded)[:, -1]

    return teacher, predict


@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("name", MODELS)
def test_imported_trees_answer_as_the_model_does_on_new_rows(name, n_classes):
    make, form = MODELS[name]
    X, y = mixed_table(400, n_classes)
    model = make().fit(form(X), y)
    teacher, predict = imported(model, form(X))
    assert len(teacher.transformers) == (name == "column-encoded histogram")

    new = mixed_table(300, seed=1)[0]
    # Halves never lie at a threshold, where a scaler's rounding would decide.
    new["monthly pay"] += 0.25
    # XGBoost refuses unseen levels.
    rows = form(new if name == "xgboost" else with_surprises(new))
    np.testing.assert_allclose(predict(rows), model.predict_proba(rows)[:, -1], atol=1e-5)


def test_float32_thresholds_divide_doubles_as_rounding_does():
    rng = np.random.default_rng(0)
    exact = rng.normal(size=500).astype(np.float32)
    thresholds = np.concatenate([exact, rng.normal(size=500) * 1e6, [0, 1, -1, 1e-50]])
    moved = float32_thresholds(thresholds)
    assert (moved.astype(np.float32) <= thresholds).all()
    assert (np.nextafter(moved, np.inf).astype(np.float32) > thresholds).all()


def test_plain_boosters_and_early_stopping():
    X, y = mixed_table(400, 3)
    X = models.as_categories(X)
    settings = {"objective": "multiclass", "num_class": 3, "verbose": -1}
    booster = lgb.train(settings, lgb.Dataset(X, y), 4)
    np.testing.assert_allclose(imported(booster, X)[1](X), booster.predict(X)[:, -1], atol=1e-6)

    data = xgb.DMatrix(X, y == 1, enable_categorical=True)
    booster = xgb.train({"objective": "binary:logistic", "nthread": 1}, data, 4)
    np.testing.assert_allclose(imported(booster, X)[1](X), booster.predict(data), atol=1e-6)

    stopped = models.xgboost(enable_categorical=True, early_stopping_rounds=2)
    stopped.fit(X, y, eval_set=[(X, y[::-1])], verbose=False)
    assert imported(stopped, X)[0].trees.n_trees == 3 * (stopped.best_iteration + 1) < 24


@pytest.mark.parametrize(
    "make",
    [
        lambda: GradientBoostingClassifier(n_estimators=5, loss="exponential"),
        lambda: make_pipeline(MaxAbsScaler(), models.forest()),
        models.xgboost,
    ],
)
def test_sparse_rows(make):
    X, y = mixed_table(300)
    X = sparse.csr_matrix(models.without_gaps(X))
    model = make().fit(X, y)
    np.testing.assert_allclose(imported(model, X)[1](X), model.predict_proba(X)[:, 1], atol=1e-6)


@pytest.mark.skipif(SKLEARN_VERSION < (1, 7), reason="its ColumnTransformer cannot read polars")
def test_polars_frames_and_arrays_of_objects():
    X, y = mixed_table(300)
    frame = pl.from_pandas(X.dropna(subset="colour"))
    model = models.encoded(models.one_hot(), models.forest()).fit(frame, y[X["colour"].notna()])
    teacher, predict = imported(model, frame)
    np.testing.assert_allclose(predict(frame), model.predict_proba(frame)[:, 1], atol=1e-6)

    cells = X.to_numpy()
    columns = make_column_transformer((models.ordinal(), [0, 2]), ("passthrough", [1, 3]))
    model = make_pipeline(columns, models.forest()).fit(cells, y)
    other, predict = imported(model, cells)
    np.testing.assert_allclose(predict(cells), model.predict_proba(cells)[:, 1], atol=1e-6)
    assert not teacher.transformers and not other.transformers


def test_trees_without_a_split():
    X, y = mixed_table(100)
    model = models.encoded(models.one_hot(), models.forest(min_impurity_decrease=1)).fit(X, y)
    np.testing.assert_allclose(imported(model, X)[1](X), model.predict_proba(X)[:, 1], atol=1e-6)


def test_a_column_that_varies_only_by_its_gaps():
    X, y = mixed_table(200)
    X = pd.DataFrame({"flag": np.where(y, 1, np.nan), "age": X["age"]})
    model = make_pipeline(SimpleImputer(add_indicator=True), models.forest()).fit(X, y)
    teacher, predict = imported(model, X)
    assert not teacher.transformers
    np.testing.assert_allclose(predict(X), model.predict_proba(X)[:, 1], atol=1e-6)


def test_infinities_stay_numbers():
    X, y = mixed_table(300)
    X = models.as_numbers(X)
    X[::3, 0] = np.where(y[::3], np.inf, -np.inf)
    model = models.lightgbm().fit(X, y)
    np.testing.assert_allclose(imported(model, X)[1](X), model.predict_proba(X)[:, 1], atol=1e-6)


def test_a_curved_scaler_is_folded_closely():
    X, y = mixed_table(1000)
    X = models.as_numbers(X)
    model = make_pipeline(QuantileTransformer(n_quantiles=50), models.forest()).fit(
        X[:600], y[:600]
    )
    teacher, predict = imported(model, X[:600])
    assert not teacher.transformers
    assert np.mean(np.abs(predict(X[600:]) - model.predict_proba(X[600:])[:, 1]) < 1e-6) > 0.95


def test_a_refused_level_is_read_as_the_most_common():
    X, y = mixed_table(300)
    predict = imported(models.encoded(OneHotEncoder(), models.forest()).fit(X, y), X)[1]
    common = X["city"].value_counts().idxmax()
    np.testing.assert_array_equal(
        predict(X.assign(city="Atlantis")), predict(X.assign(city=common))
    )


@pytest.mark.filterwarnings("ignore:invalid value")
def test_steps_that_cannot_be_folded_are_kept():
    X, y = mixed_table(300)
    two_gaps = X.assign(colour=pd.Series(np.where(y, None, np.nan), dtype=object))
    lengths = FunctionTransformer(lambda texts: texts.map(len))
    for model, rows in [
        (models.encoded(models.one_hot(), models.forest()), X.assign(lists=[[1]] * 300)),
        (models.encoded(lengths, models.forest(), ["city"]), X),
        (models.encoded(models.one_hot(), models.forest()), two_gaps),
        (make_pipeline(FunctionTransformer(np.log1p), models.forest()), X[["age"]] - 40),
    ]:
        teacher, predict = imported(model.fit(rows, y), rows)
        assert teacher.transformers == [model[0]]
        np.testing.assert_allclose(predict(rows), model.predict_proba(rows)[:, 1], atol=1e-6)


@pytest.mark.parametrize("dtype", [int, str])
@pytest.mark.parametrize("encoder", [models.one_hot, models.ordinal])
def test_an_encoded_column_of_digits_is_a_category(encoder, dtype):
    X = pd.DataFrame({"zone": np.arange(60) % 3}).astype(dtype)
    model = make_pipeline(encoder(), models.xgboost()).fit(X, np.arange(60) % 3 == 2)
    new = pd.DataFrame({"zone": [0, 1, 2, 7]}).astype(dtype)
    np.testing.assert_allclose(
        imported(model, X)[1](new), model.predict_proba(new)[:, 1], atol=1e-5
    )
