import numpy as np
import pytest
from threadpoolctl import threadpool_limits

from pyeoc import _core, ecoc
from tests.support import assert_interruptible

CRITERIA = ["hamming", "diversity"]


@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("shape", [(3, 2), (8, 9), (50, 15), (64, 64), (65, 130), (200, 17)])
def test_history_rises_to_the_codes_own_score(criterion, shape, isa):
    result = ecoc.evolve_code(*shape, criterion, n_generations=30, random_state=0)
    measures = ecoc.measure_code(result.code)
    assert result.code.shape == shape and result.history.shape == (31,)
    assert (np.diff(result.history) >= 0).all()
    assert result.history[-1] == pytest.approx(getattr(measures, criterion), rel=1e-12)
    assert result.usable == measures.usable


@pytest.mark.parametrize("criterion", CRITERIA)
def test_a_seed_fixes_the_result(criterion, isa):
    def evolve():
        return ecoc.evolve_code(300, 70, criterion, n_generations=10, random_state=3).code

    first = evolve()
    _core.use_isa("baseline")
    with threadpool_limits(1):
        assert np.array_equal(first, evolve())


@pytest.mark.parametrize(
    ("criterion", "level", "within"), [("hamming", 21, 0.3), ("diversity", 0.481, 0.001)]
)
def test_the_papers_settings_reach_its_levels(criterion, level, within):
    finals = [ecoc.evolve_code(50, 15, criterion, random_state=s).history[-1] for s in range(100)]
    assert np.mean(finals) == pytest.approx(level, abs=within)


@pytest.mark.parametrize("probability", [0.01, 0.15, 0.7])
def test_each_entry_flips_with_the_mutation_probability(probability):
    def code_after(n_generations, seed):
        settings = {"population_size": 1, "mutation_probability": probability, "random_state": seed}
        return ecoc.evolve_code(100, 40, "diversity", n_generations=n_generations, **settings).code

    changes = np.array([code_after(0, seed) != code_after(1, seed) for seed in range(100)])
    accepted = changes[changes.any(axis=(1, 2))]
    assert accepted.mean() == pytest.approx(probability, rel=0.08)


def test_short_codes_can_be_unusable():
    assert not ecoc.evolve_code(50, 6, random_state=0).usable


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"criterion": "H"}, "the valid names are: hamming, diversity"),
        ({"n_columns": 5}, "cannot separate 50 classes"),
        ({"mutation_probability": 2}, "mutation_probability"),
        ({"population_size": 0}, "population_size"),
        ({"population_size": 2**31 - 1, "n_columns": 9000}, "the limit is this machine's"),
        ({"n_columns": 10**6}, "too large to evolve"),
    ],
)
def test_bad_arguments(arguments, message):
    with pytest.raises(ValueError, match=message):
        ecoc.evolve_code(**({"n_classes": 50, "n_columns": 15} | arguments))


def test_ctrl_c():
    assert_interruptible(lambda: ecoc.evolve_code(500, 500, n_generations=10**7))
