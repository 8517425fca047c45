import tracemalloc

import numpy as np
import pytest
from sklearn.base import clone

from pyeoc.fusion import (
    BehaviorKnowledgeSpace,
    CalibratedAverage,
    DecisionTemplates,
    FixedRule,
    MajorityVote,
    NaiveBayes,
    PairFusion,
    Stacking,
    Wernecke,
    base,
)
from pyeoc.outputs import LabelledOutputs, encode_outputs
from tests.fusion.cases import assert_decides, each_weighting, fitted, voting_case
from tests.reference import fusion as reference
from tests.support import assert_interruptible, random_votes

each_shape = pytest.mark.parametrize(
    "shape", [(90, 1, 3, 0.7), (120, 5, 2, 0.6), (300, 4, 9, 0.7), (200, 4, 40, 0.6)], ids=str
)


@pytest.fixture
def small_batches(monkeypatch):
    monkeypatch.setattr(base, "_BYTES_PER_BATCH", 3000)


@each_shape
@pytest.mark.parametrize("order", [2, 3])
@pytest.mark.parametrize("rule", ["sum", "product", "minimum", "maximum", "median"])
def test_fixed_rules_reduce_the_pairs_probabilities(isa, shape, order, rule):
    case = voting_case(shape, weighted=True)
    expected = reference.fixed_rule(reference.tuple_probabilities(*case, order), rule)
    assert_decides(fitted(PairFusion(FixedRule(rule), order), case), case[2], expected)


@pytest.mark.parametrize("rule", ["product", "minimum", "maximum", "median"])
def test_the_papers_fixed_rules_leave_ties_to_the_first_class(rule):
    case = voting_case((60, 4, 5, 0.5), weighted=False)
    expected = reference.fixed_rule(reference.tuple_probabilities(*case), rule, fallback="paper")
    assert_decides(fitted(PairFusion(FixedRule(rule, fallback="paper")), case), case[2], expected)


def test_copies_of_a_row_are_cross_fitted_together():
    votes, y = random_votes(300, 3, 30, accuracy=0.03)
    groups = np.tile(np.arange(300, dtype=np.int32), 2)
    rows = LabelledOutputs(*encode_outputs(votes[groups], y[groups]), groups=groups)
    rule = PairFusion(NaiveBayes()).fit_labelled(rows).rule_
    _, vote, label = np.unravel_index(rule.positions_, (3, 30, 30))
    assert rule.counts_[vote == label].sum() < 0.1 * rule.counts_.sum()


def test_the_vote_shares_a_pairs_ties():
    case = voting_case((100, 5, 6, 0.5), weighted=False)
    expected = reference.pairwise_confusion(*case, "majority")
    assert_decides(fitted(PairFusion(MajorityVote()), case), case[2], expected)


@each_shape
@each_weighting
@pytest.mark.parametrize(
    "rule",
    [
        NaiveBayes(),
        DecisionTemplates(),
        BehaviorKnowledgeSpace(),
        Wernecke(),
        Stacking(),
        CalibratedAverage(),
    ],
    ids=str,
)
def test_trained_rules_learn_from_cross_fitted_pairs(small_batches, shape, weighted, rule):
    votes, y, queries, n_classes, weights = case = voting_case(shape, weighted)
    kept = weights > 0
    trained = reference.cross_fitted_tuples(votes[kept], y[kept], n_classes, weights[kept], 3)
    new = reference.tuple_probabilities(*case)
    if not isinstance(rule, DecisionTemplates | CalibratedAverage):
        trained, new = (reference.leaders(pairs).argmax(axis=2) for pairs in (trained, new))
    plain = fitted(clone(rule), (trained, y[kept], new, n_classes, weights[kept]))
    assert_decides(fitted(PairFusion(rule, cv=3), case), queries, plain.predict_proba(new), 1e-6)


def test_pairs_that_only_memorise_are_not_trusted():
    rng = np.random.default_rng(0)
    y = rng.integers(0, 30, 1200)
    votes = np.column_stack([y, rng.integers(0, 30, (1200, 6))])
    rule = PairFusion(NaiveBayes()).fit(votes[:600], y[:600]).rule_
    pair, vote, label = np.unravel_index(rule.positions_, (21, 30, 30))
    noise = pair >= 6
    assert rule.counts_[noise & (vote == label)].sum() < 0.1 * rule.counts_[noise].sum()


@pytest.mark.parametrize(
    "rule", [DecisionTemplates(), CalibratedAverage(), FixedRule("median")], ids=str
)
def test_pair_probabilities_are_never_held_whole(rule):
    votes, y = random_votes(6000, 40, 10)
    tracemalloc.start()
    PairFusion(rule, cv=2).fit(votes, y).predict(votes)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 6000 * 780 * 10 * 8 / 5


def test_too_many_triples_are_refused_with_the_limit():
    with pytest.raises(ValueError, match="limit of 587 members"):
        PairFusion(NaiveBayes(), order=3).fit(*random_votes(20, 2000, 2))


def test_ctrl_c_stops_cross_fitting():
    votes, y = random_votes(20_000, 300, 2, accuracy=0.5)
    assert_interruptible(lambda: PairFusion(NaiveBayes(), order=3).fit(votes, y))
