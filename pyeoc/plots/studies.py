"""Pictures of a study."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from pyeoc._checks import check_choice
from pyeoc.plots.canvas import ACCENT, FAINT, MAIN, Axes, axes_for
from pyeoc.plots.labels import error_percent, objective_label, rule_label
from pyeoc.study import StudyResult
from pyeoc.study.catalogue import WHOLE_POOL

_MARKERS = "osD^v<>PX*"
_SLANTED: dict[str, Any] = {"rotation": 45, "ha": "right", "rotation_mode": "anchor"}


def plot_table(result: StudyResult, *, ax: "Axes | None" = None) -> Axes:
    """The mean test error of each objective with each rule, as a heat map with its figures.

    Parameters
    ----------
    result : StudyResult
        What `run_study` returned.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from pyeoc.plots import plot_table
    >>> from pyeoc.study import run_study
    >>> votes, y = [[0, 0, 1, 0], [1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 1]] * 20, [0, 1] * 40
    >>> result = run_study(votes, y, pool="precomputed", objectives=["q"], n_replications=2)
    >>> [label.get_text() for label in plot_table(result).get_yticklabels()]
    ['Whole pool', "Yule's Q"]
    """
    table = error_percent(result.table())
    ax = axes_for(ax, (3.5 + 0.8 * len(table.columns), 1.8 + 0.26 * len(table)))
    # Shading by rank keeps a few failures from hiding the differences among the good cells.
    ranks = table.stack().rank(pct=True, ascending=False).to_numpy().reshape(table.shape)
    ax.imshow(ranks, cmap="Blues", vmin=0, vmax=1.1, aspect="auto")
    for (row, column), error in np.ndenumerate(table.to_numpy()):
        colour = "white" if ranks[row, column] > 0.65 else "black"
        ax.text(column, row, f"{error:.2f}", ha="center", va="center", color=colour, fontsize=8)
    rules = map(rule_label, table.columns)
    ax.set_xticks(range(len(table.columns)), rules, fontsize=8, **_SLANTED)
    ax.set_yticks(range(len(table)), map(objective_label, table.index), fontsize=8)
    ax.set_title("Mean test error (%); darker is better", fontsize=10)
    return ax


def plot_boxes(
    result: StudyResult,
    rule: str | None = None,
    objectives: Sequence[str] | None = None,
    *,
    ax: "Axes | None" = None,
) -> Axes:
    """Box plots of each objective's test error over the replications, for one rule.

    A replication reseeds the search and keeps the pool and the rows. The spread is therefore that
    of the search, and not the sampling error of the test rows.

    Parameters
    ----------
    result : StudyResult
        What `run_study` returned.
    rule : str, default=None
        The name of one of the study's rules. None is the first.
    objectives : sequence of str, default=None
        The objectives to show, in order. None is all of them.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from pyeoc.plots import plot_boxes
    >>> from pyeoc.study import run_study
    >>> votes, y = [[0, 0, 1, 0], [1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 1]] * 20, [0, 1] * 40
    >>> result = run_study(votes, y, pool="precomputed", objectives=["q"], n_replications=2)
    >>> plot_boxes(result, "NB").get_ylabel()
    'Test error (%)'
    """
    rules, studied = result.design.rules, result.design.objectives
    rule = check_choice("rule", next(iter(rules)) if rule is None else rule, rules)
    names = [check_choice("objective", name, studied) for name in objectives or studied]
    accuracies = result.runs[result.runs["rule"] == rule].groupby("objective")["accuracy"]
    ax = axes_for(ax)
    if names:
        drawn = ax.boxplot(
            [error_percent(accuracies.get_group(name)) for name in names],
            positions=range(len(names)),
            whis=(0, 100),
            medianprops={"color": ACCENT, "linewidth": 1.5},
        )
        searches = result.design.n_replications
        drawn["medians"][0].set_label(
            f"Median, quartiles and range over {searches} search seed{'s' * (searches > 1)}"
        )
        ax.set_xticks(range(len(names)), map(objective_label, names), fontsize=8, **_SLANTED)
    whole = error_percent(accuracies.get_group(WHOLE_POOL).iloc[0])
    ax.axhline(whole, color=MAIN, linestyle="--", linewidth=1, label=objective_label(WHOLE_POOL))
    ax.set_ylabel("Test error (%)")
    ax.set_title(rule_label(rule), fontsize=10)
    ax.legend(fontsize=8)
    return ax


def plot_sizes(result: StudyResult, *, ax: "Axes | None" = None) -> Axes:
    """Mean test error against mean ensemble size, with a point for each objective and rule.

    Parameters
    ----------
    result : StudyResult
        What `run_study` returned.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from pyeoc.plots import plot_sizes
    >>> from pyeoc.study import run_study
    >>> votes, y = [[0, 0, 1, 0], [1, 1, 1, 0], [1, 0, 0, 0], [1, 1, 0, 1]] * 20, [0, 1] * 40
    >>> result = run_study(votes, y, pool="precomputed", objectives=["q"], n_replications=2)
    >>> plot_sizes(result).get_xlabel()
    'Members'
    """
    ax = axes_for(ax)
    for i, (rule, cells) in enumerate(result.summary().groupby("rule", sort=False)):
        errors, marker = error_percent(cells["accuracy"]), _MARKERS[i % len(_MARKERS)]
        ax.scatter(
            cells["n_members"], errors, s=22, marker=marker, alpha=0.75, label=rule_label(rule)
        )
    if (single := result.baselines.get("single_classifier")) is not None:
        ax.axhline(error_percent(single), color=FAINT, linestyle="--", label="Single classifier")
    chosen = result.recommendation
    error = error_percent(chosen.accuracy)
    ax.scatter(len(chosen.members), error, s=170, fc="none", ec="black", label="Recommended")
    ax.set(xlabel="Members", ylabel="Test error (%)")
    ax.set_title("A point for each objective and rule: the mean over the search seeds", fontsize=10)
    ax.locator_params("x", integer=True)
    ax.legend(fontsize=8)
    return ax
