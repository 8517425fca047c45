"""Choosing which members of a pool to keep, from their outputs alone."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from pyeoc.selection.base import WeakEnsembleWarning
from pyeoc.selection.contract import BoundObjective, Objective, Selector
from pyeoc.selection.exhaustive import ExhaustiveSelector
from pyeoc.selection.fitting import fit_selector as fit_selector
from pyeoc.selection.genetic import GeneticSelector
from pyeoc.selection.greedy import GreedySelector
from pyeoc.selection.log_odds import LogOddsSelector
from pyeoc.selection.metric import CostMatrix, Metric
from pyeoc.selection.objectives import OBJECTIVES, PAPER_OBJECTIVES, Diversity, evaluate
from pyeoc.selection.objectives import ObjectiveLike as ObjectiveLike
from pyeoc.selection.objectives import as_objective as as_objective
from pyeoc.selection.objectives import objective_name as objective_name

if TYPE_CHECKING:
    from pyeoc.study import Contender, Verdict, verdict

__all__ = [
    "OBJECTIVES",
    "PAPER_OBJECTIVES",
    "BoundObjective",
    "Contender",
    "CostMatrix",
    "Diversity",
    "ExhaustiveSelector",
    "GeneticSelector",
    "GreedySelector",
    "LogOddsSelector",
    "Metric",
    "Objective",
    "Selector",
    "Verdict",
    "WeakEnsembleWarning",
    "evaluate",
    "verdict",
]


def __getattr__(name: str) -> Any:
    # A verdict is a small study, and studies are built on this package.
    if name in ("Contender", "Verdict", "verdict"):
        return getattr(import_module("pyeoc.study"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
