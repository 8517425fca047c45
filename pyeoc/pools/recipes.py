"""How each member of an EstimatorPool is trained."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from pyeoc._estimators import seeds_from, set_seeds, weight_keyword
from pyeoc._rows import take_columns, take_rows
from pyeoc.pools.members import Member


@dataclass(frozen=True, eq=False)
class Recipe:
    """`seed` draws the member's rows. It also seeds the estimator, as far as `reseed` says:
    "all" its random_state parameters, the "unset" ones, or "none"."""

    name: str
    estimator: Any
    features: NDArray[np.intp] | None
    row_share: float
    bootstrap: bool
    seed: int
    reseed: str

    def fit(
        self, X: Any, y: NDArray[Any], weights: NDArray[Any] | None, rows: NDArray[np.intp] | None
    ) -> Member:
        """A member trained on these rows, or on all."""
        rng = np.random.RandomState(self.seed)
        estimator = self._fresh_estimator(rng)
        rows = self._draw_rows(np.arange(len(y)) if rows is None else rows, rng)
        if not np.array_equal(rows, np.arange(len(y))):
            X, y = take_rows(X, rows), y[rows]
            weights = None if weights is None else weights[rows]
            # Many classifiers refuse one class, which a fold or a draw may be left with.
            if (y == y[0]).all():
                estimator, weights = DummyClassifier(), None
        who = f"Member {self.name}"
        keywords = {} if weights is None else {weight_keyword(who, estimator): weights}
        try:
            estimator.fit(take_columns(X, self.features), y, **keywords)
        except Exception as error:
            error.add_note(f"This happened while fitting member {self.name}.")
            raise
        labels = np.asarray(getattr(estimator, "classes_", ()))
        if labels.ndim != 1 or not len(labels):
            raise ValueError(f"{who} is not a classifier: it has no classes_.")
        return Member(self.name, estimator, labels, self.features)

    def _fresh_estimator(self, rng: np.random.RandomState) -> Any:
        estimator = clone(self.estimator)
        if self.reseed == "none":
            return estimator
        return set_seeds(estimator, seeds_from(rng), only_unset=self.reseed == "unset")

    def _draw_rows(self, rows: NDArray[np.intp], rng: np.random.RandomState) -> NDArray[np.intp]:
        count = max(1, round(self.row_share * len(rows)))
        if count == len(rows) and not self.bootstrap:
            return rows
        return np.sort(rng.choice(rows, count, replace=self.bootstrap))


def _final_step(estimator: Any) -> Any:
    return _final_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def check_trainable(name: str, estimator: Any) -> None:
    if isinstance(_final_step(estimator), FrozenEstimator):
        raise ValueError(
            f"Member {name} is frozen, so folds cannot hold rows out of it. Use "
            "EstimatorPool.from_fitted, and add that pool to this one."
        )
