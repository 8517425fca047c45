"""Inputs and an assertion that the rules' tests share."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.fusion import (
    BehaviorKnowledgeSpace,
    CalibratedAverage,
    DecisionTemplates,
    FixedRule,
    MajorityVote,
    NaiveBayes,
    PairFusion,
    PairwiseConfusion,
    Stacking,
    Wernecke,
)
from tests.support import random_votes

RULES = [
    MajorityVote(),
    NaiveBayes(),
    PairwiseConfusion(),
    PairwiseConfusion("sum", order=3),
    BehaviorKnowledgeSpace(),
    Wernecke(),
    DecisionTemplates(),
    FixedRule("product"),
    CalibratedAverage(),
    Stacking(),
    PairFusion(NaiveBayes()),
    PairFusion(DecisionTemplates()),
]

# Rows, members, classes and accuracy. Between them they reach every layout of a table.
each_shape = pytest.mark.parametrize(
    "shape",
    [
        (300, 1, 3, 0.7),
        (300, 2, 2, 0.6),
        (40, 4, 5, 0.4),
        (150, 5, 4, 0.5),
        (400, 9, 2, 0.85),
        (900, 6, 10, 0.85),
        (1500, 4, 20, 0.3),
        (500, 5, 40, 0.6),
        (700, 4, 300, 0.7),
    ],
    ids=str,
)
each_weighting = pytest.mark.parametrize("weighted", [False, True], ids=["plain", "weighted"])


def voting_case(shape, weighted):
    """Training votes and labels, new votes, the number of classes, and sample weights."""
    n_rows, n_members, n_classes, accuracy = shape
    votes, y = random_votes(n_rows + 250, n_members, n_classes, accuracy)
    weights = np.random.default_rng(1).integers(0, 4, n_rows) / 10 if weighted else np.ones(n_rows)
    return votes[:n_rows], y[:n_rows], votes[n_rows:], n_classes, weights


def fitted(rule, case):
    outputs, y, _, n_classes, weights = case
    rule.set_params(classes=np.arange(n_classes))
    return rule.fit(outputs, y, None if (weights == 1).all() else weights)


def assert_decides(rule, queries, expected, tolerance=1e-9):
    probabilities = rule.predict_proba(queries)
    assert_allclose(probabilities, expected, rtol=tolerance, atol=tolerance / 1000)
    assert_array_equal(rule.predict(queries), rule.classes_[probabilities.argmax(axis=1)])
