import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression

from pyeoc.pools import (
    BoostingPool,
    GaussianPool,
    KernelPool,
    LogisticPool,
    NeighborsPool,
    NetworkPool,
)
from pyeoc.pools.tabular.logistic import _solve
from pyeoc.pools.tabular.network import _Trainer
from tests.pools.tabular.tables import customers, training_table

POOLS = {
    **{style: BoostingPool(style, cv=3) for style in ("shallow", "random", "leafy", "categorical")},
    "logistic": LogisticPool(cv=3),
    "network": NetworkPool(cv=3),
    "euclidean": KernelPool(n_steps=8),
    "manhattan in parts": KernelPool("manhattan", n_steps=8, part_rows=100),
    "subspaces": NeighborsPool(),
    "learnt": NeighborsPool("learnt"),
    "gaussians": GaussianPool(),
}


@pytest.fixture(params=POOLS)
def pool(request):
    return clone(POOLS[request.param]).set_params(random_state=0)


def test_learns_a_mixed_table_and_answers_each_row_alone(pool):
    (X, y), (X_new, y_new) = customers(400), customers(600, seed=1)
    X_new.loc[:9, "town"], X_new.loc[5:14, "noise"] = "Atlantis", np.nan
    votes = pool.fit_predict_members(X, y)
    accuracy = pool.score(X_new, y_new)
    assert accuracy > 0.68
    assert abs((votes == y[:, None]).mean() - accuracy) < 0.1
    together = pool.predict_members_proba(X_new)
    assert_allclose(together.sum(axis=2), 1)
    assert_allclose(pool.predict_members_proba(X_new[7:8]), together[7:8], rtol=1e-12)
    assert_array_equal(pickle.loads(pickle.dumps(pool)).predict_members_proba(X_new), together)


def test_a_group_does_not_reach_its_own_outputs(pool):
    rng = np.random.default_rng(5)
    groups = np.arange(600) % 200
    X, y = customers(200)[0].drop(columns="id").iloc[groups], rng.integers(2, size=200)[groups]
    X = X.assign(patient=[f"p{group}" for group in groups])
    assert (pool.fit_predict_members(X, y, groups) == y[:, None]).mean() < 0.6


def test_screening_columns_does_not_use_the_test_rows(pool):
    X, y = np.random.default_rng(0).normal(size=(120, 1500)), np.arange(120) % 2
    votes = pool.set_params(max_columns=10).fit_predict_members(X, y)
    assert (votes == y[:, None]).mean() < 0.64
    X[:, 700] += 6 * y
    assert (pool.fit_predict_members(X, y) == y[:, None]).mean() > 0.8


def test_weights_count(pool):
    X = np.random.default_rng(0).normal(size=(400, 2))
    heavy = np.arange(400) % 2 == 0
    y = (X[:, 0] > 0) == heavy
    X_new = np.random.default_rng(1).normal(size=(200, 2))
    assert pool.fit(X, y, np.where(heavy, 1, 0.01)).score(X_new, X_new[:, 0] > 0) > 0.65


def test_a_booster_reads_a_new_gap_as_the_median_and_a_new_level_as_a_rare_one():
    rng = np.random.default_rng(0)
    shops = np.where(rng.random(600) < 0.6, 0, rng.integers(1, 60, 600))
    X = pd.DataFrame({"age": rng.uniform(20, 80, 600), "shop": [f"s{i}" for i in shops]})
    pool = BoostingPool("leafy", random_state=0).fit(X, (X["age"] > 30) & (shops > 0))
    new = pd.DataFrame({"age": [np.nan, 50, 22, 50], "shop": ["s7", "new", "new", "s0"]})
    assert pool.predict(new).tolist() == [True, True, False, False]


def test_a_subset_keeps_its_members_answers():
    X, y = customers(200)
    pool = LogisticPool(cv=2, random_state=0).fit(X, y)
    expected = pool.predict_members_proba(X)[:, [2, 0]]
    assert_allclose(pool.subset([2, 0]).predict_members_proba(X), expected)


def test_the_logistic_solver_finds_scikit_learns_model():
    rng = np.random.default_rng(0)
    inputs = rng.normal(size=(300, 5)).astype(np.float32)
    target = (inputs[:, :3] + rng.normal(size=(300, 3))).argmax(axis=1)
    context = training_table(inputs, [0] * 5, target).context
    found = _solve(inputs, target, np.ones(300, np.float32), 4.0, np.zeros((3, 6)), context)
    expected = LogisticRegression().fit(inputs, target, np.full(300, 1 / 4)).coef_
    assert_allclose(found[:, :-1], expected, atol=0.02)


def test_the_networks_gradient_matches_finite_differences():
    rng = np.random.RandomState(0)
    inputs, target = rng.randn(20, 4).astype(np.float32), np.arange(20) % 3
    trainer = _Trainer(inputs, target, np.ones(20, np.float32), [4, 5, 3], rng)
    trainer._differentiate(np.arange(20), np.ones((20, 4), np.float32))

    def loss(values):
        hidden = np.maximum(inputs @ values[:20].reshape(4, 5) + values[35:40], 0)
        scores = hidden @ values[20:35].reshape(5, 3) + values[40:]
        return (np.log(np.exp(scores).sum(axis=1)) - scores[np.arange(20), target]).mean()

    steps = 1e-6 * np.eye(43)
    slopes = [(loss(trainer.values + s) - loss(trainer.values - s)) / 2e-6 for s in steps]
    assert_allclose(trainer.gradient, slopes, atol=1e-5)


@pytest.mark.parametrize(
    ("pool", "cause"),
    [
        (BoostingPool("deep"), "Unknown style 'deep'"),
        (BoostingPool(pace=0), "pace must be"),
        (LogisticPool([]), "at least one number"),
        (NetworkPool((8, 0)), "hidden_sizes must be"),
        (KernelPool("cosine"), "Unknown distance"),
        (KernelPool(max_columns=0), "max_columns must be"),
        (NeighborsPool("raw"), "Unknown view"),
    ],
)
def test_a_bad_parameter_is_named(pool, cause):
    with pytest.raises(ValueError, match=cause):
        pool.fit(*customers(40))
