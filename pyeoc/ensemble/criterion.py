"""The score that a fit optimises, bound to the rows on which it compares answers."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pyeoc._context import FitContext
from pyeoc._scores import Score, confusion_matrix, get_score
from pyeoc._types import Floats, Integers
from pyeoc.ensemble.thresholds import decide, tune_thresholds
from pyeoc.outputs import LabelledOutputs
from pyeoc.selection.recognition import find_formula
from pyeoc.splitting import sample_rows

_MAX_VALUES = 4_000_000
_MIN_ROWS, _MAX_ROWS = 2000, 40_000


@dataclass(frozen=True)
class Criterion:
    """A score, and as many rows of some weight as a comparison needs.

    Attributes
    ----------
    score : the score as the user gave it, for the figures that are reported.
    quick_score : the same, or a formula for it. Tuning thresholds calls it thousands of times.
    rows : the sample, with weights that undo its bias.
    positions : where the sample's rows are among all the rows.
    """

    score: Score
    quick_score: Score
    rows: LabelledOutputs
    positions: NDArray[np.intp]
    context: FitContext

    @classmethod
    def on(cls, rows: LabelledOutputs, scoring: Any, context: FitContext) -> Self:
        affordable = _MAX_VALUES // (rows.outputs.n_members * rows.outputs.n_classes)
        size = int(np.clip(affordable, _MIN_ROWS, _MAX_ROWS))
        rng = np.random.RandomState(0)
        positions, weights = sample_rows(rows.target, size, rng, rows.weights, rows.groups)
        if positions is None and weights is not None:
            positions, weights = np.flatnonzero(weights), weights[weights > 0]
        sample = rows if positions is None else replace(rows.take(positions), weights=weights)
        positions = np.arange(len(rows.target)) if positions is None else positions
        score = get_score(scoring, rows.outputs.classes)
        return cls(score, _quickened(score, scoring, sample), sample, positions, context)

    def thresholds(self, target: Integers, proba: Floats, weights: Floats | None) -> Floats | None:
        """As good as the time allows."""
        thorough = not self.context.expired
        return tune_thresholds(self.quick_score, target, proba, weights, thorough=thorough)

    def rough_thresholds(self, proba: Floats) -> Floats | None:
        """From one search on the sample, which is enough to rank members and candidates."""
        target, weights = self.rows.target, self.rows.weights
        return tune_thresholds(self.quick_score, target, proba, weights, thorough=False)

    def labels(self, proba: Floats) -> NDArray[np.intp]:
        """The sample's classes by those thresholds."""
        return decide(proba, self.rough_thresholds(proba))


def _quickened(score: Score, scoring: Any, rows: LabelledOutputs) -> Score:
    if score.needs_probabilities or score.from_confusion is not None:
        return score
    formula = find_formula(getattr(scoring, "function", scoring), score, rows)
    if formula is None:
        return score

    def function(target: Integers, predicted: Integers, weights: Floats | None) -> float:
        confusion = confusion_matrix(target, predicted, weights, rows.outputs.n_classes)
        return float(formula(confusion[None])[0])

    return replace(score, function=function)
