"""What `verdict` returns."""

import textwrap
from dataclasses import asdict, dataclass

import pandas as pd

from pyeoc.study.measurement import SCORE_TITLES, show_score
from pyeoc.study.text_table import aligned


@dataclass(frozen=True)
class Contender:
    """One way to classify the held-out rows, with its scores on them.

    Attributes
    ----------
    name : str
        What it is, such as "whole pool".
    n_members : int
        How many members it uses.
    accuracy : float
        The weighted fraction of rows that it gets right.
    interval : tuple of float
        Wilson's interval for the accuracy, widened for groups and uneven weights.
    gain : float
        The selection's accuracy less this one's.
    gain_interval : tuple of float
        Agresti and Min's interval for the gain on paired rows.
    p_value : float
        That of McNemar's two-sided test of the gain.
    balanced_accuracy, roc_auc, log_loss : float
        Its other scores. With votes, a class's share of them stands for its probability.

    Examples
    --------
    >>> from pyeoc.selection import verdict
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> pool = verdict([1, 0, 0], votes, y).whole_pool
    >>> pool.n_members, pool.accuracy
    (3, 0.75)
    """

    name: str
    n_members: int
    accuracy: float
    interval: tuple[float, float]
    gain: float
    gain_interval: tuple[float, float]
    p_value: float
    balanced_accuracy: float
    roc_auc: float
    log_loss: float


@dataclass(frozen=True)
class Verdict:
    """Five contenders on the same rows. Print it for their table and the conclusion.

    Attributes
    ----------
    selected, whole_pool, best_member, best_k, random_subset : Contender
        The selection, and the choices that need no search.
    n_samples : int
        The number of held-out rows.
    confidence : float
        The level of the intervals and tests.
    majority_baseline : float
        The accuracy of always predicting the most frequent class.

    Examples
    --------
    >>> from pyeoc.selection import verdict
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> result = verdict([1, 0, 0], votes, y)
    >>> result.gained, result.majority_baseline
    (False, 0.75)
    """

    selected: Contender
    whole_pool: Contender
    best_member: Contender
    best_k: Contender
    random_subset: Contender
    n_samples: int
    confidence: float
    majority_baseline: float

    @property
    def contenders(self) -> tuple[Contender, ...]:
        """All five, the selection first."""
        return self.selected, self.whole_pool, self.best_member, self.best_k, self.random_subset

    @property
    def gained(self) -> bool:
        """Whether the selection is significantly more accurate than the whole pool."""
        return self._is_clear(self.whole_pool) and self.whole_pool.gain > 0

    @property
    def conclusion(self) -> str:
        """What the comparisons of accuracy show, in words."""
        pool = self.whole_pool
        step, kept = "Pruning", f"{self.selected.n_members} of {pool.n_members} members"
        if self.selected.n_members == pool.n_members:
            step, kept = "Weighting", f"all {pool.n_members} members, as weighted,"
        evidence = f"({100 * pool.gain:+.2f} points, p = {pool.p_value:.2g})"
        if self.gained:
            sentences = [f"{step} gained accuracy: {kept} beat the whole pool {evidence}."]
        elif self._is_clear(pool):
            sentences = [f"{step} lost accuracy: {kept} do worse than the whole pool {evidence}."]
        else:
            sentences = [
                f"{step} gained no accuracy that these {self.n_samples:,} rows can show: {kept} "
                f"cannot be told from the whole pool {evidence}."
            ]
        for simple in self.contenders[2:]:
            outcome = "is not clearly better than"
            if self._is_clear(simple):
                outcome = "beats" if simple.gain > 0 else "loses to"
            sentences.append(f"The selection {outcome} the {simple.name}.")
        return " ".join(sentences)

    def to_frame(self) -> pd.DataFrame:
        """Tabulate the contenders.

        Returns
        -------
        DataFrame
            A row for each contender, under its name, and a column for each of its attributes.
        """
        return pd.DataFrame([asdict(row) for row in self.contenders]).set_index("name")

    def __str__(self) -> str:
        scores = pd.DataFrame(
            [
                [row.name, str(row.n_members)]
                + [show_score(name, getattr(row, name)) for name in SCORE_TITLES]
                for row in self.contenders
            ],
            columns=["", "Members", *SCORE_TITLES.values()],
        )
        level = f"Accuracy's {100 * self.confidence:g}% interval"
        tests = pd.DataFrame(
            [
                [row.name, "{:.2%} to {:.2%}".format(*row.interval)]
                + ([f"{100 * row.gain:+.2f} points", f"{row.p_value:.2g}"] if i else ["", ""])
                for i, row in enumerate(self.contenders)
            ],
            columns=["", level, "Selection's gain", "McNemar p"],
        )
        baseline = f"Majority baseline: the most frequent class is {self.majority_baseline:.2%}."
        return "\n\n".join(
            [
                f"{aligned(scores, 1)}\n{baseline}",
                aligned(tests, 1),
                textwrap.fill(self.conclusion, 100),
            ]
        )

    def _is_clear(self, other: Contender) -> bool:
        return other.p_value < 1 - self.confidence
