import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import load_digits, load_iris
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.naive_bayes import BernoulliNB, MultinomialNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import MinMaxScaler
from sklearn.svm import SVC

from pyeoc import EnsembleClassifier
from pyeoc.fusion import FixedRule, MajorityVote, PairwiseConfusion, Stacking
from pyeoc.pools import EstimatorPool, RandomSubspaceKNN, TransformedPool
from pyeoc.selection import GeneticSelector, GreedySelector
from tests.support import assert_sklearn_compliant

X, y = load_digits(return_X_y=True)
TRAIN, VAL, TEST = slice(500), slice(500, 900), slice(900, None)


def knn():
    return RandomSubspaceKNN(20, 12, random_state=0)


def genetic():
    return GeneticSelector("vote_error", population_size=16, n_generations=10, random_state=0)


@pytest.mark.parametrize("with_validation", [False, True])
def test_equals_the_stages_run_by_hand(with_validation):
    pool = knn()
    votes, labels = pool.fit_predict_members(X[TRAIN], y[TRAIN]), y[TRAIN]
    given, archive = {}, {}
    if with_validation:
        given = {"X_val": X[VAL], "y_val": y[VAL]}
        archive = {"X_val": pool.predict_members(X[VAL]), "y_val": y[VAL]}
    kept = genetic().fit(votes, labels, **archive).support_
    rule = PairwiseConfusion().fit(
        archive.get("X_val", votes)[:, kept], archive.get("y_val", labels)
    )

    model = EnsembleClassifier(knn(), genetic(), PairwiseConfusion()).fit(X[TRAIN], labels, **given)
    assert_array_equal(model.support_, kept)
    assert len(model.pool_.member_names_) == kept.sum() < 20
    expected = rule.predict_proba(pool.predict_members(X[TEST])[:, kept])
    assert_array_equal(model.predict_proba(X[TEST]), expected)


def test_the_selectors_weights_reach_the_rule():
    model = EnsembleClassifier(knn(), GreedySelector("brier"), FixedRule()).fit(X[TRAIN], y[TRAIN])
    members = knn().fit(X[TRAIN], y[TRAIN]).predict_members_proba(X[TEST])
    assert np.ptp(model.weights_[model.support_]) > 0
    assert_allclose(model.predict_proba(X[TEST]), model.weights_ @ members, atol=1e-12)


def test_no_selector_and_a_plain_vote_is_the_pool_in_the_given_class_order():
    model = EnsembleClassifier(knn(), None, MajorityVote(), classes=range(10, -1, -1))
    probabilities = model.fit(X[TRAIN], y[TRAIN]).predict_proba(X[TEST])
    assert_allclose(probabilities[:, :0:-1], knn().fit(X[TRAIN], y[TRAIN]).predict_proba(X[TEST]))


def noise(n_rows):
    rng = np.random.default_rng(0)
    return rng.normal(size=(n_rows, 30)), rng.integers(0, 2, n_rows)


def test_copies_of_a_row_do_not_vouch_for_it():
    rows, labels = noise(200)
    model = EnsembleClassifier(knn(), genetic(), MajorityVote())
    model.fit(np.tile(rows, (2, 1)), np.tile(labels, 2))
    assert model.selector_.objective_value_ > 0.3


def test_copies_do_not_vouch_for_members_nested_beside_fitted_ones():
    rows, labels = noise(200)
    fitted = EstimatorPool.from_fitted([DummyClassifier().fit(rows, labels)])
    pool = TransformedPool(MinMaxScaler(), fitted + knn())
    model = EnsembleClassifier(pool, genetic(), MajorityVote())
    model.fit(np.tile(rows, (2, 1)), np.tile(labels, 2))
    assert model.selector_.objective_value_ > 0.3


def test_groups_are_left_out_together():
    rows, labels = noise(100)
    groups = np.arange(400) % 100
    rows = rows[groups] + 0.01 * noise(400)[0]
    model = EnsembleClassifier(knn(), genetic(), MajorityVote(), dependence="none")
    assert model.fit(rows, labels[groups]).selector_.objective_value_ == 0
    assert model.fit(rows, labels[groups], groups=groups).selector_.objective_value_ > 0.25


def test_the_seed_reaches_every_stage():
    def fit():
        pool = RandomSubspaceKNN(5, 9) + RandomSubspaceKNN(5, 9)
        model = EnsembleClassifier(pool, GreedySelector(n_bags=3), FixedRule(), random_state=1)
        return model.fit(X[TRAIN], y[TRAIN]).predict_proba(X[TEST])

    assert_array_equal(fit(), fit())


def test_fitted_members_stay_fitted_in_cross_validation():
    forest = RandomForestClassifier(20, random_state=0).fit(X[TRAIN], y[TRAIN])
    model = EnsembleClassifier(EstimatorPool.from_fitted(forest), GreedySelector(max_members=12))
    assert cross_val_score(model, X[TEST], y[TEST], cv=2).min() > 0.7


def test_a_users_pool_gets_x_untouched():
    texts = [f"{word} item{i}" for i in range(20) for word in ("good fine", "bad poor")]
    pool = EstimatorPool(
        [make_pipeline(CountVectorizer(), nb) for nb in (MultinomialNB(), BernoulliNB())]
    )
    model = EnsembleClassifier(pool).fit(texts, ["yes", "no"] * 20)
    assert model.predict(["fine", "poor"]).tolist() == ["yes", "no"]


def test_a_search_reaches_nested_parameters():
    model = EnsembleClassifier(knn() + knn(), GreedySelector(n_rounds=3), FixedRule())
    grid = {"pool__pools__0__n_neighbors": [3], "selector__max_members": [1]}
    best = GridSearchCV(model, grid, cv=2).fit(X[TRAIN], y[TRAIN]).best_estimator_
    assert (best.pool.pools[0].n_neighbors, best.support_.sum()) == (3, 1)


class Contrary(FixedRule):
    def _decide(self, outputs, proba):
        answers = super()._decide(outputs, True)[:, ::-1]
        return answers if proba else answers.argmax(axis=1)


def test_a_users_subclass_of_a_rule_is_not_bypassed():
    plain, contrary = (
        EnsembleClassifier(knn(), None, rule).fit(X[TRAIN], y[TRAIN]).predict_proba(X[TEST])
        for rule in (FixedRule(), Contrary())
    )
    assert_allclose(contrary, plain[:, ::-1])


def test_a_fit_that_fails_leaves_the_last_one_whole():
    model = EnsembleClassifier(knn(), None, FixedRule()).fit(X[TRAIN], y[TRAIN])
    before = model.predict_proba(X[TEST])
    with pytest.raises(ValueError, match="NaN"):
        model.fit(np.full((20, 30), np.nan), y[:20])
    assert_array_equal(model.predict_proba(X[TEST]), before)


class OwnPool:
    def __init__(self, inner):
        self.inner = inner

    member_names_ = property(lambda self: self.inner.member_names_)

    def fit_predict_members(self, X, y):
        return self.inner.fit_predict_members(X, y)

    def predict_members(self, X):
        return self.inner.predict_members(X)

    def subset(self, indices):
        return OwnPool(self.inner.subset(indices))


def test_any_object_with_a_pools_methods_serves():
    own, native = (
        EnsembleClassifier(pool, genetic(), Stacking()).fit(X[TRAIN], y[TRAIN]).predict(X[TEST])
        for pool in (OwnPool(knn()), knn())
    )
    assert_array_equal(own, native)


@pytest.mark.parametrize(
    ("options", "arguments", "cause"),
    [
        ({"pool": "knn"}, {}, 'pool must be "auto"'),
        ({"pool": MultinomialNB()}, {}, "EstimatorPool"),
        ({"selector": "genetic"}, {}, 'selector must be "auto"'),
        ({"fusion": None}, {}, 'fusion must be "auto"'),
        ({}, {"X_val": X[VAL]}, "together"),
        ({}, {"X_val": X[499::-1], "y_val": y[499::-1]}, "X_val"),
        ({"scoring": "auc"}, {}, "Unknown scoring 'auc'"),
        ({"effort": "high"}, {}, "Unknown effort 'high'"),
        ({"time_limit": -1}, {}, "time_limit must be"),
        ({"progress": "yes"}, {}, "progress must be"),
        ({"class_weight": {11: 2}}, {}, "class_weight"),
        ({"dependence": "time"}, {}, "Unknown dependence 'time'"),
        ({"pool": knn(), "compact": True}, {}, "cannot change another"),
        ({}, {"groups": [1, 2]}, "groups must have shape"),
        ({}, {"sample_weight": -np.ones(500)}, "not negative"),
    ],
)
def test_bad_input_names_the_cause(options, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        EnsembleClassifier(**options).fit(X[TRAIN], y[TRAIN], **arguments)


@pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")
@pytest.mark.parametrize(
    "model",
    [
        EnsembleClassifier(effort="fast"),
        EnsembleClassifier(RandomSubspaceKNN(8), genetic(), PairwiseConfusion()),
    ],
    ids=["auto", "paper"],
)
def test_estimator_checks(model):
    reason = "A repeated row is left out with its copies, and random draws go by rows."
    assert_sklearn_compliant(model, {"check_sample_weight_equivalence_on_dense_data": reason})


def test_a_precomputed_kernel_keeps_its_synthetic_rows():
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    rows, labels = smote.fit_resample(*(part[:115] for part in load_iris(return_X_y=True)))
    kernel = rows @ rows.T
    model = EnsembleClassifier(EstimatorPool([SVC(kernel="precomputed")])).fit(kernel, labels)
    assert "look synthetic" in model.describe()
    assert model.score(kernel, labels) > 0.95


def test_synthetic_rows_are_left_out_of_the_estimates():
    smote = pytest.importorskip("imblearn.over_sampling").SMOTE(random_state=0)
    rng = np.random.default_rng(0)
    rows, labels = smote.fit_resample(rng.normal(size=(400, 16)), np.arange(400) < 60)
    model = EnsembleClassifier(knn(), random_state=0).fit(rows, labels)
    assert np.isnan(model.oof_proba_[400:]).mean() > 0.9
    assert model.estimated_scores_["roc_auc"] < 0.65
