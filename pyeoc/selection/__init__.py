"""Choosing which members of a pool to keep, from their outputs alone."""

from pyeoc.selection.base import WeakEnsembleWarning
from pyeoc.selection.exhaustive import ExhaustiveSelector
from pyeoc.selection.genetic import GeneticSelector
from pyeoc.selection.greedy import GreedySelector
from pyeoc.selection.held_out import Contender, Verdict, verdict
from pyeoc.selection.metric import Metric
from pyeoc.selection.objectives import OBJECTIVES, PAPER_OBJECTIVES, evaluate

__all__ = [
    "OBJECTIVES",
    "PAPER_OBJECTIVES",
    "Contender",
    "ExhaustiveSelector",
    "GeneticSelector",
    "GreedySelector",
    "Metric",
    "Verdict",
    "WeakEnsembleWarning",
    "evaluate",
    "verdict",
]
