"""Pictures of a study."""

from collections.abc import Sequence

import numpy as np

from pyeoc._checks import check_choice
from pyeoc.plots.canvas import ACCENT, FAINT, MAIN, Axes, axes_for, literal, name_ticks
from pyeoc.selection import PAPER_OBJECTIVES
from pyeoc.study import StudyResult
from pyeoc.study.catalogue import WHOLE_POOL

_MARKERS = "osD^v<>PX*"


def plot_table(result: StudyResult, *, ax: "Axes | None" = None) -> Axes:
    """Mean test accuracy for each objective and rule, as a heat map with its figures."""
    table = 100 * result.table()
    ax = axes_for(ax, (3 + len(table.columns), 1 + 0.28 * len(table)))
    # Shading by rank keeps a few failures from hiding the differences among the good cells.
    ranks = table.stack().rank(pct=True).to_numpy().reshape(table.shape)
    ax.imshow(ranks, cmap="Blues", vmin=0, vmax=1.1, aspect="auto")
    for (row, column), accuracy in np.ndenumerate(table.to_numpy()):
        colour = "white" if ranks[row, column] > 0.65 else "black"
        ax.text(column, row, f"{accuracy:.2f}", ha="center", va="center", color=colour, fontsize=8)
    name_ticks(ax.xaxis, list(table.columns))
    ax.set_yticks(range(len(table)), map(literal, table.index), fontsize=8)
    ax.set_title("Test accuracy (%); darker is better", fontsize=10)
    return ax


def plot_boxes(
    result: StudyResult,
    rule: str | None = None,
    objectives: Sequence[str] | None = None,
    *,
    ax: "Axes | None" = None,
) -> Axes:
    """Each objective's test accuracies over the replications, for one rule (the first)."""
    rules, studied = result.design.rules, result.design.objectives
    rule = check_choice("rule", next(iter(rules)) if rule is None else rule, rules)
    names = [check_choice("objective", name, studied) for name in objectives or studied]
    accuracies = result.runs[result.runs["rule"] == rule].groupby("objective")["accuracy"]
    ax = axes_for(ax)
    if names:
        boxes = [100 * accuracies.get_group(name) for name in names]
        ax.boxplot(
            boxes,
            positions=range(len(names)),
            medianprops={"color": ACCENT},
            flierprops={"markersize": 3},
        )
        name_ticks(ax.xaxis, [PAPER_OBJECTIVES.get(name, name) for name in names], rotation=90)
    whole = 100 * accuracies.get_group(WHOLE_POOL).iloc[0]
    ax.axhline(whole, color=MAIN, linestyle="--", linewidth=1, label="whole pool")
    ax.set_ylabel(f"Test accuracy with {literal(rule)} (%)")
    ax.legend()
    return ax


def plot_sizes(result: StudyResult, *, ax: "Axes | None" = None) -> Axes:
    """Mean test error against mean ensemble size, with a point for each objective and rule."""
    ax = axes_for(ax)
    for i, (rule, cells) in enumerate(result.summary().groupby("rule", sort=False)):
        errors, marker = 100 * (1 - cells["accuracy"]), _MARKERS[i % len(_MARKERS)]
        ax.scatter(cells["n_members"], errors, s=22, marker=marker, alpha=0.75, label=literal(rule))
    if (single := result.baselines.get("single_classifier")) is not None:
        ax.axhline(100 * (1 - single), color=FAINT, linestyle="--", label="single classifier")
    chosen = result.recommendation
    error = 100 * (1 - chosen.accuracy)
    ax.scatter(len(chosen.members), error, s=170, fc="none", ec="black", label="recommended")
    ax.set(xlabel="Members", ylabel="Test error (%)")
    ax.locator_params("x", integer=True)
    ax.legend()
    return ax
