import numpy as np
import pytest

from pyeoc.outputs.labelled import encode_labelled
from pyeoc.selection import GreedySelector
from tests.support import random_probabilities, random_votes


def has_seen(selector, X, y):
    return selector.has_seen(encode_labelled(selector.encode(X), y, None, None))


@pytest.mark.parametrize(
    ("draw", "objective", "shape"),
    [
        (random_probabilities, "log_loss", (40, 3, 2)),
        (random_probabilities, "brier", (9000, 5, 3)),
        (random_probabilities, "vote_error", (400, 12, 3)),
        (random_votes, "vote_error", (400, 12, 3)),
        (random_votes, "error", (400, 40, 2)),
    ],
)
def test_repeats_in_any_order_and_in_part(draw, objective, shape):
    X, y = draw(3 * shape[0], *shape[1:])
    fit, val, fresh = np.arange(len(y)).reshape(3, -1)
    selector = GreedySelector(objective, n_rounds=3).fit(X[fit], y[fit], None, X[val], y[val])
    assert not has_seen(selector, X[fresh], y[fresh])
    for rows in (fit, fit[::-1], fit[::2], np.r_[fresh, fit]):
        assert has_seen(selector, X[rows].astype(np.float32), y[rows])
        with pytest.raises(ValueError, match="X_val repeats"):
            GreedySelector(objective).fit(X[fit], y[fit], X_val=X[rows], y_val=y[rows])
    assert has_seen(selector, X[val], y[val])


def test_a_copy_of_few_distinct_rows():
    votes, y = random_votes(300, 3, 2)
    selector = GreedySelector("vote_error").fit(votes, y)
    assert has_seen(selector, votes, y)
    assert has_seen(selector, votes[::-1], y[::-1])


@pytest.mark.parametrize("accuracy", [0.6, 0.95, 2])
@pytest.mark.parametrize("n_members", [1, 3, 8, 14])
def test_natural_repeats_are_not_refused(n_members, accuracy):
    for seed in range(25):
        n_fit, n_new = [(10, 10), (60, 60), (1000, 1000), (2000, 50), (50, 2000)][seed % 5]
        votes, y = random_votes(n_fit + n_new, n_members, 2, accuracy, seed)
        # Files sorted by class make equal orders likely too.
        parts = [part[np.argsort(y[part])] for part in np.split(np.arange(len(y)), [n_fit])]
        selector = GreedySelector("error", n_rounds=1, classes=[0, 1])
        selector.fit(votes[parts[0]], y[parts[0]])
        assert not has_seen(selector, votes[parts[1]], y[parts[1]])


def test_rows_without_weight_were_not_seen():
    X, y = random_probabilities(100, 4, 2)
    first = np.arange(100) < 50
    selector = GreedySelector().fit(X, y, first, X, y, sample_weight_val=~first)
    assert has_seen(selector, X[50:], y[50:])
    assert not has_seen(GreedySelector().fit(X, y, first), X[50:], y[50:])
