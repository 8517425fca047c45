"""The only classes that a file can name: those of pyeoc that state what they save."""

import sys
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from inspect import Parameter, signature
from itertools import chain
from pkgutil import iter_modules
from types import ModuleType
from typing import Any

#: A field that is always None. It has `__setstate__` rebuild the object of the compiled core.
NATIVE = "_native"

# These use models and define none, and some of them need optional libraries.
_NOT_SEARCHED = {"__main__", "cli", "comparison", "export", "plots", "report", "reproduce", "study"}
# Most files name classes of these alone, so loading need not import the rest.
_FIRST = {"ensemble", "fusion", "pools"}


def is_savable(kind: type) -> bool:
    return "_saved" in vars(kind) and kind.__module__.startswith("pyeoc.")


def state_of(value: Any) -> dict[str, Any]:
    """The parameters and fitted fields by their names in the file.

    Values come through `__getstate__`, so what a class keeps out of a pickle stays out of the file.
    """
    kind: type = type(value)
    pickled = value.__getstate__()
    held = pickled if isinstance(pickled, dict) else {}
    attributes = {name: name for name in parameters_of(kind)} | fitted_fields_of(kind)
    return {
        field: held[attribute] if attribute in held else getattr(value, attribute)
        for field, attribute in attributes.items()
        if attribute in held or hasattr(value, attribute)
    } | ({NATIVE: None} if NATIVE in held else {})


def name_in_file(kind: type) -> str:
    return vars(kind).get("_saved_name", kind.__name__)


@cache
def parameters_of(kind: type) -> dict[str, Parameter]:
    variadic = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)
    return {name: p for name, p in signature(kind).parameters.items() if p.kind not in variadic}


@cache
def fitted_fields_of(kind: type) -> dict[str, str]:
    """Each field's name in the file, and the attribute that holds it."""
    tables = [vars(base).get("_saved", {}) for base in reversed(kind.__mro__)]
    return {field: attribute for table in tables for field, attribute in table.items()}


@cache
def find_class(name: str) -> type | None:
    """A name is part of the format and its module is not, so a class is free to move."""
    return next((kind for kind in savable_classes() if name_in_file(kind) == name), None)


def savable_classes() -> Iterator[type]:
    """Modules that are not yet imported come last, and are imported only when they are reached."""
    imported = [module for name, module in sys.modules.copy().items() if name.startswith("pyeoc.")]
    for module in chain(imported, _modules_under(import_module("pyeoc"))):
        kinds = [value for value in list(vars(module).values()) if isinstance(value, type)]
        yield from filter(is_savable, kinds)


def _modules_under(package: ModuleType) -> Iterator[ModuleType]:
    for found in sorted(iter_modules(package.__path__), key=lambda one: one.name not in _FIRST):
        if found.name not in _NOT_SEARCHED:
            module = import_module(f"{package.__name__}.{found.name}")
            yield module
            if found.ispkg:
                yield from _modules_under(module)
