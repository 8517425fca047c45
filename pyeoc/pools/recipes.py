"""How each member of an EstimatorPool is trained."""

from dataclasses import dataclass
from typing import Any, NamedTuple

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
from pyeoc.outputs import Codes
from pyeoc.pools.members import Member


class LabelledTable(NamedTuple):
    """The training rows in the user's form, with each one's position in `classes`."""

    X: Any
    codes: Codes
    classes: NDArray[Any]
    weights: NDArray[np.float64] | None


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

    def fit(self, table: LabelledTable, rows: NDArray[np.intp]) -> Member:
        """A member trained on these rows, or on its own draw of them."""
        X, codes, classes, weights = table
        rng = np.random.RandomState(self.seed)
        estimator, features = clone_model(self.estimator), self.features
        if self.reseed != "none":
            set_seeds(estimator, seeds_from(rng), only_unset=self.reseed == "unset")
        count = max(1, round(self.row_fraction * len(rows)))
        if count < len(rows) or self.bootstrap:
            rows = np.sort(rng.choice(rows, count, replace=self.bootstrap))
        if weights is not None and weights[rows].any() and is_pairwise(estimator):
            # libsvm drops the rows of weight 0 itself, and then reads the wrong columns.
            rows = rows[weights[rows] > 0]
        if not np.array_equal(rows, np.arange(len(codes))):
            X, codes = take_rows(X, rows), codes[rows]
            weights = None if weights is None else weights[rows]
            features = rows if is_pairwise(estimator) else features
            # Many classifiers refuse one class, which a fold or a draw may be left with.
            if (codes == codes[0]).all():
                estimator, weights = DummyClassifier(), None
            absent = classes[np.bincount(codes, minlength=len(classes)) == 0].tolist()
            for name, given in tables_by_label(estimator).items() if absent else ():
                estimator.set_params(**{name: {k: v for k, v in given.items() if k not in absent}})
        who = f"Member {self.name}"
        keywords = {} if weights is None else {weight_keyword(who, estimator): weights}
        try:
            X, y = take_columns(X, features), classes[codes]
            estimator, labels = _fit_any_labels(estimator, X, y, keywords)
        except Exception as error:
            error.add_note(f"This happened while fitting member {self.name}.")
            if "could not convert string" in str(error):
                error.add_note("Members get X as it came. Wrap this one in TableClassifier.")
            raise
        if labels.ndim != 1 or not len(labels):
            raise ValueError(f"{who} is not a classifier: it has no classes_.")
        return Member(self.name, estimator, labels, features)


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
