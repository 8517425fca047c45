import numpy as np
import pytest
from scipy.stats import binomtest, norm, ttest_1samp

from pyeoc._intervals import compare_hits, estimate_proportion, score_terms, spread
from pyeoc._scores import score_from_function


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


@pytest.mark.parametrize("n_groups", [1, 2, 12])
def test_perfect_answers_keep_a_width_and_stay_in_bounds(n_groups):
    weights, groups = np.random.default_rng(0).uniform(0.1, 3, 48), np.arange(48) * n_groups // 48
    found = estimate_proportion(np.ones(48, bool), weights, groups)
    low, high = found.interval
    assert found.error > 0 and 0 <= low < 0.99 and found.value == high == 1


def test_the_jackknife_gives_a_users_metric_its_standard_error():
    target, proba, _ = noisy_answers(np.random.default_rng(0), 2000)
    score = score_from_function(lambda y, predicted: np.mean(y == predicted), np.arange(2))
    terms, blocks = score_terms(score, target, proba)
    own, exact = spread(terms, None, blocks), spread(proba.argmax(axis=1) == target, None, None)
    assert own.mean == pytest.approx(exact.mean)
    assert own.error == pytest.approx(exact.error, rel=0.35)


@pytest.mark.parametrize(("size", "weight_spread"), [(1, 0), (10, 0), (1, 1)])
def test_intervals_cover_the_truth(size, weight_spread):
    rng, covered = np.random.default_rng(0), 0
    for _ in range(200):
        target, proba, groups = noisy_answers(rng, 100, size)
        weights = rng.lognormal(0, weight_spread, len(target))
        low, high = estimate_proportion(proba.argmax(axis=1) == target, weights, groups).interval
        covered += low <= norm.cdf(1) <= high
    assert 0.9 <= covered / 200 < 1
