import numpy as np
import pytest

from pyeoc.splitting.folds import deal_groups, make_folds


@pytest.mark.parametrize("seed", range(10))
def test_a_number_of_folds_spreads_each_class_evenly(seed):
    rng = np.random.default_rng(seed)
    codes = rng.choice(6, rng.integers(40, 90), p=rng.dirichlet(np.ones(6)))
    folds = make_folds(int(rng.integers(2, 7)), None, codes, None)
    counts = np.array([np.bincount(codes[test], minlength=6) for _, test in folds])
    assert np.ptp(counts, axis=0).max() <= 1
    assert all(sorted([*train, *test]) == list(range(len(codes))) for train, test in folds)


def test_classes_that_are_all_rarer_than_the_folds_are_spread_over_them():
    codes = np.repeat(np.arange(6), 2)
    tests = [codes[test].tolist() for _, test in make_folds(4, None, codes, None)]
    assert [len(set(labels)) for labels in tests] == [3] * 4


@pytest.mark.parametrize("group_size", [1, 2, 10])
def test_each_fold_of_a_sorted_file_spans_it(group_size):
    groups = np.arange(1000) // group_size
    for _, test in make_folds(5, None, np.zeros(1000, int), groups):
        assert test.min() < 250 < 750 < test.max()


@pytest.mark.parametrize("n_groups", [3, 40, 400])
def test_groups_stay_whole_and_a_rare_class_reaches_every_fold(n_groups):
    groups = np.arange(2000) % n_groups
    codes = np.zeros(2000, int)
    codes[-5:] = 1
    dealt = deal_groups(codes, groups, 5)
    assert len(set(zip(groups, dealt, strict=True))) == n_groups
    assert len(set(dealt[codes == 1])) == min(5, n_groups)


def test_the_seed_decides_the_folds():
    codes = np.arange(60) % 3
    first, again, other = (deal_groups(codes, None, 5, seed).tolist() for seed in (1, 1, 2))
    assert first == again != other


def test_a_column_name_is_refused_as_groups():
    with pytest.raises(ValueError, match=r"such as X\['zip'\]"):
        make_folds(2, None, ["a", "b"], "zip")
