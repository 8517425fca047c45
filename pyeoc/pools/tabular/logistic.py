"""Logistic regression on lines, ramps and indicators."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from pyeoc import _core
from pyeoc._checks import check_count, check_number
from pyeoc._context import FitContext
from pyeoc._log_odds import cross_entropy, softmax
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Floats32, Positions, Seed
from pyeoc.pools.tabular.base import FoldPool, in_row_order
from pyeoc.pools.tabular.basis import Basis
from pyeoc.pools.tabular.table import Fold, TrainingTable

_MAX_LEVELS = 200
_MAX_ITERATIONS = 40
_INTERCEPT_PENALTY = 0.01


class LogisticPool(FoldPool):
    """Additive logistic models of any table, one for each penalty.

    Each number enters as a line and as ramps between its quantiles, so its effect can bend. Each
    category enters as indicators of its most frequent levels. A member is the mean of its folds'
    models, and holds no training rows.

    Parameters
    ----------
    penalties : sequence of float, default=(30, 3, 0.3)
        The ridge penalty of each member, on the summed log loss: scikit-learn's 1 / C.
    n_ramps : int, default=8
        The most ramps for each number. With 0, the model is linear in the scaled numbers.
    cv : int, splitter or list of (train, test) rows, default=5
        The folds. Groups are never cut.
    max_columns : int, default=None
        If the table has more columns, each fold keeps this many, those that best separate the
        classes on its own training rows.
    n_jobs : int, default=None
        How many folds train at once. None uses the cores, or joblib's active backend.
    random_state : None, int, RandomState or Generator, default=None
        Seeds the folds and the training.

    Attributes
    ----------
    coefficients_ : ndarray of shape (inputs, members, classes)
        The weights of the inputs that `basis_` makes.
    intercepts_ : ndarray of shape (members, classes)
        The constant terms.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import LogisticPool
    >>> X, y = load_wine(return_X_y=True)
    >>> LogisticPool(random_state=0).fit_predict_members_proba(X, y).shape
    (178, 3, 3)
    """

    _saved: ClassVar[dict[str, str]] = saved_as("basis_", "coefficients_", "intercepts_")

    def __init__(
        self,
        penalties: Sequence[float] = (30, 3, 0.3),
        *,
        n_ramps: int = 8,
        cv: Any = 5,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.penalties = penalties
        self.n_ramps = n_ramps
        self.cv = cv
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _prepare(self, X: Floats, n_levels: Positions, table: TrainingTable) -> None:
        if not self._penalties():
            raise ValueError("penalties must hold at least one number.")
        self.basis_ = Basis.fit(X, n_levels, check_count("n_ramps", self.n_ramps, 0), _MAX_LEVELS)

    def _penalties(self) -> list[float]:
        given = np.asarray(self.penalties, dtype=object).ravel()
        return list(dict.fromkeys(check_number("penalties", value, 1e-9) for value in given))

    def _fit_fold(self, fold: Fold, table: TrainingTable) -> tuple[Floats32, Floats, Floats]:
        inputs, means, target, weights = self.basis_.training_rows(fold, table)
        counts = np.bincount(target, weights, table.n_classes)
        model = np.zeros((table.n_classes, inputs.shape[1] + 1))
        model[:, -1] = np.log((counts + 0.1) / counts.mean())
        models = []
        for penalty in self._penalties():
            model = _solve(inputs, target, weights, penalty, model, table.context)
            models.append(model)
        stacked = np.array(models)
        coefficients = np.ascontiguousarray(stacked[:, :, :-1].transpose(2, 0, 1), np.float32)
        intercepts = stacked[:, :, -1] - stacked[:, :, :-1] @ means
        batches = self.basis_.test_batches(fold, table)
        tested = [_predict(batch, coefficients, intercepts) for batch in batches]
        return coefficients, intercepts, np.concatenate(tested, dtype=np.float32)

    def _combine(self, table: TrainingTable, folds: list[Fold], results: list[Any]) -> NDArray[Any]:
        coefficients, intercepts, tested = zip(*results, strict=True)
        self.coefficients_, self.intercepts_ = np.mean(coefficients, 0), np.mean(intercepts, 0)
        self.member_names_ = [f"logistic_{penalty:g}" for penalty in self._penalties()]
        return in_row_order(folds, tested)

    def _probabilities(self, X: Floats) -> Floats:
        return _predict(self.basis_.transform(X), self.coefficients_, self.intercepts_)

    def _subset(self, indices: NDArray[np.intp]) -> Self:
        kept = self._copy_of_members(indices, ["member_names_", "intercepts_"])
        kept.coefficients_ = self.coefficients_.take(indices, axis=1)
        return kept


def _predict(inputs: Floats32, coefficients: Floats32, intercepts: Floats) -> Floats:
    scores = _core.multiply(inputs, coefficients.reshape(inputs.shape[1], intercepts.size))
    return softmax(scores.reshape(len(inputs), *intercepts.shape) + intercepts)


def _solve(
    inputs: Floats32,
    target: NDArray[Any],
    weights: Floats32,
    penalty: float,
    start: Floats,
    context: FitContext,
) -> Floats:
    """Each class's coefficients and then its intercept, by L-BFGS from `start`.

    scikit-learn's solver cannot stop at a deadline, and drops a class that a fold lacks.
    """
    penalties = np.r_[np.full(inputs.shape[1], penalty), _INTERCEPT_PENALTY]
    # Scaling by the curvature saves most of the iterations where levels are rare.
    spread = np.r_[np.einsum("ij,ij->j", inputs, inputs), len(inputs)]
    scales = 1 / np.sqrt(0.1 * spread + penalties)

    def objective(scaled: Floats) -> tuple[float, Floats]:
        model = scaled.reshape(start.shape) * scales
        narrow = model.astype(np.float32)
        loss, slopes = cross_entropy(narrow[:, :-1] @ inputs.T + narrow[:, -1:], target, weights)
        pull = penalties * model
        gradient = np.hstack([slopes @ inputs, slopes.sum(axis=1, keepdims=True)]) + pull
        return loss + (pull * model).sum() / 2, (gradient * scales).ravel()

    def stop_if_late(_: Floats) -> None:
        if context.expired:
            raise StopIteration

    if context.expired:
        return start
    found = minimize(
        objective,
        (start / scales).ravel(),
        jac=True,
        method="L-BFGS-B",
        callback=stop_if_late,
        options={"maxiter": _MAX_ITERATIONS, "ftol": 1e-4, "maxcor": 6},
    )
    return found.x.reshape(start.shape) * scales
