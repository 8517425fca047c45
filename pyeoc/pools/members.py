"""A fitted scikit-learn classifier as a member of a pool."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, is_regressor

from pyeoc._compiled_trees import is_numeric_tree
from pyeoc._rows import take_columns
from pyeoc._saved import require, saved_as
from pyeoc.outputs import Kind, Outputs, encode_fitted, encode_known
from pyeoc.outputs.labels import show_labels
from pyeoc.pools.inputs import input_for


@dataclass(frozen=True, eq=False)
class Member:
    """`labels` are the user's labels for the estimator's `classes_`, which may be mere indices.

    `features` are the positions of the estimator's columns, or None if it reads them all. With
    `votes_only`, the label that it predicts counts as probability 1.
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    name: str
    estimator: Any
    labels: NDArray[Any]
    features: NDArray[np.intp] | None = None
    weight: float = 1.0
    votes_only: bool = False

    @property
    def is_certain(self) -> bool:
        """Whether its probabilities are all 0 or 1, as those of a fully grown tree are."""
        if is_numeric_tree(self.estimator) and not self.votes_only:
            tree = self.estimator.tree_
            return bool(
                (np.count_nonzero(tree.value[tree.children_left < 0, 0], axis=1) == 1).all()
            )
        return self.votes_only or not hasattr(self.estimator, "predict_proba")

    def answer(self, X: Any, kind: Kind, classes: NDArray[Any]) -> NDArray[Any]:
        """Class codes, or probabilities with a column for each of `classes`."""
        what = f"The output of member {self.name}"
        codes = encode_known(self.labels, classes, what)
        soft = hasattr(self.estimator, "predict_proba") and not self.votes_only
        if kind == "probabilities" and soft:
            own = np.asarray(self._run("predict_proba", X), dtype=np.float64)
            if own.ndim != 2 or own.shape[1] != len(codes):
                raise ValueError(f"{what} has shape {own.shape} for {len(codes)} classes.")
            aligned = np.zeros((len(own), len(classes)))
            aligned[:, codes] = own
            return aligned
        predicted = np.ravel(self._run("predict", X))
        votes = codes[encode_known(predicted, np.asarray(self.estimator.classes_), what)]
        return votes if kind == "votes" else np.equal.outer(votes, np.arange(len(classes))) * 1.0

    def _run(self, method: str, X: Any) -> Any:
        try:
            rows = input_for(self.estimator, take_columns(X, self.features))
            return getattr(self.estimator, method)(rows)
        except Exception as error:
            categorical = getattr(self.estimator, "is_categorical_", None) is not None
            if categorical and isinstance(error, AttributeError):
                raise ValueError(
                    f"Member {self.name} cannot encode its categories; a forest's tree needs the "
                    "forest for that. Pass the forest whole to from_fitted."
                ) from error
            error.add_note(f"This happened while running member {self.name}.")
            raise

    def _check_state(self) -> None:
        require(self.labels.ndim == 1, "a member's labels are not a list")
        fits = hasattr(self.estimator, "predict") and len(self.estimator.classes_) == len(
            self.labels
        )
        require(fits, f"member {self.name} is not a classifier of {len(self.labels)} classes")
        require(0 <= self.weight < np.inf, "a member's weight is negative or not finite")
        if self.features is not None:
            whole = self.features.ndim == 1 and self.features.dtype.kind in "iu"
            require(whole and self.features.min() >= 0, "a member's columns are not positions")


def stack_answers(answers: dict[str, NDArray[Any]], kind: Kind, classes: NDArray[Any]) -> Outputs:
    """The answers of each named member, side by side and checked."""
    if kind == "probabilities":
        return encode_fitted(answers, classes, len(answers), kind=kind)
    return Outputs(np.ascontiguousarray(np.array(list(answers.values())).T), classes, (*answers,))


def name_estimators(estimators: Any) -> dict[str, Any]:
    """A dict, a list or a list of (name, estimator) pairs, as a dict with distinct names."""
    if not isinstance(estimators, Mapping | list | tuple | np.ndarray) or not len(estimators):
        raise ValueError(f"Expected a list or dict of at least one classifier; got {estimators!r}.")
    if isinstance(estimators, Mapping):
        pairs = [(str(name), estimator) for name, estimator in estimators.items()]
    elif all(isinstance(item, tuple) and len(item) == 2 for item in estimators):
        pairs = [(str(name), estimator) for name, estimator in estimators]
    else:
        kinds = [_kind_name(estimator) for estimator in estimators]
        counts = Counter(kinds)
        names = [kind if counts[kind] == 1 else f"{kind}_{i}" for i, kind in enumerate(kinds)]
        pairs = list(zip(names, estimators, strict=True))
    if repeated := [name for name, n in Counter(name for name, _ in pairs).items() if n > 1]:
        raise ValueError(f"Member names must differ; repeated: {show_labels(repeated)}.")
    for name, estimator in pairs:
        if (
            isinstance(estimator, type)
            or not hasattr(estimator, "predict")
            or _regresses(estimator)
        ):
            raise ValueError(f"Member {name} is not a classifier: {estimator!r}.")
    return dict(pairs)


def _kind_name(estimator: Any) -> str:
    steps = getattr(estimator, "steps", None)
    return type(steps[-1][1] if steps else estimator).__name__.lower()


def _regresses(estimator: Any) -> bool:
    return isinstance(estimator, BaseEstimator) and is_regressor(estimator)
