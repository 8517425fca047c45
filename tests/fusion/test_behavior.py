import numpy as np

from pyeoc.fusion import BehaviorKnowledgeSpace, MajorityVote, Wernecke
from tests.fusion.cases import assert_decides, each_shape, each_weighting, fitted, voting_case
from tests.reference import fusion as reference
from tests.support import random_votes


@each_shape
@each_weighting
def test_bks_matches_the_reference(isa, shape, weighted):
    case = voting_case(shape, weighted)
    expected = reference.behavior_knowledge_space(*case)
    assert_decides(fitted(BehaviorKnowledgeSpace(), case), case[2], expected)


@each_shape
@each_weighting
def test_wernecke_matches_the_reference(shape, weighted):
    case = voting_case(shape, weighted)
    assert_decides(fitted(Wernecke(), case), case[2], reference.wernecke(*case))


def test_a_hundred_members_keep_only_what_was_seen():
    votes, y = random_votes(600, 100, 10, accuracy=0.15)
    rule = BehaviorKnowledgeSpace().fit(np.tile(votes[:300], (2, 1)), np.tile(y[:300], 2))
    assert rule.combinations_.shape == (300, 100)
    assert rule.predict(votes[:300]).tolist() == y[:300].tolist()
    assert_decides(rule, votes[300:], MajorityVote().fit(votes, y).predict_proba(votes[300:]))


def test_a_tied_cell_gets_the_plurality_vote():
    rule = BehaviorKnowledgeSpace().fit([[2, 2, 0]] * 2 + [[2, 2, 2]], [0, 1, 2])
    assert rule.predict([[2, 2, 0]]).tolist() == [2]


def test_wernecke_trusts_a_cell_from_four_agreeing_rows_up():
    def predicted(copies):
        votes = [[0, 0]] * copies + [[0, 1]] * 20
        return Wernecke().fit(votes, [1] * copies + [0] * 20).predict([[0, 0]])[0]

    assert [predicted(3), predicted(4)] == [0, 1]
