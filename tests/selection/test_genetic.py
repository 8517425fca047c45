import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pyeoc.selection import (
    PAPER_OBJECTIVES,
    ExhaustiveSelector,
    GeneticSelector,
    WeakEnsembleWarning,
    evaluate,
)
from tests.reference import selection as reference
from tests.support import assert_interruptible, random_votes

pytestmark = pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")


@pytest.mark.parametrize("name", PAPER_OBJECTIVES)
def test_finds_the_optimum_of_a_small_pool(name):
    votes, y = random_votes(200, 11, 4, 0.6)
    found = GeneticSelector(name, n_generations=150, random_state=0).fit(votes, y)
    best = ExhaustiveSelector(name, min_members=3).fit(votes, y)
    assert found.objective_value_ == best.objective_value_
    assert found.support_.sum() == best.support_.sum()
    assert found.objective_value_ == pytest.approx(reference.value(name, votes, y, found.support_))
    assert_array_equal(found.weights_, found.support_ / found.support_.sum())
    sign = -1 if name in reference.MAXIMIZED else 1
    assert (np.diff(sign * found.history_["objective"]) <= 0).all()


def test_finds_planted_members_in_a_large_pool():
    votes, y = random_votes(300, 150, 5, 0.25)
    for i, member in enumerate((7, 70, 140)):
        votes[:, member] = np.where(np.arange(300) % 3 == i, (y + 1) % 5, y)
    found = GeneticSelector("compound_double_fault", random_state=0).fit(votes, y)
    assert found.get_support(indices=True).tolist() == [7, 70, 140]


@pytest.mark.parametrize("name", ["vote_error", "entropy", "compound_q"])
def test_the_archive_chooses_but_does_not_steer(name):
    votes, y = random_votes(400, 30, 3, 0.55)
    selector = GeneticSelector(name, n_generations=150, random_state=1)
    alone = selector.fit(votes[:200], y[:200]).history_
    history = selector.fit(votes[:200], y[:200], X_val=votes[200:], y_val=y[200:]).history_
    assert set(alone) == {"objective", "n_members"}
    assert_array_equal(history["objective"], alone["objective"])
    assert len(history["validation"]) == 150
    assert selector.objective_value_ == (max if name == "entropy" else min)(history["validation"])
    expected = reference.value(name, votes[200:], y[200:], selector.support_)
    assert selector.objective_value_ == pytest.approx(expected)


def test_ties_go_to_the_smaller_ensemble():
    y = np.arange(20) % 2
    assert GeneticSelector(random_state=0).fit(np.tile(y, (20, 1)).T, y).support_.sum() == 3


@pytest.mark.parametrize("n_members", [1, 2, 3])
def test_a_pool_no_larger_than_the_minimum_is_kept_whole(n_members):
    assert GeneticSelector().fit(*random_votes(20, n_members, 2)).support_.all()


@pytest.mark.parametrize("pareto", [False, True])
@pytest.mark.parametrize("mutation", [0, None, 1])
def test_every_ensemble_meets_the_budget(pareto, mutation):
    n_members = 66
    costs = np.random.default_rng(0).uniform(0, 10, n_members)
    # Sample i is right only if member i is kept, which shows the metric each ensemble.
    votes, y = np.eye(n_members, dtype=int), np.arange(n_members) % 2
    seen = []

    def record(y_true, y_score):
        seen.append(y_score > 0)
        return float(np.mean(y_true * y_score))

    GeneticSelector(
        record,
        population_size=15,
        n_generations=10,
        mutation_probability=mutation,
        min_members=4,
        max_members=6,
        costs=costs,
        max_cost=9,
        pareto=pareto,
        random_state=0,
    ).fit(votes, y)
    ensembles = np.array(seen[2:])
    assert len(ensembles) >= 15
    assert set(ensembles.sum(axis=1)) <= {4, 5, 6}
    assert (ensembles @ costs <= 9).all()


def test_the_seed_fixes_the_search():
    votes, y = random_votes(100, 40, 3, 0.5)
    first, again, other = (
        GeneticSelector(n_generations=5, random_state=seed).fit(votes, y).support_
        for seed in (0, 0, 1)
    )
    assert_array_equal(first, again)
    assert (first != other).any()


@pytest.mark.parametrize("costs", [None, np.arange(1.0, 13) ** 0.5])
@pytest.mark.parametrize("name", ["vote_error", "log_loss", "coincident_failure"])
def test_the_front_is_the_true_one(name, costs):
    votes, y = random_votes(300, 12, 3, 0.55)
    found = GeneticSelector(name, pareto=True, costs=costs, random_state=0).fit(votes, y)
    exact = ExhaustiveSelector(name, min_members=3, costs=costs).fit(votes, y).front_
    for key in ("objective", "cost"):
        assert_array_equal(found.front_[key], exact[key])
    assert_array_equal(found.front_["support"][-1], found.support_)
    assert not hasattr(found.set_params(pareto=False, n_generations=1).fit(votes, y), "front_")


def test_validation_rows_score_the_front():
    votes, y = random_votes(400, 25, 3, 0.55)
    selector = GeneticSelector(pareto=True, n_generations=30, random_state=0)
    front = selector.fit(votes[:200], y[:200], X_val=votes[200:], y_val=y[200:]).front_
    values = [
        evaluate(votes[200:], y[200:], "vote_error", member_weight=s) for s in front["support"]
    ]
    assert values == front["objective"].tolist() == sorted(set(values), reverse=True)
    assert selector.objective_value_ == values[-1] == selector.history_["validation"].min()


def test_warns_of_an_ensemble_worse_than_the_median_member():
    votes, y = random_votes(300, 12, 3, 0.8)
    votes[:, :3] = [0, 1, 2]
    with pytest.warns(WeakEnsembleWarning, match="median member"):
        selector = GeneticSelector("disagreement", random_state=0).fit(votes, y)
    assert selector.support_[:3].all()


@pytest.mark.filterwarnings("error")
def test_is_silent_about_a_good_ensemble():
    votes, y = random_votes(300, 12, 3, 0.8)
    assert GeneticSelector("compound_q", random_state=0).fit(votes, y).support_.sum() >= 3


@pytest.mark.parametrize("pareto", [False, True])
def test_ctrl_c(pareto):
    selector = GeneticSelector(n_generations=10**9, pareto=pareto)
    assert_interruptible(lambda: selector.fit(*random_votes(500, 50, 3)))
