import numpy as np
import pytest

from pyeoc.fusion import DecisionTemplates
from tests.fusion.cases import assert_decides, each_weighting, fitted, voting_case
from tests.reference import fusion as reference
from tests.support import random_probabilities


@each_weighting
@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("shape", [(61, 1, 2), (90, 7, 3), (501, 14, 10), (250, 6, 53)], ids=str)
def test_matches_the_reference_on_probabilities(isa, shape, dtype, weighted):
    probabilities, y = random_probabilities(*shape)
    probabilities = probabilities.astype(dtype)
    weights = np.arange(len(y)) % 3 / 2 if weighted else np.ones(len(y))
    case = probabilities, y, probabilities[:59], shape[2], weights
    expected = reference.decision_templates(probabilities.astype(float), *case[1:])
    assert_decides(fitted(DecisionTemplates(), case), case[2], expected)


@each_weighting
@pytest.mark.parametrize("shape", [(200, 3, 2, 0.7), (300, 5, 9, 0.6), (200, 2, 90, 0.7)], ids=str)
def test_votes_count_as_certain_in_fit_or_predict(shape, weighted):
    votes, y, queries, n_classes, weights = case = voting_case(shape, weighted)
    certain = np.eye(n_classes)
    dense = certain[votes], y, certain[queries], n_classes, weights
    expected = reference.decision_templates(*dense)
    assert_decides(fitted(DecisionTemplates(), case), queries, expected)
    assert_decides(fitted(DecisionTemplates(), dense), queries, expected)


def test_perfect_members_give_finite_probabilities():
    votes = np.array([[0, 0], [1, 1]])
    assert_decides(DecisionTemplates().fit(votes, [0, 1]), [[0, 1], [1, 1]], [[0.5, 0.5], [0, 1]])
