"""A small record of some rows of outputs, by which they can be recognised later.

Votes repeat by nature: most rows of a good pool are unanimous. So equal rows prove nothing until
they are more than chance explains, which is judged from the rows' own frequencies.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaln

from pyeoc import _core
from pyeoc._saved import saved_as
from pyeoc.outputs import Codes, Kind, LabelledOutputs

Hashes = NDArray[np.uint64]

# The rows with the lowest hashes are a random sample that is the same in any order.
_MAX_DISTINCT_ROWS = 2048
_LOG_CHANCE_OF_EQUAL_SETS = np.log(1e-6)
_STANDARD_ERRORS = 5
# Of the rare rows that the smaller set holds, the fraction that may be in both sets.
_TOLERATED_OVERLAP = 0.2


@dataclass(frozen=True, eq=False)
class Fingerprint:
    """`digests` cover all the rows, in their order and in any order.

    `singles` are the hashes of the sampled rows that occur once, and `n_doubles` counts those that
    occur twice.
    """

    kind: Kind
    n_rows: int
    digests: Hashes
    singles: Hashes
    n_doubles: int

    _saved: ClassVar[dict[str, str]] = saved_as()

    @classmethod
    def of(cls, rows: LabelledOutputs, kind: Kind) -> "Fingerprint":
        kind = "votes" if rows.outputs.kind == "votes" else kind
        hashes, _ = _hash(rows, kind)
        distinct, counts = (p[:_MAX_DISTINCT_ROWS] for p in np.unique(hashes, return_counts=True))
        singles, n_doubles = distinct[counts == 1], int(np.count_nonzero(counts == 2))
        return cls(kind, len(hashes), _digests(hashes), singles, n_doubles)

    def is_repeated_by(self, rows: LabelledOutputs) -> bool:
        if self.kind == "probabilities" and rows.outputs.kind == "votes":
            return False
        hashes, target = _hash(rows, self.kind)
        in_order, in_any_order = _digests(hashes) == self.digests
        if in_any_order and _log_chance(hashes, target, in_order) < _LOG_CHANCE_OF_EQUAL_SETS:
            return True
        ordered = np.sort(hashes)
        places = np.minimum(ordered.searchsorted(self.singles), len(ordered) - 1)
        found = np.count_nonzero(ordered[places] == self.singles)
        # By Good and Turing's estimate, a fresh row equals one of the singles with a chance of
        # twice the number of doubles over the number of rows.
        ratio = len(hashes) / self.n_rows
        expected = 2 * ratio * (self.n_doubles + 1)
        error = np.sqrt(expected * (1 + 2 * ratio))
        tolerated = _TOLERATED_OVERLAP * min(1, ratio) * len(self.singles)
        return bool(found > expected + max(_STANDARD_ERRORS * error + 2, tolerated))


def _hash(rows: LabelledOutputs, kind: Kind) -> tuple[Hashes, Codes]:
    """The hashes and labels of the rows that have any weight."""
    values = rows.outputs.votes if kind == "votes" else rows.outputs.probabilities
    used = slice(None) if rows.weights is None else rows.weights > 0
    return _core.hash_samples(values, rows.truth)[used], rows.target[used]


def _digests(hashes: Hashes) -> Hashes:
    positions = np.arange(1, 2 * len(hashes), 2, dtype=np.uint64)
    return np.array([hashes @ positions, hashes.sum()], dtype=np.uint64)


def _log_chance(hashes: Hashes, target: Codes, in_order: bool) -> float:
    """The chance of drawing these very rows again, given their labels."""
    _, first, counts = np.unique(hashes, return_index=True, return_counts=True)
    class_sizes = np.bincount(target)
    orders = 0 if in_order else gammaln(class_sizes + 1).sum() - gammaln(counts + 1).sum()
    return float(counts @ np.log(counts / class_sizes[target[first]]) + orders)
