import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import rankdata
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.preprocessing import minmax_scale

from pyeoc import _core
from pyeoc.pools import RandomSubspaceKNN
from pyeoc.views import DiscriminantView, NeighborhoodView, RelevanceView, ScaledView
from tests.support import assert_sklearn_compliant


@pytest.mark.parametrize("shape", [(1, 1, 1), (5, 70, 33), (130, 9, 64)])
def test_products_are_summed_in_order(isa, shape):
    rng = np.random.default_rng(0)
    left, right = rng.random(shape[:2], np.float32), rng.random(shape[1:], np.float32)
    expected = sum(left[:, i, None] * right[i] for i in range(shape[1]))
    assert_array_equal(_core.multiply(left, right), expected)
    assert_array_equal(_core.multiply(np.asfortranarray(left), right), expected)


def test_whitening():
    covariance = np.cov(np.random.default_rng(0).normal(size=(150, 400)))
    whiten = _core.whitening(covariance)
    assert_allclose(whiten.T @ covariance @ whiten, np.eye(150), atol=1e-10)


def test_scaling_by_range_and_by_rank():
    X = np.exp(2 * np.random.default_rng(0).normal(size=(900, 3)))
    assert_allclose(ScaledView().fit_transform(X), minmax_scale(X), atol=1e-6)
    assert_allclose(ScaledView(1).fit_transform(X), rankdata(X, axis=0) / 900, atol=0.035)
    view = ScaledView().fit([[0, 7, -1e308], [2, 7, 1e308]])
    assert view.transform([[1e9, 8, 0], [-0.5, 7, 1e308]]).tolist() == [
        [1.5, 0, 0.5],
        [-0.25, 0, 1],
    ]


def test_discriminant_direction_is_fishers():
    rng = np.random.default_rng(0)
    y = np.arange(3000) % 2
    X = rng.normal(size=(3000, 5)) @ (np.eye(5) + 0.3) + y[:, None] * [1, 0, -1, 0, 2]
    ours = DiscriminantView(1, random_state=0).fit_transform(X, y)[:, 0]
    fisher = LinearDiscriminantAnalysis().fit_transform(X, y)[:, 0]
    assert abs(np.corrcoef(ours, fisher)[0, 1]) > 0.999


def test_relevance_finds_features_that_count_only_together():
    X = np.random.default_rng(0).random((800, 12))
    view = RelevanceView(random_state=0).fit(X, (X[:, 3] > 0.5) ^ (X[:, 8] > 0.5))
    assert set(view.order_[:2]) == {3, 8}


def test_learning_a_map_improves_on_the_principal_components():
    X = np.random.default_rng(0).random((1200, 8))
    y = X[:, :4].sum(axis=1) > 2

    def error(n_steps):
        view = NeighborhoodView(8, n_steps, random_state=0).fit(X[:800], y[:800])
        pool = RandomSubspaceKNN(1, 1.0).fit(view.transform(X[:800]), y[:800])
        return 1 - pool.score(view.transform(X[800:]), y[800:])

    assert error(60) < 0.8 * error(0)


@pytest.mark.parametrize(
    "view", [ScaledView(0.5), DiscriminantView(), RelevanceView(3), NeighborhoodView(n_steps=3)]
)
def test_estimator_checks(view):
    reason = "Batches and shrinkage go by rows, so a weight is not a repeated row."
    assert_sklearn_compliant(view, {"check_sample_weight_equivalence_on_dense_data": reason})
