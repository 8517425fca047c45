"""Users' rules, and the shortcuts that must never skip their code."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import softmax
from sklearn.base import BaseEstimator, clone
from sklearn.datasets import load_iris

from pyeoc import EnsembleClassifier
from pyeoc.fusion import (
    CalibratedAverage,
    FixedRule,
    FusionRule,
    MajorityVote,
    NaiveBayes,
    PairFusion,
    Rule,
    capability,
    fit_rule,
)
from pyeoc.outputs import LabelledOutputs, encode_outputs, member_mean
from pyeoc.pools import RandomSubspaceQDC
from tests.fusion.cases import RULES
from tests.support import random_probabilities, random_votes


class BestMember(FusionRule):
    input_kind = "votes"

    def _learn(self, training):
        right = training.outputs.votes == training.target[:, None]
        self.best_ = int(np.average(right, axis=0, weights=training.sample_weight).argmax())

    def _decide(self, outputs, proba):
        codes = outputs.votes[:, self.best_]
        return np.eye(outputs.n_classes)[codes] if proba else codes


class Wrapped(BaseEstimator):
    """Meets the protocol without the base class, and takes no weights."""

    input_kind, trainable = "votes", True

    def fit(self, X, y):
        self.inner_ = NaiveBayes().fit(X, y)
        return self

    def predict(self, X):
        return self.inner_.predict(X)

    def predict_proba(self, X):
        return self.inner_.predict_proba(X)


class LastClass:
    def _decide(self, outputs, proba):
        codes = np.full(outputs.n_samples, outputs.n_classes - 1)
        return np.eye(outputs.n_classes)[codes] if proba else codes


def labelled(outputs, y, weights=None):
    return LabelledOutputs(*encode_outputs(outputs, y), weights)


@pytest.mark.parametrize("rule", [*RULES, BestMember()], ids=str)
@pytest.mark.parametrize("classes", [None, [3, 9, 1, 2]])
def test_fitting_encoded_rows_is_fitting(rule, classes):
    votes, y = (part + 1 for part in random_votes(100, 4, 3))
    rule, weights = clone(rule).set_params(classes=classes), np.arange(100.0) % 3
    expected = clone(rule).fit(votes, y, weights, [1, 0, 2, 1]).predict_proba(votes)
    fit_rule(rule, labelled(votes, y, weights), [1, 0, 2, 1])
    assert_array_equal(rule.predict_proba(votes), expected)


@pytest.mark.parametrize("rule", [MajorityVote(), FixedRule("median")], ids=str)
def test_an_untrained_rule_needs_no_rows(rule):
    outputs, y = {"a": [0.2, 0.9], "b": [0.6, 0.3], "c": [0.9, 0.1]}, ["no", "yes"]
    weights = {"c": 0, "a": 2, "b": 1}
    expected = clone(rule).fit(outputs, y, member_weight=weights).predict_proba(outputs)
    capability(rule, "fit_members")(y, list(outputs), weights)
    assert_array_equal(rule.predict_proba(dict(reversed(outputs.items()))), expected)
    assert capability(NaiveBayes(), "fit_members") is None


@pytest.mark.parametrize("rule", [FixedRule(), CalibratedAverage()], ids=str)
def test_the_mean_gives_an_averages_answers(rule):
    rows = labelled(*random_probabilities(100, 3, 4))
    fit_rule(rule, rows, [1, 2, 3])
    mean = member_mean(rows.outputs, rule.member_weight_)
    assert_allclose(mean, np.average(rows.outputs.values, axis=1, weights=[1, 2, 3]))
    assert_array_equal(capability(rule, "from_mean")(mean), rule.predict_proba(rows.outputs))


@pytest.mark.parametrize("method", ["fit", "_learn", "_decide", "predict", "predict_proba"])
@pytest.mark.parametrize("parent", [FixedRule, CalibratedAverage])
def test_an_override_withdraws_the_mean_until_it_is_offered_again(parent, method):
    assert capability(type("Renamed", (parent,), {})(), "from_mean")
    changed = type("Changed", (parent,), {method: getattr(parent, method)})
    assert capability(changed(), "from_mean") is None
    assert capability(type("Again", (changed,), {"from_mean": lambda _, m: m})(), "from_mean")


def test_a_rule_that_declares_nothing_gets_real_probabilities():
    class Mean(FusionRule):
        def _learn(self, training):
            pass

        def _decide(self, outputs, proba):
            mean = outputs.probabilities.mean(axis=1)
            return mean if proba else mean.argmax(axis=1)

    X, y = load_iris(return_X_y=True)
    pool = RandomSubspaceQDC(3, max_features=1, random_state=0)
    own, built_in = (
        EnsembleClassifier(pool, None, rule, random_state=0).fit(X, y).predict_proba(X)
        for rule in (Mean(), FixedRule())
    )
    assert_allclose(own, built_in, atol=1e-6)


def test_an_overridden_fit_is_called():
    class Marked(MajorityVote):
        def fit(self, X, y):
            self.marked = True
            return super().fit(X, y)

    assert fit_rule(Marked(), labelled(*random_votes(10, 3, 2))).marked
    assert capability(Marked(), "fit_members") is None


@pytest.mark.parametrize("parent", [MajorityVote, FixedRule, CalibratedAverage, NaiveBayes])
def test_pair_fusion_obeys_a_subclass(parent):
    votes, y = random_votes(100, 4, 3)
    rule = PairFusion(type("Changed", (LastClass, parent), {})()).fit(votes, y)
    assert set(rule.predict(votes)) == {2}
    assert rule.predict_proba(votes)[:, 2].all()


def test_pair_fusion_folds_a_linear_model_of_the_users():
    class Shares(FusionRule):
        def _learn(self, training):
            self.coef_ = np.tile(np.eye(3), (training.outputs.n_members, 1))

        def _decide(self, outputs, proba):
            return softmax(outputs.probabilities.sum(axis=1), axis=1)

    class Folded(Shares):
        _decide = None

        def as_linear_model(self):
            return self.coef_, np.zeros(3)

    votes, y = random_votes(200, 4, 3)
    general, folded = (PairFusion(rule).fit(votes, y) for rule in (Shares(), Folded()))
    assert_allclose(folded.predict_proba(votes), general.predict_proba(votes))


def test_pair_fusion_takes_any_object_that_meets_the_protocol():
    votes, y = (part + 5 for part in random_votes(200, 4, 3))
    assert isinstance(Wrapped(), Rule)
    own, built_in = (PairFusion(rule).fit(votes, y) for rule in (Wrapped(), NaiveBayes()))
    assert_allclose(own.predict_proba(votes), built_in.predict_proba(votes))
    assert_array_equal(own.predict(votes), built_in.predict(votes))
