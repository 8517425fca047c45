import numpy as np

from pyeoc.fusion import NaiveBayes
from tests.fusion.cases import assert_decides, each_shape, each_weighting, fitted, voting_case
from tests.reference import fusion as reference


@each_shape
@each_weighting
def test_matches_the_reference(isa, shape, weighted):
    case = voting_case(shape, weighted)
    assert_decides(fitted(NaiveBayes(), case), case[2], reference.naive_bayes(*case))


def test_a_thousand_members_do_not_underflow(isa):
    case = voting_case((200, 1000, 10, 0.15), weighted=False)
    assert_decides(fitted(NaiveBayes(), case), case[2], reference.naive_bayes(*case), 1e-7)


def test_few_classes_are_counted_across_many_members_and_rows(isa):
    case = voting_case((4000, 70, 3, 0.4), weighted=False)
    assert_decides(fitted(NaiveBayes(), case), case[2], reference.naive_bayes(*case))


def test_a_class_without_rows_is_never_predicted():
    rule = NaiveBayes(classes=[0, 1, 2]).fit([[0, 2], [1, 2]], [0, 1])
    assert np.all(rule.predict_proba([[2, 2]])[:, 2] == 0)
