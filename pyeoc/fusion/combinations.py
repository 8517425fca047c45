"""With few members and classes, a long table of votes repeats a few combinations."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc.outputs import Outputs

_FEWEST_ROWS = 1 << 14
_MOST_MEMBERS = 16


def repeats_combinations(outputs: Outputs, per_combination: int = 1) -> bool:
    """Whether the rows far outnumber the combinations of votes, times `per_combination`."""
    if len(outputs.values) < _FEWEST_ROWS:
        return False
    shape = outputs.values.shape
    if len(shape) == 3 or not 0 < shape[1] <= _MOST_MEMBERS:
        return False
    n_combinations = outputs.n_classes ** shape[1]
    return bool(
        0 < n_combinations <= min(_core.MAX_COMBINATIONS, shape[0] // (8 * per_combination))
    )


def all_combinations(outputs: Outputs) -> Outputs:
    digits = np.indices((outputs.n_classes,) * outputs.n_members, dtype=np.uint16)
    return Outputs(digits.reshape(outputs.n_members, -1).T.copy(), outputs.classes)


def look_up(outputs: Outputs, answers: NDArray[Any]) -> NDArray[Any]:
    """Each row's answer, given one for each of `all_combinations`."""
    if answers.dtype.hasobject:
        return answers.take(look_up(outputs, np.arange(len(answers))))
    items = np.ascontiguousarray(answers).reshape(len(answers), -1).view(np.uint8)
    found = _core.look_up_combinations(outputs.votes, outputs.n_classes, items)
    return found.view(answers.dtype).reshape(outputs.n_samples, *answers.shape[1:])
