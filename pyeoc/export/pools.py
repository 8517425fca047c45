"""Pools as graphs. Each gives a tensor of shape (samples, classes) for each of its members."""

from collections.abc import Callable
from typing import Any

import numpy as np

from pyeoc.ensemble.family_pool import FamilyPool
from pyeoc.export import features
from pyeoc.export.columns import encoded_table
from pyeoc.export.graph import Graph, Tensor
from pyeoc.export.trees import raw_scores
from pyeoc.pools import BoostingPool, LogisticPool, NetworkPool, Pool, PoolUnion


def member_probabilities(graph: Graph, pool: Pool) -> list[Tensor]:
    """Declares the inputs, and returns the members' probabilities in their order."""
    if type(pool) is PoolUnion:
        found = {
            int(position): member
            for part, positions in zip(pool.parts_, pool.positions_, strict=True)
            for position, member in zip(positions, member_probabilities(graph, part), strict=True)
        }
        return [found[position] for position in range(len(found))]
    parts = pool.parts_ if type(pool) is FamilyPool else [pool]
    are_known = np.repeat(
        [type(part) in _POOLS for part in parts], [len(part.member_names_) for part in parts]
    )
    if not are_known.all():
        raise ValueError(
            f"its member {pool.member_names_[are_known.argmin()]!r} is not a booster, a logistic "
            "model or a network of pyeoc. Fit the default pool with compact=True, which has only "
            "those, or pass a forest or a booster through pyeoc.shrink."
        )
    table = encoded_table(graph, pool.encoder_)
    members = []
    for part in parts:
        x = table if part.columns_ is None else graph.columns(table, part.columns_)
        members += _POOLS[type(part)](graph, part, x)
    return members


def _boosting(graph: Graph, pool: BoostingPool, x: Tensor) -> list[Tensor]:
    blocks = [x]
    if len(pool.ratios_.numerators):
        blocks.append(features.ratios(graph, pool.ratios_, x))
    if pool.target_means_.width:
        blocks.append(features.target_means(graph, pool.target_means_, x))
    scores = raw_scores(graph, pool.trees_, graph.concat(blocks))
    return [graph.softmax(scores, pool.trees_.n_outputs)]


def _logistic(graph: Graph, pool: LogisticPool, x: Tensor) -> list[Tensor]:
    inputs = features.basis(graph, pool.basis_, x)
    members = []
    for member, intercepts in enumerate(pool.intercepts_):
        scores = graph.cast(graph.op("MatMul", inputs, pool.coefficients_[:, member]), np.float64)
        members.append(graph.op("Softmax", graph.op("Add", scores, intercepts.astype(np.float64))))
    return members


def _network(graph: Graph, pool: NetworkPool, x: Tensor) -> list[Tensor]:
    inputs = features.basis(graph, pool.basis_, x)
    scores = []
    for *hidden, last in pool.networks_:
        activations = inputs
        for weights, biases in hidden:
            activations = graph.op("Relu", graph.op("Gemm", activations, weights, biases))
        scores.append(graph.cast(graph.op("Gemm", activations, *last), np.float64))
    return [graph.op("Softmax", graph.mean(scores))]


_POOLS: dict[type, Callable[[Graph, Any, Tensor], list[Tensor]]] = {
    BoostingPool: _boosting,
    LogisticPool: _logistic,
    NetworkPool: _network,
}
