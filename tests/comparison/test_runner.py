import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.metrics import log_loss, make_scorer, matthews_corrcoef, zero_one_loss
from sklearn.model_selection import GroupKFold, KFold, RepeatedStratifiedKFold, cross_val_score
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from pyeoc import EnsembleClassifier
from pyeoc.comparison import compare
from pyeoc.selection import Metric


def blobs(seed, n_classes=3):
    codes = np.arange(60) % n_classes
    X = np.random.default_rng(seed).normal(size=(60, 3)) + codes[:, None]
    return pd.DataFrame(X, columns=list("abc")), np.array(["ant", "bee", "cow"])[codes]


DATA = {"one": blobs(1), "two": blobs(2, 2)}
MODELS = {"bayes": GaussianNB(), "tree": DecisionTreeClassifier(max_features=1)}


class Spy(ClassifierMixin, BaseEstimator):
    fits = None
    interrupts_at = None

    def __init__(self, fails_on=None):
        self.fails_on = fails_on

    def fit(self, X, y, groups=None):
        if len(Spy.fits) == Spy.interrupts_at:
            raise KeyboardInterrupt
        Spy.fits.append((X.index, groups))
        if len(set(y)) == self.fails_on:
            raise ArithmeticError("no luck")
        self.classes_ = np.unique(y)
        return self

    def predict(self, X):
        return self.classes_[(X["a"] > 0.5).to_numpy(int)]


@pytest.fixture(autouse=True)
def _reset_spy():
    Spy.fits, Spy.interrupts_at = [], None


@pytest.mark.parametrize(
    ("scoring", "reference", "sign"),
    [
        ("accuracy", "accuracy", 1),
        (None, None, 1),
        ("roc_auc_ovo", "roc_auc_ovo", 1),
        ("log_loss", "neg_log_loss", -1),
        ("roc_auc", "roc_auc_ovr", 1),
        ("f1_macro", "f1_macro", 1),
        (log_loss, "neg_log_loss", -1),
        (matthews_corrcoef, "matthews_corrcoef", 1),
        (make_scorer(matthews_corrcoef), "matthews_corrcoef", 1),
        (lambda model, X, y: model.score(X, y), "accuracy", 1),
        (Metric(zero_one_loss), make_scorer(zero_one_loss, greater_is_better=False), -1),
    ],
)
def test_scores_are_scikit_learns(scoring, reference, sign):
    cv = RepeatedStratifiedKFold(n_splits=2, n_repeats=2, random_state=0)
    result = compare({"bayes": GaussianNB()}, DATA, cv=cv, scoring=scoring)
    expected = [cross_val_score(GaussianNB(), *d, cv=cv, scoring=reference) for d in DATA.values()]
    np.testing.assert_allclose(sign * result.frame["score"], np.concatenate(expected))
    assert result.greater_is_better[result.scoring] == (sign > 0)
    assert result.frame[["repeat", "fold"]][:4].to_numpy().tolist() == [
        [0, 0],
        [0, 1],
        [1, 0],
        [1, 1],
    ]


def test_scores_share_the_predictions_and_a_scorer_gets_the_model_itself(monkeypatch):
    calls, original = [], Spy.predict

    def predict(self, X):
        calls.append(X)
        return original(self, X)

    monkeypatch.setattr(Spy, "predict", predict)
    scoring = ["accuracy", "f1_macro", matthews_corrcoef, lambda model, X, y: type(model) is Spy]
    result = compare({"spy": Spy()}, {"two": DATA["two"]}, cv=3, scoring=scoring)
    assert len(calls) == 3 and result.failures.empty
    assert result.by("<lambda>").table().iloc[0, 0] == 1


@pytest.mark.parametrize("cv", [2, KFold(2)])
def test_a_dict_of_outputs_is_split_by_rows(cv):
    X, y = DATA["two"]
    second = 1 / (1 + np.exp(0.5 - X))
    outputs = {"a": second["a"], "b": second["b"].tolist(), "c": np.c_[1 - second.c, second.c]}
    blend = {"blend": EnsembleClassifier("precomputed")}
    result = compare(blend, {"dict": (outputs, y), "frame": (second, y)}, cv=cv, scoring="brier")
    assert result.table().loc["dict", "blend"] == pytest.approx(result.table().iloc[1, 0])
    with pytest.raises(ValueError, match=r"one number of rows; got \[1, 60\]"):
        compare(blend, {"dict": (outputs | {"d": [0.5]}, y)})


def test_a_precomputed_kernel_is_cut_both_ways():
    X, y = DATA["one"]
    kernel, cv = X.to_numpy() @ X.to_numpy().T, KFold(3)
    result = compare({"svm": SVC(kernel="precomputed")}, {"kernel": (kernel, y)}, cv=cv)
    expected = cross_val_score(SVC(kernel="linear"), X, y, cv=cv)
    np.testing.assert_allclose(result.frame["score"], expected)


def test_a_decision_function_serves_for_ranking_but_not_for_log_loss():
    cv, data = KFold(3), {"two": DATA["two"]}
    result = compare({"svm": LinearSVC()}, data, cv=cv, scoring=["roc_auc", "log_loss"])
    expected = cross_val_score(LinearSVC(), *DATA["two"], cv=cv, scoring="roc_auc").mean()
    assert result.table().loc["two", "svm"] == pytest.approx(expected)
    assert result.failures["scoring"].tolist() == ["log_loss"] * 3


def test_repeats_are_new_stratified_folds_that_every_estimator_shares():
    compare({"a": Spy(), "b": Spy()}, {"one": DATA["one"]}, cv=2, n_repeats=2)
    trained = [tuple(rows) for rows, _ in Spy.fits]
    assert trained[:4] == trained[4:] and len(set(trained)) == 4
    assert all(np.bincount(np.array(rows) % 3).tolist() == [10] * 3 for rows in trained)


@pytest.mark.parametrize("cv", [3, GroupKFold(3)])
def test_groups_stay_whole_and_reach_the_estimator(cv):
    groups = np.arange(60) // 5
    compare({"spy": Spy()}, {"one": (*DATA["one"], groups)}, cv=cv)
    assert len(Spy.fits) == 3
    for rows, given in Spy.fits:
        assert np.array_equal(given, groups[rows]) and set(np.bincount(given)) == {0, 5}


def test_copies_of_a_row_do_not_flatter_a_model():
    rng = np.random.default_rng(0)
    data = {
        "noise": (np.repeat(rng.normal(size=(80, 4)), 3, 0), rng.integers(2, size=80).repeat(3))
    }
    tree = {"tree": DecisionTreeClassifier()}
    careful, plain = compare(tree, data), compare(tree, data, dependence="none")
    assert careful.table().iloc[0, 0] < 0.65 < 0.9 < plain.table().iloc[0, 0]
    assert list(careful.notes) == ["noise"]


def test_a_failing_fit_is_reported_and_the_rest_are_kept(caplog):
    result = compare({"spy": Spy(fails_on=3), "bayes": GaussianNB()}, DATA, cv=2)
    assert result.table().isna().to_numpy().tolist() == [[True, False], [False, False]]
    assert result.ranks().loc["one"].tolist() == [2, 1]
    message = "'spy' failed on 'one' in 2 of its splits: ArithmeticError: no luck"
    assert caplog.messages == [message] and message in repr(result)


def test_an_interrupted_run_resumes_and_only_changes_are_run_again(tmp_path):
    def run(model, data=DATA):
        Spy.fits = []
        scoring = {"hits": lambda y, predicted: np.mean(y == predicted)}
        return compare({"spy": model}, data, cv=3, scoring=scoring, checkpoint=tmp_path / "fits")

    Spy.interrupts_at = 4
    with pytest.raises(KeyboardInterrupt):
        run(Spy())
    Spy.interrupts_at = None
    resumed = run(Spy())
    assert len(Spy.fits) == 2
    assert resumed.frame["score"].equals(compare({"spy": Spy()}, DATA, cv=3).frame["score"])
    run(Spy(), {"one": blobs(1), "two": blobs(7, 2)})
    assert len(Spy.fits) == 3
    for n_fits in (6, 3):
        run(Spy(fails_on=3))
        assert len(Spy.fits) == n_fits


def test_workers_give_the_same_scores():
    distributed = pytest.importorskip("distributed")
    expected = compare(MODELS, DATA, cv=2).frame["score"]
    with parallel_config(backend="threading"):
        assert compare(MODELS, DATA, cv=2, n_jobs=2).frame["score"].equals(expected)
    local = {"processes": False, "threads_per_worker": 2, "dashboard_address": None}
    with distributed.Client(n_workers=1, **local), parallel_config(backend="dask"):
        assert compare(MODELS, DATA, cv=2, n_jobs=-1).frame["score"].equals(expected)


def test_progress_counts_the_fits(capsys):
    compare(MODELS, DATA, cv=2, progress=True)
    assert "8/8" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"estimators": [GaussianNB()]}, "estimators must be a dict"),
        ({"estimators": {"nb": GaussianNB}}, "'nb' is not a scikit-learn estimator"),
        ({"datasets": {}}, "datasets must be a dict"),
        ({"datasets": {"d": np.eye(3)}}, r"Data set 'd': it must be \(X, y\)"),
        ({"datasets": {"d": (np.eye(3), [0, 1])}}, "Data set 'd': Inconsistent"),
        ({"scoring": "best"}, "Unknown scoring 'best'"),
        ({"cv": 1}, "cv must be"),
        ({"cv": KFold(2), "n_repeats": 2}, "n_repeats applies only"),
        (
            {"cv": [(range(30), range(30, 60))], "datasets": {"d": (*blobs(0), np.arange(60) % 7)}},
            "both sides",
        ),
    ],
)
def test_bad_arguments_are_named_before_any_fit(changes, message):
    with pytest.raises(ValueError, match=message):
        compare(**{"estimators": {"spy": Spy()}, "datasets": DATA} | changes)
    assert not Spy.fits
