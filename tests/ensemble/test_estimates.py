import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit, softmax
from sklearn import metrics
from sklearn.datasets import load_wine
from sklearn.inspection import permutation_importance

from pyeoc import EnsembleClassifier, plots
from pyeoc.ensemble.thresholds import _winners_along
from pyeoc.pools import RandomSubspaceKNN
from tests.pools.tabular.tables import customers


def rare_positives(n_rows, seed):
    """Two calibrated members, and labels of which a tenth are positive."""
    rng = np.random.default_rng(seed)
    odds = 1.5 * rng.normal(size=n_rows) - 3
    members = {name: expit(odds + 0.3 * rng.normal(size=n_rows)) for name in "ab"}
    return members, (rng.random(n_rows) < expit(odds)).astype(int)


@pytest.fixture(scope="module")
def model():
    return EnsembleClassifier(random_state=0).fit(*customers(800))


def test_the_estimates_are_the_scores_of_the_out_of_fold_probabilities(model):
    y, proba, scores = customers(800)[1], model.oof_proba_, model.estimated_scores_
    assert scores["log_loss"] == pytest.approx(metrics.log_loss(y, proba))
    assert scores["roc_auc"] == pytest.approx(metrics.roc_auc_score(y, proba[:, 1]))
    assert model.estimated_accuracy_ == pytest.approx((model.classes_[proba.argmax(1)] == y).mean())
    error = model.estimated_accuracy_ - model.score(*customers(4000, seed=1))
    assert abs(error) < 3 * model.choice_.standard_error
    baseline = np.unique(y, return_counts=True)[1].max() / len(y)
    for words in (f"Majority baseline: {baseline:.1%}", f"ROC AUC {scores['roc_auc']:.3f}"):
        assert words in model.describe()


def test_importances_agree_with_permutation_on_new_rows(model):
    X, y = customers(2000, seed=1)
    found = permutation_importance(model, X, y, scoring="neg_log_loss", n_repeats=1, random_state=0)
    expected = found.importances_mean.clip(min=0)
    assert_allclose(model.feature_importances_, expected / expected.sum(), atol=0.08)
    assert model.feature_importances_[0] == 0


def test_importances_find_single_columns_of_a_wide_table():
    X = np.random.default_rng(0).normal(size=(200, 900))
    model = EnsembleClassifier(effort="fast", random_state=0).fit(X, X[:, 77] + X[:, 600] > 0)
    assert set(model.feature_importances_.argsort()[-2:]) == {77, 600}


def test_the_plots_read_a_fitted_model(model):
    from matplotlib.figure import Figure

    roc, calibration, importances = Figure().subplots(3)
    plots.plot_roc(model, ax=roc)
    plots.plot_calibration(model, ax=calibration)
    plots.plot_importances(model, ax=importances)
    area = max(metrics.auc(*line.get_data()) for line in roc.lines)
    assert area / roc.lines[0].get_xdata().max() ** 2 == pytest.approx(
        model.estimated_scores_["roc_auc"], abs=0.01
    )
    assert "spend" in [label.get_text() for label in importances.get_yticklabels()]


@pytest.mark.parametrize(
    "parameters", [{"effort": "fast"}, {"pool": RandomSubspaceKNN(30, 5)}], ids=["auto", "own"]
)
def test_the_estimate_is_not_flattered_on_random_labels(parameters):
    estimates = []
    for seed in range(12):
        X = np.random.default_rng(seed).random((150, 30))
        model = EnsembleClassifier(random_state=0, **parameters).fit(X, np.arange(150) % 2)
        estimates.append(model.estimated_accuracy_)
    assert 0.45 < np.mean(estimates) < 0.55


@pytest.mark.parametrize(
    ("scoring", "function"),
    [
        ("f1", metrics.f1_score),
        ("balanced_accuracy", metrics.balanced_accuracy_score),
        (metrics.matthews_corrcoef, metrics.matthews_corrcoef),
    ],
)
def test_thresholds_serve_a_score_on_labels(scoring, function):
    X_new, y_new = rare_positives(20_000, 1)
    model = EnsembleClassifier("precomputed", scoring=scoring).fit(*rare_positives(2000, 0))
    proba = model.predict_proba(X_new)[:, 1]
    assert_array_equal(model.predict(X_new), proba > model.thresholds_[1])
    found = function(y_new, model.predict(X_new))
    assert found > function(y_new, proba > 0.5) + 0.03
    assert found > max(function(y_new, proba > t) for t in np.arange(0.05, 0.5, 0.05)) - 0.02
    assert model.choice_.score == pytest.approx(found, abs=0.07)


def test_thresholds_favour_the_rare_of_several_classes():
    rng = np.random.default_rng(0)
    proba = rng.dirichlet([6, 1, 0.5], 12_000)
    y = (rng.random((12_000, 1)) > proba.cumsum(axis=1)).sum(axis=1)
    model = EnsembleClassifier("precomputed", scoring="balanced_accuracy")
    predicted = model.fit(proba[:2000, None], y[:2000]).predict(proba[2000:, None])
    ideal = (proba[2000:] / [6, 1, 0.5]).argmax(axis=1)
    found, best = (metrics.balanced_accuracy_score(y[2000:], p) for p in (predicted, ideal))
    assert found > best - 0.02


def test_class_weights_scale_the_odds():
    X, y = rare_positives(1000, 0)
    labels = np.array(["no", "yes"])[y]
    plain, weighted, balanced = (
        EnsembleClassifier("precomputed", class_weight=weight, random_state=0)
        .fit(X, labels)
        .predict_proba(X)
        for weight in (None, {"yes": 4}, "balanced")
    )
    assert_allclose(weighted[:, 1] / weighted[:, 0], 4 * plain[:, 1] / plain[:, 0])
    ratio = (y == 0).sum() / y.sum()
    assert_allclose(balanced[:, 1] / balanced[:, 0], ratio * plain[:, 1] / plain[:, 0])


def test_a_rare_class_reaches_the_choice():
    rng = np.random.default_rng(0)
    y = (np.arange(100_000) < 30).astype(int)
    members = {f"noise {i}": expit(rng.normal(size=len(y)) - 8) for i in range(4)}
    members["good"] = expit(4 * y + rng.normal(size=len(y)) - 9)
    model = EnsembleClassifier("precomputed", random_state=0).fit(members, y)
    assert model.weights_[-1] > 0.7
    assert model.estimated_scores_["roc_auc"] > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_following_the_crossings_finds_the_winner_at_every_step(seed):
    rng = np.random.default_rng(seed)
    n_classes = 2 + 3 * seed
    logs = np.log(rng.dirichlet(np.ones(n_classes), 300))
    direction = rng.normal(size=n_classes) if seed % 2 else np.eye(n_classes)[1]
    steps = np.linspace(-3, 3, 61)
    expected = [(logs - step * direction).argmax(axis=1) for step in steps]
    assert_array_equal(_winners_along(logs, direction, steps), expected)


def test_a_known_metric_is_not_called_for_every_threshold():
    calls = []

    def matthews(y_true, y_pred, sample_weight=None):
        calls.append(1)
        return metrics.matthews_corrcoef(y_true, y_pred, sample_weight=sample_weight)

    rng = np.random.default_rng(0)
    y = rng.choice(3, 900, p=[0.7, 0.2, 0.1])
    outputs = softmax(np.eye(3)[y][:, None] + rng.normal(size=(900, 4, 3)), axis=2)
    model = EnsembleClassifier("precomputed", scoring=matthews).fit(outputs, y)
    # One search for thresholds alone tries 61 steps, and this fit makes 29 searches.
    assert len(calls) < 400
    tuned = metrics.matthews_corrcoef(y, (model.oof_proba_ / model.thresholds_).argmax(axis=1))
    assert model.estimated_scores_["matthews"] == pytest.approx(tuned, abs=0.05)


def test_scikit_learns_log_loss_gets_rows_that_sum_to_one():
    X, y = load_wine(return_X_y=True)
    model = EnsembleClassifier(scoring=metrics.log_loss, effort="fast", random_state=0).fit(X, y)
    assert model.choice_.score == pytest.approx(metrics.log_loss(y, model.oof_proba_))


@pytest.mark.parametrize("scoring", ["f1", "average_precision"])
def test_a_common_positive_class_is_pointed_out_and_can_be_changed(scoring):
    members, y = rare_positives(2000, 0)
    X, labels = np.column_stack(list(members.values())), np.where(y, "left", "stayed")
    model = EnsembleClassifier(scoring=scoring, effort="fast", random_state=0)
    with pytest.warns(UserWarning, match=r"pass classes=\['stayed', 'left'\]"):
        model.fit(X, labels)
    model.set_params(classes=["stayed", "left"]).fit(X, labels)
    expected = metrics.average_precision_score(y, model.oof_proba_[:, 1])
    assert model.estimated_scores_["average_precision"] == pytest.approx(expected)
    assert scoring != "f1" or metrics.recall_score(y, model.predict(X) == "left") > 0.3


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda members, y: 0.2 + 0.6 * y, "trained on these rows"),
        (lambda members, y: 1 - members["a"], "the wrong class"),
    ],
)
def test_suspicious_predictions_are_pointed_out(make, message):
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=400)
    members = {name: expit(2 * y - 1 + rng.normal(size=400)) for name in "abc"}
    assert not EnsembleClassifier("precomputed").fit(members, y).notes_
    with pytest.warns(UserWarning, match=f"odd is .*{message}") as caught:
        model = EnsembleClassifier("precomputed").fit(members | {"odd": make(members, y)}, y)
    assert message in model.describe() and caught[0].filename == __file__
