import numpy as np
import pytest

from pyeoc.fusion import BehaviorKnowledgeSpace, MajorityVote, Wernecke
from tests.fusion.cases import assert_decides, each_shape, each_weighting, fitted, voting_case
from tests.reference import fusion as reference
from tests.support import random_probabilities, random_votes


@each_shape
@each_weighting
def test_bks_matches_the_reference(isa, shape, weighted):
    case = voting_case(shape, weighted)
    expected = reference.behavior_knowledge_space(*case)
    assert_decides(fitted(BehaviorKnowledgeSpace(), case), case[2], expected)


@each_shape
@each_weighting
@pytest.mark.parametrize("fallback", ["mean", "paper"])
def test_wernecke_matches_the_reference(shape, weighted, fallback):
    case = voting_case(shape, weighted)
    expected = reference.wernecke(*case, fallback)
    assert_decides(fitted(Wernecke(fallback=fallback), case), case[2], expected)


@pytest.mark.parametrize("kind", [BehaviorKnowledgeSpace, Wernecke])
def test_an_unseen_cell_gets_the_weighted_mean_probability(kind):
    probabilities, y = random_probabilities(200, 30, 6, accuracy=0.3)
    weights = np.arange(1, 31)
    rule = kind().fit(probabilities[:100], y[:100], member_weight=weights)
    new = probabilities[100:]
    assert_decides(rule, new, np.average(new, axis=1, weights=weights))


def test_the_papers_bks_falls_back_on_the_unweighted_vote():
    rule = BehaviorKnowledgeSpace(fallback="paper")
    rule.fit([[0.1, 0.1, 0.1], [0.9, 0.9, 0.9]], [0, 1], member_weight=[1, 1, 5])
    assert_decides(rule, [[0.4, 0.4, 0.99]], [[2 / 3, 1 / 3]])
    assert (rule.input_kind, BehaviorKnowledgeSpace().input_kind) == ("votes", "probabilities")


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
