import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import metrics
from threadpoolctl import threadpool_limits

from pyeoc import _core, diversity
from pyeoc._scores import SCORES
from pyeoc.fusion import PairwiseConfusion
from pyeoc.selection import (
    OBJECTIVES,
    PAPER_OBJECTIVES,
    ExhaustiveSelector,
    GeneticSelector,
    GreedySelector,
    evaluate,
)
from tests.reference import selection as reference
from tests.support import random_probabilities, random_votes

pytestmark = pytest.mark.filterwarnings("ignore::pyeoc.selection.WeakEnsembleWarning")

WEIGHTED = ("vote_error", "f1", *_core.PROBABILITY_OBJECTIVES)
# One of each implementation.
KINDS = [
    *("pcm_error", "error", "balanced_accuracy", "f1", "log_loss", "brier"),
    *("roc_auc", "average_precision"),
    "vote_error",
    "entropy",
    "coincident_failure",
    "difficulty",
    "compound_q",
]


def coarse_probabilities(n_samples, n_members, n_classes, seed=0):
    """Thirds, as from three neighbours: many zeros, and ties that rounding disturbs."""
    votes, y = random_votes(n_samples, 3 * n_members, n_classes, 0.5, seed)
    return np.eye(n_classes)[votes].reshape(n_samples, n_members, 3, -1).mean(axis=2), y


def test_names():
    assert len(PAPER_OBJECTIVES) == 21 == len(set(PAPER_OBJECTIVES.values()))
    assert {*diversity.MEASURES} - {*PAPER_OBJECTIVES} == {"kappa"}
    assert {*diversity.MEASURES, *PAPER_OBJECTIVES, *SCORES} < {*OBJECTIVES}


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("name", OBJECTIVES)
def test_definitions(name, weighted):
    rng = np.random.default_rng(0)
    for X, y in [
        coarse_probabilities(140, 7, 4),
        random_probabilities(50, 7, 2),
        random_votes(31, 7, 9, 0.3),
    ]:
        sample_weight = rng.integers(0, 4, len(y)) if weighted else None
        for weights in [np.ones(7), [0, 1, 0, 0, 1, 0, 0], [0.1, 0.2, 0.3, 0, 0, 0.3, 0.1]]:
            found = evaluate(X, y, name, member_weight=weights, sample_weight=sample_weight)
            assert found == pytest.approx(
                reference.value(name, X, y, weights, sample_weight), 1e-10
            )


@pytest.mark.parametrize("name", KINDS)
@pytest.mark.parametrize(
    ("shape", "accuracy"), [((150, 12, 3), 0.8), ((90, 70, 40), 0.15), ((40, 600, 2), 0.5)]
)
def test_batches_match_single_ensembles(isa, name, shape, accuracy):
    X, y = random_probabilities(*shape, accuracy)
    for sample_weight in (None, np.arange(len(y)) % 3):
        selector = GeneticSelector(
            name, population_size=70, n_generations=2, pareto=True, random_state=0
        )
        if name == "pcm_error":
            X = X[:, :40]
        front = selector.fit(X, y, sample_weight).front_
        for k in {0, len(front["cost"]) // 2, -1}:
            support = front["support"][k]
            if name == "compound_q":
                expected = diversity.compound(X[:, support], y, "q", sample_weight=sample_weight)
            elif name in ("roc_auc", "average_precision"):
                expected = evaluate(X, y, name, member_weight=support, sample_weight=sample_weight)
            else:
                expected = reference.value(name, X, y, support, sample_weight)
            assert front["objective"][k] == pytest.approx(expected, 1e-9)


@pytest.mark.parametrize("name", ["vote_error", "entropy", "q"])
@pytest.mark.parametrize("size", [254, 255, 256, 600])
def test_counts_past_a_byte(isa, name, size):
    votes, y = random_votes(60, size, 2, 0.5)
    votes[:10, 1:], votes[10:20, 1:] = 1 - y[:10, None], y[10:20, None]
    found = ExhaustiveSelector(name, min_members=size).fit(votes, y).objective_value_
    whole = evaluate(votes, y, name) if name == "vote_error" else diversity.score(votes, y, name)
    assert found == pytest.approx(whole, 1e-9)


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("name", KINDS)
def test_same_bits_on_any_threads_and_instruction_set(name, dtype):
    X, y = coarse_probabilities(2_700, 37, 3)
    X = X.astype(dtype)
    selectors = [
        GeneticSelector(name, population_size=12, n_generations=3, random_state=0),
        GreedySelector(name, n_rounds=4, n_bags=2 if name in WEIGHTED else 1, random_state=0),
    ]
    results = []
    for isa, threads in [(_core.active_isa(), 1), *((isa, 2) for isa in _core.supported_isas())]:
        _core.use_isa(isa)
        with threadpool_limits(threads):
            fits = [
                np.r_[s.fit(X, y, w).weights_, s.objective_value_, s.history_["objective"]]
                for s, w in zip(selectors, (np.linspace(0, 1, len(y)), None), strict=True)
            ]
        results.append(np.concatenate(fits))
    for result in results[1:]:
        assert_array_equal(result, results[0])


@pytest.mark.parametrize("name", _core.PROBABILITY_OBJECTIVES)
def test_float32(name):
    X, y = random_probabilities(700, 9, 5, 0.4)
    X = X.astype(np.float32)
    assert evaluate(X, y, name) == pytest.approx(reference.value(name, X, y, np.ones(9)), 1e-6)


def test_agrees_with_scikit_learn():
    X, y = random_probabilities(300, 4, 2, 0.6)
    mean = X.mean(axis=1)
    assert_allclose(
        [evaluate(X, y, name) for name in ("log_loss", "brier", "roc_auc", "balanced_error")],
        [
            metrics.log_loss(y, mean),
            metrics.brier_score_loss(y, mean[:, 1]),
            metrics.roc_auc_score(y, mean[:, 1]),
            1 - metrics.balanced_accuracy_score(y, mean.argmax(axis=1)),
        ],
    )


def test_roc_auc_of_scores_over_many_magnitudes():
    rng = np.random.default_rng(0)
    scores = np.where(rng.random(3000) < 0.2, 0, 10 ** rng.uniform(-90, 0, 3000))
    y = rng.integers(2, size=3000)
    for scale in (1, 1e-210):
        expected = metrics.roc_auc_score(y, scores * scale)
        assert evaluate(scores[:, None] * scale, y, "roc_auc") == pytest.approx(expected, 1e-12)


def test_log_loss_has_a_floor():
    y = np.arange(400) % 2
    assert evaluate((1 - y)[:, None], y, "log_loss") == pytest.approx(-np.log(1e-15))


def test_ensembles_that_have_no_value():
    X, y = random_probabilities(20, 3, 2)
    with pytest.raises(ValueError, match="at least 2 member"):
        evaluate(X, y, "q", member_weight=[0, 1, 0])
    with pytest.raises(ValueError, match="at least two classes"):
        evaluate(X, 0 * y, "roc_auc", classes=[0, 1])


@pytest.mark.parametrize(("n_members", "n_classes"), [(1, 3), (4, 3), (30, 2), (3, 2100)])
def test_pcm_error_equals_refitting_without_each_sample(n_members, n_classes):
    votes, y = random_votes(40, n_members, min(n_classes, 4), 0.6)
    classes, weights = np.arange(n_classes), np.random.default_rng(0).random(40)
    for w in (np.ones(40), weights):
        rule = PairwiseConfusion("majority", classes=classes)
        wrong = [
            rule.fit(votes, y, np.where(np.arange(40) == i, 0, w)).predict(votes[[i]])[0] != y[i]
            for i in range(40)
        ]
        found = evaluate(votes, y, "pcm_error", sample_weight=w, classes=classes)
        assert found == pytest.approx(np.average(wrong, weights=w))
