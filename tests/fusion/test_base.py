"""What every rule promises."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from threadpoolctl import threadpool_limits

import pyeoc
from pyeoc import _core
from pyeoc.fusion import (
    CalibratedAverage,
    FixedRule,
    MajorityVote,
    NaiveBayes,
    PairFusion,
    PairwiseConfusion,
    Stacking,
    Wernecke,
)
from tests.fusion.cases import RULES
from tests.support import LABEL_KINDS, layouts, random_probabilities, random_votes

each_input = pytest.mark.parametrize("make", [random_votes, random_probabilities])


@pytest.fixture(params=RULES, ids=str)
def rule(request):
    return clone(request.param)


def test_any_labels_give_the_same_predictions(rule):
    votes, y = random_votes(200, 5, 4)
    expected = rule.fit(votes, y).predict(votes)
    for relabel in LABEL_KINDS.values():
        assert_array_equal(
            rule.fit(relabel(votes), relabel(y)).predict(relabel(votes)), relabel(expected)
        )


@each_input
@pytest.mark.parametrize("n_classes", [3, 30])
def test_threads_batches_and_instruction_set_change_nothing(rule, make, n_classes):
    outputs, y = make(3000, 7, n_classes)
    weights = np.random.default_rng(0).random(len(y))
    with threadpool_limits(2):
        expected = rule.fit(outputs, y, weights).predict_proba(outputs)
        assert_array_equal(rule.predict(outputs), expected.argmax(axis=1))
    for rows in (slice(0, 1), slice(7, 12)):
        assert_array_equal(rule.predict_proba(outputs[rows]), expected[rows])
    saved = pickle.dumps(rule)
    for isa in _core.supported_isas():
        _core.use_isa(isa)
        with threadpool_limits(1):
            assert_array_equal(pickle.loads(saved).predict_proba(outputs), expected)
            assert_array_equal(rule.fit(outputs, y, weights).predict_proba(outputs), expected)


@each_input
def test_any_memory_layout(rule, make, tmp_path):
    outputs, y = make(100, 5, 3)
    expected = rule.fit(outputs, y).predict_proba(outputs)
    for name, table in layouts(outputs, tmp_path).items():
        assert_array_equal(rule.fit(table, y).predict_proba(table), expected, name)


def test_predict_from_four_threads(rule):
    votes, y = random_votes(3000, 6, 5)
    expected = rule.fit(votes, y).predict(votes)
    with ThreadPoolExecutor(4) as pool:
        for predicted in pool.map(rule.predict, [votes] * 8):
            assert_array_equal(predicted, expected)


@each_input
def test_members_of_weight_zero_are_left_out(rule, make):
    outputs, y = make(200, 5, 3)
    kept = outputs[:, [0, 2, 3]]
    expected = rule.fit(kept, y).predict_proba(kept)
    rule.fit(outputs, y, member_weight=[1, 0, 1, 1, 0])
    assert_array_equal(rule.predict_proba(outputs), expected)


@each_input
@pytest.mark.parametrize(
    "rule", [r for r in RULES if not isinstance(r, PairFusion | CalibratedAverage)], ids=str
)
def test_a_sample_weight_counts_as_that_many_rows(rule, make):
    outputs, y = make(200, 4, 3)
    copies = np.arange(200) % 4
    repeated = clone(rule).fit(outputs.repeat(copies, axis=0), y.repeat(copies))
    weighted = clone(rule).fit(outputs, y, copies)
    assert_allclose(weighted.predict_proba(outputs), repeated.predict_proba(outputs), atol=1e-9)


def test_named_members_are_matched_by_name(rule):
    votes, y = random_votes(100, 4, 3)
    frame = pd.DataFrame(votes, columns=list("abcd"))
    expected = rule.fit(frame, y).predict_proba(frame)
    assert_array_equal(rule.predict_proba(frame[list("dbca")].assign(id=range(100))), expected)
    assert not hasattr(rule.fit(votes, y), "feature_names_in_")


@pytest.mark.parametrize("container", [dict, pd.Series])
def test_member_weights_are_matched_by_name(container):
    votes, y = {"a": [0, 1], "b": [1, 0]}, [0, 1]
    rule = MajorityVote().fit(votes, y, member_weight=container({"b": 3, "a": 1}))
    assert rule.predict_proba(votes)[0].tolist() == [0.25, 0.75]
    with pytest.raises(ValueError, match="names 'a', 'c', but the members are 'a', 'b'"):
        rule.fit(votes, y, member_weight=container({"a": 3, "c": 1}))
    with pytest.raises(ValueError, match="names 'a', 'b', 'c', but"):
        rule.fit(votes, y, member_weight=container({"a": 3, "b": 1, "c": 1}))


@pytest.mark.parametrize("n_agreeing", [256, 65_536])
def test_counts_past_eight_and_sixteen_bits(rule, n_agreeing):
    y = np.repeat([1, 0, 0], [n_agreeing + 10, 40, n_agreeing])
    votes = np.repeat([[1, 1, 1], [0, 0, 0]], [n_agreeing + 50, n_agreeing], axis=0)
    assert rule.fit(votes, y).predict(votes[[0, -1]]).tolist() == [1, 0]


def test_more_than_255_classes(rule):
    y = np.arange(1500) % 300
    votes = np.stack([y, y, y], axis=1)
    assert_array_equal(rule.fit(votes, y).predict(votes), y)


@pytest.mark.parametrize(("votes", "y"), [([[4]], [4]), ([[4, 4, 4], [4, 4, 4]], [4, 4])])
def test_one_class(rule, votes, y):
    assert rule.fit(votes, y).predict_proba(votes).tolist() == [[1.0]] * len(y)


def test_bad_input_names_the_cause(rule):
    probabilities, y = random_probabilities(3000, 4, 3)
    with pytest.raises(NotFittedError):
        rule.predict(probabilities)
    with pytest.raises(ValueError, match="member_weight must have shape"):
        rule.fit(probabilities, y, member_weight=[1, 2])
    with pytest.raises(ValueError, match="sample_weight must be finite and not negative"):
        rule.fit(probabilities, y, -np.ones(len(y)))
    rule.fit(probabilities, y)
    with pytest.raises(ValueError, match="not among the classes: 7"):
        rule.predict([[0, 1, 2, 7]])
    with pytest.raises(ValueError, match="expecting 4"):
        rule.predict([[0, 1]])
    probabilities[2500, 2, 1] = np.nan
    with pytest.raises(ValueError, match=r"member 2 contain NaN.* sample 2500"):
        rule.predict(probabilities)
    named = dict(zip("abcd", probabilities.swapaxes(0, 1), strict=True))
    with pytest.raises(ValueError, match="member c contain NaN"):
        rule.fit(named, y)


@pytest.mark.parametrize(
    ("rule", "cause"),
    [
        (FixedRule("mean"), "valid names are: sum, product"),
        (FixedRule(fallback="first"), "valid names are: mean, paper"),
        (Wernecke(fallback=None), "valid names are: mean, paper"),
        (PairwiseConfusion("product"), "valid names are: majority, sum"),
        (PairwiseConfusion(order=4), "order must be an integer between 1 and 3"),
        (PairFusion("sum"), "must be a fusion rule"),
        (PairFusion(NaiveBayes(), cv=1), "cv must be"),
        (PairFusion(NaiveBayes(classes=[0, 1])), "Give classes= to PairFusion"),
        (Stacking(C=0), "C must be"),
        (Stacking("forest"), "must be a classifier"),
    ],
)
def test_a_bad_parameter_names_the_cause_and_leaves_nothing_fitted(rule, cause):
    with pytest.raises(ValueError, match=cause):
        rule.fit(*random_votes(20, 3, 2))
    assert not hasattr(rule, "classes_")


@each_input
def test_saving_keeps_every_answer(rule, make, tmp_path):
    outputs, y = make(60, 4, 3)
    rule.fit(outputs, y, np.arange(60) % 3, member_weight=[1, 0, 2, 1])
    pyeoc.save(rule, tmp_path / "rule.pyeoc")
    loaded = pyeoc.load(tmp_path / "rule.pyeoc")
    assert_array_equal(loaded.predict_proba(outputs), rule.predict_proba(outputs))
    assert vars(loaded).keys() == vars(rule).keys()


def load_with(rule, **changes):
    loaded = clone(rule)
    loaded.__setstate__(rule.__getstate__() | changes)
    loaded._check_state()
    return loaded


@each_input
def test_every_fitted_array_is_refused_if_it_is_cut_short(rule, make):
    outputs, y = make(60, 4, 3)
    rule.fit(outputs, y, np.ones(60), np.ones(4))
    assert_array_equal(load_with(rule).predict(outputs), rule.predict(outputs))
    for name, value in vars(rule).items():
        if isinstance(value, np.ndarray) and name != "classes_":
            for damaged in value[:0], value[1:]:
                with pytest.raises(ValueError):
                    load_with(rule, **{name: damaged})


@pytest.mark.parametrize(
    ("rule", "name", "cause"),
    [
        (PairwiseConfusion(), "votes_", "class code"),
        (PairFusion(NaiveBayes()), "target_", "class code"),
        (NaiveBayes(), "positions_", "ascending positions"),
        (Wernecke(), "labels_", "class code"),
        (Wernecke(), "starts_", "its own range"),
    ],
)
def test_an_index_out_of_range_is_refused(rule, name, cause):
    rule.fit(*random_votes(60, 4, 3))
    with pytest.raises(ValueError, match=f"(?i){cause}"):
        load_with(rule, **{name: np.full_like(getattr(rule, name), 999)})
