from functools import cache

import numpy as np
import pytest

from pyeoc.fusion import PairwiseConfusion
from tests.fusion.cases import assert_decides, each_shape, each_weighting, fitted, voting_case
from tests.reference import fusion as reference
from tests.support import assert_interruptible, random_votes


@cache
def expected(shape, weighted, rule, order):
    return reference.pairwise_confusion(*voting_case(shape, weighted), rule, order)


@each_shape
@each_weighting
@pytest.mark.parametrize("rule", ["majority", "sum"])
@pytest.mark.parametrize("order", [2, 3])
def test_matches_the_reference(isa, shape, weighted, rule, order):
    case = voting_case(shape, weighted)
    model = fitted(PairwiseConfusion(rule, order), case)
    assert_decides(model, case[2], expected(shape, weighted, rule, order))


@pytest.mark.parametrize("rule", ["majority", "sum"])
def test_an_unseen_cell_gives_half_to_each_vote(rule):
    model = PairwiseConfusion(rule).fit([[0, 0], [1, 1], [2, 2]], [0, 1, 2])
    assert model.predict_proba([[2, 1]]).tolist() == [[0, 0.5, 0.5]]


def test_a_unanimous_vote_can_be_overruled():
    votes, y = random_votes(2000, 7, 3, accuracy=0.95)
    predicted = PairwiseConfusion().fit(votes, (y + 1) % 3).predict(np.zeros((500, 7), int))
    assert set(predicted) == {1}


def test_the_largest_number_of_classes():
    y = np.arange(65_535)
    votes = np.stack([y, y[::-1]], axis=1)
    assert PairwiseConfusion().fit(votes, y).predict(votes[-50:]).tolist() == y[-50:].tolist()


def test_too_many_triples_are_refused_with_the_limit():
    with pytest.raises(ValueError, match="limit of 587 members"):
        PairwiseConfusion(order=3).fit(*random_votes(20, 2000, 2))


def test_matrices_beyond_memory_are_refused():
    with pytest.raises(ValueError, match=r"would need .* GB; the limit is"):
        PairwiseConfusion(order=3).fit(*random_votes(20_000, 500, 1000, accuracy=0.1))


def test_ctrl_c_stops_fit_and_predict():
    votes, y = random_votes(20_000, 300, 2, accuracy=0.5)
    assert_interruptible(lambda: PairwiseConfusion(order=3).fit(votes, y))
    model = PairwiseConfusion(order=3).fit(votes[:8, :200], y[:8])
    assert_interruptible(lambda: model.predict_proba(votes[:, :200]))
