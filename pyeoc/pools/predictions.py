"""A pool whose members' outputs are the columns of X."""

from __future__ import annotations

from typing import Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils import Tags

from pyeoc._saved import require, saved_as
from pyeoc._types import Positions
from pyeoc.outputs import Kind, Outputs, encode_fitted, encode_outputs, member_mean
from pyeoc.pools.base import Pool, TrainingSet, outputs_at


class PredictionPool(Pool):
    """Lets `EnsembleClassifier` prune and fuse predictions that were made elsewhere.

    `X` is the members' votes or probabilities on rows that they were not trained on. Nothing is
    trained, so sample weights and groups have no effect on the pool itself.

    Parameters
    ----------
    classes : array-like, default=None
        All labels, in the order of the probabilities' class axis. None means the sorted labels.

    Attributes
    ----------
    columns_ : ndarray of shape (members,)
        The members' positions in `X`.
    member_names_ : list of str
        A name for each member, from the keys or columns of `X` if it has any.
    classes_ : ndarray of shape (classes,)
        The labels.

    Examples
    --------
    >>> from pyeoc.pools import PredictionPool
    >>> votes = {"tree": [0, 1, 1], "bayes": [0, 1, 0], "svm": [1, 1, 0]}
    >>> PredictionPool().fit(votes, [0, 1, 0]).predict(votes).tolist()
    [0, 1, 0]
    """

    _saved: ClassVar[dict[str, str]] = saved_as("fitted_kind_", "columns_")

    _per_member = ("columns_", "member_names_")
    prefitted = True
    reads_features = False

    def __init__(self, classes: ArrayLike | None = None) -> None:
        self.classes = classes

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        given, _ = encode_outputs(data.X, data.y, self.classes)
        self.classes_, self.member_names_ = given.classes, given.member_names
        self.n_features_in_, self.fitted_kind_ = given.n_members, given.kind
        self.columns_ = np.arange(given.n_members)
        self.__dict__.pop("feature_names_in_", None)
        if given.names is not None:
            self.feature_names_in_ = np.array(given.names, dtype=object)
        return outputs_at(self._named(given, kind), rows)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        self._check_fitted()
        return self._named(self._encode(X), kind)

    def _encode(self, X: Any) -> Outputs:
        expected = self.classes_, self.n_features_in_, getattr(self, "feature_names_in_", None)
        given = encode_fitted(X, *expected, kind=self.fitted_kind_, owner="PredictionPool")
        is_whole = np.array_equal(self.columns_, np.arange(given.n_members))
        return given if is_whole else given.take_members(self.columns_)

    def _summed_probabilities(self, X: Any, weights: NDArray[np.float64]) -> NDArray[np.float64]:
        # X may be a list of members, which cannot be cut into batches of rows.
        return member_mean(self._encode(X), weights)

    def _check_state(self) -> None:
        super()._check_state()
        require(self.fitted_kind_ in ("votes", "probabilities"), "its input is of no kind")
        known = self.columns_.ndim == 1 and np.isin(self.columns_, range(self.n_features_in_)).all()
        require(known, "a column is out of range")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.categorical = tags.input_tags.string = True
        return tags
