import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from threadpoolctl import threadpool_limits

from pyeoc import _core, diversity
from pyeoc.outputs import Outputs
from tests.reference import diversity as reference
from tests.support import (
    LABEL_KINDS,
    assert_interruptible,
    layouts,
    random_probabilities,
    random_votes,
)

FUNCTIONS = [
    diversity.pairwise,
    diversity.score,
    diversity.compound,
    diversity.oracle,
    diversity.summary,
]


def assert_matches_reference(votes, y, counts=None):
    right = votes == y[:, None]
    right = right if counts is None else np.repeat(right, counts, axis=0)
    options = {"sample_weight": counts, "classes": np.arange(max(votes.max(), y.max()) + 1)}
    summary = diversity.summary(votes, y, **options)
    kappa = diversity.pairwise(votes, y, "kappa", **options)
    assert_allclose(kappa, reference.kappa(votes, counts), 1e-11, 1e-13)
    assert summary["kappa"] == pytest.approx(kappa[np.triu_indices(len(kappa), 1)].mean())
    for name in _core.MEASURES:
        for function in ("pairwise", "score", "compound"):
            found = getattr(diversity, function)(votes, y, name, **options)
            assert_allclose(
                found, getattr(reference, function)(right, name), 1e-11, 1e-13, err_msg=name
            )
        assert summary[name] == diversity.score(votes, y, name, **options)
    assert summary["oracle"] == diversity.oracle(votes, y, **options) == right.any(axis=1).mean()
    assert_allclose(list(summary["member_accuracy"].values()), right.mean(axis=0))


@pytest.mark.parametrize("shape", [(1, 2, 2), (17, 3, 2), (530, 7, 300)])
@pytest.mark.parametrize("weighted", [False, True])
def test_definitions(isa, shape, weighted):
    votes, y = random_votes(*shape)
    assert_matches_reference(votes, y, (np.arange(len(y)) + 1) % 4 if weighted else None)


def test_zero_denominators():
    y = np.zeros(6, dtype=int)
    members = {
        "perfect": y,
        "hopeless": y + 1,
        "early": np.arange(6) // 3,
        "late": np.arange(6) < 4,
    }
    votes = np.column_stack(list(members.values()) * 2)
    assert_matches_reference(votes, y)
    assert_matches_reference(votes[:, [0, 4]], y)
    assert_matches_reference(votes[:, [1, 5]], y)
    q = diversity.pairwise(votes, y, "q", classes=[0, 1])
    assert (q[0, 4], q[0, 2], q[2, 6], q[2, 3]) == (1, 0, 1, -1)


@pytest.mark.parametrize("threads", [1, 2])
@pytest.mark.parametrize("weighted", [False, True])
def test_many_members_and_samples(isa, threads, weighted):
    votes, y = random_votes(17_000, 67, 3)
    weights = np.random.default_rng(0).random(len(y)) if weighted else np.ones(len(y))
    wrong = (votes != y[:, None]) * np.sqrt(weights / weights.sum())[:, None]
    expected = wrong.T @ wrong
    options = {"sample_weight": weights if weighted else None}
    with threadpool_limits(threads):
        assert_allclose(diversity.pairwise(votes, y, "double_fault", **options), expected, 1e-9)
        mean = diversity.score(votes, y, "double_fault", **options)
    assert mean == pytest.approx(expected[np.triu_indices(67, 1)].mean(), 1e-9)


def test_counts_past_16_bits():
    votes = np.ones((70_000, 2), dtype=np.uint8)
    y = np.arange(70_000) < 7
    assert diversity.score(votes, y, "double_fault") == 0.9999
    assert diversity.pairwise(votes, y, "double_fault")[0, 1] == 0.9999


def test_members_past_16_bits(isa):
    votes, y = np.repeat([[0, 1], [1, 1]], [4_000, 66_000], axis=1), [0, 1]
    for weights in (None, [0.1, 0.1]):
        assert diversity.score(votes, y, "entropy", sample_weight=weights) == pytest.approx(2 / 35)


def test_a_matrix_too_large_for_memory_is_refused():
    with pytest.raises(ValueError, match=r"all pairs of members would need .* GB; the limit"):
        diversity.pairwise(np.zeros((2, 1_000_000), np.uint8), [0, 1])


def test_labels_layouts_and_probabilities(tmp_path):
    probabilities, y = random_probabilities(90, 5, 4)
    votes = probabilities.argmax(axis=2)
    expected = diversity.pairwise(votes, y)
    for relabel in LABEL_KINDS.values():
        assert_array_equal(diversity.pairwise(relabel(votes), relabel(y)), expected)
    for table in [probabilities, *layouts(votes, tmp_path).values()]:
        assert_array_equal(diversity.pairwise(table, y), expected)


def test_names_and_duplicates():
    y = np.array([0, 1, 2, 0])
    first, second = [0, 1, 0, 0], [0, 1, 1, 0]
    votes = pd.DataFrame({"a": first, "b": second, "c": y, "d": second, "e": first, "f": first})
    matrix = diversity.pairwise(votes, y, "disagreement")
    assert list(matrix.index) == list(matrix.columns) == list("abcdef")
    assert matrix.loc["a", "c"] == 0.25
    summary = diversity.summary(votes, y)
    assert summary["duplicates"] == [["a", "e", "f"], ["b", "d"]]
    assert summary["member_accuracy"]["c"] == 1


@pytest.mark.parametrize("function", FUNCTIONS)
def test_bad_input(function):
    votes, y = random_votes(30, 4, 3)
    with pytest.raises(ValueError, match="class indices"):
        function(votes, y + 1)
    with pytest.raises(ValueError, match="numbers of samples"):
        function(votes, y[1:])
    with pytest.raises(ValueError, match="sample_weight"):
        function(votes, y, sample_weight=-np.ones(30))
    if function is not diversity.oracle:
        with pytest.raises(ValueError, match="at least 2 members"):
            function(votes[:, :1], y)
    if function in FUNCTIONS[:3]:
        with pytest.raises(ValueError, match="valid names are: disagreement"):
            function(votes, y, "Q")


def test_the_core_checks_sizes():
    votes, y = np.zeros((4, 3), np.uint16), np.zeros(4, np.uint16)
    for truth in [(y[:3], 2, None), (y + 2, 2, None), (y, 2, np.ones(3)), (y, 2, np.zeros(4))]:
        with pytest.raises(ValueError, match=r"xpected|out of range|be positive"):
            _core.pairwise_diversity(votes, truth, "q")


def test_ctrl_c():
    outputs = Outputs(np.zeros((60_000, 4_000), np.uint16), np.arange(2))
    y = np.arange(60_000) % 2
    assert_interruptible(lambda: diversity.score(outputs, y, "q", sample_weight=y + 1.0))


def test_needs_neither_scikit_learn_nor_pandas():
    script = (
        "import sys; from pyeoc import diversity; diversity.summary([[0, 1], [1, 1]], [0, 1]);"
        "assert not {'sklearn', 'pandas', 'scipy'} & set(sys.modules)"
    )
    subprocess.run([sys.executable, "-c", script], check=True)
