import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from pyeoc import _core
from pyeoc._context import FitContext
from pyeoc.pools.tabular.kernel_ridge import fit_kernel_ridge
from pyeoc.pools.tabular.laplace import LaplaceKernel, learn_weights, pack, pad


def rows(n_rows, seed):
    rng = np.random.default_rng(seed)
    return np.c_[rng.normal(size=(n_rows, 3)), rng.integers(3, size=(n_rows, 2))].astype("f")


def kernel(euclidean):
    return LaplaceKernel(np.array([0.3, 0, 0.1, 0.7, 0.2], "f"), 3, euclidean)


def terms(a, b, euclidean):
    differences = a[:, None].astype(float) - b
    numbers = np.abs(differences[:, :, :3]) ** (2 if euclidean else 1)
    return np.concatenate([numbers, differences[:, :, 3:] != 0], axis=2)


def reference(a, b, euclidean):
    return np.exp(-((terms(a, b, euclidean) @ kernel(True).weights) ** (0.5 if euclidean else 1)))


@pytest.mark.parametrize("euclidean", [False, True])
@pytest.mark.parametrize("n_rows", [1, 16, 37])
def test_the_core_matches_the_definition(isa, euclidean, n_rows):
    queries, stored, own = rows(70, 0), rows(n_rows, 1), kernel(euclidean)
    expected = reference(queries, stored, euclidean)
    assert_allclose(own.matrix(queries, stored), expected, rtol=2e-6)
    coefficients = np.random.default_rng(2).normal(size=(n_rows, 3))
    sums = own.sums(queries, pack(stored), pad(coefficients).T.copy())
    assert_allclose(sums, expected @ coefficients, atol=1e-5)
    factors = np.random.default_rng(3).random((n_rows, n_rows), "f")
    by_feature = np.einsum("abf,ab->f", terms(stored, stored, euclidean), factors)
    assert_allclose(own.feature_sums(stored, factors), by_feature, rtol=1e-5)

    _core.use_isa("baseline")
    assert_array_equal(own.sums(queries, pack(stored), pad(coefficients).T.copy()), sums)


def test_mismatched_arrays_are_refused():
    with pytest.raises(ValueError, match="the queries have 4"):
        kernel(True).matrix(rows(3, 0)[:, :4].copy(), rows(3, 1))
    with pytest.raises(ValueError, match="do not match"):
        kernel(True).sums(rows(3, 0), pack(rows(20, 1)), np.ones((1, 16), "f"))


@pytest.mark.parametrize("group_size", [1, 4])
def test_left_out_predictions_equal_refitting_without_the_group(group_size):
    X, rng = rows(60, 0), np.random.RandomState(0)
    targets, ridges = rng.randn(60, 2).astype("f"), rng.uniform(0.1, 1, 60)
    groups = (rng.permutation(60) // group_size).astype(np.int32)
    asked = np.flatnonzero(groups % 2)
    model, found = fit_kernel_ridge(
        kernel(True), X, targets, ridges, groups, asked, 100, rng, FitContext()
    )

    def refitted(used, queries):
        matrix = reference(X[used], X[used], True) + np.diag(ridges[used])
        return reference(queries, X[used], True) @ np.linalg.solve(matrix, targets[used])

    assert_allclose(found, [refitted(groups != groups[i], X[[i]])[0] for i in asked], atol=1e-4)
    assert_allclose(model.predict(rows(9, 1)), refitted(groups >= 0, rows(9, 1)), atol=1e-4)


def test_parts_predict_nearly_as_the_whole_does():
    X, new, every = rows(800, 0), rows(200, 1), np.arange(800, dtype=np.int32)
    targets, rng = np.sin(X[:, :1]) + (X[:, 3:4] == 1), np.random.RandomState(0)
    (parts, left_out), (whole, _) = (
        fit_kernel_ridge(
            kernel(False), X, targets, np.full(800, 0.1), every, every, size, rng, FitContext()
        )
        for size in (200, 800)
    )
    assert len(parts.parts) == 4
    assert np.abs(parts.predict(new) - whole.predict(new)).mean() < 0.03
    assert np.abs(left_out - targets).mean() < 0.05


@pytest.mark.parametrize("euclidean", [False, True])
def test_the_features_that_count_gain_weight(euclidean):
    X, rng = rows(300, 0), np.random.RandomState(0)
    labels = (X[:, 1:2] > 0) ^ (X[:, 4:] == 0)
    start, targets = LaplaceKernel.fit(X, 3, euclidean), (labels - labels.mean()).astype("f")
    learnt, _ = learn_weights(start, 0.1, X, targets, np.ones(300), 16, rng, FitContext())
    gains = learnt.weights / start.weights
    assert gains[[1, 4]].min() > 5 * gains[[0, 2, 3]].max()
