from functools import partial

import numpy as np
import pytest
from sklearn import metrics

from pyeoc._scores import all_scores, get_score, majority_baseline
from pyeoc.selection import Metric


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize("weighted", [False, True])
def test_the_named_scores_are_scikit_learns(n_classes, weighted):
    rng = np.random.default_rng(0)
    y, counts = rng.integers(n_classes, size=300), rng.integers(1, 5, (300, n_classes))
    proba, truth = counts / counts.sum(axis=1, keepdims=True), np.eye(n_classes)[y]
    given = {"sample_weight": rng.integers(3, size=300) * 1.0 if weighted else None}
    labels, binary = proba.argmax(axis=1), n_classes == 2
    columns = (y, proba[:, 1]) if binary else (truth, proba)
    squares = np.average(((proba - truth) ** 2).sum(axis=1), weights=given["sample_weight"])
    assert all_scores(y, proba, given["sample_weight"]) == pytest.approx(
        {
            "log_loss": metrics.log_loss(y, proba, **given),
            "roc_auc": metrics.roc_auc_score(*columns, **given),
            "average_precision": metrics.average_precision_score(*columns, **given),
            "brier": squares / 2 if binary else squares,
            "accuracy": metrics.accuracy_score(y, labels, **given),
            "balanced_accuracy": metrics.balanced_accuracy_score(y, labels, **given),
            "f1": metrics.f1_score(y, labels, average="binary" if binary else "macro", **given),
        }
    )


def test_a_function_gets_the_users_labels_and_the_column_of_its_positive_class():
    function = partial(metrics.average_precision_score, pos_label="fraud")
    score = get_score(function, np.array(["fraud", "ok"]))
    assert score.greater_is_better
    assert score(np.array([0, 1, 1]), np.array([[0.9, 0.1], [0.2, 0.8], [0.3, 0.7]])) == 1
    assert not get_score(metrics.hamming_loss, np.array(["a", "b", "c"])).greater_is_better


def test_a_metric_overrules_what_would_be_inferred():
    metric = Metric(metrics.accuracy_score, greater_is_better=False)
    assert not get_score(metric, np.arange(2)).greater_is_better


def test_the_baseline_counts_weights():
    assert majority_baseline(np.array([0, 0, 1]), np.array([1.0, 1, 6])) == 0.75
