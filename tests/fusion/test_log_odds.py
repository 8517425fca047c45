import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import expit, softmax
from sklearn.metrics import log_loss

from pyeoc.fusion import LogOddsAverage, RankAverage
from tests.support import random_probabilities


def test_the_rule_is_a_softmax_of_weighted_logs():
    X, y = random_probabilities(300, 4, 3)
    rule = LogOddsAverage().fit(X, y, member_weight=[3, 0, 1, 4])
    logs = np.einsum("smc,m->sc", np.log(X + 2e-3 / 3), np.array([3, 0, 1, 4]) / 8)
    assert_allclose(rule.predict_proba(X), softmax(rule.slope_ * logs + rule.intercepts_, axis=1))


def test_it_recovers_the_true_probabilities_from_a_timid_biased_member():
    rng = np.random.default_rng(0)
    odds = 2 * rng.normal(size=20_000)
    y, member = rng.random(20_000) < expit(odds), {"timid": expit(odds / 3 - 1)}
    found = LogOddsAverage().fit(member, y).predict_proba(member)[:, 1]
    assert np.abs(found - expit(odds)).max() < 0.03


def test_ranks_ignore_calibration_and_the_other_rows():
    X, y = random_probabilities(200, 3, 2)
    bent = X[:, :, 1] ** [1, 5, 0.2]
    rule = RankAverage().fit(bent, y)
    found = rule.predict_proba(bent)
    assert_allclose(found, RankAverage().fit(X, y).predict_proba(X), atol=1e-9)
    assert_allclose(rule.predict_proba(bent[5:6]), found[5:6])
    assert log_loss(y, found) < 0.55


def test_ranks_need_two_classes():
    with pytest.raises(ValueError, match="two classes; got 3"):
        RankAverage().fit(*random_probabilities(30, 2, 3))
