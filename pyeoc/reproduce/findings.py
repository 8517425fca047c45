"""What each experiment is given, and what it returns."""

import textwrap
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import pandas as pd

from pyeoc._checks import check_count
from pyeoc.study.text_table import aligned


@dataclass(frozen=True)
class Settings:
    """By default, data come from OpenML and the replications are the experiment's own number."""

    data_dir: Path | None = None
    n_replications: int | None = None
    seed: int = 0
    n_jobs: int | None = None
    progress: bool = False

    def replications(self, published: int) -> int:
        given = self.n_replications
        return published if given is None else check_count("replications", given)


@dataclass
class Findings:
    """`tables` of texts by caption, and `figures` by name: functions that draw on `ax=`.

    Printed, the tables are Markdown.
    """

    tables: dict[str, pd.DataFrame] = field(default_factory=dict)
    figures: dict[str, Callable[..., Any]] = field(default_factory=dict)

    def add_table(
        self, caption: str, columns: Sequence[str], rows: Iterable[Sequence[Any]]
    ) -> None:
        self.tables[caption] = pd.DataFrame([list(map(str, row)) for row in rows], columns=columns)

    def __str__(self) -> str:
        return "\n\n".join(
            f"{textwrap.fill(caption, 100)}\n\n{_markdown(table)}"
            for caption, table in self.tables.items()
        )


def beside(accuracy: float, published: float | None = None) -> str:
    """Our share in percent, then the published percentage in brackets."""
    return f"{100 * accuracy:.2f}" + ("" if published is None else f" [{published:.2f}]")


def _markdown(table: pd.DataFrame) -> str:
    header, *rows = aligned(table, n_left=1, separator=" | ").splitlines()
    rule = " | ".join("-" * len(cell) for cell in header.split(" | "))
    return "\n".join(f"| {line} |" for line in [header, rule, *rows])
