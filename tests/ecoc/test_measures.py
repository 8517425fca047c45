import numpy as np
import pytest

from pyeoc import ecoc
from pyeoc.ecoc import checks
from tests.reference import ecoc as reference

FIRST = np.eye(5, dtype=int)
SECOND = np.array([list(map(int, row)) for row in ["10000", "11110", "10111", "00000", "01011"]])


def test_the_papers_two_codes():
    first, second = ecoc.measure_code(FIRST), ecoc.measure_code(SECOND)
    assert (first.min_row_distance, first.mean_row_distance, first.hamming) == (2, 2, 4)
    assert (second.min_row_distance, second.mean_row_distance, second.hamming) == (1, 3, 2)
    assert (second.row_diversity, second.column_diversity) == pytest.approx((0.6, 0.32))
    assert (first.diversity, second.diversity) == pytest.approx((0.4, 0.46))
    assert ecoc.row_distances(SECOND)[:2].tolist() == [[0, 3, 3, 1, 4], [3, 0, 2, 4, 3]]


@pytest.mark.parametrize("entries", [[-1, 1], [-1, 0, 1]])
@pytest.mark.parametrize("shape", [(2, 7), (9, 4), (23, 31)])
def test_measures_equal_the_reference(shape, entries, monkeypatch):
    monkeypatch.setattr(checks, "_PRODUCTS_PER_BLOCK", 100)
    code = np.random.default_rng(0).choice(entries, shape)
    rows, columns = reference.row_distances(code), reference.column_distances(code)
    measures = ecoc.measure_code(code)
    assert (measures.min_row_distance, measures.min_column_distance) == (min(rows), min(columns))
    assert measures.row_diversity == pytest.approx(np.mean(rows) / shape[1])
    assert measures.column_diversity == pytest.approx(np.mean(columns) / shape[0])
    assert ecoc.row_distances(code)[np.triu_indices(shape[0], 1)].tolist() == rows


def test_an_unusable_code_is_measured_too():
    measures = ecoc.measure_code([[1], [1], [0]])
    assert not measures.usable
    assert (measures.min_row_distance, measures.correcting_power) == (0, 0)


@pytest.mark.parametrize(("code", "exact"), [(FIRST, 0.55424), (SECOND, 0.69632)])
def test_simulation_brackets_the_exact_accuracy(code, exact):
    assert reference.exact_accuracy(2 * code - 1, 0.2) == pytest.approx(exact)
    runs = [ecoc.simulate_accuracy(code, 0.2, 2000, random_state=seed) for seed in range(200)]
    assert 0.9 <= np.mean([run.low <= exact <= run.high for run in runs]) <= 0.99
    assert np.mean([run.accuracy for run in runs]) == pytest.approx(exact, abs=0.003)


def test_columns_that_leave_a_class_out_answer_at_random():
    # With no errors the true class of one-vs-one wins all its duels, whatever the others say.
    assert ecoc.simulate_accuracy(ecoc.one_vs_one_code(6), 0.0, random_state=0).accuracy == 1
    chance = ecoc.simulate_accuracy(ecoc.one_vs_one_code(4), 0.5, random_state=0)
    assert chance.accuracy == pytest.approx(0.25, abs=0.02)


@pytest.mark.parametrize("bad", [{"error_rate": 1.5}, {"error_rate": np.nan}, {"n_samples": 0}])
def test_simulation_checks_its_arguments(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        ecoc.simulate_accuracy(FIRST, **bad)
