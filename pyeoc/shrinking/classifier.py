"""The classifier that `shrink` returns."""

from typing import Any, ClassVar, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyeoc._classifier_mixin import ClassifierMixin
from pyeoc._log_odds import softmax, with_first_class
from pyeoc._rows import row_batches
from pyeoc._saved import require, saved_as
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.shrinking.imported import Rows
from pyeoc.trees.additive import AdditiveTrees, Matrix


class ShrunkClassifier(ClassifierMixin, BaseEstimator):
    """A few trees of a large model, with leaves that were refitted to answer as it does.

    `pyeoc.shrink` makes it, already fitted. It takes X in the form that the large model took, and
    holds neither that model nor any training row.

    Attributes
    ----------
    trees_ : AdditiveTrees
        The kept trees. They add up to the classes' log odds, or with two classes to the second's.
    members_ : ndarray of shape (n_members_,)
        The kept trees' positions in the large model, in the order in which they were chosen.
    n_members_ : int
        The number of kept trees.
    agreement_ : float
        The fraction of synthetic rows, not used in refitting, on which it predicts the same class
        as the large model.
    transformers_ : list
        The steps of a Pipeline that could not be folded into the trees. Usually there are none.
    encoder_ : ColumnEncoder
        Reads their output, or X itself, as the numbers and codes that the trees split.
    classes_ : ndarray of shape (n_classes,)
        The large model's classes.
    n_features_in_ : int
        The number of columns in X.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        The columns' names, if X was a frame and all of them are strings.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from pyeoc.shrinking import shrink
    >>> X, y = load_wine(return_X_y=True)
    >>> forest = RandomForestClassifier(20, random_state=0).fit(X, y)
    >>> shrink(forest, X, y, max_members=4, random_state=0).predict_proba(X).shape
    (178, 3)
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "trees_", "members_", "agreement_", "transformers_", "encoder_", "classes_"
    )

    trees_: AdditiveTrees
    members_: NDArray[np.int32]
    agreement_: float
    transformers_: list[Any]
    encoder_: ColumnEncoder
    classes_: NDArray[Any]

    def fit(self, X: Rows, y: Any = None) -> NoReturn:
        """Refuse: the trees come from a large model, through `pyeoc.shrink`.

        Parameters
        ----------
        X, y : ignored

        Raises
        ------
        TypeError
            Always. Where a tool insists on fitting, wrap this model in `FrozenEstimator`.
        """
        raise TypeError(
            "A shrunk model cannot be fitted again. Fit the large model and call pyeoc.shrink, or "
            "wrap this one in sklearn.frozen.FrozenEstimator."
        )

    def predict_proba(self, X: Rows) -> NDArray[np.float64]:
        """Estimate the classes' probabilities.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)
            A frame's columns are found by name. Gaps and unseen levels are allowed.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
        """
        if not hasattr(self, "trees_"):
            check_is_fitted(self)
        for step in self.transformers_:
            X = step.transform(X)
        batches = row_batches(X, self.encoder_.n_features_in_)
        log_odds = [self.trees_.raw_scores(encode(self.encoder_, rows)) for rows in batches]
        return softmax(with_first_class(np.concatenate(log_odds)))

    def predict(self, X: Rows) -> NDArray[Any]:
        """Predict the most probable classes.

        Parameters
        ----------
        X : DataFrame, array or sparse matrix of shape (n_samples, n_features)

        Returns
        -------
        ndarray of shape (n_samples,)
        """
        codes = self.predict_proba(X).argmax(axis=1)
        return self.classes_[codes]

    @property
    def n_members_(self) -> int:
        return self.trees_.n_trees

    @property
    def n_features_in_(self) -> int:
        return [*self.transformers_, self.encoder_][0].n_features_in_

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return [*self.transformers_, self.encoder_][0].feature_names_in_

    def _check_state(self) -> None:
        require(
            isinstance(self.trees_, AdditiveTrees) and isinstance(self.encoder_, ColumnEncoder),
            "it lacks its trees or its encoder",
        )
        require(
            self.trees_.n_features == len(self.encoder_.sources_),
            "its trees do not fit its encoder",
        )
        steps = self.transformers_
        are_steps = isinstance(steps, list) and all(hasattr(step, "transform") for step in steps)
        require(are_steps, "its steps are not transformers")
        n_classes = max(2, self.trees_.n_outputs)
        require(np.shape(self.classes_) == (n_classes,), "its trees do not fit its classes")
        require(np.shape(self.members_) == (self.n_members_,), "its members are miscounted")

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


def encode(encoder: ColumnEncoder, X: Rows) -> Matrix:
    """The matrix that the trees split. One that needs no encoding is read in place."""
    is_matrix = sparse.issparse(X) or (type(X) is np.ndarray and X.dtype.kind == "f")
    is_plain = not (encoder.encodings_ or encoder.left_out_)
    if is_matrix and is_plain and X.shape[1:] == (encoder.n_features_in_,):
        return X
    return encoder.transform(X.toarray() if sparse.issparse(X) else X)
