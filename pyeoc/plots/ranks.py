"""The critical-difference diagram."""

from collections.abc import Mapping, Sequence

import pandas as pd

from pyeoc.plots.canvas import ACCENT, MAIN, Axes, axes_for, literal

# Heights are in rows of labels, measured down from the axis.
_BAR_SPACING = 0.45
_INCHES_PER_ROW = 0.26


def plot_critical_difference(
    mean_ranks: Mapping[str, float] | pd.Series,
    groups: Sequence[Sequence[str]] = (),
    critical_difference: float | None = None,
    *,
    caption: str = "Mean rank; 1 is best",
    ax: "Axes | None" = None,
) -> Axes:
    """Mean ranks on an axis, with a bar over each group that a test could not tell apart.

    `Comparison.plot` runs the tests and calls this.

    Parameters
    ----------
    mean_ranks : dict or Series
        Each estimator's mean rank, by name.
    groups : list of lists of str, default=()
        The estimators that each bar joins.
    critical_difference : float, default=None
        A length to show above the axis.
    caption : str, default="Mean rank; 1 is best"
        Text below the diagram.
    ax : matplotlib Axes, default=None
        Where to draw. None makes a new figure.

    Returns
    -------
    matplotlib Axes
        The diagram.

    References
    ----------
    J. Demšar, "Statistical comparisons of classifiers over multiple data sets", Journal of Machine
    Learning Research 7, 2006.

    Examples
    --------
    >>> from pyeoc.plots import plot_critical_difference
    >>> ax = plot_critical_difference({"a": 1.2, "b": 2.1, "c": 2.7}, [["b", "c"]])
    """
    ranks = pd.Series(mean_ranks, dtype=float).sort_values(kind="stable")
    last = max(len(ranks), 2)
    n_left = (len(ranks) + 1) // 2
    first_row = _BAR_SPACING * (len(groups) + 1) + 0.4
    depth = first_row + n_left - 0.5
    top = -1.0 if critical_difference is None else -2.4
    ax = axes_for(ax, (7.5, _INCHES_PER_ROW * (depth - top + 2)))
    overhang = 0.04 * (last - 1)
    ax.set(xlim=(1 - overhang, last + overhang), ylim=(depth, top), yticks=[])
    ax.set_xticks(range(1, last + 1, -(-last // 20)))
    ax.xaxis.tick_top()
    ax.spines[["left", "right", "bottom"]].set_visible(False)
    ax.spines["top"].set_position(("data", 0))
    ax.spines["top"].set_bounds(1, last)
    ax.set_xlabel(caption, fontsize=8)

    for place, (name, rank) in enumerate(ranks.items()):
        is_left = place < n_left
        # Ranks nearer the ends get the upper rows, so that no lines cross.
        row = first_row + (place if is_left else len(ranks) - 1 - place)
        edge = 1 - overhang if is_left else last + overhang
        ax.plot([rank, rank, edge], [0, row, row], color=MAIN, linewidth=1)
        label = f"{literal(name)} ({rank:.2f}) " if is_left else f" ({rank:.2f}) {literal(name)}"
        ax.text(edge, row, label, ha="right" if is_left else "left", va="center", fontsize=9)
    for number, group in enumerate(groups, 1):
        joined = ranks[list(group)]
        span = [joined.min() - overhang / 4, joined.max() + overhang / 4]
        ax.plot(span, [_BAR_SPACING * number] * 2, color=ACCENT, linewidth=3.5, zorder=3)
    if critical_difference is not None:
        ax.plot([1, 1 + critical_difference], [-1.4, -1.4], "|-", color="black", linewidth=1)
        ax.text(1, -1.7, f"Critical difference: {critical_difference:.2f}", fontsize=8)
    return ax
