"""Applying a fitted method to a batch of queries."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pyeoc._types import Floats, Mask
from pyeoc.dynamic.choice import frienemy_pruning
from pyeoc.dynamic.competence_set import CompetenceSet, Queries
from pyeoc.dynamic.finders import NearestRows
from pyeoc.dynamic.method import Method
from pyeoc.dynamic.region import Region, vote_totals


@dataclass(frozen=True)
class Decision:
    """The outcome for the queries at `rows`. Members that were not pruned are `eligible`."""

    rows: slice | NDArray[np.intp]
    region: Region
    eligible: Mask
    competence: Floats
    weights: Floats
    scores: Floats


@dataclass(frozen=True)
class Voter:
    method: Method
    reference: CompetenceSet
    soft: bool
    prune: bool

    def decide(self, queries: Queries) -> Iterator[Decision]:
        for rows, region in self.method.region_(self.reference, queries):
            eligible = self._eligible(region)
            competence, weights = self.method.judge(region, eligible)
            if self._averages(queries):
                scores = np.einsum("qm,qmc->qc", weights, region.probabilities)
            else:
                scores = vote_totals(region.votes, len(self.reference.classes), weights)
            yield Decision(rows, region, eligible, competence, weights, scores)

    def scores(self, queries: Queries) -> Floats:
        """Each class's total. Where the votes are unanimous, no choice of members would matter."""
        votes = queries.outputs.votes
        disputed = np.flatnonzero(self._averages(queries) | (votes != votes[:, :1]).any(axis=1))
        scores = vote_totals(votes[:, :1], len(self.reference.classes)).astype(np.float64)
        if len(disputed):
            for each in self.decide(queries.take(disputed)):
                scores[disputed[each.rows]] = each.scores
        return scores

    def _averages(self, queries: Queries) -> bool:
        return self.soft and queries.outputs.kind == "probabilities"

    def _eligible(self, region: Region) -> Mask:
        """Pruning reads the nearest rows in the features, wherever the method's region lies."""
        if not self.prune:
            return np.ones((1, region.votes.shape[1]), bool)
        eligible = np.empty(region.votes.shape, bool)
        for which, nearest in NearestRows()(self.reference, region.queries):
            eligible[which] = frienemy_pruning(nearest)
        return eligible
