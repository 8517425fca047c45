import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from pyeoc.study import split_rows

Y = np.repeat(["a", "b", "c", "rare"], [300, 149, 50, 1])


def part_of_each_row(split, n_rows):
    parts = np.full(n_rows, -1)
    for number, rows in enumerate(split):
        assert (parts[rows] == -1).all()
        parts[rows] = number
    return parts


@pytest.mark.parametrize("seed", range(5))
def test_a_shuffled_split_is_exact_and_stratified(seed):
    split = split_rows(Y, random_state=seed)
    assert list(map(len, split)) == [200, 100, 100, 100]
    assert part_of_each_row(split, 500).min() == 0
    assert "rare" in Y[split.train]
    assert all(abs((Y[rows] == "c").sum() - len(rows) / 10) <= 1 for rows in split)
    assert not np.array_equal(split.test, split_rows(Y, random_state=seed + 1).test)


def test_file_order_and_a_fourth_size():
    split = split_rows(Y, (2, 1, 3, 2), shuffle=False)
    assert [rows.tolist() for rows in split] == [[0, 1], [2], [3, 4, 5], [6, 7]]


@pytest.mark.parametrize("form", [np.asarray, pd.DataFrame, sparse.csr_array, np.ndarray.tolist])
def test_copies_and_groups_are_never_parted(form):
    rng = np.random.default_rng(0)
    labels = np.unique(Y, return_inverse=True)[1]
    originals, groups = 4 * rng.integers(500, size=500) + labels, rng.integers(400, size=500)
    split = split_rows(Y, X=form(rng.random((2000, 3))[originals]), groups=groups)
    parts = pd.Series(part_of_each_row(split, 500))
    assert parts.groupby(originals).nunique().max() == parts.groupby(groups).nunique().max() == 1
    np.testing.assert_allclose(list(map(len, split)), [200, 100, 100, 100], atol=20)


def test_rows_in_time_order_are_split_in_blocks_or_exactly_in_order():
    X, y = np.zeros((500, 1)), np.arange(500) % 2
    parts = part_of_each_row(split_rows(y, X=X, dependence="order"), 500)
    assert (np.ptp(parts.reshape(20, 25), axis=1) == 0).all()
    split = split_rows(y, (203, 99, 98), shuffle=False, X=X, dependence="order")
    assert list(map(len, split)) == [203, 99, 98, 100]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sizes": (300, 100, 100)}, "does not fit 500 rows"),
        ({"sizes": (10, 0, 10)}, "does not fit"),
        ({"sizes": (0.5, 0.4, 0.3)}, "does not fit"),
        ({"sizes": (100, 0.2, 0.2)}, "all counts, or all shares"),
        ({"sizes": (1, 2)}, "3 or 4 sizes"),
        ({"groups": np.arange(500) % 2}, "form 2 groups"),
    ],
)
def test_impossible_splits(options, message):
    with pytest.raises(ValueError, match=message):
        split_rows(Y, **options)
