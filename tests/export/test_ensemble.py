import numpy as np
import pytest
from sklearn.model_selection import GridSearchCV
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

import pyeoc
from pyeoc import EnsembleClassifier
from pyeoc.export import to_onnx
from pyeoc.fusion import CalibratedAverage, FixedRule, LogOddsAverage, MajorityVote
from pyeoc.pools import BoostingPool, EstimatorPool, LogisticPool, NetworkPool
from tests.export.runtime import assert_runs_alike, at_thresholds
from tests.shrinking import models
from tests.shrinking.models import mixed_table, with_surprises


def new_rows():
    new = with_surprises(mixed_table(300, seed=1)[0])
    new.loc[::9, "age"] = [0, 1e300, -1e300, np.inf] * 8 + [0, 0]
    new.loc[::17, "rooms"] = 77
    return new


def boosting(style, **parameters):
    return BoostingPool(style, max_rounds=15, cv=2, random_state=0, **parameters)


@pytest.mark.parametrize(
    ("n_classes", "parameters"),
    [
        (2, {"scoring": "f1"}),
        (3, {"class_weight": {"a": 3, "b": 1, "c": 1}, "selector": None, "effort": "default"}),
    ],
)
def test_a_compact_model_is_exported_whole(n_classes, parameters, tmp_path):
    X, y = mixed_table(300, n_classes)
    model = EnsembleClassifier(compact=True, effort="fast", random_state=0).set_params(**parameters)
    model.fit(X, np.array(["a", "b", "c"])[y])
    exported = assert_runs_alike(model, new_rows())
    pyeoc.save(model, tmp_path / "model.pyeoc")
    assert to_onnx(pyeoc.load(tmp_path / "model.pyeoc")) == exported


def test_thresholds_decide_the_label():
    X, y = mixed_table(200)
    model = EnsembleClassifier(LogisticPool(cv=2), None, LogOddsAverage()).fit(X, y)
    model.thresholds_ = np.array([0.85, 0.15])
    assert (model.predict(X) != model.predict_proba(X).argmax(axis=1)).any()
    assert_runs_alike(model, X)


@pytest.mark.parametrize("rule", [LogOddsAverage(), CalibratedAverage(), FixedRule("sum")])
@pytest.mark.parametrize("columns", [slice(None), models.NUMBERS, models.TEXTS], ids=str)
def test_every_kind_of_member(rule, columns):
    X, y = mixed_table(200, 2 + isinstance(rule, CalibratedAverage))
    pool = boosting("shallow") + boosting("categorical") + boosting("random", max_columns=2)
    pool += LogisticPool(cv=2) + NetworkPool((8, 8), n_epochs=2, cv=2, random_state=0)
    assert_runs_alike(EnsembleClassifier(pool, None, rule).fit(X[columns], y), new_rows()[columns])


def test_a_class_of_no_weight():
    X, y = mixed_table(200, 3)
    model = EnsembleClassifier(compact=True, effort="fast", random_state=0)
    assert_runs_alike(model.fit(X, y, sample_weight=y != 1), X)


def test_a_search_exports_its_best_model():
    X, y = mixed_table(100)
    grid = {"class_weight": [None, "balanced"]}
    assert_runs_alike(GridSearchCV(EnsembleClassifier(boosting("leafy")), grid, cv=2).fit(X, y), X)


def test_values_at_a_split():
    X, y = mixed_table(200)
    X = models.as_numbers(X)
    model = EnsembleClassifier(boosting("leafy"), None, FixedRule()).fit(X, y)
    assert_runs_alike(model, at_thresholds(model.pool_.trees_, X))


def test_refusals_name_the_member_and_the_way_out():
    X, y = mixed_table(100)
    X = models.without_gaps(X)
    for model, message in [
        (
            EnsembleClassifier(effort="fast", selector=None),
            "member 'kernel_manhattan'.*compact=True",
        ),
        (EnsembleClassifier(EstimatorPool({"bayes": GaussianNB()})), "member 'bayes'"),
        (EnsembleClassifier(boosting("leafy"), None, MajorityVote()), "MajorityVote.*Fit with"),
        (EnsembleClassifier(boosting("leafy"), None, FixedRule("median")), "'median'.*Fit with"),
        (make_pipeline(StandardScaler(), EnsembleClassifier(boosting("leafy"))), "StandardScaler"),
    ]:
        with pytest.raises(ValueError, match=message):
            to_onnx(model.fit(X, y))
