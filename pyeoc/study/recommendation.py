"""Which ensemble and rule to use, decided on the holdout rows and then tested."""

from collections.abc import Mapping
from dataclasses import dataclass
from math import sqrt
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._intervals import wilson_interval
from pyeoc.selection.held_out import compare_hits
from pyeoc.study.parts import Parts
from pyeoc.study.replications import Ensembles, right_answers

Right = NDArray[np.bool_]

# The best of many candidates leads by chance, so it must lead by this many standard errors.
_CLEAR_LEAD = 2.0


@dataclass(frozen=True)
class Choice:
    """An ensemble with its rule, and how it did on the test rows.

    `members` are positions in the pool, with their `weights`. `interval` is the accuracy's 95%
    Wilson interval. `gain` is over the whole pool with the study's first rule, with its 95%
    interval and the `p_value` of McNemar's exact test.
    """

    objective: str
    rule: str
    replication: int
    members: list[int]
    weights: list[float]
    accuracy: float
    interval: tuple[float, float]
    gain: float
    gain_interval: tuple[float, float]
    p_value: float


def recommend(
    runs: pd.DataFrame, ensembles: Ensembles, rules: Mapping[str, Any], parts: Parts
) -> tuple[Choice, Choice]:
    """The ensemble to use, and the smallest that comes within one standard error of it."""

    def answers(run: Any) -> list[Right]:
        weights = ensembles[run.objective, run.replication].weights
        scored = [parts.holdout, parts.test]
        return right_answers([rules[run.rule]], parts.validation, scored, weights)[0]

    candidates = _candidates(runs.drop(columns="accuracy"))
    plain = candidates.iloc[0]
    best = candidates.sort_values(["mean", "n_members"], ascending=[False, True]).iloc[0]
    plain_on_holdout, plain_on_test = answers(plain)
    leads = answers(best)[0].astype(float) - plain_on_holdout
    lead_error = leads.std() / sqrt(len(leads))
    chosen = best if best["mean"] - plain["mean"] > _CLEAR_LEAD * lead_error else plain

    slack = sqrt(chosen["mean"] * (1 - chosen["mean"]) / len(plain_on_holdout))
    near = candidates[candidates["mean"] >= chosen["mean"] - slack]
    smallest = near.sort_values(["n_members", "mean"], ascending=[True, False]).iloc[0]
    first, second = (
        _measured(run, ensembles, answers(run)[1], plain_on_test) for run in (chosen, smallest)
    )
    return first, second


def _candidates(runs: pd.DataFrame) -> pd.DataFrame:
    """For each objective and rule, the mean holdout accuracy and the replication that was best."""
    cells = runs.groupby(["objective", "rule"], sort=False)["holdout_accuracy"]
    return runs.loc[cells.idxmax()].assign(mean=cells.mean().round(12).to_numpy())


def _measured(run: Any, ensembles: Ensembles, right: Right, plain_right: Right) -> Choice:
    weights = ensembles[run.objective, run.replication].weights
    against = compare_hits("", 0, plain_right, right, 0.95)
    return Choice(
        objective=run.objective,
        rule=run.rule,
        replication=int(run.replication),
        members=np.flatnonzero(weights).tolist(),
        weights=weights[weights > 0].tolist(),
        accuracy=float(right.mean()),
        interval=wilson_interval(int(right.sum()), len(right)),
        gain=against.gain,
        gain_interval=against.gain_interval,
        p_value=against.p_value,
    )
