"""What the pools for tables make of the encoded table, before their trees or layers."""

import numpy as np

from pyeoc.export.graph import Graph, Tensor
from pyeoc.pools.tabular.basis import LINE_HEIGHT, RAMP_HEIGHT, Basis
from pyeoc.pools.tabular.ratios import Ratios
from pyeoc.pools.tabular.scaling import Scaling
from pyeoc.pools.tabular.target_means import TargetMeans


def ratios(graph: Graph, fitted: Ratios, x: Tensor) -> Tensor:
    above, below = graph.columns(x, fitted.numerators), graph.columns(x, fitted.denominators)
    return graph.finite_or_gap(graph.op("Div", above, below))


def target_means(graph: Graph, fitted: TargetMeans, x: Tensor) -> Tensor:
    keys = graph.op("Mul", graph.columns(x, fitted.first), fitted.strides)
    keys = graph.op("Add", graph.op("Add", keys, fitted.offsets), graph.columns(x, fitted.second))
    n_keys = len(fitted.keys)
    # The key -1 stands for an unseen level, and finds the last row of values.
    known = np.append(fitted.keys, -1).astype(np.int64)
    rows = graph.look_up(
        graph.cast(graph.fill_gaps(keys, -1), np.int64), known, np.arange(n_keys + 1), n_keys
    )
    shares = graph.op("Gather", fitted.values[:, :-1], rows)
    parts = [graph.reshape(shares, len(fitted.first) * len(fitted.classes))]
    if len(fitted.counted):
        parts.append(graph.op("Gather", fitted.values[:, -1], graph.columns(rows, fitted.counted)))
    return graph.cast(graph.concat(parts), np.float64)


def basis(graph: Graph, fitted: Basis, x: Tensor) -> Tensor:
    """The inputs of the logistic and network members, in float32 as they are in Python."""
    parts = []
    if len(fitted.scaling.numbers):
        numbers = _scaled_numbers(graph, fitted.scaling, x)
        parts.append(graph.op("Mul", numbers, np.float32(LINE_HEIGHT)))
    if len(fitted.ramp_sources):
        ramps = graph.op("Sub", graph.columns(numbers, fitted.ramp_sources), fitted.ramp_starts)
        ramps = graph.op("Mul", ramps, fitted.ramp_slopes)
        parts.append(graph.op("Clip", ramps, np.float32(0), np.float32(RAMP_HEIGHT)))
    if len(fitted.indicator_sources):
        codes = graph.columns(_codes(graph, fitted.scaling, x), fitted.indicator_sources)
        parts.append(graph.cast(graph.op("Equal", codes, fitted.indicator_levels), np.float32))
    return graph.concat(parts)


def _codes(graph: Graph, scaling: Scaling, x: Tensor) -> Tensor:
    parts = []
    if len(scaling.categories):
        parts.append(graph.fill_gaps(graph.columns(x, scaling.categories), -1))
    if len(scaling.gapped):
        parts.append(graph.op("IsNaN", graph.columns(x, scaling.gapped)))
    return graph.concat([graph.cast(part, np.float32) for part in parts])


def _scaled_numbers(graph: Graph, scaling: Scaling, x: Tensor) -> Tensor:
    """Linear interpolation, after a binary search among each column's knots."""
    numbers = graph.fill_gaps(graph.columns(x, scaling.numbers), scaling.medians)
    numbers = graph.op("Min", graph.op("Max", numbers, scaling.knots[:, 0]), scaling.knots[:, -1])
    n_knots = scaling.knots.shape[1]
    n_steps = n_knots.bit_length()
    padding = ((0, 2**n_steps - n_knots), (0, 0))
    knots = graph.constant(np.pad(scaling.knots.T, padding, constant_values=np.inf))
    values = graph.constant(np.pad(scaling.values.T, padding, mode="edge"))
    places = graph.cast(graph.op("Mul", numbers, 0.0), np.int32)
    for step in 2 ** np.arange(n_steps, dtype=np.int32)[::-1]:
        further = graph.op("GatherElements", knots, graph.op("Add", places, step))
        is_passed = graph.cast(graph.op("LessOrEqual", further, numbers), np.int32)
        places = graph.op("Add", places, graph.op("Mul", is_passed, step))
    ends = places, graph.op("Add", places, np.int32(1))
    start, end = (graph.op("GatherElements", knots, at) for at in ends)
    low, high = (graph.op("GatherElements", values, at) for at in ends)
    fraction = graph.op("Div", graph.op("Sub", numbers, start), graph.op("Sub", end, start))
    rise = graph.op("Mul", fraction, graph.op("Sub", high, low))
    return graph.cast(graph.op("Add", low, rise), np.float32)
