import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.datasets import load_wine
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from sklearn.utils import get_tags

from pyeoc.pools import (
    EstimatorPool,
    ForestPool,
    PoolUnion,
    RandomSubspaceKNN,
    RandomSubspaceParzen,
    RandomSubspaceQDC,
    TransformedPool,
    as_pool,
)
from pyeoc.views import DiscriminantView, ScaledView

X, codes = load_wine(return_X_y=True)
y = np.array(["ash", "elm", "oak"])[codes]


class VotingPool:
    def __init__(self, inner):
        self.inner = inner

    member_names_ = property(lambda self: self.inner.member_names_)

    def fit_predict_members(self, X, y, groups=None):
        return self.inner.fit_predict_members(X, y, groups)

    def predict_members(self, X):
        return self.inner.predict_members(X)

    def subset(self, indices):
        return type(self)(self.inner.subset(indices))


class EncodingPool:
    __init__, member_names_, subset = (
        VotingPool.__init__,
        VotingPool.member_names_,
        VotingPool.subset,
    )

    def fit_outputs(self, X, y, kind, groups, sample_weight, rows):
        return self.inner.fit_outputs(X, y, kind, groups, sample_weight, rows)

    def outputs(self, X, kind):
        return self.inner.outputs(X, kind)


def knn():
    return RandomSubspaceKNN(4, random_state=0)


@pytest.mark.parametrize("own", [VotingPool, EncodingPool])
@pytest.mark.parametrize(
    "compose",
    [
        as_pool,
        lambda pool: pool + RandomSubspaceQDC(2, random_state=0),
        lambda pool: RandomSubspaceQDC(2, random_state=0) + pool,
        lambda pool: TransformedPool(ScaledView(), pool),
        lambda pool: TransformedPool(DiscriminantView(random_state=0), PoolUnion([pool])),
    ],
)
def test_a_users_pool_composes_as_a_built_in_one_does(own, compose):
    ours, theirs = compose(knn()), compose(own(knn()))
    asked = (X, y, "probabilities", np.arange(len(y)) % 9, None, np.arange(5, 150, 2))
    assert_allclose(theirs.fit_outputs(*asked).values, ours.fit_outputs(*asked).values, atol=1e-6)
    assert theirs.member_names_ == ours.member_names_
    assert_allclose(
        theirs.subset([3, 1]).predict_proba(X + 1), ours.subset([3, 1]).predict_proba(X + 1)
    )
    assert_array_equal(clone(theirs).fit(X, y).predict(X + 1), ours.fit(X, y).predict(X + 1))


def test_what_a_users_pool_cannot_take_is_refused():
    with pytest.raises(ValueError, match=r"sample_weight.*VotingPool.fit_predict_members"):
        as_pool(VotingPool(knn())).fit(X, y, np.ones(len(y)))
    with pytest.raises(ValueError, match="Wrap scikit-learn classifiers"):
        as_pool(DecisionTreeClassifier())


def test_a_search_reaches_the_parameters_inside_a_union():
    union = TransformedPool(ScaledView(), RandomSubspaceQDC(1, 1, random_state=0) + knn())
    search = GridSearchCV(union, {"pool__pools__1__n_neighbors": [110, 3]}, cv=3).fit(X, y)
    assert search.best_estimator_.pool_.parts_[1].estimators_neighbors_ == [3] * 4
    assert union.pool.pools[1].n_neighbors == 1
    union.set_params(pool__pools__0=knn(), pool__pools__0__n_estimators=1)
    assert len(union.fit(X, y).member_names_) == 5
    with pytest.raises(ValueError, match="pools__2__n_neighbors"):
        union.set_params(pool__pools__2__n_neighbors=1)


def test_composites_accept_what_their_parts_accept():
    def accepts(pool):
        return get_tags(pool).input_tags.allow_nan, get_tags(pool).input_tags.sparse

    trees = EstimatorPool(DecisionTreeClassifier())
    assert accepts(trees + trees) == (True, accepts(DecisionTreeClassifier())[1])
    assert accepts(TransformedPool(StandardScaler(with_mean=False), trees))[0]
    assert accepts(TransformedPool(SimpleImputer(), knn())) == (True, False)
    assert (
        accepts(trees + knn()) == accepts(TransformedPool(StandardScaler(), knn())) == (False,) * 2
    )


@pytest.mark.parametrize(
    "compose",
    [
        lambda pool: pool,
        lambda pool: pool + RandomSubspaceQDC(1).fit(X, y),
        lambda pool: TransformedPool(FunctionTransformer(), PoolUnion([pool])),
    ],
)
def test_a_subset_holds_no_dropped_member(compose):
    forest = RandomForestClassifier(60, random_state=0).fit(X, y)
    whole = compose(EstimatorPool.from_fitted(forest)).fit(X, y)
    kept = pickle.dumps(whole.subset([20, 30]))
    assert len(kept) < 3 * len(pickle.dumps(forest.estimators_[20:22]))
    assert_array_equal(
        clone(pickle.loads(kept)).fit(X, y).predict_members(X),
        whole.predict_members(X)[:, [20, 30]],
    )


def test_cloning_does_not_copy_subspaces_and_a_subset_drops_them():
    pool = RandomSubspaceKNN(n_neighbors=[1, 3], subspaces=[[0, 1], [2], [3, 4]])
    assert clone(PoolUnion([pool])).pools[0].subspaces is pool.subspaces
    assert not hasattr(clone(pool.fit(X, y)), "classes_")
    assert [list(columns) for columns in pool.subset([4, 5]).subspaces] == [[3, 4]]


def test_unseeded_members_are_the_same_in_every_fold():
    signal = np.c_[codes, np.random.default_rng(0).random((len(y), 5))]
    keep_all = FunctionTransformer()
    pool = TransformedPool(make_pipeline(keep_all), RandomSubspaceKNN(6, 1))
    right = (pool.fit_predict_members(signal, y) == y[:, None]).all(axis=0)
    assert right.tolist() == [columns[0] == 0 for columns in pool.pool_.estimators_features_]


@pytest.mark.parametrize(
    "pool",
    [
        knn(),
        ForestPool(1, random_state=0),
        RandomSubspaceParzen(1, random_state=0),
        EstimatorPool(DecisionTreeClassifier(random_state=0)),
        TransformedPool(DiscriminantView(random_state=0), PoolUnion([knn(), VotingPool(knn())])),
    ],
)
def test_series_are_aligned_with_the_frame_by_their_ids(pool):
    frame = pd.DataFrame(X, index=[f"id{i}" for i in range(len(X))])
    labels, groups = (pd.Series(values, frame.index) for values in (y, np.arange(len(y)) // 4))
    found = clone(pool).fit_predict_members(
        frame, labels[::-1], groups.sample(frac=1, random_state=0)
    )
    assert_array_equal(found, clone(pool).fit_predict_members(X, y, groups.to_numpy()))
