import numpy as np
import pytest

from pyeoc import ecoc

SIZES = [(2, 1), (3, 2), (3, 3), (4, 2), (4, 7), (8, 3), (8, 127), (26, 39), (300, 9), (300, 60)]


def n_distinct_columns(code):
    return len({frozenset([tuple(column), tuple(-column)]) for column in code.T})


@pytest.mark.parametrize("make", [ecoc.random_code, ecoc.sparse_random_code])
@pytest.mark.parametrize("shape", SIZES)
def test_every_draw_is_usable(make, shape):
    for seed in range(8):
        code = make(*shape, random_state=seed)
        assert code.shape == shape and code.dtype == np.int8
        assert ecoc.measure_code(code).usable and n_distinct_columns(code) == shape[1]
    assert np.array_equal(code, make(*shape, random_state=seed))


def test_lengths_are_capped_at_the_distinct_columns():
    assert ecoc.random_code(3, 4, random_state=0).shape == (3, 3)
    for density in [0, 0.5, 1]:
        code = ecoc.sparse_random_code(4, 100, density, random_state=0)
        assert n_distinct_columns(code) == code.shape[1] == (7 if density == 1 else 25)


@pytest.mark.parametrize("density", [0.3, 0.5, 0.8])
def test_density(density):
    code = ecoc.sparse_random_code(40, 400, density, random_state=0)
    assert np.mean(code != 0) == pytest.approx(density, abs=0.03)
