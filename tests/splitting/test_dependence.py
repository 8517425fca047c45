import numpy as np
import pandas as pd
import polars as pl
import pytest
from imblearn.over_sampling import ADASYN, SMOTE, SMOTENC, RandomOverSampler
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.signal import lfilter
from sklearn.datasets import (
    load_breast_cancer,
    load_digits,
    load_iris,
    load_wine,
    make_blobs,
    make_circles,
    make_classification,
    make_moons,
)
from sklearn.decomposition import PCA
from sklearn.model_selection import cross_val_score
from sklearn.neighbors import KNeighborsClassifier

from pyeoc.splitting import Dependence, find_dependence, make_folds

NOTHING = Dependence()


def partition(keys):
    return pd.factorize(np.asarray(keys))[0].tolist()


def noisy_rows(n_rows=300, n_features=10, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, n_features))
    return X, (X[:, 0] + rng.normal(size=n_rows) > 0).astype(int), rng


def drifting(n_rows, n_features=8, seed=0, memory=0.98):
    noise = np.random.default_rng(seed).normal(size=(n_rows, n_features + 1))
    series = lfilter([np.sqrt(1 - memory**2)], [1, -memory], noise, axis=0)
    return series[:, 1:], (series[:, 0] + series[:, 1] > 0).astype(int)


def validated_accuracy(X, y, dependence):
    folds = make_folds(5, None, y, dependence.groups)
    return cross_val_score(KNeighborsClassifier(1), X, y, cv=folds).mean()


ALTERATIONS = {
    "exact": lambda X, rng: X,
    "single precision": lambda X, rng: X.astype(np.float32),
    "rounded": lambda X, rng: X.round(1),
    "jittered": lambda X, rng: X + rng.normal(0, 0.03, X.shape),
    "row number": lambda X, rng: np.c_[np.arange(len(X)), X],
    "shuffled id": lambda X, rng: np.c_[X, rng.permutation(10 * len(X))[: len(X)]],
    "text id": lambda X, rng: pd.DataFrame(X).assign(id=[f"r{i}" for i in range(len(X))]),
    "batch": lambda X, rng: np.c_[X, rng.integers(2, size=len(X))],
}


@pytest.mark.parametrize("alteration", ALTERATIONS)
@pytest.mark.parametrize("n_features", [10, 200])
def test_copies_are_grouped_with_their_originals(alteration, n_features):
    X, y, rng = noisy_rows(200, n_features)
    source = rng.permutation(np.r_[np.arange(200), rng.integers(200, size=250)])
    altered = ALTERATIONS[alteration](X[source], rng)
    if alteration in ("single precision", "rounded"):
        altered = np.where(np.arange(450)[:, None] % 2, altered, X[source])
    found = find_dependence(altered, y[source])
    assert partition(found.groups) == partition(source)
    assert found.weights is None and "copies" in found.description


@pytest.mark.parametrize("n_features", [2, 4])
def test_copies_are_found_in_few_dimensions(n_features):
    X, y, rng = noisy_rows(300, n_features)
    source = rng.integers(300, size=500)
    assert partition(find_dependence(X[source], y[source]).groups) == partition(source)


def test_heavy_jitter_in_few_dimensions_no_longer_flatters_the_estimate():
    X, _, rng = noisy_rows(600, 4)
    X, y = np.r_[X, X + rng.normal(0, 0.07, X.shape)], np.tile(rng.integers(2, size=600), 2)
    assert validated_accuracy(X, y, NOTHING) > 0.85
    assert validated_accuracy(X, y, find_dependence(X, y)) == pytest.approx(0.5, abs=0.05)


@pytest.mark.parametrize(
    ("n_features", "n_copies", "jitter"),
    [(2, 2, 0.003), (2, 3, 0.01), (12, 3, 0.2), (8, 20, 0.05)],
)
def test_loose_sets_and_sets_in_a_plane_no_longer_flatter_it(n_features, n_copies, jitter):
    X, _, rng = noisy_rows(1800 // n_copies, n_features)
    source = rng.permutation(1800) // n_copies
    X, y = X[source] + rng.normal(0, jitter, (1800, n_features)), rng.integers(2, size=1800)[source]
    assert validated_accuracy(X, y, NOTHING) > 0.85
    assert validated_accuracy(X, y, find_dependence(X, y)) == pytest.approx(0.5, abs=0.07)


def test_some_exact_copies_among_ratings_are_found():
    X, y, rng = noisy_rows(500)
    source = rng.permutation(np.r_[np.arange(500), np.arange(250)])
    found = find_dependence((1.2 * X).round()[source], y[source])
    assert partition(found.groups) == partition(source)


def test_repeats_in_one_rounded_column_are_data():
    X = np.random.default_rng(0).lognormal(0, 2, (1200, 1)).round(1)
    assert find_dependence(X, np.digitize(X[:, 0], 2.0 ** np.arange(-2, 5))) == NOTHING


def test_many_draws_from_a_few_products_are_data():
    X, y, rng = noisy_rows(80, 4)
    source = rng.integers(80, size=1500)
    assert find_dependence(X[source], y[source]) == NOTHING


def test_sets_may_be_larger_than_any_that_the_probes_can_see():
    X, y, rng = noisy_rows(70)
    source = rng.permutation(np.arange(70).repeat(np.arange(70) + 2))
    found = find_dependence(X[source] + rng.normal(0, 0.01, (len(source), 10)), y[source])
    assert partition(found.groups) == partition(source)


def test_near_copies_among_many_rows_are_found_by_parts(monkeypatch):
    monkeypatch.setattr("pyeoc.splitting.nearest._MAX_LEAF_SIZE", 1024)
    X, y, rng = noisy_rows(4000, 6)
    groups = find_dependence(np.r_[X, X + rng.normal(0, 0.01, X.shape)], np.r_[y, y]).groups
    assert (groups[:4000] == groups[4000:]).mean() > 0.995 and groups.max() > 3950


def test_copies_within_a_rare_class_are_found():
    X, _, _ = noisy_rows(5000)
    source = np.r_[np.arange(5000), np.arange(20)]
    found = find_dependence(X[source], (source < 20).astype(int))
    assert partition(found.groups) == partition(source)


def test_oversampling_and_repetition_show_on_a_coarse_grid():
    rng = np.random.default_rng(0)
    X, y = rng.integers(2, size=(1000, 15)), (np.arange(1000) < 100).astype(int)
    assert find_dependence(X, y) == NOTHING
    assert (
        find_dependence(*RandomOverSampler(random_state=0).fit_resample(X, y)).groups.max() < 1000
    )
    X = np.unique(X[:, :7], axis=0)
    groups = find_dependence(np.r_[X, X], np.tile(X[:, 0] ^ X[:, 1], 2)).groups
    assert partition(groups) == 2 * list(range(len(X)))


def test_every_form_of_a_table_gives_the_same_groups():
    X, y, rng = noisy_rows(150, 4)
    X[rng.random(X.shape) < 0.1] = np.nan
    frame = pd.DataFrame(X, columns=list("abcd")).assign(town=rng.choice(["x", "y", None], 150))
    source = rng.integers(150, size=400)
    frame, y = frame.iloc[source], y[source]
    expected = find_dependence(frame, y).groups
    assert (np.bincount(expected)[expected] == np.bincount(source)[source]).mean() > 0.97
    for form in (frame.convert_dtypes(), pl.from_pandas(frame), frame.to_numpy().tolist()):
        assert_array_equal(find_dependence(form, y).groups, expected)


@pytest.mark.parametrize("form", ["{:.4f}", "{:,.4f} kg"])
def test_numbers_written_as_text_do_not_hide_near_copies(form):
    X, y, rng = noisy_rows(200)
    X, y = np.r_[X, X + rng.normal(0, 0.02, X.shape)], np.r_[y, y]
    frame = pd.DataFrame(1000 * X).map(form.format)
    frame.iloc[[0, 200], :2] = "#DIV/0!"
    assert partition(find_dependence(frame, y).groups) == 2 * list(range(200))


def test_copies_of_sparse_rows_and_of_documents():
    rng = np.random.default_rng(0)
    source, y = rng.integers(150, size=300), rng.integers(2, size=150)
    X = sparse.random(150, 5000, density=0.004, random_state=0, format="csr")
    texts = [" ".join(f"w{word}" for word in X[i].indices) for i in source]
    for table in (X[source], X[source].toarray(), texts, pd.Series(texts)):
        assert partition(find_dependence(table, y[source]).groups) == partition(source)


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix])
def test_repeats_of_sparse_flags_are_data(form):
    X = np.random.default_rng(1).random((2000, 12)) < 0.08
    assert find_dependence(form(X), X.any(axis=1).astype(int)) == NOTHING


@pytest.mark.parametrize("levels", [[40], [150], [30, 30], [12, 12, 12], [4] * 7])
@pytest.mark.parametrize("is_sorted", [False, True])
def test_repeats_of_categories_are_data(levels, is_sorted):
    codes = np.random.default_rng(0).integers(levels, size=(1500, len(levels)))
    codes = codes[codes[:, 0].argsort(kind="stable")] if is_sorted else codes
    frame, y = pd.DataFrame(codes).astype(str), codes.sum(axis=1) % 2
    assert find_dependence(frame, y) == find_dependence(pd.get_dummies(frame), y) == NOTHING


@pytest.mark.parametrize("blank", [0, np.nan])
@pytest.mark.parametrize("with_copies", [False, True])
def test_a_blank_row_in_each_group_merges_none(blank, with_copies):
    X, y, _ = noisy_rows(970)
    groups = np.arange(970) // 10
    X[::10], y[::10] = blank, 0
    if with_copies:
        X[1::10], y[1::10] = X[2::10], y[2::10]
    found = find_dependence(X, y, groups)
    assert_array_equal(found.groups, groups)
    assert found.weights is None


def test_copies_join_the_users_groups_unless_that_leaves_too_few():
    X, y, rng = noisy_rows(200)
    X, y = np.r_[X, X], np.r_[y, y]
    found = find_dependence(X, y, [f"g{i // 10}" for i in range(400)])
    assert partition(found.groups) == partition(np.arange(400) % 200 // 10)
    groups = rng.integers(20, size=400)
    found = find_dependence(X, y, groups)
    assert_array_equal(found.groups, groups)
    assert_array_equal(found.weights == 0, np.r_[[False] * 200, groups[:200] != groups[200:]])


@pytest.mark.parametrize("sampler", [SMOTE, ADASYN])
@pytest.mark.parametrize("n_features", [2, 6, 100])
def test_interpolated_rows_pass_their_weight_to_the_real_ones(sampler, n_features):
    X, _, _ = noisy_rows(300, n_features)
    X, y = sampler(random_state=0).fit_resample(X, (np.arange(300) < 45).astype(int))
    order = np.random.default_rng(0).permutation(len(y))
    found = find_dependence(X[order], y[order])
    weights = found.weights[order.argsort()]
    assert (weights[:300] > 0).mean() > 0.99 and (weights[300:] == 0).mean() > 0.95
    assert_allclose(np.bincount(y, weights), np.bincount(y))
    assert "SMOTE" in found.description


def test_interpolation_is_found_beside_categories_and_whole_numbers():
    X, _, rng = noisy_rows(300, 4)
    frame = pd.DataFrame(X, columns=list("abcd"))
    frame = frame.assign(n=rng.integers(50, size=300), kind=rng.choice(list("xyz"), 300))
    made = SMOTENC(["kind"], random_state=0).fit_resample(frame, (np.arange(300) < 60).astype(int))
    weights = find_dependence(*made).weights
    assert weights[:300].all() and (weights[300:] == 0).mean() > 0.9


@pytest.mark.parametrize(("n_features", "spread"), [(4, 15), (15, 1.5), (100, 15)])
def test_appended_rows_are_found_however_they_were_rounded(n_features, spread):
    X, _, rng = noisy_rows(600, n_features)
    y = np.r_[rng.choice(3, 599, p=[0.7, 0.15, 0.15]), 0]
    made = SMOTE(random_state=0).fit_resample((spread * X + 50).astype(int), y)
    weights = find_dependence(*made).weights
    assert weights[:600].all() and not weights[600:].any()


@pytest.mark.parametrize("decimals", [2, 3])
def test_shuffled_interpolated_rows_are_found_despite_rounding(decimals):
    X, _, rng = noisy_rows(600, 8)
    X, y = SMOTE(random_state=0).fit_resample(X, (np.arange(600) < 100).astype(int))
    order = rng.permutation(1000)
    weights = find_dependence(X[order].round(decimals), y[order]).weights
    assert weights[order < 600].all() and (weights[order >= 600] == 0).mean() > 0.9


def test_real_rows_that_were_appended_to_balance_a_class_are_kept():
    X, _, rng = noisy_rows(1000)
    assert find_dependence(X, np.r_[rng.random(600) < 0.15, np.ones(400)]) == NOTHING


def test_proportional_columns_are_no_sign_of_interpolation():
    rng = np.random.default_rng(0)
    y = (rng.random(3000) < 0.2).astype(int)
    minutes = rng.normal(200, 50, 3000)
    prices = 0.17 * minutes + rng.normal(0, 0.05, 3000) * y
    assert find_dependence(np.c_[minutes, prices, rng.integers(9, size=3000)], y) == NOTHING


@pytest.mark.parametrize("linear_map", [lambda X: X @ X.T, PCA().fit_transform])
def test_the_lines_of_a_mapped_grid_are_no_sign_of_interpolation(linear_map):
    X, y = load_iris(return_X_y=True)
    assert find_dependence(linear_map(X), y) == NOTHING
    kept = (y > 0) | (np.arange(150) < 15)
    weights = find_dependence(
        *SMOTE(random_state=0).fit_resample(linear_map(X)[kept], y[kept])
    ).weights
    assert not weights[115:].any()


def test_a_column_that_varies_alone_in_the_largest_class_is_no_sign_of_interpolation():
    X, _, rng = noisy_rows(400, 6)
    X[100:, 1:] = X[100 + np.arange(300) // 3, 1:]
    order = rng.permutation(400)
    assert find_dependence(PCA().fit_transform(X)[order], order >= 100).weights is None


def test_blocks_bring_the_estimate_for_drifting_rows_to_the_truth():
    gaps = []
    for seed in range(4):
        X, y = drifting(8000, seed=seed)
        truth = KNeighborsClassifier(1).fit(X[:2000], y[:2000]).score(X[2000:], y[2000:])
        found = find_dependence(X[:2000], y[:2000])
        assert "time order" in found.description and (np.diff(found.groups) >= 0).all()
        gaps.append([validated_accuracy(X[:2000], y[:2000], d) - truth for d in (NOTHING, found)])
    plain, blocked = np.mean(gaps, axis=0)
    assert plain > 0.2 and abs(blocked) < 0.05


def test_slower_drift_gets_longer_blocks():
    found = [find_dependence(*drifting(2000, memory=memory)) for memory in (0.9, 0.998)]
    assert [dependence.groups.max() + 1 for dependence in found] == [20, 5]


TIME_COLUMNS = {
    "counter": lambda t: t,
    "uneven": lambda t: np.random.default_rng(0).random(len(t)).cumsum(),
    "day": lambda t: t // 24,
    "date": lambda t: pd.to_datetime(t, unit="h"),
}


@pytest.mark.parametrize("kind", TIME_COLUMNS)
def test_time_order_is_found_beside_a_column_of_times(kind):
    X, y = drifting(1000)
    frame = pd.DataFrame(X).assign(time=TIME_COLUMNS[kind](np.arange(1000)))
    assert find_dependence(frame, y).ordered


def test_no_class_is_held_out_whole_with_its_block():
    X, y = drifting(1000)
    y[500:540] = 2
    groups = find_dependence(X, y).groups
    assert len(set(groups[y == 2])) == 5


@pytest.mark.parametrize("load", [load_iris, load_wine, load_breast_cancer, load_digits])
@pytest.mark.parametrize("keys", [[], ["y"], [2], ["y", 2], [3, "y"], [0, 1, 2, 3]])
def test_sorting_ordinary_rows_changes_nothing(load, keys):
    X, y = load(return_X_y=True)
    frame = pd.DataFrame(X).assign(y=y).sample(frac=1, random_state=0)
    frame = frame.sort_values(keys, kind="stable")
    assert find_dependence(frame.drop(columns="y"), frame["y"].to_numpy()) == NOTHING


def test_curves_and_clusters_listed_class_by_class_are_no_time_order():
    X, y = load_digits(return_X_y=True)
    by_class = y.argsort(kind="stable")
    listed = {"shuffle": False, "random_state": 0}
    shape = {"n_informative": 6, "n_classes": 3, "n_clusters_per_class": 4, "class_sep": 2}
    for table in [
        (X[by_class], y[by_class]),
        make_moons(400, noise=0.05, **listed),
        make_circles(1000, noise=0.08, **listed),
        make_classification(1000, 8, flip_y=0, **shape, **listed),
    ]:
        assert find_dependence(*table) == NOTHING


def test_time_order_is_found_within_sorted_classes():
    X, y = drifting(2000)
    by_class = y.argsort(kind="stable")
    assert find_dependence(X[by_class], y[by_class]).ordered


def test_sorting_by_a_feature_that_decides_the_label_changes_nothing():
    X = np.random.default_rng(0).random((2000, 3))
    X = X[X[:, 0].argsort()]
    assert find_dependence(X, (8 * X[:, :2]).astype(int).sum(axis=1) % 2) == NOTHING


@pytest.mark.parametrize(("n_centers", "n_classes"), [(50, 50), (16, 2)])
def test_tight_classes_and_large_clusters_are_no_copies(n_centers, n_classes):
    X, y = make_blobs(500, 4, centers=n_centers, cluster_std=0.05, random_state=0)
    assert find_dependence(X, y % n_classes) == NOTHING


def test_a_few_dozen_clusters_of_some_width_are_no_copies():
    X, y = make_blobs(1000, 5, centers=40, cluster_std=0.3, random_state=0)
    assert find_dependence(X, y % 3) == NOTHING


def test_the_user_overrules():
    X, y = drifting(1000)
    assert find_dependence(X, y, check="none") == find_dependence(X, y, check="copies") == NOTHING
    assert_array_equal(find_dependence(X, y, y, check="none").groups, y)
    X, y, rng = noisy_rows(1000, 4)
    assert_array_equal(find_dependence(X, y, check="order").groups, np.arange(1000) // 50)
    flags = rng.integers(2, size=(1000, 5))
    groups = find_dependence(flags, y, check="copies").groups
    assert partition(groups) == partition(flags @ 2 ** np.arange(5))
    with pytest.raises(ValueError, match="Unknown dependence 'time'"):
        find_dependence(X, y, check="time")


@pytest.mark.parametrize("check", ["auto", "copies", "order"])
def test_tiny_and_degenerate_tables_give_valid_groups(check):
    rng = np.random.default_rng(0)
    cells = np.array([0, 1, 0.5, np.nan, np.inf, 1e308, -1e308, 1e-310])
    for _ in range(50):
        shape = rng.choice([1, 2, 4, 5, 9, 120]), rng.choice([0, 1, 2, 7, 70])
        X = rng.choice(rng.choice(cells, rng.integers(1, 5)), shape)
        groups = find_dependence(X, rng.choice([0, 3], len(X)), check=check).groups
        assert groups is None or set(groups) == set(range(groups.max() + 1))
