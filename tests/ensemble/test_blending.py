import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.datasets import make_classification
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import log_loss, roc_auc_score

import pyeoc
from pyeoc import EnsembleClassifier
from pyeoc.fusion import FixedRule
from pyeoc.pools import EstimatorPool
from pyeoc.selection import GreedySelector

X, y = make_classification(2400, n_informative=8, flip_y=0.05, random_state=0)


def predictions(n_rows, seed):
    """Two members that each see half of the evidence, and eight that see little."""
    rng = np.random.default_rng(seed)
    left, right = 2 * rng.normal(size=(2, n_rows))
    members = {"left": expit(0.8 * left), "right": expit(0.8 * right)}
    members |= {f"weak {i}": expit(0.2 * left + rng.normal(size=n_rows)) for i in range(8)}
    return members, (rng.random(n_rows) < expit(left + right)).astype(int)


@pytest.mark.parametrize(("scoring", "loss"), [("log_loss", log_loss), ("roc_auc", roc_auc_score)])
def test_a_blend_beats_its_best_member_and_says_by_how_much(scoring, loss):
    new, y_new = predictions(5000, 1)
    model = EnsembleClassifier("precomputed", scoring=scoring).fit(*predictions(1500, 0))
    found, best = loss(y_new, model.predict_proba(new)[:, 1]), loss(y_new, new["left"])
    assert (best - found if scoring == "log_loss" else found - best) > 0.08
    assert model.weights_[:2].sum() > 0.85
    assert model.choice_.best_member in ("left", "right")
    assert model.choice_.score == pytest.approx(found, abs=0.04)
    assert model.choice_.best_member_score == pytest.approx(best, abs=0.04)


def test_every_form_of_the_outputs_gives_the_same_blend():
    members, labels = predictions(300, 0)
    shapes = [lambda p: p, lambda p: p[:, None], lambda p: np.c_[1 - p, p]]
    mixed = [shapes[i % 3](p) for i, p in enumerate(members.values())]
    frame = pd.DataFrame(members)
    expected, *others = (
        EnsembleClassifier("precomputed", random_state=0).fit(form, labels).predict_proba(form)
        for form in (members, mixed, frame, frame.to_numpy())
    )
    for found in others:
        assert_allclose(found, expected, atol=1e-9)


def test_rows_are_matched_by_their_ids():
    members, labels = predictions(300, 0)
    ids = [f"row {i}" for i in range(300)]
    frame, series = pd.DataFrame(members, ids), pd.Series(labels, ids)
    model = EnsembleClassifier("precomputed", random_state=0)
    expected = model.fit(frame, series).weights_
    assert_array_equal(model.fit(frame, series[::-1]).weights_, expected)


def test_another_candidate_wins_where_it_is_clearly_better():
    rng = np.random.default_rng(0)
    labels = rng.integers(3, size=600)
    # Each member names the class after the true one, which only a trained rule can undo.
    votes = np.where(
        rng.random((600, 4)) < 0.8, labels[:, None] + 1, rng.integers(3, size=(600, 4))
    )
    with pytest.warns(UserWarning, match="worse than guessing"):
        model = EnsembleClassifier("precomputed").fit(votes % 3, labels)
    assert "clearly beat " in model.choice_.reason
    assert model.estimated_accuracy_ > 0.9


def test_a_users_pool_loses_its_useless_members():
    guesses = [DummyClassifier(strategy="stratified", random_state=seed) for seed in range(6)]
    model = EnsembleClassifier(EstimatorPool([*guesses, LogisticRegression()]), random_state=0)
    alone = LogisticRegression().fit(X[:500], y[:500]).score(X[500:], y[500:])
    assert model.fit(X[:500], y[:500]).score(X[500:], y[500:]) > alone - 0.01
    assert model.weights_[-1] > 0.85


def test_a_fitted_models_own_weights_stand_without_a_selector():
    boosted = AdaBoostClassifier(n_estimators=25, random_state=0).fit(X[:800], y[:800])
    model = EnsembleClassifier(EstimatorPool.from_fitted(boosted), None, FixedRule())
    assert_array_equal(model.fit(X[800:], y[800:]).predict(X), boosted.predict(X))


def test_a_pruned_model_is_stored_at_the_size_of_what_it_kept(tmp_path):
    forest = RandomForestClassifier(60, random_state=0).fit(X[:1600], y[:1600])
    selector = GreedySelector("brier", max_members=5)
    model = EnsembleClassifier(EstimatorPool.from_fitted(forest), selector, FixedRule())
    saved = pickle.dumps(model.fit(X[1600:], y[1600:]))
    pyeoc.save(model, tmp_path / "model")
    assert max(len(saved), (tmp_path / "model").stat().st_size) < len(pickle.dumps(forest)) / 5
    assert_array_equal(pickle.loads(saved).predict_proba(X), model.predict_proba(X))
    assert len(model.pool.member_names_) == 60


def test_rows_beyond_the_sample_get_estimates_too():
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=90_000)
    odds = 2.0 * labels - 1 + rng.normal(size=(2, 90_000))
    model = EnsembleClassifier("precomputed").fit(dict(zip("ab", expit(odds), strict=True)), labels)
    # The members' noises are independent, so the true log odds are twice their sum.
    assert np.abs(model.oof_proba_[:, 1] - expit(2 * odds.sum(axis=0))).max() < 0.05


@pytest.mark.parametrize(("progress", "n_searches"), [("auto", 8), (False, 0)])
def test_searches_by_an_unknown_metric_show_progress_in_every_fold(
    progress, n_searches, monkeypatch, capsys
):
    def spherical(y_true, y_prob):
        return np.mean(np.where(y_true, y_prob, 1 - y_prob) / np.hypot(y_prob, 1 - y_prob))

    monkeypatch.setattr("pyeoc.selection.progress._QUIET_SECONDS", 0)
    rng = np.random.default_rng(0)
    labels = rng.integers(2, size=100)
    members = {name: expit(2 * labels - 1 + rng.normal(size=100)) for name in "abc"}
    EnsembleClassifier("precomputed", scoring=spherical, progress=progress).fit(members, labels)
    # Two greedy selectors on four folds, and perhaps the final fit.
    assert capsys.readouterr().err.count("steps done") in (n_searches, n_searches * 9 // 8)
