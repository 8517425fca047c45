"""Error-correcting output codes: make one, measure it, and classify with it."""

from typing import TYPE_CHECKING

from pyeoc._lazy import lazy_attributes
from pyeoc.ecoc.checks import check_code
from pyeoc.ecoc.measures import (
    CodeMeasures,
    SimulatedAccuracy,
    measure_code,
    row_distances,
    simulate_accuracy,
)
from pyeoc.ecoc.random_codes import random_code, sparse_random_code
from pyeoc.ecoc.search import EvolvedCode, design_code, evolve_code
from pyeoc.ecoc.standard import (
    all_pairs_code,
    exhaustive_code,
    one_per_class_code,
    one_vs_one_code,
    ordinal_code,
)

if TYPE_CHECKING:
    from pyeoc.ecoc.classifier import ECOCClassifier

__all__ = [
    "CodeMeasures",
    "ECOCClassifier",
    "EvolvedCode",
    "SimulatedAccuracy",
    "all_pairs_code",
    "check_code",
    "design_code",
    "evolve_code",
    "exhaustive_code",
    "measure_code",
    "one_per_class_code",
    "one_vs_one_code",
    "ordinal_code",
    "random_code",
    "row_distances",
    "simulate_accuracy",
    "sparse_random_code",
]

# Only the classifier needs scikit-learn, which is slow to import.
__getattr__ = lazy_attributes(__name__, {"ECOCClassifier": "classifier"})
