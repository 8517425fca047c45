import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_wine
from threadpoolctl import threadpool_limits

from pyeoc import EnsembleClassifier

RNG = np.random.default_rng(0)
WINE, GRAPES = load_wine(return_X_y=True)

AWKWARD = {
    "two rows": ([[0.0], [1.0]], [0, 1]),
    "ten rows": (RNG.random((10, 3)), np.arange(10) % 2),
    "one feature": (RNG.random((50, 1)), np.arange(50) % 3),
    "a class of one": (RNG.random((30, 4)), [0] * 15 + [1] * 14 + [2]),
    "every class of one": (RNG.random((12, 4)), np.arange(12)),
    "one class": (RNG.random((12, 4)), ["a"] * 12),
    "copies": (np.tile(RNG.random((6, 4)), (5, 1)), np.arange(30) % 2),
    "all rows equal": (np.ones((20, 3)), np.arange(20) % 2),
    "wide": (RNG.random((12, 1500)), np.arange(12) % 2),
    "extreme values": (RNG.normal(size=(40, 3)) * [1e300, 1e-300, 1], np.arange(40) % 2),
}


@pytest.mark.parametrize("name", AWKWARD)
def test_awkward_data(name):
    X, y = AWKWARD[name]
    model = EnsembleClassifier(random_state=0).fit(X, y)
    probabilities = model.predict_proba(X)
    assert probabilities.min() > 0
    assert_allclose(probabilities.sum(axis=1), 1)
    assert f"Kept {model.support_.sum()} of" in model.describe()


def test_finds_the_features_that_count_and_estimates_its_accuracy():
    X = pd.DataFrame(np.random.default_rng(1).random((3500, 15))).add_prefix("f")
    y = (X["f2"] > 0.5) ^ (X["f9"] > 0.5) ^ (np.arange(3500) % 10 == 0)
    X["f2"] = np.exp(9 * X["f2"])
    model = EnsembleClassifier(random_state=0).fit(X[:1500], y[:1500])
    accuracy = model.score(X[1500:], y[1500:])
    assert accuracy > 0.85
    assert abs(model.estimated_accuracy_ - accuracy) < 3 * model.choice_.standard_error
    assert set(model.feature_importances_.argsort()[-2:]) == {2, 9}
    assert "f9" in model.describe()


def test_the_estimate_is_not_flattered_on_random_labels():
    estimates = []
    for seed in range(16):
        rng = np.random.default_rng(seed)
        model = EnsembleClassifier(random_state=0).fit(rng.random((80, 30)), np.arange(80) % 2)
        estimates.append(model.estimated_accuracy_)
    assert np.mean(estimates) < 0.55


@pytest.mark.parametrize("flipped", [0.0, 0.1])
def test_a_few_discrete_rows_that_repeat_are_learnt(flipped):
    rng = np.random.default_rng(0)
    X = rng.integers(0, 2, (600, 3))
    truth = X.sum(axis=1) % 2
    model = EnsembleClassifier(random_state=0).fit(X, truth ^ (rng.random(600) < flipped))
    assert_array_equal(model.predict(X), truth)


def test_rows_of_no_weight_teach_nothing():
    X, y = np.vstack([WINE, WINE + 1e-3]), np.r_[GRAPES, (GRAPES + 1) % 3]
    model = EnsembleClassifier(random_state=0).fit(X, y, np.arange(len(y)) < len(GRAPES))
    assert model.score(WINE + 1e-3, GRAPES) > 0.98


@pytest.fixture(scope="module")
def wine_probabilities():
    return EnsembleClassifier(random_state=0).fit(WINE[::2], GRAPES[::2]).predict_proba(WINE)


@pytest.mark.parametrize("threads", [1, 2])
def test_a_seed_fixes_the_result(isa, threads, wine_probabilities):
    with threadpool_limits(threads):
        model = EnsembleClassifier(random_state=0).fit(WINE[::2], GRAPES[::2])
        assert_allclose(model.predict_proba(WINE), wine_probabilities, atol=1e-9)
        assert_array_equal(model.predict_proba(WINE[7:8]), model.predict_proba(WINE)[7:8])
