import numpy as np
import pytest

from pyeoc.fusion import FixedRule
from tests.fusion.cases import assert_decides
from tests.reference import fusion as reference
from tests.support import random_probabilities, random_votes

each_rule = pytest.mark.parametrize("rule", ["sum", "product", "minimum", "maximum", "median"])


@each_rule
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(37, 1, 2), (90, 6, 3), (41, 13, 10), (70, 4, 67)], ids=str)
def test_matches_the_reference(isa, rule, dtype, shape):
    probabilities, y = random_probabilities(*shape)
    probabilities = probabilities.astype(dtype)
    model = FixedRule(rule).fit(probabilities, y)
    assert_decides(model, probabilities, reference.fixed_rule(probabilities, rule))


def test_the_median_of_any_number_of_members():
    probabilities, y = random_probabilities(30, 70, 3)
    for n_members in range(1, 71):
        part = probabilities[:, :n_members]
        assert_decides(FixedRule("median").fit(part, y), part, reference.fixed_rule(part, "median"))


@each_rule
@pytest.mark.parametrize("fallback", ["mean", "paper"])
def test_votes_count_as_certain(rule, fallback):
    votes, y = random_votes(80, 5, 4)
    expected = reference.fixed_rule(np.eye(4)[votes], rule, fallback=fallback)
    assert_decides(FixedRule(rule, fallback=fallback).fit(votes, y), votes, expected)


@pytest.mark.parametrize("rule", ["minimum", "maximum"])
def test_on_certain_members_the_extremes_give_the_weighted_vote(rule):
    votes, y = random_votes(200, 9, 4)
    weights = np.arange(1, 10)
    model = FixedRule(rule).fit(votes, y, member_weight=weights)
    assert_decides(model, np.eye(4)[votes], reference.majority_vote(votes, 4, weights))


def test_the_mean_chooses_only_among_the_classes_that_tie():
    row = [[[0.6, 0, 0.4], [0, 0.6, 0.4], [0.2, 0.3, 0.5]]]
    assert FixedRule("sum", classes=range(3)).fit(row, [0]).predict(row) == [2]
    assert FixedRule("maximum", classes=range(3)).fit(row, [0]).predict(row) == [1]
    assert FixedRule("maximum", fallback="paper", classes=range(3)).fit(row, [0]).predict(row) == [
        0
    ]


def test_the_sum_is_weighted():
    probabilities, y = random_probabilities(50, 4, 3)
    weights = [0.5, 0, 2, 1]
    model = FixedRule().fit(probabilities, y, member_weight=weights)
    assert_decides(model, probabilities, reference.fixed_rule(probabilities, "sum", weights))


def test_the_product_survives_many_members_and_zeros(isa):
    probabilities, y = random_probabilities(12, 3000, 3, accuracy=0.34)
    probabilities[:, :3] = (1 - np.eye(3)) / 2
    model = FixedRule("product").fit(probabilities, y)
    assert_decides(model, probabilities, reference.fixed_rule(probabilities, "product"), 1e-7)
