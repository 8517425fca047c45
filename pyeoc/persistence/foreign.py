"""Objects of other libraries, which skops stores and vets."""

from collections.abc import Mapping, Sequence
from functools import partial
from inspect import isroutine
from types import ModuleType
from typing import Any

# skops stores a function as its name, which is sound only for one that will be there on loading.
_LIBRARIES = {"numpy", "scipy", "sklearn"}


def refusal_of_callable(path: str, value: Any) -> ValueError:
    return ValueError(
        f"Cannot save {path}: it is a callable ({value!r}), and a saved model holds no code. "
        "Use a named option in its place, or save with pickle or joblib."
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
        return skops.dumps([value for _, value in objects])
    except (TypeError, ValueError):
        for path, value in objects:
            try:
                skops.dumps(value)
            except (TypeError, ValueError) as error:
                raise ValueError(f"Cannot save {path}, which skops refuses: {error}") from error
        raise


def load_foreign(content: bytes | None, trusted: Sequence[str | type] | None) -> list[Any]:
    if trusted is not None and not isinstance(trusted, list | tuple):
        raise ValueError(f"trusted must be a list of type names; got {trusted!r}.")
    if content is None:
        return []
    skops = _import_skops("Loading this model, which holds estimators of other libraries,")
    try:
        return list(skops.loads(content, trusted=list(trusted or [])))
    except skops.exceptions.UntrustedTypesFoundException as error:
        raise ValueError(
            "it holds untrusted types. If you trust them and the file's source, pass "
            f"trusted={skops.get_untrusted_types(data=content)}."
        ) from error


def _import_skops(task: str) -> ModuleType:
    try:
        import skops.io
    except ImportError as error:
        raise ImportError(f"{task} needs skops: pip install skops.") from error
    return skops.io
