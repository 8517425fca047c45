"""Ratios of related numbers, which trees cannot form by themselves."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np

from pyeoc._saved import saved_as
from pyeoc._types import Floats, Positions

_MAX_ROWS = 1000
_MAX_COLUMNS = 500
_MIN_DISTINCT_VALUES = 6


@dataclass(frozen=True, eq=False)
class Ratios:
    """`numerators` over `denominators`, both column positions. What is not finite becomes a gap."""

    _saved: ClassVar[dict[str, str]] = saved_as()

    numerators: Positions
    denominators: Positions

    @classmethod
    def fit(cls, X: Floats, n_levels: Positions, count: int) -> Self:
        """The pairs whose ranks correlate most: their ratio is what neither says alone."""
        numbers = np.flatnonzero(n_levels == 0)[: _MAX_COLUMNS if count else 0]
        sample = X[:: 1 + len(X) // _MAX_ROWS].T[numbers]
        ordered = np.sort(sample, axis=1)
        varied = (ordered[:, 1:] > ordered[:, :-1]).sum(axis=1) >= _MIN_DISTINCT_VALUES - 1
        ranks = np.zeros((varied.sum(), sample.shape[1]))
        for row, values, order in zip(ranks, sample[varied], ordered[varied], strict=True):
            known = values == values
            doubled = order.searchsorted(values[known]) + order.searchsorted(values[known], "right")
            row[known] = (doubled - doubled.mean()) / doubled.std()
        pairs = np.triu_indices(len(ranks), 1)
        strengths = np.abs(ranks @ ranks.T)[pairs].round(6)
        best = np.argsort(-strengths, kind="stable")[:count]
        return cls(numbers[varied][pairs[0][best]], numbers[varied][pairs[1][best]])

    def transform(self, X: Floats) -> Floats:
        with np.errstate(all="ignore"):
            ratios = X.take(self.numerators, axis=1) / X.take(self.denominators, axis=1)
        ratios[np.isinf(ratios)] = np.nan
        return ratios
