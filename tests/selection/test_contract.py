"""Objectives and selectors of a user's own."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.outputs.labelled import encode_labelled
from pyeoc.selection import (
    BoundObjective,
    ExhaustiveSelector,
    GeneticSelector,
    GreedySelector,
    Objective,
    Selector,
    evaluate,
    fit_selector,
)
from tests.support import random_probabilities


class Likelihood:
    input_kind = "probabilities"

    def bind(self, rows):
        right = rows.outputs.probabilities[np.arange(len(rows.target)), :, rows.target]
        return BoundObjective(lambda w: np.log(right @ w / w.sum()).mean(), greater_is_better=True)


@pytest.mark.parametrize(
    "selector",
    [
        GreedySelector(n_rounds=7),
        GeneticSelector(n_generations=3, random_state=0),
        ExhaustiveSelector(),
    ],
)
def test_an_objective_of_ones_own_selects_as_its_built_in_twin(selector):
    X, y = random_probabilities(160, 6, 3)
    data = X[:80], y[:80], None, X[80:], y[80:]
    expected = selector.set_params(objective="log_loss").fit(*data).weights_
    found = selector.set_params(objective=Likelihood()).fit(*data)
    assert isinstance(found.objective, Objective)
    assert isinstance(found, Selector)
    assert_array_equal(found.weights_, expected)
    loss = evaluate(X[80:], y[80:], "log_loss", member_weight=expected)
    assert_allclose(found.objective_value_, -loss)


def test_a_subclass_is_fitted_through_its_own_fit():
    class OnlyTheFirstRows(GreedySelector):
        def fit(self, X, y, sample_weight):
            return super().fit(X.take_samples(slice(20)), y[:20], sample_weight[:20])

    X, y = random_probabilities(80, 6, 3)
    weights = np.arange(80) % 3
    rows = encode_labelled(X, y, weights, None)
    assert_array_equal(
        fit_selector(OnlyTheFirstRows(), rows).weights_,
        GreedySelector().fit(X[:20], y[:20], weights[:20]).weights_,
    )
    assert_array_equal(
        fit_selector(GreedySelector(), rows).weights_, GreedySelector().fit(X, y, weights).weights_
    )


def test_a_front_does_not_outlive_its_search():
    X, y = random_probabilities(40, 6, 3)
    selector = GeneticSelector("brier", n_generations=2, pareto=True).fit(X, y)
    assert selector.front_["support"].shape[1] == 6
    assert not hasattr(selector.set_params(pareto=False).fit(X, y), "front_")
