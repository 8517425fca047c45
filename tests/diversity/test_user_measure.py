import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import cohen_kappa_score

from pyeoc import diversity
from pyeoc.diversity import Measure
from pyeoc.selection import Diversity, ExhaustiveSelector, GeneticSelector, GreedySelector
from tests.support import random_votes

pytestmark = pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")


def yule(a, b, c, d):
    return (a * d - b * c) / (a * d + b * c)


def disagreement(table):
    return 1 - np.trace(table) / table.sum()


def entropy(correct, sample_weight=None):
    hits, size = correct.sum(axis=1), correct.shape[1]
    return np.average(np.minimum(hits, size - hits), weights=sample_weight) / (size // 2)


each_twin = pytest.mark.parametrize(
    ("function", "name"), [(yule, "q"), (disagreement, "disagreement"), (entropy, "entropy")]
)


@each_twin
@pytest.mark.parametrize("weights", [None, np.arange(120) % 3, np.linspace(0.1, 3, 120)])
def test_measures_equal_their_built_in_twins(function, name, weights):
    votes, y = random_votes(120, 6, 3)
    for measure in (diversity.pairwise, diversity.score, diversity.compound):
        assert_allclose(
            measure(votes, y, function, sample_weight=weights),
            measure(votes, y, name, sample_weight=weights),
            1e-10,
            1e-13,
        )


@each_twin
def test_searches_equal_their_built_in_twins(function, name):
    votes, y = random_votes(240, 6, 3)
    data = votes[:120], y[:120], np.linspace(0.1, 3, 120), votes[120:], y[120:]
    for selector in [
        GreedySelector(n_rounds=4),
        GeneticSelector(population_size=8, n_generations=3, random_state=0),
        ExhaustiveSelector(min_members=3),
    ]:
        for own, built_in in [(function, name), (Diversity(function, True), f"compound_{name}")]:
            expected = selector.set_params(objective=built_in).fit(*data)
            weights, history = expected.weights_, expected.history_["objective"]
            found = selector.set_params(objective=own).fit(*data)
            assert_array_equal(found.weights_, weights)
            assert_allclose(found.history_["objective"], history)


def test_the_counts_are_those_of_the_row_and_then_the_column():
    votes, y = np.array([[0, 0]] * 4 + [[0, 1]] * 3 + [[1, 0]] * 2 + [[1, 1]]), np.zeros(10, int)
    digits = diversity.pairwise(votes, y, lambda a, b, c, d: 1000 * a + 100 * b + 10 * c + d)
    assert digits.tolist() == [[7003, 4321], [4231, 6004]]
    assert diversity.score(votes, y, lambda a, b, c, d: b) == 2.5


def test_what_is_inferred_can_be_overruled():
    votes, y = random_votes(120, 6, 3)
    counted = Measure(lambda t: t[0, 1] + t[1, 0], takes="table", bounds=(0, 120))
    assert diversity.compound(votes, y, counted) == pytest.approx(
        diversity.compound(votes, y, "disagreement")
    )
    alike = ExhaustiveSelector(Measure(yule, higher_is_more_diverse=True), max_members=2)
    assert alike.fit(votes, y).objective_value_ == pytest.approx(
        np.tril(diversity.pairwise(votes, y, "q"), -1).max()
    )


@pytest.mark.parametrize(
    ("measure", "message"),
    [
        (lambda a, b, c, d: b + c, "bounds="),
        (lambda a, b, c, d: 0.5, "higher_is_more_diverse="),
        (Measure(lambda a, b, c, d: np.nan, None, True), "members 0 and 1 is nan"),
        (lambda first, second: 0, r"takes \(first, second\)"),
        (lambda correct: correct.mean(), "must take sample_weight"),
        (lambda table: table, "one number"),
        (Measure(yule, bounds=(1, 0)), "low < high"),
        (Measure(yule, takes="pairs"), "counts, table, matrix"),
    ],
)
def test_unusable_measures(measure, message):
    with pytest.raises(ValueError, match=message):
        diversity.compound(*random_votes(40, 3, 2), measure, sample_weight=np.ones(40))


def test_kappa_is_scikit_learns():
    votes, y = random_votes(70_000, 2, 4)
    for weights in (None, np.linspace(0.1, 3, len(y))):
        assert diversity.score(votes, y, "kappa", sample_weight=weights) == pytest.approx(
            cohen_kappa_score(*votes.T, sample_weight=weights)
        )
