"""Kernel ridge regression with learnt feature weights."""

from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._checks import check_choice, check_count
from pyeoc._log_odds import fit_weights, softmax, with_first_class
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Floats32, Positions, Seed
from pyeoc.pools.tabular.base import FoldPool, in_row_order
from pyeoc.pools.tabular.kernel_ridge import KernelRidge, fit_kernel_ridge
from pyeoc.pools.tabular.laplace import LaplaceKernel, learn_weights, ridges_for
from pyeoc.pools.tabular.scaling import Scaling
from pyeoc.pools.tabular.table import Fold, TrainingTable

_STARTING_RIDGES = {"euclidean": 0.1, "manhattan": 0.2}
_CALIBRATION_ROWS = 10_000


class KernelPool(FoldPool):
    """Kernel ridge regression of the classes on any table, as a pool of one member.

    The kernel is Laplace's, exp(-distance), over scaled numbers and mismatches of categories. Each
    fold learns the features' weights and the ridge without its test rows. It then solves for all
    the rows, and one Cholesky factor gives each test row's exact prediction without its own group.
    A logistic fit turns the mean of the folds' scores into probabilities. The member holds the
    scaled training rows.

    Parameters
    ----------
    distance : {"euclidean", "manhattan"}, default="euclidean"
        "manhattan" suits classes that follow single features.
    n_steps : int, default=16
        Steps in learning the weights, each on at most 320 rows. With 0, all features count alike.
    part_rows : int, default=4096
        Solving is cubic in the rows, so a larger table is cut into parts of at most this many near
        rows, which overlap a little.
    cv : int, splitter or list of (train, test) rows, default=2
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
    models_ : list
        Each fold's model. `models_[0].kernel.weights` has its weights for the numbers, and then for
        the categories.

    References
    ----------
    Rasmussen and Williams (2006). Gaussian Processes for Machine Learning, chapter 5. MIT Press.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import KernelPool
    >>> X, y = load_wine(return_X_y=True)
    >>> KernelPool(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    _saved: ClassVar[dict[str, str]] = saved_as("scaling_", "models_", "slope_", "intercepts_")

    def __init__(
        self,
        distance: str = "euclidean",
        *,
        n_steps: int = 16,
        part_rows: int = 4096,
        cv: Any = 2,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.distance = distance
        self.n_steps = n_steps
        self.part_rows = part_rows
        self.cv = cv
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _prepare(self, X: Floats, n_levels: Positions, table: TrainingTable) -> None:
        check_choice("distance", self.distance, _STARTING_RIDGES)
        check_count("n_steps", self.n_steps, 0)
        check_count("part_rows", self.part_rows, 64, 16384)
        self.scaling_ = Scaling.fit(X, n_levels)

    def _fit_fold(self, fold: Fold, table: TrainingTable) -> tuple[KernelRidge, Floats]:
        rng = np.random.RandomState(fold.seed)
        rows = self._features(fold.read(table, np.arange(table.n_rows)))
        shown = np.arange(table.n_classes == 2, table.n_classes)
        indicators = table.target[:, None] == shown
        targets = (indicators - np.average(indicators, 0, table.weights)).astype(np.float32)
        euclidean = self.distance == "euclidean"
        kernel, ridge = learn_weights(
            LaplaceKernel.fit(rows, len(self.scaling_.numbers), euclidean),
            _STARTING_RIDGES[self.distance],
            rows[fold.train],
            targets[fold.train],
            table.weights[fold.train],
            self.n_steps,
            rng,
            table.context,
        )
        ridges = ridges_for(ridge, table.weights)
        return fit_kernel_ridge(
            kernel,
            rows,
            targets,
            ridges,
            table.groups,
            fold.test,
            self.part_rows,
            rng,
            table.context,
        )

    def _combine(self, table: TrainingTable, folds: list[Fold], results: list[Any]) -> NDArray[Any]:
        self.models_ = [model for model, _ in results]
        scores = with_first_class(in_row_order(folds, [tested for _, tested in results]))
        rows, weights = table.sample(np.arange(table.n_rows), _CALIBRATION_ROWS, folds[0].seed)
        size = max(float(np.ptp(scores[rows], axis=1).mean()), 1e-6)
        slopes, self.intercepts_ = fit_weights(
            scores[rows, None] / size, table.target[rows], weights, np.ones(1), shrinkage=0.01
        )
        self.slope_ = float(slopes[0]) / size
        self.member_names_ = [f"kernel_{self.distance}"]
        return self._calibrated(scores)

    def _features(self, X: Floats) -> Floats32:
        return np.concatenate([self.scaling_.scaled_numbers(X), self.scaling_.codes(X)], axis=1)

    def _probabilities(self, X: Floats) -> Floats:
        rows = self._features(X)
        total = np.sum([model.predict(rows) for model in self.models_], axis=0)
        return self._calibrated(with_first_class(total / len(self.models_)))

    def _calibrated(self, scores: Floats) -> Floats:
        return softmax(scores * self.slope_ + self.intercepts_)[:, None]
