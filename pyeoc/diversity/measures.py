"""The built-in measures, and what every measure offers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Protocol

import numpy as np

from pyeoc import _core
from pyeoc._types import Floats
from pyeoc.outputs import LabelledOutputs


class DiversityMeasure(Protocol):
    """A measure, as the public functions and the objectives use it."""

    def pairwise(self, rows: LabelledOutputs) -> Floats: ...

    def score(self, rows: LabelledOutputs) -> float: ...

    def compound(self, rows: LabelledOutputs) -> float: ...

    def compile(self, rows: LabelledOutputs, compound: bool) -> _core.Objective:
        """The measure, or its compound function, as the core searches it."""


@dataclass(frozen=True)
class CoreMeasure:
    """One of Kuncheva and Whitaker's measures, which the core computes from bits."""

    name: str

    def pairwise(self, rows: LabelledOutputs) -> Floats:
        return _core.pairwise_diversity(rows.outputs.votes, rows.truth, self.name)

    def score(self, rows: LabelledOutputs) -> float:
        return _core.ensemble_diversity(rows.outputs.votes, rows.truth, self.name)

    def compound(self, rows: LabelledOutputs) -> float:
        return _core.compound_diversity(rows.outputs.votes, rows.truth, self.name)

    def compile(self, rows: LabelledOutputs, compound: bool) -> _core.Objective:
        name = f"compound_{self.name}" if compound else self.name
        return _core.Objective(name, rows.outputs.votes, rows.truth)


class PairMeasure(ABC):
    """A measure of two members. An ensemble's value is the mean over its pairs."""

    @abstractmethod
    def pairwise(self, rows: LabelledOutputs) -> Floats: ...

    @abstractmethod
    def is_higher_more_diverse(self) -> bool: ...

    @abstractmethod
    def value_range(self) -> tuple[float, float]:
        """The lowest and highest value, which become similarities of 0 and 1."""

    def score(self, rows: LabelledOutputs) -> float:
        mean = _objective(self._symmetric(rows), rows)
        return mean.value(np.ones(rows.outputs.n_members))

    def compound(self, rows: LabelledOutputs) -> float:
        return self._compound(rows).value(np.ones(rows.outputs.n_members))

    def compile(self, rows: LabelledOutputs, compound: bool) -> _core.Objective:
        if compound:
            return self._compound(rows)
        return _objective(self._symmetric(rows), rows, maximized=self.is_higher_more_diverse())

    def _symmetric(self, rows: LabelledOutputs) -> Floats:
        values = self.pairwise(rows)
        np.fill_diagonal(values, np.nan)
        return (values + values.T) / 2

    def _compound(self, rows: LabelledOutputs) -> _core.Objective:
        values, (low, high) = self._symmetric(rows), self.value_range()
        scaled = (values - low) / (high - low)
        if (outside := np.abs(scaled - 0.5) > 0.5 + 1e-9).any():
            raise ValueError(
                f"A compound function needs the measure's range, and {values[outside][0]:g} is "
                f"not between {low:g} and {high:g}. Pass Measure(function, bounds=(low, high))."
            )
        similarities = 1 - scaled if self.is_higher_more_diverse() else scaled
        return _objective(similarities, rows, compound=True)


class Kappa(PairMeasure):
    """Cohen's kappa of two members' labels, as in Margineantu and Dietterich's diagrams."""

    def pairwise(self, rows: LabelledOutputs) -> Floats:
        return _core.pairwise_kappa(rows.outputs.votes, rows.truth)

    def score(self, rows: LabelledOutputs) -> float:
        return _core.mean_kappa(rows.outputs.votes, rows.truth)

    def is_higher_more_diverse(self) -> bool:
        return False

    def value_range(self) -> tuple[float, float]:
        return -1, 1


def require_pairs(rows: LabelledOutputs) -> None:
    if rows.outputs.n_members < 2:
        raise ValueError(f"Diversity needs at least 2 members; got {rows.outputs.n_members}.")


def _objective(
    values: Floats, rows: LabelledOutputs, compound: bool = False, maximized: bool = False
) -> _core.Objective:
    return _core.Objective.from_pairs(values, rows.outputs.votes, rows.truth, compound, maximized)


NAMED_MEASURES: dict[str, DiversityMeasure] = {
    **{name: CoreMeasure(name) for name in _core.MEASURES},
    "kappa": Kappa(),
}
MEASURES: tuple[str, ...] = tuple(NAMED_MEASURES)
