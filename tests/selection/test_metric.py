from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn import metrics

from pyeoc.selection import ExhaustiveSelector, GreedySelector, Metric, evaluate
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
        (lambda y, p, sample_weight: 1.0, "score or a loss"),
        (Metric(lambda y, p, sample_weight: np.nan, greater_is_better=True), "must be finite"),
        (lambda y, p: np.mean(y == p), "sample_weight"),
    ],
)
def test_unusable_functions(objective, message):
    with pytest.raises(ValueError, match=message):
        GreedySelector(objective).fit(*random_votes(20, 3, 2), np.ones(20))
