"""Small neural networks on lines, ramps and indicators."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from pyeoc import _core
from pyeoc._checks import check_count, check_number
from pyeoc._log_odds import cross_entropy, softmax
from pyeoc._saved import saved_as
from pyeoc._types import Floats, Floats32, Positions, Seed
from pyeoc.pools.tabular.base import FoldPool, common_stop, in_row_order
from pyeoc.pools.tabular.basis import Basis
from pyeoc.pools.tabular.table import Fold, TrainingTable

# Each layer's weights, of shape (inputs, outputs), and its biases.
Layers = list[tuple[Floats32, Floats32]]

_RAMPS = 6
_MAX_LEVELS = 30
_BATCH_ROWS = 128
_MIN_STEPS, _MAX_STEPS = 120, 3000
_CHECKPOINTS = 8
_PATIENCE = 2
_LEARNING_RATE = 0.01
_WEIGHT_DECAY = 0.3


class NetworkPool(FoldPool):
    """A small neural network on any table, as a pool of one member.

    It has rectified layers over the inputs of `LogisticPool`, and is trained by AdamW with dropout
    of the inputs. All folds stop at the same step, the one with the least loss on their test rows.
    The member is the mean of its folds' scores, and holds no training rows.

    Parameters
    ----------
    hidden_sizes : sequence of int, default=(64, 64)
        The width of each hidden layer.
    n_epochs : int, default=14
        The most passes over the rows. Small tables get at least 120 steps of 128 rows, and large
        ones at most 3,000.
    dropout : float, default=0.15
        The share of the inputs that each step hides.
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
    networks_ : list
        For each fold, its layers as pairs of weights and biases. They read what `basis_` makes.

    References
    ----------
    Gorishniy, Rubachev and Babenko (2022). On embeddings for numerical features in tabular deep
    learning. NeurIPS.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.pools import NetworkPool
    >>> X, y = load_wine(return_X_y=True)
    >>> NetworkPool(random_state=0).fit(X[::2], y[::2]).score(X[1::2], y[1::2]) > 0.9
    True
    """

    _saved: ClassVar[dict[str, str]] = saved_as("basis_", "networks_")

    def __init__(
        self,
        hidden_sizes: Sequence[int] = (64, 64),
        *,
        n_epochs: int = 14,
        dropout: float = 0.15,
        cv: Any = 5,
        max_columns: int | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.hidden_sizes = hidden_sizes
        self.n_epochs = n_epochs
        self.dropout = dropout
        self.cv = cv
        self.max_columns = max_columns
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _prepare(self, X: Floats, n_levels: Positions, table: TrainingTable) -> None:
        for size in np.asarray(self.hidden_sizes, dtype=object).ravel():
            check_count("hidden_sizes", size, 1, 4096)
        check_count("n_epochs", self.n_epochs)
        check_number("dropout", self.dropout, 0, 0.9)
        self.basis_ = Basis.fit(X, n_levels, _RAMPS, _MAX_LEVELS)

    def _fit_fold(self, fold: Fold, table: TrainingTable) -> tuple[list[float], list[Layers]]:
        inputs, means, target, weights = self.basis_.training_rows(fold, table)
        sizes = [inputs.shape[1], *np.ravel(self.hidden_sizes).astype(int), table.n_classes]
        trainer = _Trainer(inputs, target, weights, sizes, np.random.RandomState(fold.seed))
        n_steps = int(np.clip(self.n_epochs * len(inputs) // _BATCH_ROWS, _MIN_STEPS, _MAX_STEPS))
        watched, watched_weights = table.sample(fold.test, len(inputs) + 2000, fold.seed)
        watched_inputs = self.basis_.transform(fold.read(table, watched))
        losses: list[float] = []
        checkpoints = []
        for step in trainer.run(n_steps, self.dropout):
            if step % (n_steps // _CHECKPOINTS) == 0 or table.context.expired:
                checkpoints.append(trainer.layers_for_uncentered(means))
                scores = _scores(watched_inputs, checkpoints[-1], np.matmul)
                losses.append(cross_entropy(scores.T, table.target[watched], watched_weights)[0])
                if len(losses) - np.argmin(losses) > _PATIENCE or table.context.expired:
                    break
        return losses, checkpoints

    def _combine(self, table: TrainingTable, folds: list[Fold], results: list[Any]) -> NDArray[Any]:
        stop = common_stop([losses for losses, _ in results])
        self.networks_ = [checkpoints[: stop + 1][-1] for _, checkpoints in results]
        self.member_names_ = ["network"]
        scores = [
            np.concatenate([_scores(batch, layers) for batch in self.basis_.test_batches(f, table)])
            for f, layers in zip(folds, self.networks_, strict=True)
        ]
        return softmax(in_row_order(folds, scores))[:, None]

    def _probabilities(self, X: Floats) -> Floats:
        inputs = self.basis_.transform(X)
        total = np.array([_scores(inputs, layers) for layers in self.networks_], float).sum(axis=0)
        return softmax(total / len(self.networks_))[:, None]


def _scores(inputs: Floats32, layers: Layers, multiply: Any = _core.multiply) -> Floats32:
    for weights, biases in layers[:-1]:
        inputs = multiply(inputs, weights)
        np.maximum(np.add(inputs, biases, out=inputs), 0, out=inputs)
    return multiply(inputs, layers[-1][0]) + layers[-1][1]


class _Trainer:
    """AdamW on one flat vector of parameters, of which the layers are views."""

    def __init__(
        self,
        inputs: Floats32,
        target: NDArray[Any],
        weights: Floats32,
        sizes: list[int],
        rng: np.random.RandomState,
    ) -> None:
        self.inputs, self.target, self.weights, self.rng = inputs, target, weights, rng
        shapes = list(pairwise(sizes))
        self.n_weights = sum(fan_in * fan_out for fan_in, fan_out in shapes)
        self.values, self.gradient = np.zeros((2, self.n_weights + sum(sizes[1:])), np.float32)
        self.layers, self.slopes = (
            _as_layers(self.values, shapes),
            _as_layers(self.gradient, shapes),
        )
        for matrix, _ in self.layers:
            matrix[:] = rng.uniform(-1, 1, matrix.shape) / np.sqrt(max(len(matrix), 1))
        # An input that is constant here would keep its random weights, and add noise later.
        self.layers[0][0][np.ptp(inputs, axis=0) == 0] = 0
        self.layers[-1][1][:] = np.log(np.bincount(target, weights, sizes[-1]) + 0.1)

    def run(self, n_steps: int, dropout: float) -> Iterator[int]:
        """Yields the number of each step after taking it."""
        n_rows, width = self.inputs.shape
        n_passes = 1 + n_steps * _BATCH_ROWS // n_rows
        order = np.concatenate([self.rng.permutation(n_rows) for _ in range(n_passes)])
        # Windows of one random mask serve as well as new masks, which would cost more than a step.
        kept = self.rng.random_sample((2 * _BATCH_ROWS, width)) >= dropout
        masks = (kept / (1 - dropout)).astype(np.float32)
        momentum, power = np.zeros((2, len(self.values)), np.float32)
        for step, offset in enumerate(self.rng.randint(_BATCH_ROWS, size=n_steps), 1):
            rows = order[(step - 1) * _BATCH_ROWS : step * _BATCH_ROWS]
            self._differentiate(rows, masks[offset : offset + _BATCH_ROWS])
            momentum += 0.2 * (self.gradient - momentum)
            power += 0.05 * (np.square(self.gradient) + 1e-12 - power)
            rate = _LEARNING_RATE * min(step / 10, 1 - (step - 1) / n_steps)
            self.values -= rate * (1 - 0.95**step) ** 0.5 * momentum / np.sqrt(power)
            self.values[: self.n_weights] *= 1 - rate * _WEIGHT_DECAY
            yield step

    def layers_for_uncentered(self, means: Floats32) -> Layers:
        (first, biases), *rest = [(matrix.copy(), row.copy()) for matrix, row in self.layers]
        return [(first, biases - means @ first), *rest]

    def _differentiate(self, rows: Positions, mask: Floats32) -> None:
        activations = [self.inputs[rows] * mask]
        for matrix, biases in self.layers[:-1]:
            activations.append(np.maximum(activations[-1] @ matrix + biases, 0))
        matrix, biases = self.layers[-1]
        scores = matrix.T @ activations[-1].T + biases[:, None]
        error = cross_entropy(scores, self.target[rows], self.weights[rows] / len(rows))[1].T
        for depth in reversed(range(len(self.layers))):
            np.matmul(activations[depth].T, error, out=self.slopes[depth][0])
            error.sum(axis=0, out=self.slopes[depth][1])
            if depth:
                error = error @ self.layers[depth][0].T
                error *= activations[depth] > 0


def _as_layers(flat: Floats32, shapes: list[tuple[int, int]]) -> Layers:
    sizes = [fan_in * fan_out for fan_in, fan_out in shapes] + [fan_out for _, fan_out in shapes]
    parts = np.split(flat, np.cumsum(sizes)[:-1])
    return [(parts[i].reshape(shape), parts[len(shapes) + i]) for i, shape in enumerate(shapes)]
