"""Objects of other libraries, which skops stores and vets."""

from collections.abc import Mapping, Sequence
from functools import partial
from inspect import isroutine
from types import ModuleType
from typing import Any

from pyeoc._errors import ParameterError
from pyeoc.persistence import format_1
from pyeoc.persistence.stand_ins import StandIn

# skops stores a function as its name, which is sound only for one that will be there on loading.
_LIBRARIES = {"numpy", "scipy", "sklearn"}
# Beyond what skops trusts. These hold plain data, and no compiled code reads them on trust.
_HARMLESS_TYPES = [
    f"{StandIn.__module__}.{StandIn.__name__}",
    *format_1.STAND_IN_TYPES,
    "collections.OrderedDict",
    "numpy.dtype",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.feature_selection._mutual_info.mutual_info_classif",
    "sklearn.feature_selection._univariate_selection.chi2",
    "sklearn.feature_selection._univariate_selection.f_classif",
    "sklearn.metrics._scorer._PassthroughScorer",
    "sklearn.utils._metadata_requests.MetadataRequest",
    "sklearn.utils._metadata_requests.MethodMetadataRequest",
    "sklearn.model_selection._split.KFold",
    "sklearn.model_selection._split.StratifiedKFold",
    "sklearn.utils._bunch.Bunch",
]


def refusal_of_callable(path: str, value: Any) -> ValueError:
    return ValueError(
        f"Cannot save {path}: it is a callable ({value!r}), and a saved model holds no code. "
        "Use a named option or a function of sklearn.metrics, or save with pickle or joblib."
    )


def refusal_of_object(path: str, value: Any, error: Exception) -> ValueError:
    return ValueError(
        f"Cannot save {path}: skops cannot store and restore this {type(value).__name__} "
        f"({error}). Save the model with pickle or joblib."
    )


def refuse_own_functions(estimator: Any, path: str) -> None:
    parameters = estimator.get_params(deep=True) if hasattr(estimator, "get_params") else {}
    for name, value in parameters.items():
        if _holds_own_function(value):
            raise refusal_of_callable(f"{path}.{name}", value)


def _holds_own_function(value: Any) -> bool:
    if isinstance(value, Mapping):
        value = list(value.values())
    if isinstance(value, partial):
        value = [value.func, value.args, value.keywords]
    if isinstance(value, list | tuple):
        return any(map(_holds_own_function, value))
    library = (getattr(value, "__module__", None) or "numpy").partition(".")[0]
    return isroutine(value) and library not in _LIBRARIES


def dump_foreign(objects: Sequence[tuple[str, Any]]) -> bytes | None:
    """One skops file of all the objects, which come with their paths in the model."""
    if not objects:
        return None
    skops = _import_skops(f"Saving {objects[0][0]} ({type(objects[0][1]).__name__})")
    try:
        return _dump_and_try(skops, [value for _, value in objects])
    except Exception:
        # Other libraries' code fails in its own ways. Find the object to blame.
        for path, value in objects:
            try:
                _dump_and_try(skops, value)
            except Exception as error:
                raise refusal_of_object(path, value, error) from error
        raise


def _dump_and_try(skops: ModuleType, value: Any) -> bytes:
    """skops writes some objects that it cannot read, and that must not come out only on loading."""
    content: bytes = skops.dumps(value)
    skops.loads(content, trusted=skops.get_untrusted_types(data=content))
    return content


def load_foreign(content: bytes | None, trusted: Sequence[str | type], version: int) -> list[Any]:
    if content is None:
        return []
    skops = _import_skops("Loading this model, which holds estimators of other libraries,")
    if version == 1:
        content = format_1.with_stand_ins(content)
    try:
        return list(skops.loads(content, trusted=[*trusted, *_HARMLESS_TYPES]))
    except skops.exceptions.UntrustedTypesFoundException as error:
        needed = [t for t in skops.get_untrusted_types(data=content) if t not in _HARMLESS_TYPES]
        raise ParameterError(
            "it holds untrusted types.",
            "If you trust them and the file's source, pass {trusted}.",
            trusted=needed,
        ) from error


def _import_skops(task: str) -> ModuleType:
    try:
        import skops.io
    except ImportError as error:
        raise ImportError(f"{task} needs skops: pip install skops.") from error
    return skops.io
