"""The only classes that a file can name. A name is part of the format; its module is not."""

from importlib import import_module

_NAMES_BY_MODULE = {
    "pyeoc.ecoc.classifier": ["ECOCClassifier"],
    "pyeoc.ecoc.decoders": ["LossDecoder", "TrainedDecoder"],
    "pyeoc.ensemble": ["Choice", "EnsembleClassifier"],
    "pyeoc.ensemble.foreign_pool": ["ForeignPool"],
    "pyeoc.fusion": [
        "BehaviorKnowledgeSpace",
        "CalibratedAverage",
        "DecisionTemplates",
        "FixedRule",
        "MajorityVote",
        "NaiveBayes",
        "PairFusion",
        "PairwiseConfusion",
        "Stacking",
        "Wernecke",
    ],
    "pyeoc.fusion.combiner": ["Combiner"],
    "pyeoc.pools": [
        "EstimatorPool",
        "FittedPool",
        "ForestPool",
        "PoolUnion",
        "RandomSubspaceKNN",
        "RandomSubspaceParzen",
        "RandomSubspaceQDC",
        "TransformedPool",
    ],
    "pyeoc.pools.members": ["Member"],
    "pyeoc.readers": ["PredictionPool", "TableClassifier", "TableEncoder"],
    "pyeoc.selection": ["ExhaustiveSelector", "GeneticSelector", "GreedySelector", "Metric"],
    "pyeoc.views": ["DiscriminantView", "NeighborhoodView", "RelevanceView", "ScaledView"],
}
MODULES = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names}


def class_named(name: str) -> type | None:
    try:
        return getattr(import_module(MODULES[name]), name, None)
    except ModuleNotFoundError:
        return None


def is_registered(kind: type) -> bool:
    own = kind.__module__.startswith("pyeoc.")
    return own and kind.__name__ in MODULES and class_named(kind.__name__) is kind
