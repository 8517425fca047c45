"""Rules that turn members' outputs into one decision."""

from pyeoc.fusion.base import FusionRule
from pyeoc.fusion.behavior import BehaviorKnowledgeSpace, Wernecke
from pyeoc.fusion.calibrated import CalibratedAverage
from pyeoc.fusion.contract import Rule, capability, fit_rule
from pyeoc.fusion.fixed import FixedRule
from pyeoc.fusion.log_odds import LogOddsAverage
from pyeoc.fusion.majority import MajorityVote
from pyeoc.fusion.naive_bayes import NaiveBayes
from pyeoc.fusion.pair_fusion import PairFusion
from pyeoc.fusion.pairwise import PairwiseConfusion
from pyeoc.fusion.rank_blend import RankAverage
from pyeoc.fusion.stacking import Stacking
from pyeoc.fusion.summaries import ClassSums, Reduction
from pyeoc.fusion.templates import DecisionTemplates

__all__ = [
    "BehaviorKnowledgeSpace",
    "CalibratedAverage",
    "ClassSums",
    "DecisionTemplates",
    "FixedRule",
    "FusionRule",
    "LogOddsAverage",
    "MajorityVote",
    "NaiveBayes",
    "PairFusion",
    "PairwiseConfusion",
    "RankAverage",
    "Reduction",
    "Rule",
    "Stacking",
    "Wernecke",
    "capability",
    "fit_rule",
]
