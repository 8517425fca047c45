from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import binomtest

from pyeoc.selection import GeneticSelector, GreedySelector, verdict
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
        found.contenders, [range(3), range(9), order[:1], order[:k]], strict=True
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
    assert list(found.to_frame().index) == ["selection", "whole pool", "best member", "best k"]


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
        selector.fit(named, labels[y])
        found = verdict(selector, dict(reversed(named.items())), labels[y])
        expected = reference.value(name, X[:, :, [1, 2, 0]], (y + 2) % 3, selector.weights_)
        assert found.selected.accuracy == pytest.approx(1 - expected)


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
