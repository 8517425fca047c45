"""Tables 4 to 7 and Figures 3 and 4, with MNIST in place of NIST SD19."""

from collections.abc import Iterable
from functools import partial
from typing import Any

import pandas as pd
from scipy import stats

from pyeoc import diversity
from pyeoc._progress import announce
from pyeoc.plots import plot_boxes
from pyeoc.pools import RandomSubspaceKNN
from pyeoc.reproduce import published
from pyeoc.reproduce.data import load_digit_features
from pyeoc.reproduce.findings import Findings, Settings, beside
from pyeoc.selection import PAPER_OBJECTIVES
from pyeoc.study import PAPER_RULES, StudyResult, run_study
from pyeoc.study.catalogue import WHOLE_POOL
from pyeoc.study.wording import BASELINE_TITLES, cells

COMPOUND = [name for name in PAPER_OBJECTIVES if name.startswith("compound_")]
PLAIN = [name.removeprefix("compound_") for name in COMPOUND]

_FURTHER_OBJECTIVES = ("vote_error", "pcm_error", "compound_correlation")
_FURTHER_RULES = ("MAJ", "PCM-MAJ", "PCM3-MAJ", "PCM-NB", "PCM-DT", "STACK")
_FURTHER_REPLICATIONS = 3
_SUBSPACE_SHARES = (1 / 16, 1 / 8, 1 / 4, 1 / 2, 3 / 4)
_SMALL_POOL = 25


def reproduce(settings: Settings) -> Findings:
    announce("Computing the digits' features.", settings.progress)
    X, y = load_digit_features(settings.data_dir)
    study = partial(paper_study, X, y, settings, pool=RandomSubspaceKNN(100, 32))
    result = study(n_replications=settings.replications(30))

    boxed = [*COMPOUND, "vote_error"]
    findings = Findings(
        figures={
            "ko-figure-3": partial(plot_boxes, result, "MAJ", boxed),
            "ko-figure-4": partial(plot_boxes, result, "PCM-MAJ", boxed),
        }
    )
    findings.add_table(
        "Test accuracy in percent; here and below, published figures are in brackets.",
        ["Baseline", "Accuracy"],
        [
            [BASELINE_TITLES[name], beside(result.baselines[name], figure)]
            for name, figure in published.DIGITS_BASELINES.items()
        ],
    )
    for caption, objectives in (
        (
            f"Table 4. The vote's error, over {result.design.n_replications} replications.",
            [WHOLE_POOL, "vote_error"],
        ),
        ("Table 5. Diversity measures.", PLAIN),
        ("Table 6. Compound diversity functions.", COMPOUND),
    ):
        findings.add_table(
            caption, ["Objective", "Members", *PAPER_RULES], _rows(result, objectives)
        )
    table = result.table()
    findings.add_table(
        "Table 7. MVE's lead in points: 95% t intervals over the ten objectives' means.",
        ["Rule", "Over diversity measures", "Over compound functions"],
        [
            [rule, *map(partial(_lead, table[rule]), (PLAIN, COMPOUND), leads)]
            for rule, leads in published.MVE_LEADS.items()
        ],
    )
    further = study(
        objectives=_FURTHER_OBJECTIVES,
        rules=_FURTHER_RULES,
        n_replications=min(result.design.n_replications, _FURTHER_REPLICATIONS),
    )
    caption = f"The paper's proposals, and stacking ({further.design.n_replications} replications)."
    findings.tables[caption] = cells(further)
    findings.add_table(
        f"PCM-MAJ's gain against the pool's diversity: whole pools of {_SMALL_POOL} members.",
        ["Features", "Disagreement", "Average member", "MAJ", "PCM-MAJ", "Gain"],
        [_gain_row(X, y, settings, round(share * X.shape[1])) for share in _SUBSPACE_SHARES],
    )
    return findings


def paper_study(X: Any, y: Any, settings: Settings, **options: Any) -> StudyResult:
    return run_study(
        X,
        y,
        split="paper",
        n_jobs=settings.n_jobs,
        progress=settings.progress,
        random_state=settings.seed,
        **options,
    )


def _rows(result: StudyResult, objectives: Iterable[str]) -> Iterable[list[str]]:
    table = result.table()
    sizes = dict(zip(table.index, cells(result)["Members"], strict=True))
    for name in objectives:
        title = PAPER_OBJECTIVES.get(name, name)
        size, *figures = published.DIGITS[title]
        accuracies = (
            beside(ours, theirs) for ours, theirs in zip(table.loc[name], figures, strict=True)
        )
        yield [title.replace("_", " "), f"{sizes[name]} [{size}]", *accuracies]


def _gain_row(X: Any, y: Any, settings: Settings, n_features: int) -> list[Any]:
    pool = RandomSubspaceKNN(_SMALL_POOL, n_features)
    result = paper_study(X, y, settings, pool=pool, objectives=[], rules=["MAJ", "PCM-MAJ"])
    vote, pcm = result.table().loc[WHOLE_POOL]
    validation = result.validation
    return [
        n_features,
        f"{diversity.score(validation.outputs, validation.labels, 'disagreement'):.3f}",
        *map(beside, (result.baselines["mean_member"], vote, pcm)),
        f"{100 * (pcm - vote):+.2f}",
    ]


def _lead(accuracies: pd.Series, others: list[str], figures: tuple[float, float]) -> str:
    leads = 100 * (accuracies["vote_error"] - accuracies[others])
    margin = stats.t.ppf(0.975, len(leads) - 1) * leads.sem()
    ends = (leads.mean() - margin, leads.mean() + margin, *figures)
    return "{:.2f} to {:.2f} [{:.2f} to {:.2f}]".format(*ends)
