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
    from pyeoc import diversity, ecoc, fusion, plots, pools, readers, selection, study, views
    from pyeoc.ecoc import ECOCClassifier
    from pyeoc.ensemble import EnsembleClassifier
    from pyeoc.persistence import load, save

__version__ = "0.1.0.dev0"
__all__ = [
    "ECOCClassifier",
    "EnsembleClassifier",
    "diversity",
    "ecoc",
    "fusion",
    "load",
    "plots",
    "pools",
    "readers",
    "save",
    "selection",
    "study",
    "views",
]

__getattr__ = lazy_attributes(
    __name__,
    {name: name for name in __all__}
    | {
        "ECOCClassifier": "ecoc",
        "EnsembleClassifier": "ensemble",
        "load": "persistence",
        "save": "persistence",
    },
)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
