"""A model from its description. Nothing is built but plain values and the registered classes."""

from collections.abc import Sequence
from dataclasses import is_dataclass
from inspect import Parameter, signature
from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.persistence.consistency import check_consistency
from pyeoc.persistence.registry import class_named

# Equal arrays are stored once. Small ones are often equal by chance, so each use gets its own.
_LARGEST_COPIED = 1 << 16
_BIT_GENERATORS = {
    name: getattr(np.random, name) for name in ("MT19937", "PCG64", "PCG64DXSM", "Philox", "SFC64")
}


class Reader:
    def __init__(self, arrays: Sequence[NDArray[Any]], foreign: Sequence[Any]) -> None:
        self._arrays = dict(enumerate(arrays))
        self._foreign = dict(enumerate(foreign))
        self._n_foreign_uses = 0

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
            case {"generator": state}:
                return _seeded(np.random.Generator, self.restore(state))
            case {"random_state": state}:
                return _seeded(np.random.RandomState, self.restore(state))
            case {"foreign": int(number)}:
                self._n_foreign_uses += 1
                return self._foreign[number]
            case {"object": {"class": str(name), "checked": bool(checked), "state": dict(state)}}:
                return self._restore_own(class_named(name), state, checked)
        raise ValueError(f"it holds a value of no known form: {str(description)[:60]}.")

    def _restore_own(self, kind: Any, described: dict[str, Any], checked: bool) -> Any:
        uses_before = self._n_foreign_uses
        state = {name: self.restore(item) for name, item in described.items()}
        if is_dataclass(kind):
            return kind(**state)  # type: ignore[operator]
        for name, value in state.items():
            replaces_code = name.startswith("__") or callable(getattr(kind, name, None))
            if replaces_code or (name == "_native" and value is not None):
                raise ValueError(f"it sets {kind.__name__}.{name}, which is not state.")
        estimator = kind.__new__(kind)
        estimator.__setstate__(_with_defaults(kind, state))
        if checked:
            check_consistency(estimator, may_predict=self._n_foreign_uses == uses_before)
        return estimator


def _with_defaults(kind: type, state: dict[str, Any]) -> dict[str, Any]:
    """A file stays readable when a class gains a parameter."""
    defaults = {name: parameter.default for name, parameter in signature(kind).parameters.items()}
    complete = defaults | state
    if missing := [name for name in defaults if complete[name] is Parameter.empty]:
        raise ValueError(f"its {kind.__name__} lacks the parameter {missing[0]}.")
    return complete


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
