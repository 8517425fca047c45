"""Ensembles of classifiers: build a pool, measure its diversity, prune it and fuse it."""

from importlib.util import find_spec
from pkgutil import extend_path
from typing import TYPE_CHECKING

from pyeoc._lazy import lazy_attributes

# In a checkout this folder hides the installed package, which holds the compiled core.
if find_spec("pyeoc._core") is None:
    __path__ = extend_path(__path__, __name__)
    if find_spec("pyeoc._core") is None:
        raise ImportError(
            "pyeoc's compiled core is not built. Run `pip install .` in the checkout."
        )

if TYPE_CHECKING:
    from pyeoc import (
        comparison,
        diversity,
        dynamic,
        ecoc,
        export,
        fusion,
        neighbors,
        plots,
        pools,
        preprocessing,
        readers,
        selection,
        shrinking,
        splitting,
        study,
        trees,
        views,
    )
    from pyeoc.comparison import compare
    from pyeoc.dynamic import DynamicEnsembleClassifier
    from pyeoc.ecoc import ECOCClassifier
    from pyeoc.ensemble import EnsembleClassifier
    from pyeoc.export import to_onnx
    from pyeoc.persistence import load, save
    from pyeoc.shrinking import shrink

__version__ = "0.1.0.dev0"
__all__ = [
    "DynamicEnsembleClassifier",
    "ECOCClassifier",
    "EnsembleClassifier",
    "compare",
    "comparison",
    "diversity",
    "dynamic",
    "ecoc",
    "export",
    "fusion",
    "load",
    "neighbors",
    "plots",
    "pools",
    "preprocessing",
    "readers",
    "save",
    "selection",
    "shrink",
    "shrinking",
    "splitting",
    "study",
    "to_onnx",
    "trees",
    "views",
]

__getattr__ = lazy_attributes(
    __name__,
    {name: name for name in __all__}
    | {
        "DynamicEnsembleClassifier": "dynamic",
        "ECOCClassifier": "ecoc",
        "EnsembleClassifier": "ensemble",
        "compare": "comparison",
        "load": "persistence",
        "save": "persistence",
        "shrink": "shrinking",
        "to_onnx": "export",
    },
)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
