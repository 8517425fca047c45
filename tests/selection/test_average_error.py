"""Rounded margins must decide each sample as float64 does."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.selection import CostMatrix, ExhaustiveSelector, GeneticSelector, GreedySelector
from tests.reference import selection as reference
from tests.reference.fusion import winners
from tests.support import random_probabilities, random_votes


def shares(n_voters, n_samples, n_members, n_classes):
    votes, y = random_votes(n_samples, n_voters * n_members, n_classes, 1.1 / n_classes)
    return np.eye(n_classes)[votes].reshape(n_samples, n_members, n_voters, -1).mean(axis=2), y


def timid(confidence, *shape):
    X, y = shares(1, *shape)
    return confidence * X + (1 - confidence) / X.shape[2], y


def nearly_tied(*shape):
    X, y = shares(1, *shape)
    return (1 - 1e-7) * X + 1e-7 * random_probabilities(*shape, seed=1)[0], y


def float32_fifths(*shape):
    X, y = shares(5, *shape)
    return X.astype(np.float32), y


CASES = {
    "votes": lambda *shape: shares(1, *shape),
    "thirds": lambda *shape: shares(3, *shape),
    "elevenths": lambda *shape: shares(11, *shape),
    "timid": lambda *shape: timid(1e-8, *shape),
    "tied_within_rounding": lambda *shape: timid(1e-15, *shape),
    "nearly_tied": nearly_tied,
    "float32_fifths": float32_fifths,
}


@pytest.mark.parametrize("n_classes", [2, 5])
@pytest.mark.parametrize("case", CASES)
def test_subsets(isa, case, n_classes):
    X, y = CASES[case](140, 200, n_classes)
    for weights in (None, np.arange(140) % 3):
        search = GeneticSelector(
            "error", population_size=70, n_generations=2, pareto=True, random_state=0
        )
        front = search.fit(X, y, weights).front_
        expected = [reference.value("error", X, y, kept, weights) for kept in front["support"]]
        assert_allclose(front["objective"], expected)
        for size in (199, 200):
            found = ExhaustiveSelector("error", min_members=size).fit(X, y, weights)
            expected = reference.value("error", X, y, found.support_, weights)
            assert found.objective_value_ == pytest.approx(expected)


@pytest.mark.parametrize("case", CASES)
def test_growth(isa, case):
    X, y = CASES[case](140, 5, 3)
    path, losses = reference.greedy("error", X, y, 45)
    history = GreedySelector("error", n_rounds=45).fit(X, y).history_
    assert_array_equal(history["member"], path)
    assert_allclose(history["objective"], losses)


@pytest.mark.parametrize("case", CASES)
def test_the_predicted_class_of_a_misclassified_sample(isa, case):
    """Unequal costs show any sample that is counted under the wrong class."""
    X, y = CASES[case](140, 200, 5)
    objective = CostMatrix(np.random.default_rng(0).random((5, 5)))
    weights = np.arange(140) % 3

    def cost(member_weight, X=X):
        predicted = winners(np.einsum("smc,m->sc", X.astype(float), 1.0 * member_weight))
        return np.average(objective.costs[y, predicted], weights=weights)

    search = GeneticSelector(objective, population_size=70, n_generations=2, random_state=0)
    front = search.set_params(pareto=True).fit(X, y, weights).front_
    assert_allclose(front["objective"], [cost(kept) for kept in front["support"]])
    # These sums are long enough to saturate 16 bits.
    history = GreedySelector(objective, n_rounds=150).fit(X[:, :3], y, weights).history_
    counts = np.eye(3)[history["member"]].cumsum(axis=0)
    assert_allclose(history["objective"], [cost(count, X[:, :3]) for count in counts])


def test_members_that_are_always_right():
    y = np.arange(10) % 2
    X = np.eye(2)[np.column_stack([y] * 4)]
    for selector in (GreedySelector("error"), GeneticSelector("error", n_generations=2)):
        assert selector.fit(X, y).objective_value_ == 0
