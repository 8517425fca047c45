"""Dynamic selection: the members that classify a row are picked for that row."""

from pyeoc.dynamic.choice import Above, Best, Top
from pyeoc.dynamic.classifier import DynamicEnsembleClassifier
from pyeoc.dynamic.competence import ImbalanceWeighted, LocalAccuracy, SimilarBehavior, Streak
from pyeoc.dynamic.competence_set import CompetenceSet, Queries
from pyeoc.dynamic.explanation import Explanation
from pyeoc.dynamic.finders import Clusters, NearestProfiles, NearestRows
from pyeoc.dynamic.meta import MetaClassifier
from pyeoc.dynamic.method import METHODS, Method, get_method
from pyeoc.dynamic.parts import Choice, Competence, Part, RegionFinder
from pyeoc.dynamic.potential import Potential
from pyeoc.dynamic.region import Region

__all__ = [
    "METHODS",
    "Above",
    "Best",
    "Choice",
    "Clusters",
    "Competence",
    "CompetenceSet",
    "DynamicEnsembleClassifier",
    "Explanation",
    "ImbalanceWeighted",
    "LocalAccuracy",
    "MetaClassifier",
    "Method",
    "NearestProfiles",
    "NearestRows",
    "Part",
    "Potential",
    "Queries",
    "Region",
    "RegionFinder",
    "SimilarBehavior",
    "Streak",
    "Top",
    "get_method",
]
