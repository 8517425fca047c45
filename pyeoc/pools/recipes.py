"""How each member of an EstimatorPool is trained."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.dummy import DummyClassifier
from sklearn.frozen import FrozenEstimator
from sklearn.pipeline import Pipeline

from pyeoc._estimators import (
    check_square,
    clone_model,
    is_pairwise,
    seeds_from,
    set_seeds,
    tables_by_label,
    weight_keyword,
)
from pyeoc._rows import take_columns, take_rows
from pyeoc.pools.members import Member


@dataclass(frozen=True, eq=False)
class Recipe:
    """`seed` draws the member's rows. It also seeds the estimator, as far as `reseed` says:
    "all" its random_state parameters, the "unset" ones, or "none"."""

    name: str
    estimator: Any
    features: NDArray[np.intp] | None
    row_fraction: float
    bootstrap: bool
    seed: int
    reseed: str

    def fit(
        self, X: Any, y: NDArray[Any], weights: NDArray[Any] | None, rows: NDArray[np.intp] | None
    ) -> Member:
        """A member trained on these rows, or on all."""
        rng = np.random.RandomState(self.seed)
        estimator, features = self._fresh_estimator(rng), self.features
        rows = self._draw_rows(np.arange(len(y)) if rows is None else rows, rng)
        if not np.array_equal(rows, np.arange(len(y))):
            X, y, absent = take_rows(X, rows), y[rows], set(np.unique(y).tolist())
            absent -= set(np.unique(y).tolist())
            weights = None if weights is None else weights[rows]
            features = rows if is_pairwise(estimator) else features
            # Many classifiers refuse one class, which a fold or a draw may be left with.
            if (y == y[0]).all():
                estimator, weights = DummyClassifier(), None
            for name, table in tables_by_label(estimator).items() if absent else ():
                estimator.set_params(**{name: {k: v for k, v in table.items() if k not in absent}})
        who = f"Member {self.name}"
        keywords = {} if weights is None else {weight_keyword(who, estimator): weights}
        try:
            estimator, labels = _fit_any_labels(estimator, take_columns(X, features), y, keywords)
        except Exception as error:
            error.add_note(f"This happened while fitting member {self.name}.")
            raise
        if labels.ndim != 1 or not len(labels):
            raise ValueError(f"{who} is not a classifier: it has no classes_.")
        return Member(self.name, estimator, labels, features)

    def _fresh_estimator(self, rng: np.random.RandomState) -> Any:
        estimator = clone_model(self.estimator)
        if self.reseed == "none":
            return estimator
        return set_seeds(estimator, seeds_from(rng), only_unset=self.reseed == "unset")

    def _draw_rows(self, rows: NDArray[np.intp], rng: np.random.RandomState) -> NDArray[np.intp]:
        count = max(1, round(self.row_fraction * len(rows)))
        if count == len(rows) and not self.bootstrap:
            return rows
        return np.sort(rng.choice(rows, count, replace=self.bootstrap))


def _fit_any_labels(
    estimator: Any, X: Any, y: NDArray[Any], keywords: dict[str, Any]
) -> tuple[Any, NDArray[Any]]:
    """The fitted estimator, and the user's label for each of its `classes_`.

    It gets the user's labels, to which its parameters may refer. If it refuses them, as XGBoost
    refuses all but 0, 1, ..., a copy gets their indices.
    """
    try:
        estimator.fit(X, y, **keywords)
        return estimator, np.asarray(getattr(estimator, "classes_", ()))
    except ValueError:
        labels, indices = np.unique(y, return_inverse=True)
        index_of = {label: index for index, label in enumerate(labels.tolist())}
        tables = tables_by_label(estimator)
        misnamed = any(table.keys() - index_of.keys() for table in tables.values())
        if misnamed or labels.tolist() == list(range(len(labels))):
            raise
        recoded = clone_model(estimator)
        for name, table in tables.items():
            recoded.set_params(**{name: {index_of[key]: value for key, value in table.items()}})
        recoded.fit(X, indices, **keywords)
        return recoded, labels[np.asarray(recoded.classes_, dtype=np.intp)]


def _final_step(estimator: Any) -> Any:
    return _final_step(estimator[-1]) if isinstance(estimator, Pipeline) else estimator


def check_trainable(name: str, estimator: Any, X: Any, draws_columns: bool) -> None:
    if is_pairwise(estimator):
        check_square(X)
        if draws_columns:
            raise ValueError(
                f"Member {name} reads a precomputed matrix, so max_features must be 1.0."
            )
    if isinstance(_final_step(estimator), FrozenEstimator):
        raise ValueError(
            f"Member {name} is frozen, so folds cannot hold rows out of it. Use "
            "EstimatorPool.from_fitted, and add that pool to this one."
        )
