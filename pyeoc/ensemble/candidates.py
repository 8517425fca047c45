"""The selectors and rules that "auto" may choose from."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from pyeoc.fusion import (
    CalibratedAverage,
    FixedRule,
    LogOddsAverage,
    PairwiseConfusion,
    RankAverage,
    Rule,
    Stacking,
)
from pyeoc.outputs import Outputs
from pyeoc.selection import GreedySelector, Selector
from pyeoc.selection.log_odds import LogOddsSelector

_MAX_STACKED_FEATURES = 1000
_MAX_PAIRED_MEMBERS = 300


@dataclass(frozen=True)
class Named:
    """A stage, and what to call it in a report."""

    name: str
    stage: Any

    @classmethod
    def given(cls, stage: Selector | Rule | None) -> "Named":
        return cls("all members" if stage is None else type(stage).__name__, stage)


@dataclass(frozen=True)
class Candidate:
    selector: Named
    fusion: Named

    @property
    def name(self) -> str:
        return f"{self.selector.name} + {self.fusion.name}"


def family_candidates(outputs: Outputs, scoring: Any, seed: int) -> list[Candidate]:
    """For the default pool, whose members are few and calibrated."""
    if scoring == "log_loss":
        return [_log_odds()]
    return [_log_odds(), Candidate(_greedy(scoring, seed), Named.given(CalibratedAverage()))]


def blend_candidates(outputs: Outputs, scoring: Any, seed: int) -> list[Candidate]:
    """For members that are known only by their outputs. The first stands unless it is beaten."""
    sample = outputs.probabilities[:1000]
    only_votes = bool(((sample == 0) | (sample == 1)).all())
    # The log loss of a few votes is ruled by the rows on which they are all wrong.
    greedy = _greedy("brier" if only_votes and scoring == "log_loss" else scoring, seed)
    everyone, average = Named.given(None), Named("average", FixedRule("sum"))
    candidates = [
        _log_odds(),
        Candidate(greedy, Named.given(CalibratedAverage())),
        Candidate(everyone, average),
        Candidate(Named("best member", GreedySelector(scoring, n_rounds=1)), average),
    ]
    if outputs.n_classes == 2 and not only_votes:
        candidates.append(Candidate(greedy, Named.given(RankAverage())))
    if np.prod(sample.shape[1:]) <= _MAX_STACKED_FEATURES:
        candidates.append(Candidate(everyone, Named.given(Stacking())))
    if only_votes and outputs.n_members <= _MAX_PAIRED_MEMBERS:
        candidates.append(Candidate(everyone, Named.given(PairwiseConfusion("sum"))))
    return candidates


def _log_odds() -> Candidate:
    return Candidate(Named.given(LogOddsSelector()), Named.given(LogOddsAverage()))


def _greedy(objective: Any, seed: int) -> Named:
    return Named.given(
        GreedySelector(objective, n_rounds=20, n_bags=4, bag_fraction=0.75, random_state=seed)
    )
