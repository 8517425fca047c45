"""A study's table and conclusions in words, for the terminal and the report."""

import textwrap
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyeoc.readers.table import counted
from pyeoc.selection import PAPER_OBJECTIVES
from pyeoc.study.catalogue import RULES, WHOLE_POOL
from pyeoc.study.measurement import SCORE_TITLES, show_score
from pyeoc.study.recommendation import Choice
from pyeoc.study.text_table import aligned

if TYPE_CHECKING:
    from pyeoc.study.result import StudyResult

BASELINE_TITLES = {
    "majority": "Majority: always the most frequent class",
    "single_classifier": "Single classifier, on all features",
    "mean_member": "Average member",
    "best_member": "Best member on the search rows",
    "oracle": "Oracle: at least one member is right",
}

_WIDTH = 100


def study_text(result: "StudyResult") -> str:
    baselines = [
        f"{BASELINE_TITLES[name]:42}{100 * accuracy:6.2f}"
        for name, accuracy in result.baselines.items()
    ]
    blocks = [
        textwrap.fill(caption(result), _WIDTH),
        aligned(cells(result), n_left=1),
        "\n".join(baselines),
        aligned(score_cells(result), n_left=1),
        *(
            textwrap.fill(text, _WIDTH, break_on_hyphens=False)
            for text in [legend(result), *conclusions(result)]
            if text
        ),
    ]
    return "\n\n".join(blocks)


def caption(result: "StudyResult") -> str:
    train, search, validation, test = (f"{len(rows):,}" for rows in result.split)
    design = result.design
    role = "train the pool" if design.trains_pool else "are held out"
    return (
        f"Rows: {train} {role}, {search} drive the "
        f"search, {validation} check the search and train the rules, {test} test. Below: test "
        f"accuracy in percent, as mean ± standard deviation over "
        f"{counted(design.n_replications, 'replication')}, and the members kept, as mean (range). "
        f"{design.dependence_found}"
    ).rstrip()


def cells(result: "StudyResult") -> pd.DataFrame:
    """The table as texts: objective, members, then one column for each rule."""
    rows = []
    for name, by_rule in result.summary().dropna(subset="rule").groupby("objective", sort=False):
        accuracies = [
            _mean_and_spread(row, result.design.n_replications > 1) for row in by_rule.itertuples()
        ]
        rows.append([objective_title(name), _size(by_rule.iloc[0]), *accuracies])
    return pd.DataFrame(rows, columns=["Objective", "Members", *result.design.rules])


def score_cells(result: "StudyResult") -> pd.DataFrame:
    """`StudyResult.scores` as texts, with the rows' names in the first column."""
    rows = [
        [str(row).replace("_", " ").capitalize(), *map(show_score, SCORE_TITLES, scores)]
        for row, scores in result.scores.iterrows()
    ]
    return pd.DataFrame(rows, columns=["On the test rows", *SCORE_TITLES.values()])


def objective_title(name: str) -> str:
    if name == WHOLE_POOL:
        return "whole pool"
    return f"{name} ({PAPER_OBJECTIVES[name]})" if name in PAPER_OBJECTIVES else name


def _mean_and_spread(row: Any, replicated: bool) -> str:
    spread = " " * 5 if pd.isna(row.accuracy_sd) else f"±{100 * row.accuracy_sd:.2f}"
    return f"{100 * row.accuracy:.2f}{spread if replicated else ''}"


def _size(row: Any) -> str:
    least, most = row.n_members_min, row.n_members_max
    return f"{row.n_members:.0f} ({least:.0f}-{most:.0f})" if least < most else f"{least:.0f}"


def legend(result: "StudyResult") -> str:
    return " ".join(f"{name}: {RULES[name][1]}." for name in result.design.rules if name in RULES)


def conclusions(result: "StudyResult") -> list[str]:
    """The recommendation, its uncertainty, and the smaller alternative if there is one."""
    chosen, smallest = result.recommendation, result.smallest
    rows = f"the {len(result.split.train):,} rows of the first part, which no search or rule saw"
    if _is_plain(result, chosen):
        reason = f"Nothing else was clearly better on {rows}."
    else:
        reason = f"It did best on {rows}."
    texts = [f"Recommended: {describe(result, chosen)}. {reason} {_outcome(result, chosen)}"]
    if len(smallest.members) < len(chosen.members):
        texts.append(
            f"Smallest that did about as well on those rows: {describe(result, smallest)}. "
            f"{_outcome(result, smallest)}"
        )
    return texts


def describe(result: "StudyResult", choice: Choice) -> str:
    n_members = len(result.member_names)
    if choice.objective == WHOLE_POOL:
        return f"all {counted(n_members, 'member')}, fused by {choice.rule}"
    kept = f"{len(choice.members)} of {n_members} members"
    return f"{kept}, chosen by {choice.objective} and fused by {choice.rule}"


def _is_plain(result: "StudyResult", choice: Choice) -> bool:
    return (choice.objective, choice.rule) == (WHOLE_POOL, next(iter(result.design.rules)))


def _outcome(result: "StudyResult", choice: Choice) -> str:
    low, high = choice.interval
    text = f"Test accuracy {choice.accuracy:.2%} (95% interval {low:.2%} to {high:.2%})"
    if _is_plain(result, choice):
        return f"{text}."
    least, most = (100 * end for end in choice.gain_interval)
    return (
        f"{text}: {100 * choice.gain:+.2f} points ({least:+.2f} to {most:+.2f}) against the whole "
        f"pool's {next(iter(result.design.rules))}, McNemar's p = {choice.p_value:.2g}."
    )
