import numpy as np
import pytest
from numpy.testing import assert_allclose

from pyeoc._scores import SCORES
from pyeoc._validation import Validation


def noisy_losses(seed, shifts, n_rows=400):
    return np.random.default_rng(seed).normal(size=(len(shifts), n_rows)) + np.c_[shifts]


def test_the_incumbent_stays_unless_it_is_clearly_beaten():
    close = Validation(noisy_losses(0, [0, -0.1]))
    assert (close.best(), close.winner()) == (1, 0)
    clear = Validation(noisy_losses(0, [0, -0.5, -1, 1]))
    assert clear.winner() == clear.winner(incumbent=3) == 2
    assert clear.contenders().tolist() == [False, False, True, False]
    assert set(clear.nested_winners()) == {2}


@pytest.mark.parametrize("copies", [1, 10])
def test_equal_rivals_win_about_one_time_in_twenty(copies):
    groups = np.arange(60).repeat(copies)
    losses = (noisy_losses(seed, [0] * 4, 60)[:, groups] for seed in range(400))
    assert 5 <= sum(Validation(rows, None, groups).winner() > 0 for rows in losses) <= 30


def test_nested_winners_remove_the_optimism_of_choosing():
    plain, nested = [], []
    for seed in range(60):
        validation = Validation(noisy_losses(seed, [3] + [0] * 20, 100))
        plain.append(validation.means[validation.winner()])
        nested.append(validation.losses[validation.nested_winners(), np.arange(100)].mean())
    assert np.mean(plain) < -0.15 and abs(np.mean(nested)) < 0.05


def test_ties_go_to_the_first_and_one_group_decides_nothing():
    assert Validation(np.ones((3, 9))).best() == Validation(np.ones((3, 9))).winner() == 0
    assert Validation(noisy_losses(0, [0, -5]), None, np.zeros(400, int)).winner() == 0


def test_a_few_heavy_rows_are_little_evidence():
    losses = np.zeros((2, 400))
    losses[0, :2] = 1
    assert Validation(losses, np.r_[1e4, 1e4, np.ones(398)]).winner() == 0


@pytest.mark.parametrize("name", SCORES)
def test_any_score_finds_the_better_candidate(name):
    rng, score = np.random.default_rng(0), SCORES[name]
    target, weights = rng.integers(2, size=600), rng.uniform(0.5, 2, 600)
    margins = [strength * (2 * target - 1) + rng.normal(size=600) for strength in (0.3, 1.5, 0.1)]
    probas = [1 / (1 + np.exp(np.c_[margin, -margin])) for margin in margins]
    validation = Validation.of_score(score, target, probas, weights)
    assert_allclose(score.as_loss(validation.means), [score(target, p, weights) for p in probas])
    assert validation.winner() == 1
