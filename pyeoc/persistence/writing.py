"""A model as JSON values, with its arrays and foreign objects set aside by number."""

import json
from collections.abc import Iterable, Iterator
from math import isfinite
from pickle import PicklingError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.persistence.archive import ARRAY_KINDS, Entry, array_entry
from pyeoc.persistence.classes import is_savable, name_in_file, state_of
from pyeoc.persistence.foreign import refusal_of_callable, refusal_of_object, refuse_own_functions
from pyeoc.persistence.metrics import name_metric
from pyeoc.persistence.stand_ins import swap_out


class Writer:
    """`path` says where a value stands in the model, for messages."""

    def __init__(self) -> None:
        self.arrays: list[Entry] = []
        self.foreign: list[tuple[str, Any]] = []
        self._array_numbers: dict[bytes, int] = {}
        self._described_foreign: dict[int, tuple[Any, dict[str, int]]] = {}

    def describe(self, value: Any, path: str) -> Any:
        if value is None or type(value) in (bool, int, str):
            return value
        if is_savable(type(value)):
            return {"object": self._describe_own(value, path)}
        if isinstance(value, np.generic):
            return {"scalar": self._describe_array(np.asarray(value), path)}
        if isinstance(value, np.ndarray):
            return self._describe_array(value, path)
        if isinstance(value, float):
            return value if isfinite(value) else {"float": repr(value)}
        if isinstance(value, bytes):
            return {"bytes": value.hex()}
        if isinstance(value, range):
            return {"range": [value.start, value.stop, value.step]}
        if isinstance(value, list):
            return self._describe_items(value, path)
        if isinstance(value, tuple):
            return {"tuple": self._describe_items(value, path)}
        if isinstance(value, dict):
            pairs = [(key, f"{path}[{key!r}]") for key in value]
            return {
                "dict": [[self.describe(k, at), self.describe(value[k], at)] for k, at in pairs]
            }
        return self._describe_other(value, path)

    def _describe_items(self, items: Iterable[Any], path: str) -> list[Any]:
        return [self.describe(item, f"{path}[{i}]") for i, item in enumerate(items)]

    def _describe_array(self, array: NDArray[Any], path: str) -> Any:
        if array.dtype.kind in "OT":
            return {"objects": [list(array.shape), self._describe_items(array.flat, path)]}
        if array.dtype.kind not in ARRAY_KINDS:
            raise ValueError(f"Cannot save {path}: arrays of {array.dtype} are not supported.")
        # Pools that were fitted on the same rows each hold a copy, which is stored once.
        entry = array_entry(array)
        if entry.digest not in self._array_numbers:
            self._array_numbers[entry.digest] = len(self.arrays)
            self.arrays.append(entry)
        return {"array": self._array_numbers[entry.digest]}

    def _describe_own(self, value: Any, path: str) -> dict[str, Any]:
        state = {name: self.describe(v, f"{path}.{name}") for name, v in state_of(value).items()}
        return {"class": name_in_file(type(value)), "state": state}

    def _describe_other(self, value: Any, path: str) -> Any:
        library = type(value).__module__.partition(".")[0]
        if isinstance(value, np.random.RandomState):
            return {"random_state": self.describe(value.get_state(legacy=False), path)}
        if isinstance(value, np.random.Generator):
            return {"generator": self.describe(value.bit_generator.state, path)}
        if library == "pandas" and type(value).__name__ == "Series":
            return {"series": self._describe_items([value.to_numpy(), value.index], path)}
        if library == "pandas" and hasattr(value, "to_numpy"):
            return self.describe(value.to_numpy(), path)
        if isinstance(value, type) or (callable(value) and not hasattr(value, "get_params")):
            if (metric := name_metric(value)) is None:
                raise refusal_of_callable(path, value)
            return {"metric": self._describe_items(metric, path)}
        if library == "pyeoc" or isinstance(value, Iterator):
            raise ValueError(f"Cannot save {path}: a {type(value).__name__} is not supported.")
        return self._describe_foreign(value, path)

    def _describe_foreign(self, value: Any, path: str) -> Any:
        if id(value) not in self._described_foreign:
            refuse_own_functions(value, path)

            def describe_inner(own: Any) -> str:
                return json.dumps(self.describe(own, f"{path}.{type(own).__name__}"))

            try:
                stored = swap_out(value, describe_inner)
            except (TypeError, PicklingError) as error:
                raise refusal_of_object(path, value, error) from error
            form = "foreign" if stored is value else "foreign_with_own"
            # Holding the value keeps its id from being used again.
            self._described_foreign[id(value)] = value, {form: len(self.foreign)}
            self.foreign.append((path, stored))
        return self._described_foreign[id(value)][1]
