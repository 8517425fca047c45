"""What only files in format 1 need. Each class's `_upgrade` does the rest.

Format 1 held each object's whole `__dict__`, and left pyeoc's own objects to skops wherever they
stood inside another library's, such as a Pipeline.
"""

import json
from functools import cache
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from pyeoc.persistence.stand_ins import StandIn

CLASS_NAMES = frozenset(
    {
        *("BehaviorKnowledgeSpace", "CalibratedAverage", "Choice", "Combiner"),
        *("DecisionTemplates", "DiscriminantView", "ECOCClassifier", "EnsembleClassifier"),
        *("EstimatorPool", "ExhaustiveSelector", "FittedPool", "FixedRule", "ForeignPool"),
        *("ForestPool", "GeneticSelector", "GreedySelector", "LossDecoder", "MajorityVote"),
        *("Member", "Metric", "NaiveBayes", "NeighborhoodView", "PairFusion"),
        *("PairwiseConfusion", "PoolUnion", "PredictionPool", "RandomSubspaceKNN"),
        *("RandomSubspaceParzen", "RandomSubspaceQDC", "RelevanceView", "ScaledView"),
        *("Stacking", "TableClassifier", "TableEncoder", "TrainedDecoder", "TransformedPool"),
        "Wernecke",
    }
)
STAND_IN_TYPES = [f"{__name__}.{name}" for name in CLASS_NAMES]

_SCHEMA = "schema.json"


def with_stand_ins(content: bytes) -> bytes:
    """The skops file with each of pyeoc's classes replaced by a stand-in of the same name."""

    def redirect(node: dict[str, Any]) -> dict[str, Any]:
        is_own = str(node.get("__module__")).startswith("pyeoc.")
        if is_own and node.get("__loader__") == "ObjectNode" and node["__class__"] in CLASS_NAMES:
            node["__module__"] = __name__
        return node

    rewritten = BytesIO()
    with ZipFile(BytesIO(content)) as source, ZipFile(rewritten, "w") as target:
        for name in source.namelist():
            entry = source.read(name)
            is_schema = name == _SCHEMA
            target.writestr(
                name, json.dumps(json.loads(entry, object_hook=redirect)) if is_schema else entry
            )
    return rewritten.getvalue()


@cache
def __getattr__(name: str) -> type:
    if name not in CLASS_NAMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return type(name, (StandIn,), {})
