"""Putting off imports, which take most of a short program's time."""

import sys
from collections.abc import Callable, Mapping
from importlib import import_module
from importlib.util import find_spec, module_from_spec
from typing import Any


def lazy_attributes(package: str, homes: Mapping[str, str]) -> Callable[[str], Any]:
    """A package's `__getattr__`. `homes` has each name's submodule, which may be that name."""

    def load(name: str) -> Any:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = import_module(f"{package}.{homes[name]}")
        return module if homes[name] == name else getattr(module, name)

    return load


def defer_package(name: str) -> None:
    """Let any `import name` succeed at once, and run the package when it is first used.

    This affects the whole process and is not thread-safe, so it is for the command line only.
    `importlib.util.LazyLoader` would not do: another import statement already counts as a use.
    """
    spec = None if name in sys.modules else find_spec(name)
    # Finding a package imports its parent, which may import the package.
    if spec is None or spec.loader is None or name in sys.modules:
        return
    module, run = module_from_spec(spec), spec.loader.exec_module
    # Without a path, importing a submodule is a use too.
    path = vars(module).pop("__path__")

    def load(attribute: str) -> Any:
        del vars(module)["__getattr__"]
        module.__path__ = path
        run(module)
        return getattr(module, attribute)

    vars(module)["__getattr__"] = load
    sys.modules[name] = module
    parent, _, child = name.rpartition(".")
    setattr(sys.modules[parent], child, module)
