import json
from functools import partial

import numpy as np
import pandas as pd
import pytest
from imblearn.over_sampling import SMOTE
from joblib import parallel_config
from sklearn.base import BaseEstimator
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.ensemble import RandomForestClassifier
from sklearn.metrics import balanced_accuracy_score, f1_score, log_loss, roc_auc_score
from sklearn.model_selection import cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from pyeoc.fusion import FixedRule, MajorityVote
from pyeoc.pools import EstimatorPool, RandomSubspaceKNN, RandomSubspaceQDC
from pyeoc.selection import (
    PAPER_OBJECTIVES,
    GeneticSelector,
    GreedySelector,
    LogOddsSelector,
    Metric,
)
from pyeoc.study import RULES, run_study
from tests.support import assert_interruptible, random_probabilities, random_votes

QUICK = {
    "selector": GeneticSelector(population_size=16, n_generations=20),
    "objectives": ["vote_error", "compound_q"],
    "n_replications": 2,
}
X, Y = load_wine(return_X_y=True)


class OnePerFeature(BaseEstimator):
    """A pool that derives from nothing in pyeoc."""

    def fit_predict_members(self, X, y, groups=None):
        self.members_ = {j: GaussianNB().fit(X[:, [j]], y) for j in range(X.shape[1])}
        self.member_names_ = [f"feature {j}" for j in self.members_]
        return np.transpose([cross_val_predict(GaussianNB(), X[:, [j]], y) for j in self.members_])

    def predict_members(self, X):
        return np.transpose([member.predict(X[:, [j]]) for j, member in self.members_.items()])

    def subset(self, indices):
        kept = OnePerFeature()
        kept.members_ = {int(j): self.members_[j] for j in indices}
        return kept


def mostly_useless_votes():
    """Pruning clearly helps: 5 members of 25 know something."""
    votes, y = random_votes(1200, 5, 3, accuracy=0.75)
    return np.hstack([np.random.default_rng(1).integers(3, size=(1200, 20)), votes]), y


def test_every_figure_can_be_recomputed_from_the_stages():
    X, y = load_digits(return_X_y=True)
    X = X + np.random.default_rng(0).random(X.shape)
    result = run_study(X, y, pool=RandomSubspaceKNN(12, 10), **QUICK)
    (X_train, _, X_val, X_test), (y_train, _, y_val, y_test) = map(result.split.take, (X, y))
    pool = RandomSubspaceKNN(12, 10, random_state=0)
    left_out = pool.fit_predict_members(X_train, y_train)
    known, tested = pool.predict_members(X_val), pool.predict_members(X_test)

    assert len(result.runs) == (1 + 2 * 2) * 4
    for run in result.runs.itertuples():
        kept = result.ensembles[run.objective, run.replication].weights > 0
        rule = result.design.rules[run.rule].fit(known[:, kept], y_val)
        assert run.n_members == kept.sum()
        assert run.accuracy == rule.score(tested[:, kept], y_test)
        assert run.holdout_accuracy == rule.score(left_out[:, kept], y_train)
    single = KNeighborsClassifier(1).fit(X_train, y_train)
    assert result.baselines["single_classifier"] == single.score(X_test, y_test)
    assert result.baselines["oracle"] == (tested == y_test[:, None]).any(axis=1).mean()


def test_the_defaults_are_the_papers_objectives_and_rules():
    table = run_study(X, Y, selector=QUICK["selector"], n_replications=1).table()
    assert table.index.tolist() == ["whole_pool", *PAPER_OBJECTIVES]
    assert table.columns.tolist() == ["MAJ", "NB", "PCM-MAJ", "PCM-SUM"]


def test_every_named_rule_runs_on_probabilities():
    result = run_study(
        *random_probabilities(300, 5, 3), pool="precomputed", rules=RULES.keys(), objectives=[]
    )
    assert result.table().shape == (1, len(RULES)) and result.table().min(axis=None) > 0.4


def test_the_test_rows_do_not_touch_the_recommendation():
    votes, y = mostly_useless_votes()
    options = {"pool": "precomputed", "shuffle": False, **QUICK}
    honest = run_study(votes, y, **options)
    y[honest.split.test] = (y[honest.split.test] + 1) % 3
    spoilt = run_study(votes, y, **options)
    for first, second in [
        (honest.recommendation, spoilt.recommendation),
        (honest.smallest, spoilt.smallest),
    ]:
        assert (first.objective, first.rule, first.members) == (
            second.objective,
            second.rule,
            second.members,
        )
        assert first.accuracy > 0.7 > 0.3 > second.accuracy
    assert honest.recommendation.gain_interval[0] > 0 and honest.recommendation.p_value < 0.01


def test_the_plain_vote_stays_unless_clearly_beaten():
    chosen = run_study(*random_votes(600, 15, 3), pool="precomputed", **QUICK).recommendation
    assert (chosen.objective, chosen.rule, chosen.gain) == ("whole_pool", "MAJ", 0)


def test_copies_of_rows_do_not_flatter_the_result():
    rng = np.random.default_rng(0)
    noise, labels = np.tile(rng.random((150, 6)), (6, 1)), np.tile(rng.integers(2, size=150), 6)
    options = {"pool": RandomSubspaceKNN(5), "objectives": []}
    honest, leaky = (
        run_study(noise, labels, keep_copies_together=keep, **options).runs
        for keep in (True, False)
    )
    assert honest[["accuracy", "holdout_accuracy"]].max(axis=None) < 0.75 < leaky["accuracy"].min()


@pytest.mark.parametrize("kind", ["copies", "groups", "weights"])
def test_the_interval_counts_groups_and_weights(kind):
    misses = 0
    for seed in range(40):
        rng, groups = np.random.default_rng(seed), np.arange(100).repeat(6)
        X, y, options = rng.normal(size=(100, 6))[groups], rng.integers(2, size=100)[groups], {}
        if kind == "groups":
            X, options = X + rng.normal(0, 0.3, X.shape), {"groups": groups}
        if kind == "weights":
            X, options = rng.normal(size=X.shape), {"sample_weight": rng.lognormal(0, 2, 600)}
        options |= {"pool": RandomSubspaceKNN(5), "objectives": [], "rules": "MAJ"}
        low, high = run_study(X, y, random_state=seed, **options).recommendation.interval
        misses += not low <= 0.5 <= high
    assert misses <= 5


def test_oversampled_noise_scores_no_better_than_chance():
    X = np.random.default_rng(0).normal(size=(1500, 6))
    X, y = SMOTE(random_state=0).fit_resample(X, np.arange(1500) < 250)
    options = {"pool": RandomSubspaceKNN(9, 5), "objectives": [], "rules": "MAJ"}
    result = run_study(X, y, **options)
    assert result.recommendation.accuracy == pytest.approx(0.5, abs=0.06)
    assert "SMOTE" in str(result)
    assert run_study(X, y, dependence="none", **options).recommendation.accuracy > 0.7


def test_the_scores_are_scikit_learns_beside_the_majority_baseline():
    probabilities, y = random_probabilities(900, 5, 2, 0.6)
    kept = (y == 0) | (np.arange(900) % 4 == 0)
    probabilities, y = probabilities[kept], y[kept]
    result = run_study(probabilities, y, pool="precomputed", objectives=[], rules="SUM")
    mean, truth = probabilities[result.split.test].mean(axis=1), y[result.split.test]
    assert result.scores.loc["recommended"].tolist() == pytest.approx(
        [
            np.mean(mean.argmax(axis=1) == truth),
            balanced_accuracy_score(truth, mean.argmax(axis=1)),
            roc_auc_score(truth, mean[:, 1]),
            log_loss(truth, mean),
        ]
    )
    assert result.scores.loc["majority"].tolist()[:3] == [np.mean(truth == 0), 0.5, 0.5]
    assert result.baselines["majority"] == np.mean(truth == 0) > 0.7
    assert f"{result.recommendation.roc_auc:.4f}" in str(result)


def test_names_and_objects_mix_in_one_list():
    def disagreement(a, b, c, d):
        return (b + c) / (a + b + c + d)

    votes, y = random_votes(400, 8, 2)
    labels, f1 = np.array(["no", "yes"]), Metric(partial(f1_score, pos_label="yes"))
    result = run_study(
        labels[votes],
        labels[y],
        pool="precomputed",
        objectives=[disagreement, "disagreement", f1],
        rules=["maj", FixedRule("median"), FixedRule("sum")],
        selector=GreedySelector(n_rounds=4),
        n_replications=1,
    )
    table = result.table()
    assert table.index.tolist() == ["whole_pool", "disagreement_2", "disagreement", "f1_score"]
    assert table.columns.tolist() == ["MAJ", "FixedRule", "FixedRule_2"]
    own, built_in = (result.ensembles[name, 0] for name in ("disagreement_2", "disagreement"))
    assert own.objective_value == pytest.approx(built_in.objective_value)


def test_a_users_own_selector_and_rule():
    class KeepLast(BaseEstimator):
        input_kind = "votes"

        def __init__(self, objective=None):
            self.objective = objective

        def fit(self, X, y):
            self.weights_ = np.eye(X.n_members)[-1]
            return self

    class FirstMember(BaseEstimator):
        input_kind, trainable = "votes", False

        def fit(self, X, y):
            return self

        def predict(self, X):
            return X.decoded()[:, 0]

        def predict_proba(self, X):
            return X.probabilities[:, 0]

    votes, y = mostly_useless_votes()
    options = QUICK | {"selector": KeepLast(), "rules": FirstMember()}
    result = run_study(votes + 5, y + 5, pool="precomputed", **options)
    chosen, test = result.recommendation, result.split.test
    assert chosen.members == [24] and chosen.accuracy == np.mean(votes[test, 24] == y[test])


def test_the_default_pool_is_sized_for_the_preprocessed_features():
    result = run_study(X, Y, preprocessor=PCA(4), objectives=[])
    assert result.design.pool.max_features == 2


def test_a_subclass_of_a_built_in_selector_is_fitted_through_its_own_code():
    class Reversed(GreedySelector):
        def fit_labelled(self, rows, validation=None, *, progress="auto"):
            self.weights_ = super().fit_labelled(rows, validation).weights_[::-1]
            return self

    plain, own = (
        run_study(*mostly_useless_votes(), pool="precomputed", **QUICK | {"selector": kind()})
        for kind in (GreedySelector, Reversed)
    )
    expected = plain.ensembles["vote_error", 0].weights[::-1]
    assert own.ensembles["vote_error", 0].weights.tolist() == expected.tolist()


def test_series_are_matched_by_their_ids():
    ids = np.random.default_rng(0).permutation(178)
    frame, labels = pd.DataFrame(X, index=ids), pd.Series(Y, index=ids)
    first, second = (run_study(frame, y, objectives=[]) for y in (labels, labels.sort_index()))
    pd.testing.assert_frame_equal(first.runs, second.runs)


def test_an_ensemble_found_twice_is_scored_once():
    class CountedVote(MajorityVote):
        n_fits = 0

        def fit(self, X, y):
            CountedVote.n_fits += 1
            return super().fit(X, y)

    options = QUICK | {"n_replications": 20, "rules": {"vote": CountedVote()}}
    result = run_study(*random_votes(200, 4, 3), pool="precomputed", **options)
    n_distinct = len({found.weights.tobytes() for found in result.ensembles.values()})
    max_refits_for_the_recommendation = 3
    assert n_distinct < CountedVote.n_fits <= n_distinct + max_refits_for_the_recommendation < 20


def test_the_seed_alone_fixes_the_result():
    first = run_study(X, Y, **QUICK)
    with parallel_config(backend="loky", inner_max_num_threads=1):
        pd.testing.assert_frame_equal(first.runs, run_study(X, Y, n_jobs=2, **QUICK).runs)
    assert not first.runs.equals(run_study(X, Y, random_state=1, **QUICK).runs)


def reversed_probabilities():
    probabilities, y = random_probabilities(300, 5, 3)
    return probabilities[:, :, ::-1], y


def studies():
    frame, names = pd.DataFrame(X).add_prefix("f"), pd.Series(np.array(["x", "y", "z"])[Y])
    frame.index = names.index = frame.index[::-1]
    forest = RandomForestClassifier(8, max_depth=2, random_state=0).fit(X[::2], Y[::2])
    trees = EstimatorPool(DecisionTreeClassifier(), cv=2, n_estimators=5, bootstrap=True)
    greedy = {"selector": GreedySelector(n_rounds=9), "objectives": {"a": "log_loss"}}
    return {
        "frame": (frame, names, {"preprocessor": StandardScaler(), "groups": np.arange(178) // 2}),
        "union": (
            X,
            Y,
            {
                "pool": RandomSubspaceKNN(4, random_state=1) + RandomSubspaceQDC(4, random_state=2),
                "rules": ["SUM"],
            },
        ),
        "weighted": (X, Y, {"sample_weight": np.arange(178) % 4}),
        "copies": (np.r_[X, X.astype("f")], np.r_[Y, Y], {}),
        "oversampled": (*SMOTE(random_state=0).fit_resample(X, Y == 2), {}),
        "own_pool": (X, Y, {"pool": OnePerFeature()}),
        "trees": (X, Y, {"pool": trees}),
        "fitted": (X[1::2], Y[1::2], {"pool": EstimatorPool.from_fitted(forest, X_train=X[::2])}),
        "votes": (*mostly_useless_votes(), {"pool": "precomputed", "rules": "MAJ"}),
        "weights": (*mostly_useless_votes(), {"pool": "precomputed", "rules": "MAJ", **greedy}),
        "rare_class": (X, np.where(np.arange(178) == 7, 9, Y), {}),
        "class_order": (X, Y, {"classes": [2, 7, 0, 1], "rules": "SUM"}),
        "class_axis": (*reversed_probabilities(), {"pool": "precomputed", "classes": [2, 1, 0]}),
    }


@pytest.mark.parametrize("name", studies())
def test_the_printed_python_rebuilds_the_recommendation(name):
    X, y, options = studies()[name]
    result = run_study(X, y, **(QUICK | options))
    variables = {"X": X, "y": y, "OnePerFeature": OnePerFeature, **options}
    # pytest gives this module a name that cannot be imported.
    code = result.code().replace(f"from {__name__} import OnePerFeature", "")
    exec(code, variables)
    assert variables["accuracy"] == pytest.approx(result.recommendation.accuracy)
    assert variables["accuracy"] > 0.5


def test_text_csv_and_json_agree(tmp_path, capsys):
    options = QUICK | {"rules": {"=vote()": MajorityVote()}}
    result = run_study(X, Y, progress=True, **options)
    assert "Searches [########################] 4/4" in capsys.readouterr().err
    result.to_csv(tmp_path / "table.csv")
    result.to_json(tmp_path / "all.json")
    table, document = (
        pd.read_csv(tmp_path / "table.csv"),
        json.loads((tmp_path / "all.json").read_text()),
    )
    mean = result.runs.query("objective == 'vote_error'")["accuracy"].mean()
    assert table.loc[1, ["objective", "rule"]].tolist() == ["vote_error", "'=vote()"]
    assert table.loc[1, "accuracy"] == pytest.approx(mean) == document["summary"][1]["accuracy"]
    assert f"{100 * mean:.2f}±" in str(result)
    assert table["objective"].tolist()[-5:] == list(result.baselines)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"objectives": ["Q"]}, "Unknown objective 'Q'.*compound_q"),
        ({"rules": ["vote"]}, "Unknown rule.*PCM-MAJ"),
        ({"rules": [3]}, "Unknown rule 3"),
        ({"dependence": "time"}, "Unknown dependence"),
        ({"dependence": "order", "pool": "precomputed"}, "pass groups"),
        ({"sample_weight": np.arange(178) == 0}, "zero for all the rows of one part"),
        ({"rules": []}, "at least one rule"),
        ({"n_replications": 0}, "n_replications"),
        ({"selector": LogOddsSelector()}, "needs one with that parameter"),
        ({"pool": "knn"}, "pool must be"),
        ({"split": "paper"}, "does not fit 178 rows"),
        ({"shuffle": False}, "sorted by class"),
        ({"X": X[:-1]}, "inconsistent numbers"),
        ({"X": np.where(X > 1600, np.nan, X)}, "NaN"),
        ({"y": Y * 0}, "two classes"),
    ],
)
def test_bad_requests(options, message):
    with pytest.raises(ValueError, match=message):
        run_study(**{"X": X, "y": Y, **QUICK, **options})


def test_ctrl_c():
    assert_interruptible(lambda: run_study(X, Y, selector=GeneticSelector(n_generations=10**6)))
