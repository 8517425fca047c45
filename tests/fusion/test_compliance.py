import pytest

from tests.fusion.cases import RULES
from tests.support import OLDER_VOTE_CHECKS, assert_sklearn_compliant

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
