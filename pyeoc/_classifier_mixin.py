"""What every classifier of the library shares."""

from __future__ import annotations

from typing import Any

from numpy.typing import ArrayLike
from sklearn import base

from pyeoc.outputs import align_rows


class ClassifierMixin(base.ClassifierMixin):
    """scikit-learn's mixin, with a `score` that matches pandas rows by their ids, as `fit` does."""

    def score(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> float:
        """The accuracy of `predict`.

        Parameters
        ----------
        X : as for `predict`
            The rows.
        y : array-like of shape (n_samples,)
            Their labels.
        sample_weight : array-like of shape (n_samples,), default=None
            Their weights.

        Returns
        -------
        float
            The weighted share of rows that are predicted rightly.
        """
        return float(super().score(*align_rows(X, y, sample_weight)[:3]))
