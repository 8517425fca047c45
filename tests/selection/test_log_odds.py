import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.special import softmax

from pyeoc.selection import LogOddsSelector


def blended(n_samples, seed):
    """The labels follow a blend of the first three members' log odds; the fourth is noise."""
    rng = np.random.default_rng(seed)
    scores = 2 * rng.normal(size=(n_samples, 4, 3))
    truth = softmax(np.einsum("smc,m->sc", scores, [0.5, 0.3, 0.2, 0]), axis=1)
    y = (rng.random((n_samples, 1)) > truth.cumsum(axis=1)).sum(axis=1)
    return softmax(scores, axis=2), y, -np.log(truth[np.arange(n_samples), y]).mean()


def test_recovers_the_weights_that_made_the_labels():
    X, y, _ = blended(6000, 0)
    X_val, y_val, best_loss = blended(2000, 1)
    found = LogOddsSelector().fit(X, y, X_val=X_val, y_val=y_val)
    assert_allclose(found.weights_, [0.5, 0.3, 0.2, 0], atol=0.03)
    assert found.objective_value_ == pytest.approx(best_loss, abs=0.005)


def test_keeps_the_heaviest_members():
    X, y, _ = blended(2000, 0)
    assert LogOddsSelector(max_members=2).fit(X, y).support_.tolist() == [True, True, False, False]
