import pickle
from dataclasses import fields, replace

import numpy as np
import pytest
from scipy import sparse
from threadpoolctl import threadpool_limits

from pyeoc.trees import AdditiveTrees
from tests.trees.boosters import awkward_rows, table, train


@pytest.fixture(scope="module")
def trees():
    return AdditiveTrees.from_lightgbm(train(3))


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize(
    "parameters",
    [
        {},
        {"n_classes": 4},
        {"zero_as_missing": True},
        {"use_missing": False},
        {"extra_trees": True, "num_leaves": 200, "min_data_in_leaf": 2},
        {"num_leaves": 2},
        {"boosting": "dart"},
        {"min_gain_to_split": 1e9},
    ],
    ids=str,
)
def test_scores_are_lightgbms_bit_for_bit(parameters, dtype):
    booster = train(**parameters)
    trees = AdditiveTrees.from_lightgbm(booster)
    with np.errstate(over="ignore"):
        X = awkward_rows(trees).astype(dtype)
    expected = booster.predict(X, raw_score=True).reshape(len(X), -1)
    np.testing.assert_array_equal(trees.raw_scores(X), expected)
    leaves = trees.leaves(X).T - trees.leaf_starts[:-1]
    np.testing.assert_array_equal(leaves, booster.predict(X, pred_leaf=True).reshape(len(X), -1))


def test_first_rounds_and_averaged_rounds():
    X = table(100, 3)[0]
    booster = train(3)
    np.testing.assert_array_equal(
        AdditiveTrees.from_lightgbm(booster, 4).raw_scores(X),
        booster.predict(X, num_iteration=4, raw_score=True),
    )
    forest = train(boosting="rf", bagging_freq=1, bagging_fraction=0.5)
    scores = AdditiveTrees.from_lightgbm(forest).raw_scores(X)[:, 0]
    np.testing.assert_allclose(1 / (1 + np.exp(-scores)), forest.predict(X))


def test_linear_leaves_are_refused():
    with pytest.raises(ValueError, match="linear_tree"):
        AdditiveTrees.from_lightgbm(train(rounds=2, linear_tree=True))


def test_scores_depend_on_neither_batch_nor_threads_nor_layout(trees):
    X = awkward_rows(trees)[:700]
    expected = trees.raw_scores(X)
    for size, threads in [(1, 1), (5, 2), (100, 1), (700, 2)]:
        with threadpool_limits(threads):
            parts = [trees.raw_scores(X[i : i + size]) for i in range(0, len(X), size)]
        np.testing.assert_array_equal(np.vstack(parts), expected)
    np.testing.assert_array_equal(trees.raw_scores(np.asfortranarray(X)[::-1]), expected[::-1])
    assert trees.raw_scores(X[:0]).shape == (0, 3)
    with pytest.raises(ValueError, match="Expected 5 features; got 4"):
        trees.raw_scores(X[:, :4])


@pytest.mark.parametrize("parameters", [{}, {"zero_as_missing": True}], ids=str)
def test_sparse_rows_reach_the_leaves_of_dense_ones(parameters):
    trees = AdditiveTrees.from_lightgbm(train(3, **parameters))
    X = awkward_rows(trees)[:301]
    X[np.random.default_rng(0).random(X.shape) < 0.5] = 0
    np.testing.assert_array_equal(trees.leaves(sparse.csc_matrix(X)), trees.leaves(X))
    repeated = sparse.csr_array(([1, 2], [1, 1], [0, 2]), shape=(1, 5))
    np.testing.assert_array_equal(trees.raw_scores(repeated), trees.raw_scores([[0, 3, 0, 0, 0]]))
    damaged = sparse.csr_array(np.eye(5))
    assert damaged.has_canonical_format
    damaged.indptr[-1] = 99
    with pytest.raises(ValueError, match="damaged"):
        trees.raw_scores(damaged)


def test_mean_take_and_pickle(trees):
    X = awkward_rows(trees)
    other = AdditiveTrees.from_lightgbm(train(3, seed=5))
    np.testing.assert_allclose(
        AdditiveTrees.mean([trees, other]).raw_scores(X),
        (trees.raw_scores(X) + other.raw_scores(X)) / 2,
        atol=1e-12,
    )
    values = trees.values[trees.leaves(X), 0]
    expected = np.column_stack([np.zeros(len(X)), values[7] + values[1], values[20]])
    np.testing.assert_array_equal(trees.take([7, 20, 1]).raw_scores(X), expected)
    assert not trees.take([]).raw_scores(X).any()
    copy = pickle.loads(pickle.dumps(trees))
    np.testing.assert_array_equal(copy.raw_scores(X), trees.raw_scores(X))
    with pytest.raises(ValueError, match="same numbers of features, outputs"):
        AdditiveTrees.mean([trees, AdditiveTrees.from_lightgbm(train())])


def test_leaves_that_hold_vectors(trees):
    values = np.random.default_rng(0).random((len(trees.values), 3))
    wide = replace(trees, values=values, tree_outputs=0 * trees.tree_outputs, base=np.ones(3))
    X = table(300, 4)[0]
    np.testing.assert_allclose(wide.raw_scores(X), 1 + values[trees.leaves(X)].sum(axis=0))


@pytest.mark.parametrize(
    ("name", "value", "message"),
    [
        ("children", 0, "two parents"),
        ("children", 10_000, "out of range"),
        ("children", -10_000, "out of range"),
        ("features", 5, "out of range"),
        ("features", 2**40, "int32"),
        ("features", 0.5, "must fit in int64"),
        ("levels", -1, "out of range"),
        ("tree_outputs", 3, "out of range"),
        ("split_counts", -1, "negative count"),
        ("level_counts", 99, "inconsistent sizes"),
        ("thresholds", np.nan, "NaN"),
        ("values", np.inf, "not finite"),
    ],
)
def test_a_damaged_entry_is_refused(trees, name, value, message):
    array = getattr(trees, name).astype(np.result_type(getattr(trees, name), type(value)))
    array.flat[0] = value
    with pytest.raises(ValueError, match=message):
        replace(trees, **{name: array})


@pytest.mark.parametrize("name", [field.name for field in fields(AdditiveTrees)][1:])
def test_a_short_array_is_refused(trees, name):
    with pytest.raises(ValueError, match=r"inconsistent sizes|out of range"):
        replace(trees, **{name: getattr(trees, name)[:-1]})
