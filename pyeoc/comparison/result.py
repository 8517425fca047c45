"""The scores of a comparison, and what can be said about them."""

from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from pyeoc._atomic import StrPath, write_text
from pyeoc._checks import check_choice, check_count, check_number
from pyeoc.comparison import latex, statistics
from pyeoc.plots.canvas import Axes
from pyeoc.plots.labels import objective_label
from pyeoc.plots.ranks import plot_critical_difference


@dataclass(frozen=True, repr=False, eq=False)
class Comparison:
    """What `compare` found.

    Ranks and tests use one number for each data set and estimator: the mean over the splits. Splits
    of one data set share rows, so they are not independent samples. An estimator that failed on any
    split of a data set has no mean there, and counts as the worst on it. A split or a data set on
    which no estimator has a score is left out.

    Parameters
    ----------
    frame : DataFrame
        One row for each data set, estimator, split and scoring, with the columns "dataset",
        "estimator", "repeat", "fold", "scoring", "score", "fit_seconds" and "error".
    greater_is_better : dict
        Each scoring's direction, by name. The methods are about the first.
    notes : dict, default={}
        By data set, the dependence among its rows that the folds allowed for.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.dummy import DummyClassifier
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from pyeoc.comparison import compare
    >>> models = {"bayes": GaussianNB(), "guess": DummyClassifier()}
    >>> result = compare(models, {"iris": load_iris(return_X_y=True)}, scoring=["f1", "brier"])
    >>> result.by("brier").wins_ties_losses().to_dict("records")
    [{'first': 'bayes', 'second': 'guess', 'wins': 1, 'ties': 0, 'losses': 0}]
    """

    frame: pd.DataFrame
    greater_is_better: dict[str, bool]
    notes: dict[str, str] = field(default_factory=dict)

    @property
    def scoring(self) -> str:
        """The name of the score that the methods are about."""
        return next(iter(self.greater_is_better))

    @property
    def failures(self) -> pd.DataFrame:
        """The rows of `frame` that have an error."""
        return self.frame[self.frame["error"].notna()]

    def by(self, scoring: str) -> Self:
        """The same comparison, about another of its scores.

        Parameters
        ----------
        scoring : str
            The score's name.

        Returns
        -------
        Comparison
            It shares `frame` with this one.
        """
        directions = self.greater_is_better
        first = {check_choice("scoring", scoring, directions): directions[scoring]}
        return replace(self, greater_is_better=first | directions)

    def table(self) -> pd.DataFrame:
        """The mean scores.

        Returns
        -------
        DataFrame
            Data sets by estimators, with NaN where an estimator failed.
        """
        return self._over_splits("mean")

    def ranks(self) -> pd.DataFrame:
        """Each estimator's rank on each data set.

        Returns
        -------
        DataFrame
            Data sets by estimators. The best is 1, and equals share the mean of their ranks.
        """
        merits = self._merits()
        return pd.DataFrame(statistics.rank(merits.to_numpy()), merits.index, merits.columns)

    def mean_ranks(self) -> pd.Series:
        """Each estimator's mean rank over the data sets.

        Returns
        -------
        Series
            By estimator, best first.
        """
        return self.ranks().mean().sort_values(kind="stable").rename("mean_rank")

    def friedman(self) -> statistics.FriedmanResult:
        """Friedman's test of whether all the estimators do equally well. It needs three or more.

        Returns
        -------
        FriedmanResult
            The chi-squared `statistic`, corrected for ties, and its `pvalue`.
        """
        return statistics.friedman(self._merits().to_numpy())

    def wins_ties_losses(self, baseline: str | None = None) -> pd.DataFrame:
        """The numbers of data sets on which one estimator beats, equals and trails another.

        Parameters
        ----------
        baseline : str, default=None
            The estimator to compare each other one with. None compares all pairs.

        Returns
        -------
        DataFrame
            A row for each pair: "first", "second", and the first's "wins", "ties" and "losses".
        """
        rows = [
            (*pair, (gains > 0).sum(), (gains == 0).sum(), (gains < 0).sum())
            for pair, gains in self._gains(baseline).items()
        ]
        return pd.DataFrame(rows, columns=["first", "second", "wins", "ties", "losses"])

    def wilcoxon(self, baseline: str | None = None) -> pd.DataFrame:
        """Wilcoxon's two-sided signed-rank test for pairs of estimators, with Holm's correction.

        Parameters
        ----------
        baseline : str, default=None
            The estimator to compare each other one with. None compares all pairs.

        Returns
        -------
        DataFrame
            The columns of `wins_ties_losses`, then "statistic", "pvalue" and "holm_pvalue", which
            allows for the number of pairs.
        """
        tests = np.reshape(
            [statistics.wilcoxon(g) for g in self._gains(baseline).values()], (-1, 2)
        )
        return self.wins_ties_losses(baseline).assign(
            statistic=tests[:, 0], pvalue=tests[:, 1], holm_pvalue=statistics.holm(tests[:, 1])
        )

    def critical_difference(self, alpha: float = 0.05) -> float:
        """The least difference in mean ranks that Nemenyi's test finds significant.

        Parameters
        ----------
        alpha : float, default=0.05
            The level of significance.

        Returns
        -------
        float
            The difference.
        """
        n_datasets, n_estimators = self._merits().shape
        if n_estimators < 2:
            raise ValueError("A critical difference needs at least 2 estimators.")
        alpha = check_number("alpha", alpha, 0, 1)
        return statistics.nemenyi_difference(n_estimators, n_datasets, alpha)

    def plot(self, test: str = "wilcoxon", alpha: float = 0.05, ax: "Axes | None" = None) -> Axes:
        """Draw the critical-difference diagram: mean ranks, joined where no difference is shown.

        Parameters
        ----------
        test : {"wilcoxon", "nemenyi"}, default="wilcoxon"
            Wilcoxon's with Holm's correction, or Nemenyi's, whose verdict on a pair depends on
            the other estimators. Neither is applied unless Friedman's test finds a difference.
        alpha : float, default=0.05
            The level of significance.
        ax : matplotlib Axes, default=None
            Where to draw. None makes a new figure.

        Returns
        -------
        matplotlib Axes
            The diagram.
        """
        ranks, alpha = self.mean_ranks(), check_number("alpha", alpha, 0, 1)
        if check_choice("test", test, ("wilcoxon", "nemenyi")) == "nemenyi":
            width, method = self.critical_difference(alpha), "Nemenyi"
            pairs = [
                (a, b) for a, b in combinations(ranks.index, 2) if ranks[b] - ranks[a] >= width
            ]
        else:
            width, method, tests = None, "Wilcoxon with Holm's correction", self.wilcoxon()
            pairs = tests.loc[tests["holm_pvalue"] < alpha, ["first", "second"]].to_numpy().tolist()
        if self._suits_friedman() and self.friedman().pvalue >= alpha:
            pairs, method = [], "Friedman"
        runs = statistics.runs_without_difference(list(ranks.index), set(map(frozenset, pairs)))
        caption = (
            f"{objective_label(self.scoring)}: mean rank over {len(self._merits())} data sets.\n"
            f"Bars join estimators with no significant difference ({method}, level {alpha:g})."
        )
        return plot_critical_difference(ranks, runs, width, caption=caption, ax=ax)

    def to_latex(
        self,
        path: StrPath | None = None,
        *,
        digits: int = 3,
        spread: bool = True,
        caption: str | None = None,
        label: str | None = None,
    ) -> str:
        """A booktabs table of mean scores and mean ranks, with each row's best in bold.

        Parameters
        ----------
        path : str or path-like, default=None
            A file to write as well.
        digits : int, default=3
            Digits after the decimal point.
        spread : bool, default=True
            Whether each mean is followed by the standard deviation over the splits.
        caption : str, default=None
            Plain text. It is escaped, as the names are.
        label : str, default=None
            A key to refer to. With it or a caption, the result is a floating table.

        Returns
        -------
        str
            The LaTeX source. A failure is a dash.
        """
        spreads = self._over_splits("std") if spread else None
        text = latex.tabular(self.table(), spreads, self.ranks(), check_count("digits", digits, 0))
        if caption is not None or label is not None:
            text = latex.floating(text, caption, label)
        if path is not None:
            write_text(path, text)
        return text

    def describe_failures(self) -> list[str]:
        """What failed.

        Returns
        -------
        list of str
            A sentence for each estimator and data set, with the first error.
        """
        failed = self.failures.drop_duplicates(["dataset", "estimator", "repeat", "fold"])
        return [
            f"{name!r} failed on {dataset!r} in {len(errors)} of its splits: {errors.iloc[0]}"
            for (dataset, name), errors in failed.groupby(["dataset", "estimator"])["error"]
        ]

    def __repr__(self) -> str:
        table = self.table()
        better = "higher" if self.greater_is_better[self.scoring] else "lower"
        lines = [f"Mean {self.scoring} ({better} is better):", table.round(4).to_string()]
        if table.notna().any(axis=None):
            ranks = ", ".join(f"{name} {rank:.2f}" for name, rank in self.mean_ranks().items())
            lines.append(f"Mean ranks: {ranks}.")
            if self._suits_friedman():
                lines.append(f"Friedman's test: p = {self.friedman().pvalue:.3g}.")
        notes = [f"{name}: {note}" for name, note in self.notes.items()]
        return "\n".join([*lines, *notes, *self.describe_failures()])

    def _suits_friedman(self) -> bool:
        n_datasets, n_estimators = self._merits().shape
        return n_datasets > 1 and n_estimators > 2

    def _over_splits(self, statistic: str) -> pd.DataFrame:
        rows = self.frame[self.frame["scoring"] == self.scoring]
        scores = rows.pivot(
            index=["dataset", "repeat", "fold"], columns="estimator", values="score"
        )
        scores = scores.dropna(how="all")
        table = (
            scores.groupby("dataset").agg(statistic).mask(scores.isna().groupby("dataset").any())
        )
        return table.reindex(index=rows["dataset"].unique(), columns=rows["estimator"].unique())

    def _merits(self) -> pd.DataFrame:
        table = self.table().dropna(how="all").round(statistics.DECIMALS)
        if table.empty:
            raise ValueError(f"No estimator has a {self.scoring} on any data set; see `failures`.")
        return (table if self.greater_is_better[self.scoring] else -table).fillna(-np.inf)

    def _gains(self, baseline: str | None) -> dict[tuple[str, str], statistics.Floats]:
        merits = self._merits()
        if baseline is None:
            pairs = list(combinations(merits.columns, 2))
        else:
            check_choice("baseline", baseline, merits.columns.tolist())
            pairs = [(name, baseline) for name in merits.columns if name != baseline]
        return {
            (a, b): statistics.differences(merits[a].to_numpy(), merits[b].to_numpy())
            for a, b in pairs
        }
