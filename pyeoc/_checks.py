"""Checks of parameters. Each raises a ValueError with the allowed values and the one seen."""

from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc._errors import ParameterError

_LARGEST_COUNT = 2**31 - 1


def check_choice(name: str, value: Any, choices: Collection[str]) -> str:
    if not isinstance(value, str) or value not in choices:
        raise ParameterError(
            f"Unknown {name} {value!r}; the valid names are: {', '.join(choices)}.", parameter=name
        )
    return value


def check_count(name: str, value: Any, low: int = 1, high: int = _LARGEST_COUNT) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or not low <= int(value) <= high:
        unbounded = high == _LARGEST_COUNT and not (isinstance(value, int) and value > high)
        allowed = f"of at least {low}" if unbounded else f"between {low} and {high}"
        raise ParameterError(f"{name} must be an integer {allowed}; got {value!r}.", parameter=name)
    return int(value)


def check_flag(name: str, value: Any) -> bool:
    if not isinstance(value, Integral | np.bool_) or value not in (0, 1):
        raise ParameterError(f"{name} must be True or False; got {value!r}.", parameter=name)
    return bool(value)


def check_number(name: str, value: Any, low: float = 0.0, high: float = np.inf) -> float:
    if not isinstance(value, Real) or not (
        np.isfinite(float(value)) and low <= float(value) <= high
    ):
        allowed = f"of at least {low:g}" if high == np.inf else f"between {low:g} and {high:g}"
        raise ParameterError(
            f"{name} must be a finite number {allowed}; got {value!r}.", parameter=name
        )
    return float(value)


def check_weights(name: str, weights: ArrayLike | None, length: int) -> NDArray[np.float64] | None:
    """A private copy of `length` finite, non-negative weights, not all zero. None stays None."""
    if weights is None:
        return None
    try:
        values = np.array(np.asarray(weights), dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be an array of numbers ({error}).") from None
    if values.ndim == 0:
        values = np.full(length, values)
    if values.shape != (length,):
        raise ValueError(f"{name} must have shape ({length},); got {values.shape}.")
    largest = values.max(initial=0)
    if not (largest < np.inf and values.min(initial=0) >= 0):
        raise ValueError(f"{name} must be finite and not negative.")
    if not largest:
        raise ValueError(f"{name} must contain at least one non-zero weight; all are zero.")
    return values


def draw_seed(random_state: Any) -> int:
    """A seed for the core, from None, an integer, a RandomState or a Generator."""
    if isinstance(random_state, np.random.Generator):
        return int(random_state.integers(2**32))
    if isinstance(random_state, Integral):
        return check_count("random_state", random_state, 0, 2**63 - 1)
    if random_state is None or isinstance(random_state, np.random.RandomState):
        # As in scikit-learn, None draws from the state that numpy.random.seed sets.
        source: Any = random_state or np.random
        return int(source.randint(2**32, dtype=np.int64))
    raise ValueError(
        f"random_state must be None, an integer, a RandomState or Generator; got {random_state!r}."
    )


def draw_numpy_generator(random_state: Any) -> np.random.RandomState:
    """A private RandomState, whose stream, unlike a Generator's, is fixed across NumPy versions."""
    return np.random.RandomState(draw_seed(random_state) % 2**32)
