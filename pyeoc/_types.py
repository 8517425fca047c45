"""Names for the types that the whole package passes around."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Floats32 = NDArray[np.float32]
Integers = NDArray[np.integer[Any]]
Positions = NDArray[np.intp]
Mask = NDArray[np.bool_]

Seed: TypeAlias = int | np.random.RandomState | np.random.Generator | None
