"""What the pools for tables share: reading the table, and training a model on each fold."""

from abc import abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import Tags

from pyeoc import _core
from pyeoc._checks import check_count, check_weights, draw_seed
from pyeoc._features import check_target, copy_input_description
from pyeoc._rows import row_batches
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Positions, Seed
from pyeoc.outputs import Kind, Outputs
from pyeoc.pools.base import Pool, TrainingSet, outputs_at
from pyeoc.pools.tabular.scheduling import fit_in_parallel
from pyeoc.pools.tabular.table import Fold, TrainingTable, split_table
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.splitting.groups import encode_groups

_ROWS_FOR_FEATURE_MAPS = 20_000


class TablePool(Pool):
    """Members behind a `ColumnEncoder`. A subclass works on the encoded table only."""

    _saved: ClassVar[dict[str, str]] = saved_as(
        "encoder_", "classes_", "member_names_", "n_features_in_", "feature_names_in_"
    )

    encoder_: ColumnEncoder

    @abstractmethod
    def fit_table(self, table: TrainingTable) -> NDArray[Any]:
        """Fit, and return out-of-fold probabilities of shape (samples, members, classes)."""

    @abstractmethod
    def table_probabilities(self, X: Floats) -> Floats:
        """The members' probabilities for encoded rows."""

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        X, y, sample_weight, groups = data
        encoder = self._new_encoder()
        encoded = encoder.fit_transform(X)
        codes, classes = check_target(y, len(encoded))
        given = check_weights("sample_weight", sample_weight, len(codes))
        weights = np.ones(len(codes)) if given is None else given
        used = slice(None) if weights.all() else weights > 0
        numbers = encode_groups(encode_groups(groups, len(codes))[used], len(codes[used]))
        table = TrainingTable(
            encoded[used],
            encoder.n_levels_,
            codes[used],
            len(classes),
            weights[used] / weights[used].mean(),
            numbers,
        )
        values = self.fit_table(table)
        self.encoder_, self.classes_ = encoder, classes
        copy_input_description(encoder, self)
        if len(values) < len(codes):
            # Rows of no weight trained nothing, so the fitted members can answer for them.
            trained, values = values, np.empty((len(codes), *values.shape[1:]), values.dtype)
            values[used], values[weights == 0] = trained, self._in_batches(encoded[weights == 0])
        return outputs_at(self._named(values, kind), rows)

    def outputs(self, X: Any, kind: Kind) -> Outputs:
        self._check_fitted()
        return self._named(self._in_batches(self.encoder_.transform(X)), kind)

    def _new_encoder(self) -> ColumnEncoder:
        return ColumnEncoder()

    def _in_batches(self, X: Floats) -> Floats:
        size = len(self.member_names_) * len(self.classes_)
        _core.require_memory(16.0 * len(X) * size, "The members' probabilities")
        # Ramps and indicators make a row many times as wide as it came.
        batches = row_batches(X, size + 16 * X.shape[1] + 1000)
        return np.concatenate([self.table_probabilities(batch) for batch in batches])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        return tags


class FoldPool(TablePool):
    """Trains one model on each fold, and predicts with their mean.

    A subclass has the parameters annotated here and supplies four steps. Each fold is a job of its
    own, so the folds of several pools can share the cores or a cluster.
    """

    _saved: ClassVar[dict[str, str]] = saved_as("columns_")

    cv: Any
    max_columns: int | None
    n_jobs: int | None
    random_state: Seed

    @abstractmethod
    def _prepare(self, X: Floats, n_levels: Positions, table: TrainingTable) -> None:
        """Check the parameters and learn what needs no labels, from a sample `X` of the rows."""

    @abstractmethod
    def _fit_fold(self, fold: Fold, table: TrainingTable) -> Any:
        """Train on one fold. This may run in another process, so it must not change the pool."""

    @abstractmethod
    def _combine(self, table: TrainingTable, folds: list[Fold], results: list[Any]) -> NDArray[Any]:
        """Keep the folds' models and name the members. Returns the out-of-fold probabilities."""

    @abstractmethod
    def _probabilities(self, X: Floats) -> Floats: ...

    def plan_jobs(
        self, table: TrainingTable
    ) -> tuple[list[Callable[[TrainingTable], Any]], Callable[[list[Any]], NDArray[Any]]]:
        """The jobs that train this pool, and the function that finishes it from their results."""
        if self.max_columns is not None:
            check_count("max_columns", self.max_columns)
        seed = draw_seed(self.random_state) % 2**31
        folds = split_table(table, self.cv, self.max_columns, seed)
        self.columns_, self.classes_ = folds[0].columns, np.arange(table.n_classes)
        rows = np.sort(
            np.random.RandomState(seed).permutation(table.n_rows)[:_ROWS_FOR_FEATURE_MAPS]
        )
        sample = table.X if len(rows) == table.n_rows else table.X[rows]
        self._prepare(self._own_columns(sample), self._own_columns(table.n_levels), table)
        jobs: list[Callable[[TrainingTable], Any]] = [partial(self._fit_fold, f) for f in folds]
        return jobs, partial(self._combine, table, folds)

    def fit_table(self, table: TrainingTable) -> NDArray[Any]:
        return fit_in_parallel([self], table, self.n_jobs)[0].probabilities

    def table_probabilities(self, X: Floats) -> Floats:
        return self._probabilities(self._own_columns(X))

    def _own_columns(self, values: NDArray[Any]) -> NDArray[Any]:
        return values if self.columns_ is None else values.take(self.columns_, axis=-1)


def in_row_order(folds: Sequence[Fold], parts: Sequence[NDArray[Any]]) -> NDArray[Any]:
    """The folds' values for their test rows, as one array in the table's order."""
    values = np.empty((sum(map(len, parts)), *parts[0].shape[1:]), parts[0].dtype)
    for fold, part in zip(folds, parts, strict=True):
        values[fold.test] = part
    return values


def common_stop(curves: Sequence[Sequence[float]]) -> int:
    """The checkpoint at which the folds' summed test loss is least.

    Stopping each fold at its own best would flatter the rows that it is then scored on. A fold
    that stopped early keeps its last loss.
    """
    length = max(map(len, curves))
    padded = [[*curve, *[curve[-1]] * (length - len(curve))] for curve in curves]
    return int(np.sum(padded, axis=0).argmin())
