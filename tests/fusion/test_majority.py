import numpy as np
import pytest

from pyeoc.fusion import MajorityVote
from pyeoc.outputs import Outputs
from tests.fusion.cases import assert_decides, each_weighting
from tests.reference import fusion as reference
from tests.support import random_votes


@each_weighting
@pytest.mark.parametrize("n_members", [1, 2, 9, 600])
@pytest.mark.parametrize("n_classes", [2, 3, 27, 300])
def test_matches_the_reference(isa, n_members, n_classes, weighted):
    votes, y = random_votes(n_classes + 203, n_members, n_classes, accuracy=0.5)
    weights = np.arange(1, n_members + 1) % 4 / 10 if weighted else None
    rule = MajorityVote().fit(votes, y, member_weight=weights)
    assert_decides(rule, votes, reference.majority_vote(votes, n_classes, weights))


def test_a_tie_within_rounding_goes_to_the_first_class():
    rule = MajorityVote().fit([["b", "b", "a"]], ["a"], member_weight=[0.1, 0.2, 0.3])
    assert rule.predict([["b", "b", "a"]]).tolist() == ["a"]
    first, second = rule.predict_proba([["b", "b", "a"]])[0]
    assert first == second


def test_more_votes_than_sixteen_bits_can_count(isa):
    votes = np.repeat([[1, 0, 2], [2, 1, 0]], [66_000, 1_000, 65_500], axis=1)
    assert MajorityVote(classes=range(3)).fit(votes, [0, 1]).predict(votes).tolist() == [1, 2]


def test_samples_times_members_past_two_to_the_31():
    shape = (2**15 + 3, 2**16)
    # Zeros that are only read take no memory.
    votes = np.zeros(shape, np.uint16)
    votes[-2] = 1
    classes = np.array([0, 1])
    rule = MajorityVote().fit(votes[-2:], [1, 0])
    assert np.flatnonzero(rule.predict(Outputs(votes, classes))).tolist() == [shape[0] - 2]
