"""Large counts, and requests that are too large."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from pyeoc import diversity
from pyeoc.outputs import Outputs
from pyeoc.selection import ExhaustiveSelector, GeneticSelector, GreedySelector, evaluate
from tests.reference import selection as reference
from tests.support import assert_interruptible, random_probabilities, random_votes

pytestmark = pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")


def two_camps(n_first, n_second):
    """The first camp is right on the first two samples, and the second on the third."""
    return np.repeat([[1, 0], [0, 1], [1, 0]], [n_first, n_second], axis=1), np.array([1, 0, 0])


@pytest.mark.parametrize("name", ["vote_error", "error", "log_loss"])
@pytest.mark.parametrize("camps", [(65_000, 534), (65_536, 1), (66_000, 1_000), (1_000, 66_000)])
def test_counts_past_16_bits(name, camps):
    votes, y = two_camps(*camps)
    expected = pytest.approx(reference.value(name, votes, y, np.ones(sum(camps))))
    assert evaluate(votes, y, name) == expected
    whole = GeneticSelector(name, population_size=2, n_generations=1, min_members=sum(camps))
    assert whole.fit(votes, y).objective_value_ == expected


def test_one_member_added_past_16_bits():
    votes, y = np.array([[1], [0], [1]]), np.array([1, 0, 0])
    for name in ("vote_error", "error"):
        history = GreedySelector(name, n_rounds=66_000).fit(votes, y).history_
        assert_array_equal(history["objective"], np.full(66_000, 1 / 3))


@pytest.mark.parametrize("name", ["vote_error", "pcm_error", "error", "log_loss", "brier"])
def test_more_than_255_classes(name):
    X, y = random_probabilities(320, 5, 300, 0.5)
    found = ExhaustiveSelector(name, min_members=3).fit(X, y)
    assert found.objective_value_ == pytest.approx(reference.value(name, X, y, found.support_))


def test_samples_times_members_past_31_bits():
    """All vote 0, but for the last member on the last samples, where it alone is right."""
    n_samples, n_members = 40_000, 55_000
    # Zeros that are only read take no memory.
    votes = np.zeros((n_samples, n_members), np.uint16)
    y = (np.arange(n_samples) >= n_samples - 100).astype(int)
    votes[-100:, -1] = 1
    outputs = Outputs(votes, np.arange(2))
    assert diversity.oracle(outputs, y) == 1
    best = GreedySelector("entropy", n_rounds=2, strategy="ranking").fit(outputs, y)
    assert best.get_support(indices=True).tolist() == [0, n_members - 1]
    assert best.objective_value_ == 100 / n_samples


@pytest.mark.parametrize(
    ("selector", "shape", "message"),
    [
        (
            GeneticSelector("q", population_size=2),
            (2, 1_000_000),
            "all pairs of members would need .* GB; the limit",
        ),
        (
            GeneticSelector("brier", population_size=2),
            (2, 1_000_000),
            "all pairs of members would need",
        ),
        (GeneticSelector("pcm_error"), (300, 60_000), "wrong votes would need"),
        (GeneticSelector("pcm_error"), (2, 65_535), "at most 65534 members"),
        (GeneticSelector("entropy"), (2, 65_535), "at most 65534 members"),
        (GeneticSelector(), (2, 1_000_001), "between 1 and 1000000"),
        (GreedySelector(n_rounds=10**6 + 1), (2, 2), "at most 1000000"),
    ],
)
def test_refusals(selector, shape, message):
    outputs = Outputs(np.zeros(shape, np.uint16), np.arange(2))
    with pytest.raises(ValueError, match=message):
        selector.fit(outputs, np.arange(shape[0]) % 2)


@pytest.mark.parametrize("name", ["compound_q", "pcm_error", "error", "f1", "roc_auc"])
def test_ctrl_c_with_an_archive(name):
    votes, y = random_votes(300, 40, 3)
    held_out, y_held_out = random_votes(300, 40, 3, seed=1)
    selector = GeneticSelector(name, n_generations=10**9)
    assert_interruptible(lambda: selector.fit(votes, y, X_val=held_out, y_val=y_held_out))
