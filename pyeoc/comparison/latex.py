"""A table of scores for the booktabs package."""

from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

_ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, these would be read as part of the line break before them.
    | {"[": "{[}", "]": "{]}", "*": "{*}", "\n": " ", "\r": " "}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
)


def escape(text: object) -> str:
    return str(text).translate(_ESCAPES)


def tabular(
    means: pd.DataFrame, spreads: pd.DataFrame | None, ranks: pd.DataFrame, digits: int
) -> str:
    is_best = ranks.eq(ranks.min(axis=1), axis=0).reindex(means.index, fill_value=False)
    deviations = np.full(means.shape, np.nan) if spreads is None else spreads.to_numpy()
    rows = zip(means.index, means.to_numpy(), deviations, is_best.to_numpy(), strict=True)
    mean_ranks = ranks.mean()
    lines = [
        f"\\begin{{tabular}}{{l{'r' * means.shape[1]}}}",
        r"\toprule",
        _row("Data set", map(escape, means.columns)),
        r"\midrule",
        *(_row(name, map(partial(_cell, digits=digits), *values)) for name, *values in rows),
        r"\midrule",
        _row("Mean rank", (_cell(r, np.nan, r == mean_ranks.min(), 2) for r in mean_ranks)),
        r"\bottomrule",
        r"\end{tabular}",
    ]
    return "\n".join(lines) + "\n"


def floating(table: str, caption: str | None, label: str | None) -> str:
    captioned = "" if caption is None else f"\\caption{{{escape(caption)}}}\n"
    labelled = "" if label is None else f"\\label{{{label}}}\n"
    return f"\\begin{{table}}\n\\centering\n{captioned}{labelled}{table}\\end{{table}}\n"


def _row(name: object, cells: Iterable[str]) -> str:
    return " & ".join([escape(name), *cells]) + r" \\"


def _cell(mean: float, spread: float, is_best: bool, digits: int) -> str:
    if np.isnan(mean):
        return "--"
    shown = f"{mean:.{digits}f}".replace("-", "$-$")
    shown = f"\\textbf{{{shown}}}" if is_best else shown
    return shown if np.isnan(spread) else f"{shown} $\\pm$ {spread:.{digits}f}"
