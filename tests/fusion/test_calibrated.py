import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.fusion import CalibratedAverage, FixedRule
from tests.support import random_votes


@pytest.mark.parametrize("power", [0.5, 2.0])
def test_recovers_the_true_probabilities(power):
    rng = np.random.default_rng(0)
    outputs = rng.dirichlet(np.ones(3), (6000, 2))
    truth = outputs.mean(axis=1) ** power
    truth /= truth.sum(axis=1, keepdims=True)
    y = (rng.random((6000, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    calibrated = CalibratedAverage().fit(outputs, y).predict_proba(outputs)
    assert np.abs(calibrated - truth).mean() < np.abs(outputs.mean(axis=1) - truth).mean() / 3


def test_keeps_the_decision_and_rules_no_class_out():
    votes, y = random_votes(300, 4, 5, accuracy=0.95)
    rule = CalibratedAverage().fit(votes, y, member_weight=[1, 2, 0, 1])
    plain = FixedRule().fit(votes, y, member_weight=[1, 2, 0, 1])
    assert_array_equal(rule.predict(votes), plain.predict(votes))
    assert plain.predict_proba(votes).min() == 0 < rule.predict_proba(votes).min()
    assert_allclose(rule.predict_proba(votes).sum(axis=1), 1)
