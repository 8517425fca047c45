"""Several estimators over many data sets, with the tests and figures that a paper needs."""

from pyeoc.comparison.result import Comparison
from pyeoc.comparison.runner import compare

__all__ = ["Comparison", "compare"]
