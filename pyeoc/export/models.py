"""Whole models as graphs: from the user's columns to probabilities, and to the scores of which
the highest gives the predicted class.

A graph repeats the prediction code of one class, from its public attributes. So models, pools and
rules are looked up by their exact class: a subclass may predict in its own way.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from pyeoc.ensemble import EnsembleClassifier
from pyeoc.export.columns import encoded_table
from pyeoc.export.graph import Graph, Tensor
from pyeoc.export.pools import member_probabilities
from pyeoc.export.rules import fused
from pyeoc.export.trees import raw_scores
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.shrinking import ShrunkClassifier


def _shrunk(graph: Graph, model: ShrunkClassifier) -> tuple[Tensor, Tensor]:
    x = None
    for step in model.transformers_:
        if type(step) is not ColumnEncoder:
            raise ValueError(
                f"its step {type(step).__name__} could not be folded into the trees, as "
                "scikit-learn's encoders, imputers and scalers can. Compute those features before "
                "the Pipeline, and shrink a model that was fitted on them."
            )
        x = encoded_table(graph, step, x)
    x = encoded_table(graph, model.encoder_, x)
    probabilities = graph.softmax(raw_scores(graph, model.trees_, x), model.trees_.n_outputs)
    return probabilities, probabilities


def _ensemble(graph: Graph, model: EnsembleClassifier) -> tuple[Tensor, Tensor]:
    members = member_probabilities(graph, model.pool_)
    # A class whose rows all had no weight is unknown to the pool, and gets probability 0.
    placing = model.pool_.classes_[:, None] == model.classes_
    if not np.array_equal(placing, np.eye(len(model.classes_))):
        members = [graph.op("MatMul", member, placing.astype(np.float64)) for member in members]
    probabilities = fused(graph, model.fusion_, members)
    if model.class_weight_ is not None:
        probabilities = graph.normalized(graph.op("Mul", probabilities, model.class_weight_))
    if model.thresholds_ is None:
        return probabilities, probabilities
    return probabilities, graph.op("Div", probabilities, model.thresholds_)


MODELS: dict[type, Callable[[Graph, Any], tuple[Tensor, Tensor]]] = {
    EnsembleClassifier: _ensemble,
    ShrunkClassifier: _shrunk,
}
