"""The directions in which rows vary most."""

import numpy as np

from pyeoc import _core
from pyeoc.views.base import Floats

_ITERATIONS = 4


def principal_directions(rows: Floats, count: int, rng: np.random.RandomState) -> Floats:
    """Orthonormal columns near the leading eigenvectors of `rows.T @ rows`, by subspace iteration.

    Columns beyond the rank of `rows` are close to zero.
    """
    rows = rows / (np.abs(rows).max() or np.float32(1))
    directions = rng.standard_normal((rows.shape[1], count)).astype(np.float32)
    for _ in range(_ITERATIONS):
        scores = _orthonormal(_core.multiply(rows, directions))
        directions = _orthonormal(_core.multiply(rows.T, scores))
    return _orthonormal(directions)


def _orthonormal(columns: Floats) -> Floats:
    gram = _core.multiply(columns.T, columns).astype(np.float64)
    # The ridge outweighs float32's rounding of the products.
    gram[np.diag_indices_from(gram)] += 1e-5 * gram.trace() + 1e-20
    return _core.multiply(columns, _core.whitening(gram).astype(np.float32))
