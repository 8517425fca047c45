import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone

from pyeoc import _core
from pyeoc.outputs import encode_outputs
from pyeoc.selection import ExhaustiveSelector, GeneticSelector, GreedySelector
from tests.support import (
    LABEL_KINDS,
    OLDER_VOTE_CHECKS,
    assert_sklearn_compliant,
    layouts,
    random_probabilities,
    random_votes,
)

SELECTORS = [
    GeneticSelector(population_size=16, n_generations=5, random_state=0),
    GreedySelector("brier", n_rounds=6),
    ExhaustiveSelector(max_members=3),
]
each_selector = pytest.mark.parametrize("selector", SELECTORS, ids=lambda s: type(s).__name__)


@each_selector
@pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")
def test_scikit_learn_checks(selector):
    reason = "The check passes fractions as X, and fractions are never votes."
    checks = ["check_sample_weight_equivalence_on_dense_data", "check_positive_only_tag_during_fit"]
    assert_sklearn_compliant(selector, dict.fromkeys(checks, reason) | OLDER_VOTE_CHECKS)


@each_selector
def test_labels_and_layouts(selector, tmp_path):
    votes, y = random_votes(90, 8, 4)
    expected = clone(selector).fit(votes, y).weights_
    for relabel in LABEL_KINDS.values():
        found = clone(selector).fit(relabel(votes), relabel(y))
        assert_array_equal(found.weights_, expected)
        assert_array_equal(found.classes_, relabel(np.arange(4)))
        assert_array_equal(found.transform(relabel(votes)), relabel(votes)[:, expected > 0])
    probabilities, _ = random_probabilities(90, 8, 4)
    for X in (votes, probabilities):
        expected = clone(selector).fit(X, y).weights_
        for table in layouts(X, tmp_path).values():
            assert_array_equal(clone(selector).fit(table, y).weights_, expected)


@each_selector
def test_weights_equal_repeated_rows(selector):
    X, y = random_probabilities(90, 8, 3, 0.5)
    counts = np.arange(90) % 4
    rows = np.repeat(np.arange(90), counts)
    X_val, y_val = random_probabilities(90, 8, 3, 0.5, seed=5)
    repeated = clone(selector).fit(X[rows], y[rows], X_val=X_val[rows], y_val=y_val[rows])
    weighted = clone(selector).fit(X, y, counts, X_val, y_val, sample_weight_val=counts)
    assert_array_equal(weighted.weights_, repeated.weights_)
    assert weighted.objective_value_ == pytest.approx(repeated.objective_value_)


@each_selector
def test_members_are_matched_by_name(selector):
    votes, y = random_votes(90, 6, 3)
    frame = pd.DataFrame(votes, columns=list("uvwxyz"))
    shuffled = frame[list("zyxwvu")]
    votes_val, y_val = random_votes(90, 6, 3, seed=1)
    shuffled_val = pd.DataFrame(votes_val, columns=frame.columns)[shuffled.columns]
    costs = {"z": 9, "y": 1, "x": 1, "w": 1, "v": 1, "u": 1}
    found = (
        clone(selector)
        .set_params(costs=costs, max_cost=5)
        .fit(frame, y, X_val=shuffled_val, y_val=y_val)
    )
    plain = clone(selector).set_params(costs=[1, 1, 1, 1, 1, 9], max_cost=5)
    assert_array_equal(found.weights_, plain.fit(votes, y, X_val=votes_val, y_val=y_val).weights_)
    plain.set_params(costs=pd.Series(costs)).fit(frame, y, X_val=shuffled_val, y_val=y_val)
    assert_array_equal(found.weights_, plain.weights_)
    kept = list(frame.columns[found.support_])
    assert found.member_names_.tolist() == list("uvwxyz")
    assert found.get_feature_names_out().tolist() == kept
    assert pickle.loads(pickle.dumps(found)).transform(shuffled).equals(frame[kept])
    assert list(found.transform(shuffled.to_dict("list"))) == kept
    assert found.transform(encode_outputs(shuffled, y)[0]).member_names == kept


def test_a_series_of_costs_for_unnamed_members():
    votes, y = random_votes(90, 3, 3)
    for index, free in [(["member_2", "member_1", "member_0"], 2), (["a", "b", "c"], 0)]:
        selector = GreedySelector(costs=pd.Series([0, 1, 1], index), max_cost=0).fit(votes, y)
        assert selector.get_support(indices=True).tolist() == [free]
    assert selector.set_params(max_cost=np.inf).fit(votes, y).support_.all()


def test_transform_keeps_the_form_of_probabilities():
    X, y = random_probabilities(60, 6, 2)
    found = GreedySelector().fit(X, y)
    assert_array_equal(found.transform(X), X[:, found.support_])
    assert_array_equal(found.transform(X[:, :, 1]), X[:, found.support_, 1])
    assert_array_equal(found.transform(list(X.swapaxes(0, 1))), X.swapaxes(0, 1)[found.support_])


def test_input_kind():
    assert (GeneticSelector().input_kind, GreedySelector().input_kind) == ("votes", "probabilities")


@each_selector
def test_progress(selector):
    calls = []
    clone(selector).fit(*random_votes(40, 8, 3), progress=lambda *call: calls.append(call))
    assert calls == sorted(calls)
    assert calls[-1][0] == calls[-1][1] > 0
    with pytest.raises(ZeroDivisionError):
        clone(selector).fit(*random_votes(40, 8, 3), progress=lambda done, total: 1 / 0)


@pytest.mark.parametrize(
    ("selector", "message"),
    [
        (GeneticSelector("MVE"), "valid names are: vote_error"),
        (GeneticSelector(population_size=1), "population_size"),
        (GeneticSelector(population_size=10**9), "population_size"),
        (GeneticSelector(n_generations=0), "n_generations"),
        (GeneticSelector(mutation_probability=2), "mutation_probability"),
        (GeneticSelector(crossover_probability=np.nan), "crossover_probability"),
        (GeneticSelector(max_members=2), "max_members is 2, but min_members"),
        (GeneticSelector(costs=np.ones(6), max_cost=2.5), "cheapest 3 member"),
        (GeneticSelector(costs=[1, 2]), "costs must have shape"),
        (GeneticSelector(costs={"a": 1}), "costs lacks"),
        (GeneticSelector(costs=["a"] * 6), "costs must be an array of numbers"),
        (GeneticSelector(pareto="no"), "pareto must be True or False"),
        (GreedySelector(replace="no"), "replace must be True or False"),
        (GreedySelector(lambda y_true, y_pred: y_true == y_pred), "must return one number"),
        (GreedySelector(n_rounds=0), "n_rounds"),
        (GreedySelector("q", n_rounds=1), "n_rounds must be at least 2"),
        (GreedySelector("q", n_bags=3), "n_bags=1"),
        (GreedySelector(n_bags=3, bag_fraction=0), "bag_fraction"),
        (GreedySelector(strategy="best"), "forward, ranking"),
    ],
)
def test_bad_parameters(selector, message):
    with pytest.raises(ValueError, match=message):
        selector.fit(*random_votes(20, 6, 3))


def test_bad_data():
    X, y = random_probabilities(20, 4, 3)
    with pytest.raises(ValueError, match="go together"):
        GreedySelector().fit(X, y, X_val=X)
    with pytest.raises(ValueError, match="expecting 4"):
        GreedySelector().fit(X, y, X_val=X[:, :3], y_val=y)
    with pytest.raises(ValueError, match="not among the classes"):
        GreedySelector().fit(X, y, X_val=X, y_val=y + 1)
    with pytest.raises(ValueError, match="at least 2 members"):
        GeneticSelector("q").fit(X[:, :1], y)
    X[3, 2, 1] = np.nan
    with pytest.raises(ValueError, match="member 2 contain NaN"):
        GreedySelector().fit(X, y)


def test_the_core_checks_sizes():
    votes, truth = np.zeros((4, 3), np.uint16), (np.zeros(4, np.uint16), 2, None)
    with pytest.raises(ValueError, match="out of range"):
        _core.Objective("vote_error", votes + 2, truth)
    with pytest.raises(ValueError, match="of 2 classes"):
        _core.Objective("brier", np.zeros((4, 3, 1)), truth)
    three, two = (_core.Objective("vote_error", v, truth) for v in (votes, votes[:, :2]))
    with pytest.raises(ValueError, match="3 member weights"):
        three.value(np.ones(2))
    with pytest.raises(ValueError, match="same 3 members"):
        _core.exhaustive_search((three, two, (1, 3, None, np.inf), None))
    with pytest.raises(ValueError, match="3 costs"):
        _core.exhaustive_search((three, None, (1, 3, np.ones(2), np.inf), None))
