"""A function of the user's as a diversity measure."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations_with_replacement
from typing import Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_choice, check_number
from pyeoc._saved import saved_as
from pyeoc._types import Floats
from pyeoc.diversity.measures import NAMED_MEASURES, DiversityMeasure, PairMeasure, require_pairs
from pyeoc.outputs import LabelledOutputs

# Tables (a, b, c, d) on which a function shows its direction and sign. The members of the first two
# are equally accurate.
_ALIKE, _UNLIKE, _OPPOSITE = (65, 5, 5, 25), (45, 25, 25, 5), (2, 48, 48, 2)


@dataclass(frozen=True)
class Measure(PairMeasure):
    """A function of your own as a diversity measure.

    A plain function works wherever a measure's name does, as a selector's objective too. Wrap it in
    this class only to overrule what is inferred from it.

    Parameters
    ----------
    function : callable
        Returns one number. What it is given depends on `takes`.
    takes : {"counts", "table", "matrix"}, default=None
        With "counts", the call is ``function(a, b, c, d)`` for each pair of members: the numbers of
        samples that both get right, only the first, only the second, and neither. With "table", it
        is ``function(table)`` with the array ``[[a, b], [c, d]]``. Sample weights are summed into
        these counts, and an ensemble's value is the mean over its pairs.

        With "matrix", the call is ``function(correct)`` with a boolean array of shape (samples,
        members) that is true where a member is right, and with ``sample_weight=`` if there are
        weights. A pair's value is that of its two columns. A search calls such a function for
        every ensemble, which is much slower.

        None means "counts" for a function of four arguments, "table" for one whose argument is
        called ``table`` or ``counts``, and otherwise "matrix".
    higher_is_more_diverse : bool, default=None
        None compares the function's value for members that err alike and members that do not.
    bounds : (float, float), default=None
        The measure's lowest and highest value, from which the compound function makes a similarity
        between 0 and 1. None means (-1, 1) if the measure is negative for members that are seldom
        right together, and otherwise (0, 1).

    Examples
    --------
    >>> from pyeoc import diversity
    >>> votes, y = [[0, 0, 1], [1, 0, 1], [0, 0, 0], [1, 1, 0]], [0, 1, 1, 1]
    >>> def shared_errors(a, b, c, d):
    ...     return d / max(b + c + d, 1)
    >>> round(diversity.score(votes, y, shared_errors), 3)
    0.361
    >>> def all_wrong(correct):
    ...     return (~correct).all(axis=1).mean()
    >>> diversity.score(votes, y, diversity.Measure(all_wrong, higher_is_more_diverse=False))
    0.25
    """

    function: Callable[..., float]
    takes: Literal["counts", "table", "matrix"] | None = None
    higher_is_more_diverse: bool | None = None
    bounds: tuple[float, float] | None = None

    _saved: ClassVar[dict[str, str]] = saved_as()

    def pairwise(self, rows: LabelledOutputs) -> Floats:
        require_pairs(rows)
        n_members, takes = rows.outputs.n_members, self._takes()
        _core.require_memory(48.0 * n_members**2, "The counts of all pairs of members")
        values = np.empty((n_members, n_members))
        # A member paired with itself makes many a formula divide by zero.
        with np.errstate(divide="ignore", invalid="ignore"):
            if takes == "matrix":
                correct = np.asfortranarray(_correct(rows))
                for i, j in combinations_with_replacement(range(n_members), 2):
                    values[i, j] = values[j, i] = self._of_matrix(correct[:, [i, j]], rows.weights)
            else:
                for i, counts in enumerate(zip(*_pair_counts(rows), strict=True)):
                    values[i] = [self._of_pair(pair, takes) for pair in zip(*counts, strict=True)]
        return values

    def score(self, rows: LabelledOutputs) -> float:
        if self._takes() != "matrix":
            return super().score(rows)
        require_pairs(rows)
        return self._of_matrix(_correct(rows), rows.weights)

    def compile(self, rows: LabelledOutputs, compound: bool) -> _core.Objective:
        if compound or self._takes() != "matrix":
            return super().compile(rows, compound)
        require_pairs(rows)
        correct = np.asfortranarray(_correct(rows))

        def value(member_weights: Floats) -> float:
            kept = correct[:, member_weights > 0]
            if kept.shape[1] == 1:
                # As under the built-in measures, a search starts from the most accurate member.
                return float(np.average(~kept[:, 0], weights=rows.weights))
            return self._of_matrix(kept, rows.weights)

        return _core.Objective.from_function(
            value, correct.shape[1], self.is_higher_more_diverse(), weighted=False, min_size=2
        )

    def is_higher_more_diverse(self) -> bool:
        if self.higher_is_more_diverse is not None:
            return self.higher_is_more_diverse
        gain = self._of_pair(_UNLIKE, self._takes()) - self._of_pair(_ALIKE, self._takes())
        if not abs(gain) > 1e-12:
            raise ValueError(
                "Cannot tell whether higher values of the measure are more diverse. Pass "
                "Measure(function, higher_is_more_diverse=...)."
            )
        return gain > 0

    def value_range(self) -> tuple[float, float]:
        if self.bounds is None:
            return -1 if self._of_pair(_OPPOSITE, self._takes()) < 0 else 0, 1
        if np.shape(self.bounds) != (2,) or not self.bounds[0] < self.bounds[1]:
            raise ValueError(f"bounds must be (low, high), with low < high; got {self.bounds!r}.")
        low, high = (check_number("bounds", bound, -np.inf) for bound in self.bounds)
        return low, high

    def _takes(self) -> str:
        if self.takes is not None:
            return check_choice("takes", self.takes, ("counts", "table", "matrix"))
        arguments = _required_arguments(self.function)
        if len(arguments) == 4:
            return "counts"
        if len(arguments) != 1:
            raise ValueError(
                "A diversity measure is a function of a pair's counts (a, b, c, d), or of one "
                f"right/wrong matrix; this one takes ({', '.join(arguments)})."
            )
        return "table" if arguments[0] in ("table", "counts") else "matrix"

    def _of_pair(self, counts: tuple[Any, ...], takes: str) -> float:
        if takes == "counts":
            return _one_number(self.function(*counts))
        if takes == "table":
            return _one_number(self.function(np.array([counts[:2], counts[2:]])))
        outcomes = np.array([[1, 1], [1, 0], [0, 1], [0, 0]], dtype=bool)
        return self._of_matrix(outcomes.repeat(counts, axis=0), None)

    def _of_matrix(self, correct: NDArray[np.bool_], weights: Floats | None) -> float:
        if "sample_weight" in inspect.signature(self.function).parameters:
            return _one_number(self.function(correct, sample_weight=weights))
        if weights is not None:
            raise ValueError("The rows have weights, so the measure must take sample_weight=.")
        return _one_number(self.function(correct))


MeasureLike = str | Measure | Callable[..., float]


def as_measure(measure: MeasureLike) -> DiversityMeasure:
    if isinstance(measure, Measure):
        return measure
    if callable(measure):
        return Measure(measure)
    return NAMED_MEASURES[check_choice("measure", measure, NAMED_MEASURES)]


def is_measure(candidate: object) -> bool:
    """Whether this is a user's measure. A metric function differs by its two arguments."""
    if isinstance(candidate, Measure):
        return True
    arguments = _required_arguments(candidate) if callable(candidate) else []
    return len(arguments) in (1, 4) and arguments[0] not in ("y_true", "estimator")


def _required_arguments(function: Callable[..., Any]) -> list[str]:
    return [
        name
        for name, parameter in inspect.signature(function).parameters.items()
        if parameter.kind in (parameter.POSITIONAL_ONLY, parameter.POSITIONAL_OR_KEYWORD)
        and parameter.default is parameter.empty
        and name != "sample_weight"
    ]


def _one_number(value: Any) -> float:
    if not isinstance(value, float) and (value is None or np.ndim(value) != 0):
        raise ValueError(f"A diversity measure must return one number; got {value!r}.")
    return float(value)


def _correct(rows: LabelledOutputs) -> NDArray[np.bool_]:
    return rows.outputs.votes == rows.target[:, None]


def _pair_counts(rows: LabelledOutputs) -> list[Floats]:
    """The counts a, b, c and d, each of shape (members, members)."""
    d = NAMED_MEASURES["double_fault"].pairwise(rows)
    b = d.diagonal() - d
    fractions = 1 - b - b.T - d, b, b.T, d
    weights = np.ones(len(rows.target)) if rows.weights is None else rows.weights
    if (weights == np.rint(weights)).all():
        return [np.rint(part * weights.sum()) + 0.0 for part in fractions]
    # The subtractions leave rounding errors where a count is zero.
    return [np.where(part > 1e-15, part, 0) * weights.sum() for part in fractions]
