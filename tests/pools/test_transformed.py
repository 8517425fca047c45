import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.datasets import load_wine
from sklearn.feature_selection import SelectKBest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from pyeoc.pools import RandomSubspaceKNN, TransformedPool
from pyeoc.views import DiscriminantView, ScaledView
from tests.support import assert_sklearn_compliant


def test_members_see_the_transformed_features():
    X, y = load_wine(return_X_y=True)
    scaled, inner = StandardScaler().fit_transform(X), RandomSubspaceKNN(4, random_state=0)
    pool = TransformedPool(StandardScaler(), inner, name="standard")
    assert_array_equal(pool.fit_predict_members(X, y), inner.fit_predict_members(scaled, y))
    assert_array_equal(pool.subset([1]).predict(X), inner.predict_members(scaled)[:, 1])
    assert pool.member_names_[0] == "standard/knn_0"


@pytest.mark.parametrize("rows", [None, np.arange(0, 200, 4)])
@pytest.mark.parametrize(
    "transformer",
    [DiscriminantView(1, random_state=0), make_pipeline(StandardScaler(), SelectKBest(k=100))],
)
def test_a_transformer_that_reads_labels_does_not_leak_them(transformer, rows):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(200, 1000)), rng.integers(0, 2, 200)
    inner = RandomSubspaceKNN(1, 1.0, 15)
    leaky = inner.fit_predict_members(transformer.fit_transform(X, y), y)[:, 0]
    honest = TransformedPool(transformer, inner).fit_outputs(X, y, "votes", rows=rows).votes[:, 0]
    assert (leaky == y).mean() > 0.8
    assert (honest == y[slice(None) if rows is None else rows]).mean() < 0.66


def test_estimator_checks():
    reason = "The scaler also sees rows of weight 0."
    assert_sklearn_compliant(
        TransformedPool(ScaledView(), RandomSubspaceKNN(3, random_state=0)),
        {"check_sample_weight_equivalence_on_dense_data": reason},
    )
