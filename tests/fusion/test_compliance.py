import numpy as np
import pytest
from sklearn.base import clone

from tests.fusion.cases import RULES
from tests.support import OLDER_VOTE_CHECKS, assert_sklearn_compliant, random_votes

NOT_VOTES = {
    "check_classifiers_classes": "its X holds numbers, which are not votes for its string labels",
    "check_classifiers_one_label": "its X votes for classes that its y lacks",
    "check_classifiers_train": "its X votes for classes that its y lacks, which adds columns",
    "check_positive_only_tag_during_fit": "in scikit-learn 1.6 and 1.10, it makes fractions of X",
    "check_sample_weight_equivalence_on_dense_data": "its X holds fractions, which are not votes",
}


@pytest.mark.parametrize("rule", RULES, ids=str)
def test_scikit_learns_checks(rule):
    assert_sklearn_compliant(rule, NOT_VOTES | OLDER_VOTE_CHECKS)


@pytest.mark.parametrize("rule", RULES, ids=str)
@pytest.mark.parametrize("labels", [["one", "two", "three"], [-1, 1], [5]], ids=str)
def test_what_the_excused_checks_ask_holds_on_votes(rule, labels):
    codes, target = random_votes(300, 7, max(len(labels), 2), accuracy=0.8)
    votes, y = (np.take(labels, part, mode="clip") for part in (codes, target))
    rule = clone(rule)
    assert rule.fit(votes.tolist(), y.tolist()) is rule
    assert rule.classes_.tolist() == sorted(labels)
    assert rule.score(votes, y) > 0.9
    probabilities = rule.predict_proba(votes)
    assert probabilities.shape == (300, len(labels))
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert rule.predict(votes).tolist() == rule.classes_[probabilities.argmax(axis=1)].tolist()
    with pytest.raises(ValueError, match="Inconsistent numbers"):
        rule.fit(votes, y[:-1])
