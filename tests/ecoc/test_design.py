from itertools import combinations

import numpy as np
import pytest
from scipy.optimize import milp
from threadpoolctl import threadpool_limits

from pyeoc import ecoc
from tests.reference.ecoc import plotkin_bound
from tests.support import assert_interruptible

# The best possible, from Brouwer's table of binary codes.
BEST = {
    (8, 7): 4,
    (10, 10): 5,
    (10, 15): 8,
    (12, 11): 6,
    (16, 15): 8,
    (26, 15): 7,
    (26, 26): 13,
    (50, 15): 6,
    (100, 20): 8,
}
# The parameters of codes with a name.
CLASSICAL = {
    "conference": (20, 9, 4),
    "Best": (40, 10, 4),
    "Steiner": (144, 12, 4),
    "Nordstrom-Robinson": (256, 16, 6),
    "Hamming": (2048, 15, 3),
    "Golay": (4096, 24, 8),
    "BCH": (1024, 63, 27),
    "Reed-Muller": (256, 128, 64),
    "Paley over GF(27)": (28, 27, 14),
    "Paley over GF(25)": (52, 51, 26),
}


def designed_distance(n_classes, n_columns, seed=0):
    code = ecoc.design_code(n_classes, n_columns, random_state=seed)
    measures = ecoc.measure_code(code)
    assert code.shape == (n_classes, n_columns) and code.dtype == np.int8 and code.all()
    assert measures.usable and (n_columns == 1 or measures.min_column_distance > 0)
    return measures.min_row_distance


@pytest.mark.parametrize(("size", "best"), BEST.items())
def test_best_possible_distance_with_columns_well_apart(size, best):
    for seed in range(3):
        measures = ecoc.measure_code(ecoc.design_code(*size, random_state=seed))
        assert measures.min_row_distance == best
        assert measures.min_column_distance >= 0.375 * size[0]


@pytest.mark.parametrize("size", [(16, 32), (26, 100), (100, 200)])
def test_halved_hadamard_matrices_do_not_pair_up_their_columns(size):
    code = ecoc.design_code(*size, random_state=0).astype(int)
    alike = np.triu(abs(code.T @ code), 1) >= size[0] - 4
    assert alike.sum() <= 2


@pytest.mark.parametrize("name", CLASSICAL)
def test_classical_codes_are_matched(name):
    n_classes, n_columns, distance = CLASSICAL[name]
    assert designed_distance(n_classes, n_columns) >= distance


@pytest.mark.parametrize("n_classes", [*range(6, 40, 3), 100, 1000])
def test_the_default_length_meets_plotkins_bound(n_classes):
    n_columns = -(-3 * n_classes // 2)
    assert designed_distance(n_classes, n_columns) == plotkin_bound(n_classes, n_columns)


@pytest.mark.parametrize(
    ("classes", "lengths"),
    [
        (range(8, 18), range(5, 26)),
        ([31, 32, 33, 64, 65], range(7, 24)),
        ([128, 129], range(60, 66)),
    ],
)
def test_distance_is_monotone_whatever_the_seed(classes, lengths):
    table = np.array([[designed_distance(c, n, seed=c * n) for n in lengths] for c in classes])
    assert (np.diff(table, axis=0) <= 0).all() and (np.diff(table, axis=1) >= 0).all()


@pytest.mark.parametrize("n_classes", range(2, 8))
def test_every_possible_length_for_few_classes(n_classes):
    lengths = range((n_classes - 1).bit_length(), 2 ** (n_classes - 1))
    distances = [designed_distance(n_classes, n, seed=n) for n in lengths]
    assert distances == sorted(distances) and distances[-1] == 2 ** (n_classes - 2)


@pytest.mark.parametrize("size", [(5, 14), (6, 14), (6, 21), (7, 38), (7, 54)])
def test_fewer_classes_fall_behind_only_where_distinct_columns_force_it(size):
    n_classes, n_columns = size
    distance = designed_distance(*size)
    assert distance < designed_distance(8, n_columns)
    every = ecoc.exhaustive_code(n_classes)
    separates = [first != second for first, second in combinations(every, 2)]
    ones = np.ones(every.shape[1])
    better = [(separates, distance + 1, np.inf), (ones, n_columns, n_columns)]
    assert "infeasible" in milp(ones, integrality=ones, bounds=(0, 1), constraints=better).message


@pytest.mark.parametrize("size", [(1000, 10), (12, 700), (16, 2000), (19, 3000), (5000, 30)])
def test_extreme_shapes_are_usable(size):
    assert designed_distance(*size) >= 1


def test_a_seed_fixes_the_code(isa):
    with threadpool_limits(1):
        alone = ecoc.design_code(70, 33, random_state=1)
    assert np.array_equal(alone, ecoc.design_code(70, 33, random_state=1))
    assert not np.array_equal(alone, ecoc.design_code(70, 33, random_state=2))


def test_a_length_beyond_the_dichotomies_is_capped():
    assert ecoc.design_code(3, 4).shape == (3, 3)
    assert ecoc.design_code(16, 10**6).shape == (16, 32767)


@pytest.mark.parametrize(
    ("size", "message"),
    [
        ((4, 1), "cannot separate 4 classes: some rows would be equal. It needs at least 2"),
        ((1, 3), "n_classes"),
        ((5, 2.5), "n_columns"),
        ((60, 10**9), "at most 20000 columns"),
        ((20_000, 50), "2 to 10000 classes"),
    ],
)
def test_impossible_sizes(size, message):
    with pytest.raises(ValueError, match=message):
        ecoc.design_code(*size)


def test_ctrl_c():
    assert_interruptible(lambda: [ecoc.design_code(20, 20_000) for _ in range(100)])
