from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest
from sklearn.base import BaseEstimator
from sklearn.metrics import balanced_accuracy_score, log_loss, roc_auc_score

from pyeoc.selection import GeneticSelector, GreedySelector
from pyeoc.study import verdict
from tests.reference import selection as reference
from tests.support import random_probabilities, random_votes


def test_the_figures():
    votes, y = random_votes(600, 9, 3, 0.55)
    keep = np.arange(9) < 3
    found = verdict(keep, votes[300:], y[300:], X_fit=votes[:300], y_fit=y[:300], confidence=0.9)

    def hits(mask, rows=slice(300, None)):
        return reference.winners(np.eye(3)[votes[rows][:, mask]].sum(axis=1)) == y[rows]

    order = np.argsort(-(votes == y[:, None])[:300].mean(axis=0), kind="stable")
    k = 1 + np.argmax([hits(order[: k + 1], slice(300)).mean() for k in range(9)])
    for row, members in zip(
        found.contenders[:4], [range(3), range(9), order[:1], order[:k]], strict=True
    ):
        ours, theirs = hits(keep), hits(list(members))
        wins, losses = (ours & ~theirs).sum(), (theirs & ~ours).sum()
        assert (row.n_members, row.accuracy) == (len(members), theirs.mean())
        assert row.interval == pytest.approx(
            binomtest(theirs.sum(), 300).proportion_ci(0.9, "wilson")
        )
        assert row.gain == pytest.approx(ours.mean() - theirs.mean())
        assert row.p_value == pytest.approx(binomtest(wins, wins + losses).pvalue if wins else 1)
        if wins:
            margin = 1.645 * np.std(ours * 1.0 - theirs) / np.sqrt(300)
            assert row.gain_interval == pytest.approx(
                (row.gain - margin, row.gain + margin), abs=2e-3
            )
    assert list(found.to_frame().index) == [
        "selection",
        "whole pool",
        "best member",
        "best k",
        "random subset",
    ]


def test_says_when_pruning_gained_lost_or_changed_nothing():
    votes, y = random_votes(1000, 15, 2, 0.7)
    assert "gained no accuracy" in str(verdict(np.ones(15), votes, y))
    lost = verdict(np.arange(15) < 1, votes, y)
    assert (
        not lost.gained
        and "lost accuracy" in lost.conclusion
        and "loses to the best k" in lost.conclusion
    )
    votes[:, 7:] = 0
    gained = verdict(np.arange(15) < 7, votes, y)
    assert gained.gained and "Pruning gained accuracy: 7 of 15" in str(gained)


def test_the_rivals_are_not_chosen_on_the_rows_that_judge_them():
    rng = np.random.default_rng(0)
    votes, y = rng.integers(2, size=(300, 400)), rng.integers(2, size=300)
    found = verdict(np.ones(400), votes, y)
    flattered = GreedySelector("vote_error", strategy="ranking", n_rounds=400).fit(votes, y)
    assert flattered.objective_value_ < 0.3
    assert found.best_k.interval[0] < 0.5 < found.best_k.interval[1]
    assert found.best_member.accuracy < (votes == y[:, None]).mean(axis=0).max()


def test_a_selector_supplies_its_weights_names_and_kind():
    X, y = random_probabilities(300, 6, 3, 0.5)
    labels = np.array(["c", "a", "b"])
    named = {name: pd.DataFrame(X[:, i], columns=labels) for i, name in enumerate("uvwxyz")}
    for selector, name in [
        (GreedySelector(), "error"),
        (GeneticSelector(random_state=0), "vote_error"),
    ]:
        selector.fit({key: frame[:150] for key, frame in named.items()}, labels[y[:150]])
        held_out = {key: named[key][150:] for key in reversed(named)}
        found = verdict(selector, held_out, labels[y[150:]])
        expected = reference.value(
            name, X[150:, :, [1, 2, 0]], (y[150:] + 2) % 3, selector.weights_
        )
        assert found.selected.accuracy == pytest.approx(1 - expected)


def test_every_score_is_scikit_learns_and_is_printed():
    X, y = random_probabilities(400, 5, 2, 0.6)
    weights = np.where(y, 1, 4) * np.random.default_rng(0).uniform(0.5, 1.5, 400)
    found = verdict([1, 3, 0, 0, 0], X, y, sample_weight=weights)
    mean, weighted = np.average(X[:, :2], axis=1, weights=[1, 3]), {"sample_weight": weights}
    assert found.selected.roc_auc == pytest.approx(roc_auc_score(y, mean[:, 1], **weighted))
    assert found.selected.log_loss == pytest.approx(log_loss(y, mean, **weighted))
    balanced = balanced_accuracy_score(y, mean.argmax(axis=1), **weighted)
    assert found.selected.balanced_accuracy == pytest.approx(balanced)
    assert found.majority_baseline == pytest.approx(np.average(y == 0, weights=weights))
    for figure in f"{found.selected.roc_auc:.4f}", f"{found.majority_baseline:.2%}":
        assert figure in str(found)


def test_the_random_subset_is_a_typical_one_of_the_same_size():
    rng = np.random.default_rng(0)
    y = rng.integers(2, size=2000)
    votes = y[:, None] ^ (rng.random((2000, 30)) < np.repeat([0.1, 0.45], [3, 27]))
    found = verdict(np.arange(30) < 3, votes, y)
    assert found.random_subset.n_members == 3 and 0.54 < found.random_subset.accuracy < 0.62
    assert "beats the random subset" in found.conclusion


def test_copies_in_groups_count_once():
    votes, y = random_votes(100, 9, 2, 0.6)
    options = {"X_fit": votes[50:], "y_fit": y[50:]}
    once = verdict(np.arange(9) < 3, votes[:50], y[:50], **options).whole_pool
    rows = np.arange(50).repeat(10)
    copied = verdict(np.arange(9) < 3, votes[rows], y[rows], groups=rows, **options).whole_pool
    assert copied.p_value == pytest.approx(once.p_value)
    assert copied.interval == pytest.approx(once.interval, abs=0.005)
    assert copied.gain_interval == pytest.approx(once.gain_interval, abs=0.005)


@pytest.mark.parametrize("rows", [slice(200), slice(199, None, -1), slice(100), slice(100, 300)])
def test_the_selectors_own_rows_are_refused(rows):
    votes, y = random_votes(400, 40, 2, 0.5)
    selector = GreedySelector("vote_error").fit(votes[:200], y[:200])
    assert verdict(selector, votes[200:], y[200:]).n_samples == 200
    with pytest.raises(ValueError, match="rows that the selector was fitted on"):
        verdict(selector, votes[rows], y[rows])
    with pytest.raises(ValueError, match="repeats the rows of X_fit"):
        verdict(selector.weights_, votes[rows], y[rows], X_fit=votes[:200], y_fit=y[:200])


def test_a_users_own_selector_is_judged_by_its_weights():
    class First(BaseEstimator):
        input_kind = "votes"

        def fit(self, X, y):
            self.weights_ = np.eye(5)[0]
            return self

    votes, y = random_votes(100, 5, 3)
    assert verdict(First().fit(votes, y), votes, y).selected.accuracy == np.mean(votes[:, 0] == y)


@pytest.mark.parametrize(
    ("selection", "options", "message"),
    [
        ([1, 0], {}, "selection must have shape"),
        (None, {}, "fitted selector"),
        (SimpleNamespace(selector_=None), {}, "pass the classifier's weights_"),
        (GreedySelector(), {}, "not fitted"),
        ([1, 0, 1], {"confidence": 1}, "confidence"),
        ([1, 0, 1], {"y_fit": [0, 1]}, "go together"),
    ],
)
def test_bad_input(selection, options, message):
    with pytest.raises(ValueError, match=message):
        verdict(selection, *random_votes(20, 3, 2), **options)


def test_the_kept_members_alone_are_refused():
    X, y = random_probabilities(200, 6, 3)
    selector = GreedySelector(max_members=2).fit(X[:100], y[:100])
    with pytest.raises(ValueError, match="only the 2 kept members, and a verdict needs all 6"):
        verdict(selector, selector.transform(X[100:]), y[100:])


def test_weights_that_drop_nothing_are_not_called_pruning():
    conclusion = verdict([1, 2, 3], *random_probabilities(100, 3, 3)).conclusion
    assert conclusion.startswith("Weighting") and "all 3 members" in conclusion
