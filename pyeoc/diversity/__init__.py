"""How differently an ensemble's members err.

The built-in measures are the ten of Kuncheva and Whitaker (2003), and Cohen's kappa. A function of
your own works wherever their names do; see `Measure`.
"""

from pyeoc.diversity.functions import compound, oracle, pairwise, score, summary
from pyeoc.diversity.measures import MEASURES
from pyeoc.diversity.user_measure import Measure

__all__ = ["MEASURES", "Measure", "compound", "oracle", "pairwise", "score", "summary"]
