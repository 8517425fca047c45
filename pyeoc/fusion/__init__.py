"""Rules that turn members' outputs into one decision."""

from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.fixed import FixedRule
from pyeoc.fusion.majority import MajorityVote
from pyeoc.fusion.naive_bayes import NaiveBayes
from pyeoc.fusion.pairwise import PairwiseConfusion
from pyeoc.fusion.stacking import Stacking

__all__ = [
    "FixedRule",
    "FusionRule",
    "MajorityVote",
    "NaiveBayes",
    "PairwiseConfusion",
    "Stacking",
]
