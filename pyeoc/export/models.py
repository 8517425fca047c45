"""Whole models as graphs: from the user's columns to classes and probabilities."""

from collections.abc import Callable
from typing import Any, NamedTuple

from pyeoc.export.columns import encoded_table
from pyeoc.export.graph import Graph, Tensor
from pyeoc.export.trees import raw_scores
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.shrinking import ShrunkClassifier


class Decision(NamedTuple):
    """The class with the highest of `scores` is predicted."""

    probabilities: Tensor
    scores: Tensor


def _shrunk(graph: Graph, model: ShrunkClassifier) -> Decision:
    match model.transformers_:
        case []:
            x = encoded_table(graph, model.encoder_)
        case [ColumnEncoder() as first] if not model.encoder_.encodings_:
            x = encoded_table(graph, first)
        case steps:
            raise ValueError(
                f"its step {type(steps[-1]).__name__} is not made of encoders, imputers and "
                "scalers alone, so it is not part of the trees. Compute those features before the "
                "Pipeline, and shrink a model that was fitted on them."
            )
    probabilities = graph.softmax(raw_scores(graph, model.trees_, x), model.trees_.n_outputs)
    return Decision(probabilities, probabilities)


MODELS: dict[type, Callable[[Graph, Any], Decision]] = {ShrunkClassifier: _shrunk}
