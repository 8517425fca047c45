"""Applying a fitted method to a batch of queries."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyeoc.dynamic.choice import frienemy_pruning
from pyeoc.dynamic.competence_set import CompetenceSet, Floats, Mask, Queries
from pyeoc.dynamic.finders import NearestRows
from pyeoc.dynamic.method import Method
from pyeoc.dynamic.region import Region, vote_totals


@dataclass(frozen=True)
class Decision:
    """The members' weights for some rows of X. `eligible` is None if none were pruned."""

    rows: NDArray[np.intp]
    region: Region
    eligible: Mask | None
    competence: Floats
    weights: Floats

    def class_scores(self, soft: bool) -> Floats:
        region = self.region
        if soft and region.queries.outputs.kind == "probabilities":
            return np.einsum("qm,qmc->qc", self.weights, region.probabilities)
        return vote_totals(region.votes, len(region.reference.classes), self.weights)


def decide(
    method: Method, reference: CompetenceSet, queries: Queries, rows: NDArray[np.intp], prune: bool
) -> Iterator[Decision]:
    for which, region in method.regions(reference, queries):
        eligible = _eligible(region) if prune else None
        yield Decision(rows[which], region, eligible, *method.judge(region, eligible))


def _eligible(region: Region) -> Mask:
    """Pruning looks at the nearest rows in the features, wherever the method's own region lies."""
    eligible = np.empty(region.votes.shape, bool)
    for which, nearest in NearestRows()(region.reference, region.queries):
        eligible[which] = frienemy_pruning(nearest)
    return eligible
