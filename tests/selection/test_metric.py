from functools import partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn import metrics

from pyeoc.outputs.labelled import encode_labelled
from pyeoc.selection import (
    CostMatrix,
    ExhaustiveSelector,
    GreedySelector,
    Metric,
    as_objective,
    evaluate,
    progress,
)
from tests.support import random_probabilities, random_votes


@pytest.mark.parametrize(
    ("function", "name", "n_classes"),
    [
        (metrics.accuracy_score, "error", 3),
        (metrics.zero_one_loss, "error", 3),
        (metrics.log_loss, "log_loss", 3),
        (metrics.brier_score_loss, "brier", 2),
        (metrics.roc_auc_score, "roc_auc", 2),
        (partial(metrics.roc_auc_score, multi_class="ovr"), "roc_auc", 3),
    ],
)
def test_selects_as_the_native_objective_does(function, name, n_classes):
    X, y = random_probabilities(64, 4, n_classes, 0.55)
    weights = np.arange(64) % 3
    for make in (partial(GreedySelector, n_rounds=4), ExhaustiveSelector):
        assert_array_equal(
            make(function).fit(X, y, weights).weights_, make(name).fit(X, y, weights).weights_
        )


def test_the_function_sees_the_users_labels():
    votes, y = random_votes(60, 5, 2)
    labels = np.array(["ham", "spam"])
    f1 = partial(metrics.f1_score, pos_label="spam")
    found = ExhaustiveSelector(f1).fit(labels[votes], labels[y])
    assert found.input_kind == "votes"
    assert found.objective_value_ == metrics.f1_score(
        y, votes[:, found.support_].mean(axis=1) > 0.5
    )


def test_probability_columns_follow_the_sorted_labels():
    X, y = random_probabilities(60, 3, 3)
    reversed_axis = evaluate(X[:, :, ::-1], y, metrics.log_loss, classes=[2, 1, 0])
    assert reversed_axis == pytest.approx(evaluate(X, y, "log_loss"))


@pytest.mark.parametrize("function", [metrics.matthews_corrcoef, metrics.adjusted_rand_score])
def test_scores_are_maximised(function):
    votes, y = random_votes(60, 4, 2)
    votes[:, 2] = y
    assert GreedySelector(function, n_rounds=1).fit(votes, y).support_[2]
    assert (
        not GreedySelector(Metric(function, greater_is_better=False), n_rounds=1)
        .fit(votes, y)
        .support_[2]
    )


@pytest.mark.parametrize(
    ("objective", "message"),
    [
        (metrics.get_scorer("accuracy"), "is a scorer"),
        (lambda y, p, sample_weight=None: 1.0, "score or a loss"),
        (Metric(lambda y, p, sample_weight: np.nan, greater_is_better=True), "must be finite"),
        (lambda y, p: np.mean(y == p), "sample_weight"),
    ],
)
def test_unusable_functions(objective, message):
    with pytest.raises(ValueError, match=message):
        GreedySelector(objective).fit(*random_votes(20, 3, 2), np.ones(20))


NAMES = np.array(["c", "a", "d", "b"])
COSTS = np.array([[0, 1, 7, 2], [3, 0.5, 1, 1], [9, 2, 0, 4], [1, 1, 6, 0]])


def total_cost(y_true, y_pred, sample_weight=None):
    counts = metrics.confusion_matrix(y_true, y_pred, labels=NAMES, sample_weight=sample_weight)
    return (counts * COSTS).sum()


def wrapped_f1(y_true, y_pred, sample_weight=None):
    return metrics.f1_score(y_true, y_pred, average="macro", sample_weight=sample_weight)


def compiled(function, X, y, weights=None, classes=None):
    rows = encode_labelled(X, y, weights, classes)
    return as_objective(function).bind(rows).compile(rows.outputs.n_members)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    ("function", "n_classes"),
    [
        (metrics.matthews_corrcoef, 4),
        (metrics.cohen_kappa_score, 4),
        (partial(metrics.cohen_kappa_score, weights="linear"), 4),
        (partial(metrics.cohen_kappa_score, weights="quadratic"), 4),
        (partial(metrics.f1_score, pos_label="c"), 2),
        (partial(metrics.f1_score, average="macro"), 4),
        (partial(metrics.f1_score, average="weighted"), 4),
        (partial(metrics.f1_score, average="micro", labels=["a", "d"]), 4),
        (partial(metrics.fbeta_score, beta=2, pos_label="a"), 2),
        (partial(metrics.precision_score, average="macro", zero_division=1), 4),
        (partial(metrics.recall_score, average="macro", labels=["b", "d"]), 4),
        (partial(metrics.jaccard_score, average="macro"), 4),
        (metrics.accuracy_score, 4),
        (metrics.balanced_accuracy_score, 4),
        (partial(metrics.zero_one_loss, normalize=False), 4),
        (metrics.hamming_loss, 4),
        (total_cost, 4),
        (wrapped_f1, 4),
        (metrics.log_loss, 4),
        (metrics.roc_auc_score, 2),
        (partial(metrics.roc_auc_score, multi_class="ovr"), 4),
        (partial(metrics.brier_score_loss, pos_label="c"), 2),
        (partial(metrics.average_precision_score, pos_label="c"), 2),
        (metrics.average_precision_score, 4),
    ],
)
def test_the_usual_metrics_run_in_the_core_and_keep_their_values(function, n_classes):
    classes = NAMES[:n_classes]
    X, y = random_probabilities(80, 4, n_classes, 0.55)
    # One member always names the last class, and another never does.
    X[:, 0] = np.eye(n_classes)[-1]
    X[:, 1] = np.eye(n_classes)[np.minimum(X[:, 1].argmax(axis=1), n_classes - 2)]
    for weights in (None, np.random.default_rng(0).random(80)):
        objective = compiled(function, X, classes[y], weights, classes)
        assert not objective.runs_python
        for ensemble in ([1, 0, 0, 0], [0, 1, 0, 0], [1, 1, 0, 0], [0, 0.1, 0.7, 0.2]):
            expected = evaluate(
                X,
                classes[y],
                function,
                member_weight=ensemble,
                sample_weight=weights,
                classes=classes,
            )
            assert objective.value(ensemble) == pytest.approx(expected, 1e-9)


def test_functions_that_only_resemble_a_formula_are_left_to_python():
    votes, y = random_votes(200, 4, 3)
    amounts = np.random.default_rng(0).random(200)
    for function in [
        lambda y, p: amounts @ (y != p),
        lambda y, p: np.mean(y != p) + (np.mean(y != p) > 0.6),
        lambda y, p: np.mean(y != p) ** 1.001,
    ]:
        assert compiled(function, votes, y).runs_python
    X, y = random_probabilities(50, 4, 2)
    assert compiled(partial(metrics.roc_auc_score, max_fpr=0.1), X, y).runs_python
    assert compiled(Metric(metrics.roc_auc_score, needs_probabilities=False), X, y).value(
        np.ones(4)
    ) == pytest.approx(metrics.roc_auc_score(y, X.mean(axis=1).argmax(axis=1)))


def test_functions_that_hold_a_value_for_each_row():
    X, y = random_probabilities(90, 5, 2, 0.55)
    amounts = np.random.default_rng(0).random(90) ** 4
    for function, name in [
        (lambda y, p: amounts @ (y != p), "error"),
        (partial(metrics.roc_auc_score, sample_weight=amounts), "roc_auc"),
    ]:
        assert_array_equal(
            ExhaustiveSelector(function).fit(X, y).support_,
            ExhaustiveSelector(name).fit(X, y, amounts).support_,
        )


def test_a_cost_matrix():
    X, y = random_probabilities(90, 6, 4, 0.5)
    found = ExhaustiveSelector(CostMatrix(COSTS), classes=NAMES).fit(X, NAMES[y])
    slow = Metric(lambda y, p: total_cost(y, p) ** 3)
    expected = ExhaustiveSelector(slow, classes=NAMES).fit(X, NAMES[y])
    assert_array_equal(found.support_, expected.support_)
    assert (90 * found.objective_value_) ** 3 == pytest.approx(expected.objective_value_)
    with pytest.raises(ValueError, match="4 x 4 finite numbers"):
        GreedySelector(CostMatrix(COSTS[:3, :3])).fit(X, y)


def test_a_slow_search_in_python_shows_its_progress(monkeypatch, capsys):
    def worst_class(y_true, y_pred):
        return np.bincount(y_true, y_true != y_pred).max()

    votes, y = random_votes(40, 4, 3)
    GreedySelector(worst_class, n_rounds=3).fit(votes, y)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", 0)
    GreedySelector(worst_class, n_rounds=3).fit(votes, y, progress=False)
    GreedySelector(metrics.matthews_corrcoef, n_rounds=3).fit(votes, y)
    assert capsys.readouterr().err == ""
    GreedySelector(worst_class, n_rounds=3).fit(votes, y)
    shown = capsys.readouterr().err
    assert "Selecting by worst_class" in shown
    assert "3/3" in shown


@pytest.mark.parametrize("labels", [["c", "a", "b"], [7, 2, 5], [True, False]])
def test_a_labelled_cost_matrix_is_matched_by_its_labels(labels):
    n, named = len(labels), np.array(labels)
    (votes, y), costs = random_votes(60, 1, n), np.arange(n * n).reshape(n, n) ** 2
    frame = pd.DataFrame(costs, labels, labels).iloc[:, ::-1]
    found = evaluate(named[votes], named[y], CostMatrix(frame))
    assert found == pytest.approx(costs[y, votes[:, 0]].mean())
