"""Table 2: five rules on random ensembles of KNN, Parzen and QDC members, on seven problems."""

from collections.abc import Iterator
from functools import partial
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc import diversity
from pyeoc._jobs import run_jobs
from pyeoc._progress import tracked
from pyeoc.outputs import Outputs, encode_target
from pyeoc.plots.canvas import Axes, axes_for
from pyeoc.plots.labels import objective_label, rule_label
from pyeoc.reproduce import published
from pyeoc.reproduce.data import Labelled, load_uci
from pyeoc.reproduce.findings import Findings, Settings, beside
from pyeoc.study.catalogue import make_pool, named_rules

# Table 1: training rows, test rows and the size of a subspace.
PROBLEMS = {
    "ionosphere": (175, 175, 20),
    "liver": (172, 172, 4),
    "pima": (384, 384, 4),
    "wdbc": (284, 284, 5),
    "wine": (88, 88, 6),
    "segmentation": (210, 2100, 4),
    "letter": (10_000, 10_000, 12),
}
RULES = ("MAJ", "NB", "BKS", "PCM-MAJ", "PCM-SUM")
LEARNERS = ("knn", "parzen", "qdc")

_POOL_SIZE, _MIN_MEMBERS, _MAX_MEMBERS = 10, 3, 8
_MEMBERS_FRACTION_OF_TRAINING = 0.7
# The paper has one split, which on 88 test rows leaves too much to chance.
_N_SPLITS = 5


def reproduce(settings: Settings) -> Findings:
    n_ensembles = settings.replications(30)
    data = {name: load_uci(name, settings.data_dir) for name in PROBLEMS}
    tasks = list(product(PROBLEMS, range(_N_SPLITS)))
    job = partial(_run_split, data, n_ensembles, settings.seed, settings.data_dir is not None)
    results = tracked(
        run_jobs(job, tasks, settings.n_jobs), len(tasks), "Splits", settings.progress
    )
    runs = pd.DataFrame([row for rows in results for row in rows])
    unseen = runs[~runs["as_published"]].assign(gain=lambda rows: rows["PCM-MAJ"] - rows["MAJ"])

    findings = Findings(figures={"pcm-gain-against-diversity": partial(_plot_gain, unseen)})
    captions = {
        True: f"Table 2. Mean test accuracy in percent over {_N_SPLITS} splits, 3 learners and "
        f"{n_ensembles} ensembles; published figures in brackets. As published, the rules train on "
        "rows of which 70% trained the members.",
        False: "The same, with those rows' votes made by leave-one-out.",
    }
    for as_published, caption in captions.items():
        means = (
            runs[runs["as_published"] == as_published]
            .groupby("problem", sort=False)[list(RULES)]
            .mean()
        )
        rows = [
            [name, *map(beside, means.loc[name], published.UCI_ACCURACIES[name])]
            for name in PROBLEMS
        ]
        findings.add_table(caption, ["Problem", *RULES], rows)
    findings.add_table(
        "PCM-MAJ's gain over MAJ in points, with leave-one-out votes, and its rank correlation "
        "with the ensemble's disagreement: within each learner's pools, and over all three.",
        ["Problem", "Gain", *LEARNERS, "All"],
        [_gain_row(str(name), rows) for name, rows in unseen.groupby("problem", sort=False)],
    )
    return findings


def _run_split(
    data: dict[str, Labelled], n_ensembles: int, seed: int, from_files: bool, task: tuple[str, int]
) -> list[dict[str, Any]]:
    problem, number = task
    (X, y), (n_train, n_test, n_features) = data[problem], PROBLEMS[problem]
    rng = np.random.default_rng([seed, number, list(PROBLEMS).index(problem)])
    order = rng.permutation(len(y))
    if problem == "segmentation" and from_files:
        order = np.concatenate([rng.permutation(n_train), np.arange(n_train, len(y))])
    n_fitted = round(_MEMBERS_FRACTION_OF_TRAINING * n_train)
    fitted, train, test = order[:n_fitted], order[:n_train], order[n_train : n_train + n_test]
    truth, labels = encode_target(y)
    classes, rules = np.arange(len(labels), dtype=truth.dtype), _paper_rules()

    rows = []
    for learner in LEARNERS:
        pool = make_pool(learner, X.shape[1], _POOL_SIZE, n_features)
        pool.set_params(classes=classes, random_state=int(rng.integers(2**32)))
        left_out = pool.fit_outputs(X[fitted], truth[fitted], "votes").values
        seen, tested = pool.outputs(X[train], "votes").values, pool.outputs(X[test], "votes").values
        trainings = {True: seen, False: np.concatenate([left_out, seen[n_fitted:]])}
        for kept, (as_published, votes) in product(_ensembles(n_ensembles, rng), trainings.items()):
            members, new = Outputs(votes[:, kept], classes), Outputs(tested[:, kept], classes)
            row = {
                "problem": problem,
                "learner": learner,
                "split": number,
                "as_published": as_published,
                "disagreement": diversity.score(members, truth[train], "disagreement"),
            }
            for name, rule in rules.items():
                row[name] = np.mean(rule.fit(members, truth[train]).predict(new) == truth[test])
            rows.append(row)
    return rows


def _paper_rules() -> dict[str, Any]:
    """By default BKS lets the members' mean decide an unseen cell; in the paper their vote does."""
    rules: dict[str, Any] = named_rules(RULES)
    rules["BKS"].set_params(fallback="paper")
    return rules


def _ensembles(count: int, rng: np.random.Generator) -> Iterator[NDArray[np.bool_]]:
    while count:
        kept = rng.random(_POOL_SIZE) < 0.5
        if _MIN_MEMBERS <= kept.sum() <= _MAX_MEMBERS:
            count -= 1
            yield kept


def _gain_row(problem: str, rows: pd.DataFrame) -> list[str]:
    pairs = rows[["gain", "disagreement"]]
    # Centring on each pool's mean keeps the differences between splits out of the correlation.
    centred = pairs - pairs.groupby([rows["learner"], rows["split"]]).transform("mean")
    samples = [*(centred[rows["learner"] == learner] for learner in LEARNERS), pairs]
    correlations = [f"{sample.corr('spearman').iloc[0, 1]:+.2f}" for sample in samples]
    return [problem, f"{100 * rows['gain'].mean():+.2f}", *correlations]


def _plot_gain(runs: pd.DataFrame, ax: "Axes | None" = None) -> Axes:
    ax = axes_for(ax)
    for problem, rows in runs.groupby("problem", sort=False):
        ax.scatter(rows["disagreement"], 100 * rows["gain"], s=6, alpha=0.6, lw=0, label=problem)
    ax.axhline(0, color="black", linewidth=0.6)
    ax.set(
        xlabel=f"{objective_label('disagreement')} on the training rows (a dot is one ensemble)",
        ylabel=f"Error of {rule_label('MAJ').lower()} less {rule_label('PCM-MAJ')} (points)",
    )
    ax.legend(markerscale=2.5, fontsize=8)
    return ax
