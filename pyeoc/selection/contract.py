"""What the rest of the library asks of a selector and of an objective."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Protocol, Self, runtime_checkable

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc.outputs import Kind, LabelledOutputs


@runtime_checkable
class Selector(Protocol):
    """Anything that chooses members from their outputs.

    A selector of your own needs these three members, and `get_params` so that it can be cloned.
    Its `fit` gets an `Outputs` as `X`. It also gets ``sample_weight=``, ``X_val=``, ``y_val=`` and
    ``sample_weight_val=`` when there are such data. A study also sets a parameter `objective`.

    Attributes
    ----------
    input_kind : {"votes", "probabilities"}
        Which outputs it needs.
    weights_ : ndarray of shape (members,)
        After fitting, weights that sum to 1. A member of weight 0 is dropped.

    Examples
    --------
    >>> import numpy as np
    >>> from sklearn.base import BaseEstimator
    >>> class BestMember(BaseEstimator):
    ...     input_kind = "votes"
    ...
    ...     def fit(self, X, y):
    ...         hits = (X.classes[X.votes] == y[:, None]).sum(axis=0)
    ...         self.weights_ = np.eye(X.n_members)[hits.argmax()]
    ...         return self
    """

    weights_: NDArray[np.float64]

    @property
    def input_kind(self) -> Kind: ...

    def fit(self, X: Any, y: ArrayLike) -> Self:
        """Choose the members, and set `weights_`."""


@dataclass(frozen=True)
class BoundObjective:
    """An objective on one set of rows, as `Objective.bind` returns it.

    Parameters
    ----------
    function : callable
        Gets an array with a non-negative weight for each member, and returns the value of that
        ensemble as a finite number. The weights need not sum to 1.
    greater_is_better : bool, default=False
        Whether a search maximises the value.
    uses_weights : bool, default=True
        False if the value depends only on which members have a positive weight. A greedy search
        then adds each member at most once.
    compiled : callable, default=None
        For the built-in objectives: returns the same objective in the compiled core, or None.

    Examples
    --------
    >>> from pyeoc.selection import BoundObjective
    >>> BoundObjective(lambda weights: max(weights) / sum(weights)).function([1, 3])
    0.75
    """

    function: Callable[[NDArray[np.float64]], float]
    greater_is_better: bool = False
    uses_weights: bool = True
    compiled: Callable[[], _core.Objective | None] | None = None

    def compile(self, n_members: int) -> _core.Objective:
        """The objective as a search takes it."""
        if self.compiled is not None and (compiled := self.compiled()) is not None:
            return compiled
        return _core.Objective.from_function(
            self.function, n_members, self.greater_is_better, self.uses_weights, min_size=1
        )


@runtime_checkable
class Objective(Protocol):
    """Anything that gives an ensemble a value. Every search takes one as its `objective`.

    Most objectives need no class: a metric function or a diversity measure will do. Write one when
    the value depends on more than the ensemble's predictions.

    Attributes
    ----------
    input_kind : {"votes", "probabilities"}
        Which outputs it needs.

    Examples
    --------
    >>> from pyeoc.selection import BoundObjective, ExhaustiveSelector
    >>> class Coverage:
    ...     input_kind = "votes"
    ...
    ...     def bind(self, rows):
    ...         right = rows.outputs.votes == rows.target[:, None]
    ...         return BoundObjective(
    ...             lambda weights: right[:, weights > 0].any(axis=1).mean(),
    ...             greater_is_better=True,
    ...             uses_weights=False,
    ...         )
    >>> votes, y = [[0, 0, 1], [0, 0, 1], [1, 0, 0]], [0, 1, 1]
    >>> ExhaustiveSelector(Coverage()).fit(votes, y).support_.tolist()
    [True, False, True]
    """

    @property
    def input_kind(self) -> Kind: ...

    def bind(self, rows: LabelledOutputs) -> BoundObjective:
        """Prepare to score ensembles on these rows. It is called again for the validation rows."""


def bound_to_core(objective: _core.Objective) -> BoundObjective:
    return BoundObjective(objective.value, objective.maximized, compiled=lambda: objective)
