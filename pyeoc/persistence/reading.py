"""A model from its description. Nothing is built but plain values and savable classes."""

import json
from collections.abc import Sequence
from types import SimpleNamespace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc._native import NativeEstimator
from pyeoc.persistence import format_1
from pyeoc.persistence.classes import NATIVE, find_class, fitted_fields_of, parameters_of
from pyeoc.persistence.metrics import find_metric
from pyeoc.persistence.stand_ins import swap_in

# Equal arrays are stored once. Small ones are often equal by chance, so each use gets its own.
_LARGEST_COPIED = 1 << 16
_BIT_GENERATORS = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}


class Reader:
    def __init__(
        self, version: int, arrays: Sequence[NDArray[Any]], foreign: Sequence[Any]
    ) -> None:
        self._version = version
        self._arrays = dict(enumerate(arrays))
        self._foreign = dict(enumerate(foreign))

    def restore(self, description: Any) -> Any:
        match description:
            case None | bool() | int() | float() | str():
                return description
            case list(items):
                return [self.restore(item) for item in items]
            case {"array": int(number)}:
                array = self._arrays[number]
                return array if array.nbytes > _LARGEST_COPIED else array.copy(order="K")
            case {"scalar": {"array": int(number)}}:
                return self._arrays[number].reshape(())[()]
            case {"objects": [list(shape), list(items)]}:
                return np.fromiter(self.restore(items), object).reshape(shape)
            case {"float": "nan" | "inf" | "-inf" as text}:
                return float(text)
            case {"bytes": str(digits)}:
                return bytes.fromhex(digits)
            case {"range": [int(start), int(stop), int(step)]}:
                return range(start, stop, step)
            case {"tuple": list(items)}:
                return tuple(self.restore(items))
            case {"dict": list(pairs)}:
                return dict(self.restore(pairs))
            case {"series": [values, index]}:
                import pandas as pd

                return pd.Series(self.restore(values), self.restore(index))
            case {"metric": [str(name), keywords]}:
                return find_metric(name, self.restore(keywords))
            case {"generator": state}:
                return _seeded(np.random.Generator, self.restore(state))
            case {"random_state": state}:
                return _seeded(np.random.RandomState, self.restore(state))
            case {"foreign": int(number)} if self._version > 1:
                return self._foreign[number]
            # Format 1 does not say which foreign objects hold pyeoc's own.
            case {"foreign_with_own": int(number)} | {"foreign": int(number)}:
                return swap_in(self._foreign[number], self._restore_stand_in)
            case {"object": {"class": str(name), "state": dict(state)}}:
                return self._restore_object(name, {k: self.restore(v) for k, v in state.items()})
        raise ValueError(f"it holds a value of no known form: {str(description)[:60]}.")

    def _restore_stand_in(self, name: str, attributes: dict[str, Any]) -> Any:
        if self._version == 1:
            return self._restore_object(name, attributes)
        return self.restore(json.loads(attributes["description"]))

    def _restore_object(self, name: str, state: dict[str, Any]) -> Any:
        kind: Any = find_class(name)
        if kind is None and self._version == 1 and name in format_1.CLASS_NAMES:
            # The class is gone, and the `_upgrade` of the object that held it reads the fields.
            return SimpleNamespace(**state)
        if kind is None:
            raise ValueError(f"it names {name!r}, which is not one of this pyeoc's classes.")
        if self._version == 1 and hasattr(kind, "_upgrade"):
            state = kind._upgrade(state)
        return _build(kind, state)


def _build(kind: Any, state: dict[str, Any]) -> Any:
    parameters, fitted = parameters_of(kind), fitted_fields_of(kind)
    for field, value in state.items():
        if not (value is None if field == NATIVE else field in parameters or field in fitted):
            raise ValueError(f"it sets {kind.__name__}.{field}, which is not a saved field.")
    attributes = {fitted.get(f, f): value for f, value in state.items() if f not in parameters}
    if attributes and issubclass(kind, NativeEstimator) and NATIVE not in attributes:
        raise ValueError(f"its {kind.__name__} is only partly fitted.")
    try:
        # A parameter that the file lacks takes its default, so a class can gain parameters.
        built = kind(**{name: state[name] for name in parameters if name in state})
        _set_attributes(built, attributes)
        is_unfitted = hasattr(built, "fit") and not attributes
        if hasattr(built, "_check_state") and not is_unfitted:
            built._check_state()
    except ValueError as error:
        raise ValueError(f"its {kind.__name__} is inconsistent ({error}).") from error
    return built


def _set_attributes(built: Any, attributes: dict[str, Any]) -> None:
    if attributes and hasattr(built, "__setstate__"):
        built.__setstate__(vars(built) | attributes)
    else:
        for attribute, value in attributes.items():
            object.__setattr__(built, attribute, value)


def _seeded(kind: type, state: dict[str, Any]) -> Any:
    # NumPy takes a position in its buffer of draws on trust.
    positions = [(state["state"].get("pos", 0), 624), (state.get("buffer_pos", 0), 4)]
    if not all(0 <= position <= length for position, length in positions):
        raise ValueError("it holds a random generator in an impossible state.")
    bits = _BIT_GENERATORS[state["bit_generator"]]()
    bits.state = state
    generator = kind(bits)
    if isinstance(generator, np.random.RandomState):
        generator.set_state(state)
    return generator
