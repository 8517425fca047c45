import numpy as np
import pytest
from sklearn.model_selection import StratifiedKFold

from pyeoc.splitting.folds import make_folds


@pytest.mark.filterwarnings("ignore:The least populated class")
@pytest.mark.parametrize("seed", range(20))
def test_a_number_of_folds_gives_those_of_stratified_k_fold(seed):
    rng = np.random.default_rng(seed)
    codes = rng.choice(6, rng.integers(40, 90), p=rng.dirichlet(np.ones(6)))
    n_folds = int(rng.integers(2, 7))
    expected = StratifiedKFold(n_folds).split(codes, codes)
    for ours, theirs in zip(make_folds(n_folds, None, codes, None), expected, strict=True):
        assert [rows.tolist() for rows in ours] == [rows.tolist() for rows in theirs]


def test_classes_that_are_all_rarer_than_the_folds_are_spread_over_them():
    codes = np.repeat(np.arange(6), 2)
    tests = [codes[test].tolist() for _, test in make_folds(4, None, codes, None)]
    assert [len(set(labels)) for labels in tests] == [3] * 4
