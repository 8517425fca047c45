"""Boosted trees, trained by LightGBM and kept as plain arrays."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc._checks import check_choice, check_count, check_number
from pyeoc._log_odds import softmax, with_first_class
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Positions, Seed
from pyeoc.pools.tabular.base import FoldPool, common_stop, in_row_order
from pyeoc.pools.tabular.ratios import Ratios
from pyeoc.pools.tabular.table import Fold, TrainingTable
from pyeoc.pools.tabular.target_means import TargetMeans
from pyeoc.trees import AdditiveTrees

# LightGBM imports Dask and Arrow if it finds them, which only training should wait for.
if TYPE_CHECKING:
    import lightgbm

_ROUNDS_PER_CHECK = 5
_MIN_PATIENCE = 3
# The fall in the mean log loss that counts as progress, and that in the sum over the table.
_MIN_GAIN, _MIN_TOTAL_GAIN = 2e-4, 0.15
_ROWS_OF_BASE_SIZE = 4000
_MAX_WATCHED_ROWS = 30_000


@dataclass(frozen=True)
class _Style:
    leaves: int
    rate: float
    options: dict[str, Any]
    target_means: bool = False
    n_pairs: int = 0
    n_ratios: int = 0
    splits_levels: bool = False


_BAGGED = {"bagging_fraction": 0.75, "feature_fraction": 0.4}
_STYLES = {
    "shallow": _Style(5, 0.13, _BAGGED | {"min_data_in_leaf": 5}, True, n_pairs=20, n_ratios=20),
    "random": _Style(
        10,
        0.12,
        {"extra_trees": True, "feature_fraction": 0.7, "min_data_in_leaf": 3},
        target_means=True,
        n_ratios=20,
    ),
    "leafy": _Style(16, 0.08, _BAGGED | {"min_data_in_leaf": 4}),
    "categorical": _Style(
        24,
        0.08,
        _BAGGED | {"min_data_in_leaf": 8, "min_data_per_group": 10, "cat_smooth": 20},
        splits_levels=True,
    ),
}


class BoostingPool(FoldPool):
    """Gradient-boosted trees on any table, as a pool of one member.

    LightGBM trains a booster on each fold. All folds stop at the same round, the one with the least
    loss on their test rows. The member is the mean of their scores, which the compiled core
    predicts from plain arrays. It holds no training rows.

    Parameters
    ----------
    style : {"shallow", "random", "leafy", "categorical"}, default="shallow"
        "shallow" grows trees of 5 leaves. They also see ratios of related numbers, and
        cross-fitted class frequencies of categories and of their pairs. "random" grows 10 leaves
        at random thresholds, with the ratios and the single categories' frequencies. "leafy" grows
        16 leaves on the columns as they are. "categorical" grows 24, and splits a category's levels
        into any two sets. Above 4,000 rows, the trees grow with the table.
    pace : float, default=1.0
        Multiplies the style's learning rate. Less is slower and often a little better.
    max_rounds : int, default=1000
        The most boosting rounds.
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
    trees_ : AdditiveTrees
        The trees of all folds. They read the columns, then `ratios_`, then `target_means_`.
    n_rounds_ : int
        The round at which the folds stopped.

    References
    ----------
    Ke and others (2017). LightGBM: a highly efficient gradient boosting decision tree. NeurIPS.

    Examples
    --------
    >>> import pandas as pd
    >>> from pyeoc.pools import BoostingPool
    >>> X = pd.DataFrame({"sky": ["clear", "grey", None] * 20, "wind": [1.5, 4.0] * 30})
    >>> y = ["dry", "wet", "wet"] * 20
    >>> pool = BoostingPool("shallow", random_state=0) + BoostingPool("leafy", random_state=0)
    >>> pool.fit(X, y).predict(X[:3]).tolist()
    ['dry', 'wet', 'wet']
    """

    _saved: ClassVar[dict[str, str]] = saved_as("ratios_", "target_means_", "trees_", "n_rounds_")

    def __init__(
        self,
        style: str = "shallow",
        *,
        pace: float = 1.0,
        max_rounds: int = 1000,
        cv: Any = 5,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.style = style
        self.pace = pace
        self.max_rounds = max_rounds
        self.cv = cv
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _prepare(self, X: Floats, n_levels: Positions, table: TrainingTable) -> None:
        style = _STYLES[check_choice("style", self.style, _STYLES)]
        check_number("pace", self.pace, 1e-3, 10)
        check_count("max_rounds", self.max_rounds)
        if table.n_classes < 2 or not len(n_levels):
            raise ValueError("Boosting needs more than one class, and a column that varies.")
        self.ratios_ = Ratios.fit(X, n_levels, style.n_ratios)
        class_sizes = np.bincount(table.target, minlength=table.n_classes)
        encoded = n_levels * style.target_means
        self.target_means_ = TargetMeans.plan(X, encoded, class_sizes, style.n_pairs)

    def _fit_fold(self, fold: Fold, table: TrainingTable) -> tuple[list[float], AdditiveTrees]:
        import lightgbm

        options = self._options(table, fold)
        training, means = self._training_set(fold, table, options)
        watched, weights = table.sample(fold.test, _MAX_WATCHED_ROWS, fold.seed)
        X = fold.read(table, watched)
        features = self._features(X, means.transform(X))
        booster = lightgbm.Booster(options, training)
        testing = training.create_valid(features, table.target[watched], weights, params=options)
        booster.add_valid(testing, "test")
        losses: list[float] = []
        best, min_gain = 0, max(_MIN_GAIN, _MIN_TOTAL_GAIN / table.n_rows) * min(self.pace, 1)
        for rounds in range(1, self.max_rounds + 1):
            booster.update()
            if (
                rounds % _ROUNDS_PER_CHECK
                and rounds < self.max_rounds
                and not table.context.expired
            ):
                continue
            losses.append(booster.eval_valid()[0][2])
            if losses[-1] < losses[best] - min_gain:
                best = len(losses) - 1
            if len(losses) - best > _MIN_PATIENCE / self.pace + best / 8 or table.context.expired:
                break
        return losses, AdditiveTrees.from_lightgbm(booster)

    def _training_set(
        self, fold: Fold, table: TrainingTable, options: dict[str, Any]
    ) -> tuple["lightgbm.Dataset", TargetMeans]:
        import lightgbm

        X = fold.read(table, fold.train)
        means, cross_fitted = self.target_means_.learn(X, table, fold.train, fold.seed)
        X = self._features(X, cross_fitted)
        split = self._own_columns(table.n_levels) * _STYLES[self.style].splits_levels
        training = lightgbm.Dataset(
            X,
            table.target[fold.train],
            weight=table.weights[fold.train] if np.ptp(table.weights) else None,
            categorical_feature=np.flatnonzero(split).tolist(),
            params=options,
        )
        return training.construct(), means

    def _options(self, table: TrainingTable, fold: Fold) -> dict[str, Any]:
        style = _STYLES[self.style]
        size = float(np.clip(table.n_rows / _ROWS_OF_BASE_SIZE, 1, 25))
        several = table.n_classes > 2
        return style.options | {
            "objective": "multiclass" if several else "binary",
            "num_class": table.n_classes if several else 1,
            "num_leaves": round(style.leaves * size**0.55),
            "learning_rate": style.rate * self.pace,
            "lambda_l2": 1.0,
            "max_bin": 127 if size == 1 else 255,
            "min_data_in_bin": 1,
            "bin_construct_sample_cnt": 2000 if size == 1 else 30_000,
            "feature_pre_filter": False,
            # A bag of one row's training set would be empty.
            "bagging_freq": int(len(fold.train) > 4),
            "seed": fold.seed,
            "num_threads": table.n_threads,
            "deterministic": True,
            "force_col_wise": True,
            "verbosity": -1,
        }

    def _combine(self, table: TrainingTable, folds: list[Fold], results: list[Any]) -> NDArray[Any]:
        stop = common_stop([losses for losses, _ in results])
        self.n_rounds_ = min((stop + 1) * _ROUNDS_PER_CHECK, self.max_rounds)
        # New rows get the frequencies of all the training rows. Test rows should get nearly as
        # many, or this member would look worse than it is beside those that leave out one row.
        self.target_means_, cross_fitted = self.target_means_.learn(
            self._own_columns(table.X), table, np.arange(table.n_rows), folds[0].seed
        )
        models, scores = [], []
        for fold, (_, trees) in zip(folds, results, strict=True):
            models.append(trees.take(np.arange(trees.n_trees)[: self.n_rounds_ * trees.n_outputs]))
            features = self._features(fold.read(table, fold.test), cross_fitted[fold.test])
            scores.append(models[-1].raw_scores(features))
        self.trees_ = self._route_new_gaps(AdditiveTrees.mean(models), table)
        self.member_names_ = [f"boosting_{self.style}"]
        return softmax(with_first_class(in_row_order(folds, scores)))[:, None]

    def _route_new_gaps(self, trees: AdditiveTrees, table: TrainingTable) -> AdditiveTrees:
        """Send a new gap the way of the median, and an unseen level the way of the rarest.

        Where training had no gaps, LightGBM reads one as 0, which may be an extreme value.
        """
        X = self._own_columns(table.X[:: 1 + table.n_rows // _ROWS_OF_BASE_SIZE])
        n_levels = self._own_columns(table.n_levels)
        stand_ins = np.median(self._features(X, self.target_means_.transform(X)), axis=0)
        stand_ins[np.flatnonzero(n_levels)] = n_levels[n_levels > 0]
        values = stand_ins[trees.features]
        learnt = np.isnan(values) | (trees.level_counts > 0)
        goes_left = np.where(learnt, trees.missing_left, values <= trees.thresholds)
        return replace(trees, missing_left=goes_left)

    def _features(self, X: Floats, means: NDArray[np.float32]) -> Floats:
        return np.concatenate([X, self.ratios_.transform(X), means], axis=1)

    def _probabilities(self, X: Floats) -> Floats:
        scores = self.trees_.raw_scores(self._features(X, self.target_means_.transform(X)))
        return softmax(with_first_class(scores))[:, None]
