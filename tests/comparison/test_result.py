from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

from pyeoc.comparison import Comparison
from pyeoc.comparison.statistics import holm, runs_without_difference, wilcoxon
from pyeoc.plots.canvas import ACCENT


def comparison(table, greater_is_better=True):
    """Two folds that lie 0.01 either side of each entry."""
    rows = [
        (dataset, name, 0, fold, "score", score + offset, 0.0, None)
        for dataset, scores in table.iterrows()
        for name, score in scores.items()
        for fold, offset in enumerate([-0.01, 0.01])
    ]
    columns = ["dataset", "estimator", "repeat", "fold", "scoring", "score", "fit_seconds", "error"]
    return Comparison(pd.DataFrame(rows, columns=columns), {"score": greater_is_better})


def random_table():
    noise = np.random.default_rng(0).normal(0, 0.02, (16, 4))
    return pd.DataFrame(np.add(noise, [0.7, 0.9, 0.71, 0.8]), columns=["d", "a", "c", "b"])


def test_tests_are_scipys_on_the_mean_scores():
    table = random_table()
    result = comparison(table)
    assert result.friedman() == pytest.approx(stats.friedmanchisquare(*table.to_numpy().T))
    expected = [stats.wilcoxon(table[a], table[b]).pvalue for a, b in combinations(table, 2)]
    assert result.wilcoxon()["pvalue"].tolist() == pytest.approx(expected)
    assert result.wilcoxon("a")[["first", "losses"]].to_numpy().tolist() == [
        [name, 16] for name in "dcb"
    ]
    assert result.mean_ranks().to_dict() == table.rank(axis=1, ascending=False).mean().to_dict()
    assert comparison(table, False).mean_ranks().index[-1] == "a"


def test_tied_gains_on_few_data_sets_get_the_exact_p_value():
    gains = np.array([0.1, -0.1, 0.2, 0.2, 0, 0.3, 0.4])
    # The ranks are 1.5, 1.5, 3.5, 3.5, 5 and 6. Three of the 64 choices of signs lose at most 1.5.
    assert wilcoxon(gains) == wilcoxon(-gains) == pytest.approx((1.5, 2 * 3 / 64))
    untied = np.random.default_rng(0).normal(size=9)
    assert wilcoxon(untied) == pytest.approx(stats.wilcoxon(untied))


def test_holm_steps_down():
    assert holm(np.array([0.04, 0.01, 0.03, 0.6])).tolist() == pytest.approx(
        [0.09, 0.04, 0.09, 0.6]
    )


def test_the_critical_difference_follows_the_studentized_range():
    # For four groups and a level of 0.05, its quantile is 3.633.
    expected = 3.633 / np.sqrt(2) * np.sqrt(4 * 5 / (6 * 16))
    assert comparison(random_table()).critical_difference() == pytest.approx(expected, rel=1e-3)


def test_ties_and_failures():
    table = pd.DataFrame({"a": [0.1 + 0.2, 0.9, np.nan, np.nan], "b": [0.3, 0.5, 0.1, np.nan]})
    result = comparison(table)
    assert result.ranks().to_numpy().tolist() == [[1.5, 1.5], [1, 2], [2, 1]]
    assert result.wins_ties_losses().iloc[0].tolist() == ["a", "b", 1, 1, 1]
    with pytest.raises(ValueError, match="at least 3 estimators"):
        result.friedman()
    equal = comparison(pd.DataFrame(np.ones((5, 3))))
    assert equal.friedman().pvalue == 1 and (equal.wilcoxon()["holm_pvalue"] == 1).all()


def test_runs_are_the_longest_without_a_difference():
    differing = {frozenset(pair) for pair in ["ac", "ad", "ae", "be", "ce", "de"]}
    assert runs_without_difference(list("abcde"), differing) == [list("ab"), list("bcd")]
    assert runs_without_difference(list("abc"), set()) == [list("abc")]


@pytest.mark.parametrize(("test", "n_bars"), [("wilcoxon", 1), ("nemenyi", 2)])
def test_the_diagram_joins_what_the_test_cannot_part(test, n_bars, tmp_path):
    result = comparison(random_table().rename(columns={"a": r"$\oops$"}))
    ax = result.plot(test, ax=Figure().add_subplot())
    bars = [line.get_xdata() for line in ax.lines if line.get_color() == ACCENT]
    assert len(bars) == n_bars
    assert bars[-1] == pytest.approx(result.mean_ranks().to_numpy()[2:], abs=0.05)
    ax.figure.savefig(tmp_path / "ranks.pdf")


def test_the_latex_table_escapes_names_and_marks_the_best():
    table = pd.DataFrame({"k_nn": [0.9, np.nan], "5% & \\x": [0.8, -0.5]}, ["[a]", "b<c"])
    assert comparison(table).to_latex(digits=2).splitlines()[2:8] == [
        r"Data set & k\_nn & 5\% \& \textbackslash{}x \\",
        r"\midrule",
        r"{[}a{]} & \textbf{0.90} $\pm$ 0.01 & 0.80 $\pm$ 0.01 \\",
        r"b\textless{}c & -- & \textbf{$-$0.50} $\pm$ 0.01 \\",
        r"\midrule",
        r"Mean rank & \textbf{1.50} & \textbf{1.50} \\",
    ]
    assert r"\caption{In \%}" in comparison(table).to_latex(caption="In %")
