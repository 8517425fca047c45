"""What a class of your own needs in order to serve as a pool."""

from typing import Any, Protocol, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc.outputs import Kind, Outputs


class PoolProtocol(Protocol):
    """The contract of a pool, which every built-in pool meets.

    An object with these methods works wherever a built-in pool does: in `EnsembleClassifier`, in
    unions, behind transformers and in studies. It need not derive from any class. It is copied
    before it is fitted, by `sklearn.base.clone` if it has `get_params` and else by
    `copy.deepcopy`. `PlainPoolProtocol` is the same contract under the names that users call.

    These attributes and methods are optional:

    - `classes_`, the order of the probabilities' last axis. By default, the sorted labels of `y`.
    - `fit(X, y, sample_weight=None)`, for when no out-of-sample outputs are needed.
    - `prefitted` and `learns_from_rows`, if the members were fitted elsewhere; see `Pool`.
    - `member_weight_`, if the members do not count equally.

    Examples
    --------
    A pool whose members each predict the sign of one feature, and so have nothing to learn:

    >>> import numpy as np
    >>> from pyeoc.pools import as_pool
    >>> class Signs:
    ...     def __init__(self, columns):
    ...         self.columns = columns
    ...         self.member_names_ = [f"sign_{column}" for column in columns]
    ...     def fit_outputs(self, X, y, kind, groups=None, sample_weight=None):
    ...         return self.outputs(X, kind)
    ...     def outputs(self, X, kind):
    ...         return (np.asarray(X)[:, self.columns] > 0).astype(int)
    ...     def subset(self, indices):
    ...         return Signs([self.columns[i] for i in indices])
    >>> as_pool(Signs([0, 1])).fit_predict_members([[1, -1], [-1, -1]], [1, 0]).tolist()
    [[1, 0], [0, 0]]
    """

    @property
    def member_names_(self) -> list[str]:
        """A distinct name for each member, once the pool is fitted."""

    def fit_outputs(
        self,
        X: Any,
        y: ArrayLike,
        kind: Kind,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
        rows: NDArray[np.intp] | None = None,
    ) -> Outputs | ArrayLike:
        """Fit, and give each row the outputs of members that saw neither it nor its group.

        The arguments are those of `Pool.fit_outputs`. The last three may be left out of the
        signature; groups or weights are then refused, and `rows` is applied afterwards.
        """

    def outputs(self, X: Any, kind: Kind) -> Outputs | ArrayLike:
        """Votes of shape (samples, members), or probabilities (samples, members, classes)."""

    def subset(self, indices: NDArray[np.intp]) -> "PoolProtocol":
        """A fitted pool of the members at these positions, in this order."""


class PlainPoolProtocol(Protocol):
    """The contract of a pool that gives its outputs as plain arrays.

    A pool whose members have probabilities adds `fit_predict_members_proba` and
    `predict_members_proba`, which take the same arguments. Without them a vote counts as
    probability 1. What is optional in `PoolProtocol` is optional here too.

    Examples
    --------
    >>> from pyeoc.pools import RandomSubspaceKNN, is_pool
    >>> class Wrapper:
    ...     def __init__(self, inner):
    ...         self.inner = inner
    ...     def fit_predict_members(self, X, y, groups=None, sample_weight=None):
    ...         return self.inner.fit_predict_members(X, y, groups, sample_weight)
    ...     def predict_members(self, X):
    ...         return self.inner.predict_members(X)
    ...     def subset(self, indices):
    ...         return Wrapper(self.inner.subset(indices))
    ...     member_names_ = property(lambda self: self.inner.member_names_)
    >>> is_pool(Wrapper(RandomSubspaceKNN()))
    True
    """

    @property
    def member_names_(self) -> list[str]:
        """A distinct name for each member, once the pool is fitted."""

    def fit_predict_members(
        self,
        X: Any,
        y: ArrayLike,
        groups: ArrayLike | None = None,
        sample_weight: ArrayLike | None = None,
    ) -> ArrayLike:
        """Fit, and give each row the votes of members that saw neither it nor its group."""

    def predict_members(self, X: Any) -> ArrayLike:
        """Votes of shape (samples, members), in the labels of `y`."""

    def subset(self, indices: NDArray[np.intp]) -> "PlainPoolProtocol":
        """A fitted pool of the members at these positions, in this order."""


PoolLike: TypeAlias = PoolProtocol | PlainPoolProtocol
