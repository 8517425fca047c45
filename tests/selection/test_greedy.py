import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc.selection import GreedySelector, evaluate
from tests.reference import selection as reference
from tests.support import assert_interruptible, random_probabilities, random_votes

WEIGHTED = ["vote_error", "error", "balanced_error", "log_loss", "brier", "roc_auc"]


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", WEIGHTED)
def test_follows_the_reference(name, weighted):
    for n_classes, replace in [(2, True), (3, False)]:
        X, y = random_probabilities(140, 6, n_classes, 0.55)
        sample_weight = np.arange(140) % 3 if weighted else None
        path, losses = reference.greedy(name, X, y, 5, sample_weight, replace)
        found = GreedySelector(name, n_rounds=5, replace=replace).fit(X, y, sample_weight)
        assert found.history_["member"].tolist() == path
        assert_allclose(found.history_["objective"], np.abs(losses), 1e-10)
        kept = path[: reference.first_lowest(losses) + 1]
        assert_array_equal(found.weights_, np.bincount(kept, minlength=6) / len(kept))
        assert found.objective_value_ == pytest.approx(abs(losses.min()))


@pytest.mark.parametrize(("n_classes", "accuracy"), [(2, 0.5), (5, 0.3), (40, 0.1), (4, 0.8)])
def test_many_rounds_of_votes(isa, n_classes, accuracy):
    votes, y = random_votes(120, 9, n_classes, accuracy)
    path, losses = reference.greedy("vote_error", votes, y, 20)
    history = GreedySelector("vote_error", n_rounds=20).fit(votes, y).history_
    assert history["member"].tolist() == path
    assert_allclose(history["objective"], losses)


def test_brier_with_more_members_than_one_pass_covers(isa):
    X, y = random_probabilities(70, 75, 3, 0.5)
    path, losses = reference.greedy("brier", X, y, 10)
    history = GreedySelector("brier", n_rounds=10).fit(X, y).history_
    assert history["member"].tolist() == path
    assert_allclose(history["objective"], losses)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", WEIGHTED)
def test_of_equal_members_the_first_is_taken(name, dtype):
    X, y = random_probabilities(200, 20, 3, 0.5)
    found = GreedySelector(name, n_rounds=20).fit(np.tile(X, (1, 2, 1)).astype(dtype), y)
    assert found.history_["member"].max() < 20


def test_keeps_the_best_round_not_the_last():
    y = np.arange(100) % 2
    X = np.column_stack(
        [np.where(np.arange(100) < 50, y, 0.5), np.where(np.arange(100) < 50, 0.5, y)]
    )
    found = GreedySelector("brier", n_rounds=3).fit(X, y)
    assert found.history_["objective"][2] > found.objective_value_ == found.history_["objective"][1]
    assert found.weights_.tolist() == [0.5, 0.5]


@pytest.mark.parametrize("name", WEIGHTED)
def test_validation_rows_choose_the_round(name):
    X, y = random_probabilities(200, 15, 3, 0.5)
    found = GreedySelector(name, n_rounds=12).fit(X[:100], y[:100], X_val=X[100:], y_val=y[100:])
    path = found.history_["member"]
    values = [
        evaluate(X[100:], y[100:], name, member_weight=np.bincount(path[: k + 1], minlength=15))
        for k in range(12)
    ]
    assert_allclose(found.history_["validation"], values)
    assert found.objective_value_ == pytest.approx((max if name == "roc_auc" else min)(values))


@pytest.mark.parametrize("name", ["vote_error", "log_loss", "brier"])
def test_ranking_keeps_the_best_k(name):
    X, y = random_probabilities(150, 12, 3, 0.5)
    order = np.argsort([reference.loss(name, X, y, one) for one in np.eye(12)], kind="stable")
    losses = [reference.loss(name, X, y, np.isin(range(12), order[: k + 1])) for k in range(12)]
    found = GreedySelector(name, strategy="ranking").fit(X, y)
    assert_array_equal(found.history_["member"], order)
    assert set(found.get_support(indices=True)) == set(order[: reference.first_lowest(losses) + 1])


@pytest.mark.parametrize("name", WEIGHTED)
def test_bags_average_their_weights(name):
    X, y = random_probabilities(150, 20, 3, 0.5)
    found = GreedySelector(name, n_rounds=8, n_bags=5, bag_fraction=0.2, random_state=0).fit(X, y)
    expected, history = np.zeros(20), found.history_
    for bag in range(5):
        members = np.unique(history["member"][history["bag"] == bag])
        assert len(members) <= 4
        expected[members] += GreedySelector(name, n_rounds=8).fit(X[:, members], y).weights_ / 5
    assert found.support_.sum() > 4
    assert_allclose(found.weights_, expected)
    assert found.objective_value_ == pytest.approx(reference.value(name, X, y, expected))


@pytest.mark.parametrize("options", [{}, {"n_bags": 6}, {"strategy": "ranking"}])
def test_budgets(options):
    X, y = random_probabilities(150, 20, 3, 0.5)
    costs = np.arange(20.0)[::-1]
    few = GreedySelector(max_members=3, random_state=0, **options).fit(X, y)
    cheap = GreedySelector(costs=costs, max_cost=12, random_state=0, **options).fit(X, y)
    assert few.support_.sum() == 3
    assert 0 < costs @ cheap.support_ <= 12
    assert_allclose([few.weights_.sum(), cheap.weights_.sum()], 1)


@pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")
@pytest.mark.parametrize("name", ["entropy", "q", "compound_disagreement"])
def test_diversity_starts_from_the_most_accurate_member(name):
    votes, y = random_votes(200, 8, 3)
    found = GreedySelector(name).fit(votes, y)
    assert found.history_["n_members"].tolist() == list(range(2, 9))
    assert found.support_[(votes == y[:, None]).mean(axis=0).argmax()]
    assert found.objective_value_ == pytest.approx(reference.value(name, votes, y, found.support_))
    pair = GreedySelector(name, costs=[1, 1, *[2] * 6], max_cost=2).fit(votes, y)
    assert pair.get_support(indices=True).tolist() == [0, 1]


def test_ctrl_c():
    selector = GreedySelector(n_rounds=10**6, n_bags=10**6)
    assert_interruptible(lambda: selector.fit(*random_probabilities(2000, 50, 3)))
