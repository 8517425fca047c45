"""Choosing which members of a pool to keep, from their outputs alone."""

from pyeoc.selection.base import BaseSelector, WeakEnsembleWarning, fit_selector
from pyeoc.selection.contract import BoundObjective, Objective, Selector
from pyeoc.selection.exhaustive import ExhaustiveSelector
from pyeoc.selection.genetic import GeneticSelector
from pyeoc.selection.greedy import GreedySelector
from pyeoc.selection.held_out import Contender, Verdict, verdict
from pyeoc.selection.metric import CostMatrix, Metric
from pyeoc.selection.objectives import (
    OBJECTIVES,
    PAPER_OBJECTIVES,
    Diversity,
    ObjectiveLike,
    as_objective,
    evaluate,
    objective_name,
    objective_value,
)

__all__ = [
    "OBJECTIVES",
    "PAPER_OBJECTIVES",
    "BaseSelector",
    "BoundObjective",
    "Contender",
    "CostMatrix",
    "Diversity",
    "ExhaustiveSelector",
    "GeneticSelector",
    "GreedySelector",
    "Metric",
    "Objective",
    "ObjectiveLike",
    "Selector",
    "Verdict",
    "WeakEnsembleWarning",
    "as_objective",
    "evaluate",
    "fit_selector",
    "objective_name",
    "objective_value",
    "verdict",
]
