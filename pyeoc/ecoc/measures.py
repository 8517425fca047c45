"""How far apart a code's rows and columns are, and what that is worth if errors are independent."""

from __future__ import annotations

from dataclasses import dataclass
from math import ceil
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pyeoc import _core
from pyeoc._checks import check_count, check_number, draw_seed
from pyeoc._types import Seed
from pyeoc.ecoc.checks import Code, as_code, find_flaw, rows_per_block


@dataclass(frozen=True)
class CodeMeasures:
    """Kuncheva's measures of a code. A column's distance to another is to it or to its complement.

    Attributes
    ----------
    min_row_distance, min_column_distance : float
        H_c and H_L. They are whole numbers unless the code has zeros, which count a half.
    mean_row_distance : float
        The mean over all pairs of rows.
    row_diversity, column_diversity : float
        D_c and D_L: the mean distances, as fractions of the length.
    usable : bool
        Whether a classifier can be built on the code.

    References
    ----------
    .. [1] L. I. Kuncheva, "Using diversity measures for generating error-correcting output codes in
       classifier ensembles", Pattern Recognition Letters 26, 2005.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.measure_code(ecoc.exhaustive_code(5)).correcting_power
    3
    """

    min_row_distance: float
    min_column_distance: float
    mean_row_distance: float
    row_diversity: float
    column_diversity: float
    usable: bool

    @property
    def hamming(self) -> float:
        """H = H_c + H_L."""
        return self.min_row_distance + self.min_column_distance

    @property
    def diversity(self) -> float:
        """D = (D_c + D_L) / 2."""
        return (self.row_diversity + self.column_diversity) / 2

    @property
    def correcting_power(self) -> int:
        """The number of wrong columns that a code without zeros always survives."""
        return max(0, ceil(self.min_row_distance / 2) - 1)


def measure_code(code: ArrayLike) -> CodeMeasures:
    """Measure how far apart a code's rows and columns are, whether it is usable or not.

    Parameters
    ----------
    code : array-like of shape (classes, columns)
        A matrix of +1, -1 and 0, or of 1 and 0 for the two sides.

    Returns
    -------
    CodeMeasures
        With one column, the column measures are 0.

    References
    ----------
    .. [1] L. I. Kuncheva, "Using diversity measures for generating error-correcting output codes in
       classifier ensembles", Pattern Recognition Letters 26, 2005.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.measure_code(ecoc.one_per_class_code(4)).min_row_distance
    2
    """
    matrix = as_code(code)
    n_classes, n_columns = matrix.shape
    min_row, mean_row = _least_and_mean_distance(matrix, fold=False)
    min_column, mean_column = _least_and_mean_distance(matrix.T, fold=True)
    return CodeMeasures(
        min_row_distance=min_row,
        min_column_distance=min_column,
        mean_row_distance=mean_row,
        row_diversity=mean_row / n_columns,
        column_diversity=mean_column / n_classes,
        usable=find_flaw(matrix) is None,
    )


def row_distances(code: ArrayLike) -> NDArray[np.float64]:
    """Give the Hamming distance between each two rows of a code. A zero counts a half.

    Parameters
    ----------
    code : array-like of shape (classes, columns)
        A matrix of +1, -1 and 0, or of 1 and 0 for the two sides.

    Returns
    -------
    ndarray of shape (classes, classes)
        The distances.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.row_distances(ecoc.ordinal_code(3))[0].tolist()
    [0.0, 1.0, 2.0]
    """
    words = _as_floats(as_code(code))
    _core.require_memory(16.0 * len(words) ** 2, "The matrix of row distances")
    distances = (words.shape[1] - (words @ words.T).astype(np.float64)) / 2
    np.fill_diagonal(distances, 0)
    return distances


def _as_floats(words: Code) -> NDArray[np.floating]:
    """In the smallest type in which their dot products are exact."""
    return words.astype(np.float32 if words.shape[1] < 2**24 else np.float64, order="C")


def _least_and_mean_distance(code: Code, fold: bool) -> tuple[float, float]:
    count, length = code.shape
    if count < 2:
        return 0, 0.0
    words, step = _as_floats(code), rows_per_block(count)
    largest, total = -length, 0.0
    for start in range(1, count, step):
        products = words[start : start + step] @ words[: start + step].T
        earlier = np.tri(len(products), products.shape[1], start - 1, dtype=bool)
        products = np.abs(products[earlier]) if fold else products[earlier]
        largest = max(largest, int(products.max()))
        total += float(products.sum(dtype=np.float64))
    doubled = length - largest
    mean_product = total / (count * (count - 1) / 2)
    return doubled / 2 if doubled % 2 else doubled // 2, (length - mean_product) / 2


class SimulatedAccuracy(NamedTuple):
    """What `simulate_accuracy` found.

    Attributes
    ----------
    accuracy : float
        The fraction of simulated rows that were decoded rightly.
    low, high : float
        The ends of its 95% Wilson interval.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> accuracy, low, high = ecoc.simulate_accuracy(ecoc.exhaustive_code(4), random_state=0)
    >>> bool(low < accuracy < high)
    True
    """

    accuracy: float
    low: float
    high: float


def simulate_accuracy(
    code: ArrayLike, error_rate: float = 0.2, n_samples: int = 10_000, random_state: Seed = None
) -> SimulatedAccuracy:
    """Simulate the accuracy of Hamming decoding if the columns err independently.

    Classes are equally likely and ties are broken at random. A column that leaves the true class
    out answers at random.

    Parameters
    ----------
    code : array-like of shape (classes, columns)
        A matrix of +1, -1 and 0, or of 1 and 0 for the two sides.
    error_rate : float, default=0.2
        The probability that a column is wrong.
    n_samples : int, default=10000
        The number of simulated rows.
    random_state : int, RandomState or Generator, default=None
        Draws the classes and the errors.

    Returns
    -------
    SimulatedAccuracy
        The accuracy and its interval.

    References
    ----------
    .. [1] L. I. Kuncheva, "Using diversity measures for generating error-correcting output codes in
       classifier ensembles", Pattern Recognition Letters 26, 2005.

    Examples
    --------
    >>> from pyeoc import ecoc
    >>> ecoc.simulate_accuracy(ecoc.exhaustive_code(4), error_rate=0).accuracy
    1.0
    """
    # This imports scikit-learn, which is slow and which making a code does not need.
    from pyeoc._intervals import wilson_interval

    words = _as_floats(as_code(code))
    error_rate = check_number("error_rate", error_rate, 0, 1)
    n_samples = check_count("n_samples", n_samples)
    rng = np.random.default_rng(draw_seed(random_state))
    step = rows_per_block(max(words.shape))
    n_right = sum(
        _count_right(words, error_rate, min(step, n_samples - start), rng)
        for start in range(0, n_samples, step)
    )
    return SimulatedAccuracy(n_right / n_samples, *wilson_interval(n_right, n_samples))


def _count_right(
    words: NDArray[np.floating], error_rate: float, n_samples: int, rng: np.random.Generator
) -> int:
    truth = rng.integers(len(words), size=n_samples)
    sent = words[truth]
    chance_of_plus = 0.5 + sent * np.float64(0.5 - error_rate)
    received = 2 * (rng.random(sent.shape) < chance_of_plus).astype(words.dtype) - 1
    agreement = received @ words.T
    tied = agreement == agreement.max(axis=1, keepdims=True)
    wins_the_draw = rng.random(n_samples) * tied.sum(axis=1) < 1
    return int(np.count_nonzero(tied[np.arange(n_samples), truth] & wins_the_draw))
