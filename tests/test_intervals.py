import numpy as np
import pytest
from scipy.stats import binomtest, ttest_1samp

from pyeoc._intervals import compare_hits, estimate_proportion, estimate_score, spread
from pyeoc._scores import SCORES, score_from_function


def noisy_answers(rng, n_groups, size=1):
    """Labels, probabilities and groups. The rows of a group are copies."""
    groups, target = np.arange(n_groups).repeat(size), np.arange(n_groups) % 2
    margin = 2 * (2 * target - 1 + rng.normal(size=n_groups))
    return target[groups], 1 / (1 + np.exp(np.c_[margin, -margin]))[groups], groups


@pytest.mark.parametrize(("n_right", "n"), [(0, 7), (3, 7), (12, 12), (640, 700)])
def test_independent_rows_get_wilsons_interval(n_right, n):
    found = estimate_proportion(np.arange(n) < n_right, confidence=0.9)
    assert found.interval == pytest.approx(binomtest(n_right, n).proportion_ci(0.9, "wilson"))
    assert found.value == pytest.approx(n_right / n) and found.error > 0


def test_the_spread_of_groups_is_that_of_their_means():
    values = np.random.default_rng(0).normal(size=(12, 5))
    found = spread(values.ravel(), None, np.arange(12).repeat(5))
    margin = found.critical_value(0.975) * found.error
    expected = ttest_1samp(values.mean(axis=1), 0).confidence_interval()
    assert (found.mean - margin, found.mean + margin) == pytest.approx(expected)


@pytest.mark.parametrize(("wins", "losses"), [(0, 0), (5, 0), (9, 3), (4, 4), (30, 52)])
@pytest.mark.parametrize("size", [1, 7])
def test_the_test_is_mcnemars_on_whole_groups(wins, losses, size):
    hits = np.repeat([[1, 0, 1], [0, 1, 1]], [wins, losses, 20], axis=1).astype(bool)
    groups = np.arange(hits.shape[1]).repeat(size)
    gain, p_value = compare_hits(*hits[:, groups], groups=groups)
    assert p_value == pytest.approx(binomtest(wins, wins + losses).pvalue if wins else 1)
    assert gain.interval[0] < (wins - losses) / hits.shape[1] < gain.interval[1]


@pytest.mark.parametrize("name", SCORES)
@pytest.mark.parametrize("n_groups", [1, 2, 12])
def test_perfect_answers_keep_a_width_and_stay_in_bounds(name, n_groups):
    target, weights = np.arange(48) % 2, np.random.default_rng(0).uniform(0.1, 3, 48)
    groups = np.arange(48) * n_groups // 48
    found = estimate_score(SCORES[name], target, np.eye(2)[target], weights, groups)
    low, high = found.interval
    assert found.error > 0 and 0 <= low <= found.value <= high and high - low > 0.01
    assert high <= 1 or name == "log_loss"


def test_a_users_metric_gets_the_jackknifes_interval():
    target, proba, _ = noisy_answers(np.random.default_rng(0), 2000)
    score = score_from_function(lambda y, predicted: np.mean(y == predicted), np.arange(2))
    own, built_in = (estimate_score(s, target, proba) for s in (score, SCORES["accuracy"]))
    assert own.value == pytest.approx(built_in.value)
    assert own.error == pytest.approx(built_in.error, rel=0.35)


@pytest.mark.parametrize("name", ["accuracy", "balanced_accuracy", "log_loss"])
@pytest.mark.parametrize(("size", "weight_spread"), [(1, 0), (10, 0), (1, 1)])
def test_intervals_cover_the_truth(name, size, weight_spread):
    rng, score = np.random.default_rng(0), SCORES[name]
    truth, covered = score(*noisy_answers(rng, 200_000)[:2]), 0
    for _ in range(200):
        target, proba, groups = noisy_answers(rng, 100, size)
        weights = rng.lognormal(0, weight_spread, len(target))
        low, high = estimate_score(score, target, proba, weights, groups).interval
        covered += low <= truth <= high
    assert 0.9 <= covered / 200 < 1
