import subprocess
import sys

import numpy as np
import pytest

from pyeoc import ecoc


def test_exhaustive_code_for_four_classes_is_the_papers():
    published = ["1111111", "0000111", "0011001", "0101010"]
    expected = [[2 * int(bit) - 1 for bit in row] for row in published]
    assert ecoc.exhaustive_code(4).tolist() == expected


@pytest.mark.parametrize("n", range(3, 10))
def test_exhaustive_code_has_each_dichotomy_once(n):
    code = ecoc.exhaustive_code(n)
    measures = ecoc.measure_code(code)
    assert code.shape == (n, 2 ** (n - 1) - 1)
    assert measures.usable and measures.min_column_distance == 1
    assert measures.min_row_distance == measures.mean_row_distance == 2 ** (n - 2)


@pytest.mark.parametrize("c", range(4, 13))
def test_closed_forms_of_the_paper(c):
    single = ecoc.measure_code(ecoc.one_per_class_code(c))
    assert (single.min_row_distance, single.min_column_distance) == (2, 2)
    assert (single.row_diversity, single.column_diversity) == pytest.approx((2 / c, 2 / c))

    pairs = ecoc.measure_code(ecoc.all_pairs_code(c))
    assert pairs.min_row_distance == 2 * (c - 2)
    assert pairs.correcting_power == c - 3
    assert pairs.min_column_distance == min(2, c - 4)
    assert pairs.row_diversity == pytest.approx(4 * (c - 2) / (c * (c - 1)))
    numerator = c**3 - 5 * c**2 + 22 * c - 32 - abs(c - 8) * (c**2 - 5 * c + 6)
    assert pairs.column_diversity == pytest.approx(numerator / (2 * c * (c**2 - c - 2)))


def test_one_vs_one_and_ordinal_codes():
    assert ecoc.one_vs_one_code(3).tolist() == [[1, 1, 0], [-1, 0, 1], [0, -1, -1]]
    assert ecoc.ordinal_code(3).tolist() == [[-1, -1], [1, -1], [1, 1]]
    assert ecoc.one_vs_one_code(3).dtype == ecoc.ordinal_code(3).dtype == np.int8


@pytest.mark.parametrize(
    ("make", "n_classes", "message"),
    [
        (ecoc.exhaustive_code, 60, "the limit is 24 classes"),
        (ecoc.one_vs_one_code, 60_000, "the limit is this machine's"),
        (ecoc.all_pairs_code, 2, "n_classes must be an integer between 3"),
        (ecoc.one_per_class_code, 1, "n_classes"),
        (ecoc.ordinal_code, 2.5, "n_classes"),
    ],
)
def test_impossible_sizes_are_refused(make, n_classes, message):
    with pytest.raises(ValueError, match=message):
        make(n_classes)


def test_codes_need_no_scikit_learn():
    script = (
        "import sys, pyeoc.ecoc as e; e.design_code(4, 3, 0); assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
