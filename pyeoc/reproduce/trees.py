"""The paper's open question: compound diversity and PCM on bagging and on AdaBoost."""

from functools import partial

import numpy as np
from sklearn.ensemble import AdaBoostClassifier, BaggingClassifier
from sklearn.tree import DecisionTreeClassifier

from pyeoc import diversity
from pyeoc._progress import announce
from pyeoc.plots import plot_boxes
from pyeoc.pools import EstimatorPool
from pyeoc.reproduce.data import load_digit_features
from pyeoc.reproduce.digits import COMPOUND, PLAIN, paper_study
from pyeoc.reproduce.findings import Findings, Settings, beside
from pyeoc.study import PAPER_RULES
from pyeoc.study.catalogue import WHOLE_POOL
from pyeoc.study.split import PAPER_SIZES

_N_TREES, _BOOSTED_DEPTH = 100, 8
_ROWS = {
    "whole pool": [WHOLE_POOL],
    "MVE": ["vote_error"],
    "diversity measures": PLAIN,
    "compound functions": COMPOUND,
}


def reproduce(settings: Settings) -> Findings:
    n_replications = settings.replications(5)
    announce("Computing the digits' features.", settings.progress)
    X, y = load_digit_features(settings.data_dir)
    train, test = slice(PAPER_SIZES[0]), slice(sum(PAPER_SIZES), None)
    models = {
        "Bagging": BaggingClassifier(DecisionTreeClassifier(), _N_TREES, n_jobs=settings.n_jobs),
        "AdaBoost": AdaBoostClassifier(
            DecisionTreeClassifier(max_depth=_BOOSTED_DEPTH), n_estimators=_N_TREES
        ),
    }
    findings = Findings()
    for name, model in models.items():
        announce(f"Training {name}.", settings.progress)
        model.set_params(random_state=settings.seed).fit(X[train], y[train])
        # The trees saw the first part, which serves only the recommendation; that is not reported.
        votes = EstimatorPool.from_fitted(model).outputs(X, "votes")
        result = paper_study(votes, y, settings, pool="precomputed", n_replications=n_replications)
        table, sizes = result.table(), result.runs.groupby("objective")["n_members"].mean()
        validation = result.validation
        findings.add_table(
            f"{name} of {votes.n_members} trees, on the digits. Test accuracy in percent over "
            f"{n_replications} replications; the last two rows average ten objectives. Its own "
            f"predict scores {beside(model.score(X[test], y[test]))} and its average member "
            f"{beside(result.baselines['mean_member'])}; the members' disagreement is "
            f"{diversity.score(validation.outputs, validation.labels, 'disagreement'):.3f}.",
            ["Objective", "Members", *PAPER_RULES],
            [
                [title, f"{np.mean(sizes[names]):.0f}", *map(beside, table.loc[names].mean())]
                for title, names in _ROWS.items()
            ],
        )
        findings.figures[f"{name.lower()}-pcm-maj"] = partial(
            plot_boxes, result, "PCM-MAJ", [*COMPOUND, "vote_error"]
        )
    return findings
