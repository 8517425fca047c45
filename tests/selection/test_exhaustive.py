from itertools import combinations

import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyeoc.selection import OBJECTIVES, ExhaustiveSelector
from tests.reference import selection as reference
from tests.support import assert_interruptible, random_probabilities, random_votes

pytestmark = pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")


def masks(n_members, size):
    return [np.isin(range(n_members), chosen) for chosen in combinations(range(n_members), size)]


@pytest.mark.parametrize("name", OBJECTIVES)
def test_finds_the_best_of_each_size(name):
    X, y = random_probabilities(70, 5, 3, 0.55)
    found = ExhaustiveSelector(name).fit(X, y)
    sizes, sign = found.history_["n_members"], -1 if name in reference.MAXIMIZED else 1
    assert sizes.tolist() in ([1, 2, 3, 4, 5], [2, 3, 4, 5])
    best = [min(reference.loss(name, X, y, mask) for mask in masks(5, size)) for size in sizes]
    assert_allclose(sign * found.history_["objective"], best, 1e-10)
    assert reference.loss(name, X, y, found.support_) == pytest.approx(min(best))


def test_the_front_under_a_cost_budget():
    votes, y = random_votes(150, 7, 3, 0.55)
    costs = np.array([3, 1, 4, 1, 5, 9, 2])
    points = {
        (costs @ mask, reference.value("vote_error", votes, y, mask))
        for size in range(1, 8)
        for mask in masks(7, size)
        if costs @ mask <= 15
    }
    front = [
        p
        for p in sorted(points)
        if not any(q != p and q[0] <= p[0] and q[1] <= p[1] for q in points)
    ]
    found = ExhaustiveSelector(costs=costs, max_cost=15).fit(votes, y).front_
    assert list(zip(found["cost"], found["objective"], strict=True)) == front


def test_validation_rows_choose_the_size():
    votes, y = random_votes(200, 12, 3, 0.5)
    found = ExhaustiveSelector().fit(votes[:100], y[:100], X_val=votes[100:], y_val=y[100:])
    history = found.history_
    step = history["validation"].argmin()
    assert found.support_.sum() == history["n_members"][step]
    for rows, key in [(slice(100), "objective"), (slice(100, None), "validation")]:
        assert (
            reference.value("vote_error", votes[rows], y[rows], found.support_)
            == history[key][step]
        )


def test_a_large_pool_needs_a_size_limit():
    votes, y = random_votes(50, 70, 2)
    with pytest.raises(ValueError, match="limit is 1073741824"):
        ExhaustiveSelector().fit(votes, y)
    votes[:, 69] = y
    assert ExhaustiveSelector(max_members=2).fit(votes, y).get_support(indices=True).tolist() == [
        69
    ]


def test_ctrl_c():
    assert_interruptible(lambda: ExhaustiveSelector().fit(*random_votes(3000, 30, 3)))
