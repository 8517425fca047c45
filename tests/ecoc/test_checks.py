import numpy as np
import pytest

from pyeoc import ecoc
from tests.support import layouts


@pytest.mark.parametrize("kind", [int, bool, float])
def test_a_matrix_without_minus_one_is_read_as_bits(kind):
    assert np.array_equal(ecoc.check_code(np.eye(4, dtype=kind)), ecoc.one_per_class_code(4))


def test_any_layout_gives_a_private_copy(tmp_path):
    code = ecoc.one_vs_one_code(5)
    for matrix in [code, *layouts(code.astype(int), tmp_path).values()]:
        checked = ecoc.check_code(matrix)
        assert np.array_equal(checked, code) and not np.shares_memory(checked, matrix)


@pytest.mark.parametrize(
    ("matrix", "message"),
    [
        ([[1, 0], [0, 1], [1, 0]], "rows 0 and 2 are equal"),
        ([[1, 1], [-1, 1]], "column 1 is constant"),
        ([[1, 1], [-1, 0]], "column 1 is constant"),
        ([[1, 0], [0, 1], [-1, -1]], "no column puts rows 0 and 1 on opposite sides"),
        ([[1, 2], [0, 1]], "row 0, column 1 is 2"),
        ([[1, np.nan], [0, 1]], "row 0, column 1 is nan"),
        ([["a"], ["b"]], "row 0, column 0 is 'a'"),
        ([1, -1], "got shape"),
        (np.empty((3, 0)), "got shape"),
    ],
)
def test_the_error_names_the_flaw(matrix, message):
    with pytest.raises(ValueError, match=message):
        ecoc.check_code(matrix)
