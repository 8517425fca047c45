import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.sparse import csr_matrix
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.tree import DecisionTreeClassifier

from pyeoc.fusion import Stacking
from pyeoc.fusion.combiner import Combiner
from tests.fusion.cases import assert_decides, each_weighting
from tests.support import assert_interruptible, random_probabilities, random_votes


def as_features(outputs, n_classes):
    dense = np.eye(n_classes)[outputs] if outputs.ndim == 2 else outputs
    return dense.reshape(len(outputs), -1)


@each_weighting
@pytest.mark.parametrize("make", [random_votes, random_probabilities])
@pytest.mark.parametrize(
    "shape", [(200, 5, 2), (300, 1, 3), (500, 9, 10), (140, 2, 35), (45, 400, 3)], ids=str
)
def test_the_default_is_scikit_learns_logistic_regression(shape, make, weighted):
    outputs, y = make(*shape, accuracy=0.5)
    weights = np.arange(len(y)) % 4 / 2 if weighted else None
    features = as_features(outputs, shape[2])
    # Halving the weights is C=0.5, a parameter that scikit-learn 1.10 deprecates.
    halved = (weights if weighted else np.ones(len(y))) / 2
    exact = LogisticRegression(tol=1e-9, max_iter=5000).fit(features, y, halved)
    rule = Stacking(C=0.5).fit(outputs, y, weights)
    assert_allclose(rule.predict_proba(outputs), exact.predict_proba(features), atol=0.01)


@pytest.mark.parametrize(
    "estimator", [GaussianNB(), DecisionTreeClassifier(max_depth=3, random_state=0)], ids=str
)
@pytest.mark.parametrize("make", [random_votes, random_probabilities])
def test_any_estimator_gets_one_feature_per_member_and_class(make, estimator):
    outputs, y = make(200, 4, 3)
    features = as_features(outputs, 3)
    rule = Stacking(estimator).fit(outputs, y)
    assert_decides(rule, outputs, estimator.fit(features, y).predict_proba(features), 1e-3)


@pytest.mark.parametrize("make", [random_votes, random_probabilities])
@pytest.mark.parametrize("n_classes", [2, 5, 19])
def test_a_weight_of_two_is_two_rows_with_more_members_than_rows(make, n_classes):
    outputs, y = make(41, 200, n_classes, accuracy=0.4)
    doubled = Stacking(classes=range(n_classes)).fit(
        np.concatenate([outputs[:21]] * 2), np.tile(y[:21], 2)
    )
    weighted = Stacking(classes=range(n_classes)).fit(outputs[:21], y[:21], np.full(21, 2))
    assert_allclose(doubled.predict_proba(outputs), weighted.predict_proba(outputs), atol=0.01)


def test_an_estimator_without_probabilities_gives_certain_ones():
    votes, y = random_votes(200, 4, 3)
    expected = (
        RidgeClassifier().fit(csr_matrix(as_features(votes, 3)), y).predict(as_features(votes, 3))
    )
    assert_decides(Stacking(RidgeClassifier()).fit(votes, y), votes, np.eye(3)[expected])


def test_weights_are_refused_rather_than_dropped():
    with pytest.raises(ValueError, match="takes no sample_weight"):
        Stacking(KNeighborsClassifier()).fit(*random_votes(20, 3, 2), sample_weight=np.ones(20))


@pytest.mark.parametrize("estimator", [None, DecisionTreeClassifier()], ids=str)
@pytest.mark.parametrize("seen", [[3], [1, 3], [0, 1, 3]], ids=str)
def test_stacking_answers_for_every_class(estimator, seen):
    target = np.resize(seen, 30)
    votes = np.column_stack([target, target])
    probabilities = Stacking(estimator, classes=range(5)).fit(votes, target).predict_proba(votes)
    assert probabilities.argmax(axis=1).tolist() == target.tolist()
    assert np.flatnonzero(probabilities.any(axis=0)).tolist() == seen


def test_the_combiner_refuses_features_that_are_not_finite():
    with pytest.raises(ValueError, match="must be finite"):
        Combiner().fit(np.array([[1.0], [np.nan]]), np.arange(2), 2)


def test_a_model_beyond_memory_is_refused():
    with pytest.raises(ValueError, match="Logistic regression would need"):
        Stacking().fit(*random_votes(30_000, 20, 30_000))


def test_ctrl_c_stops_the_fit():
    votes, y = random_votes(200_000, 20, 300, accuracy=0.1)
    assert_interruptible(lambda: Stacking(C=1e6).fit(votes, y))


@pytest.mark.parametrize("make", [random_votes, random_probabilities])
def test_catboost_can_be_the_estimator(make):
    catboost = pytest.importorskip("catboost")
    model = catboost.CatBoostClassifier(5, verbose=0, thread_count=1, allow_writing_files=False)
    outputs, y = make(100, 3, 3)
    rule, features = (
        Stacking(model).fit(outputs, y),
        as_features(outputs, 3),
    )
    assert_decides(rule, outputs, model.fit(features, y).predict_proba(features), 1e-3)
