from itertools import count

import numpy as np
from sklearn.decomposition import PCA
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from pyeoc._estimators import set_seeds
from pyeoc.pools import PoolUnion, RandomSubspaceKNN, TransformedPool


def test_seeds_reach_pipelines_and_unions_but_keep_those_that_are_set():
    steps = make_pipeline(PCA(), DecisionTreeClassifier(random_state=99))
    inner = [RandomSubspaceKNN(), RandomSubspaceKNN(random_state=98), RandomSubspaceKNN()]
    set_seeds(TransformedPool(steps, PoolUnion(inner)), count(1))
    assert [part.random_state for part in (*steps, *inner)] == [3, 99, 1, 98, 2]
    set_seeds(steps, count(5), only_unset=False)
    assert sorted(step.random_state for step in steps) == [5, 6]


def test_a_frozen_estimator_is_left_alone():
    fitted = PCA().fit(np.eye(3))
    set_seeds(TransformedPool(FrozenEstimator(fitted), RandomSubspaceKNN()), count())
    assert fitted.random_state is None
