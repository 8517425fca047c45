"""Fisher's discriminant directions."""

from typing import ClassVar

import numpy as np
from scipy import sparse

from pyeoc import _core
from pyeoc._checks import check_count, draw_numpy_generator
from pyeoc._saved import saved_as
from pyeoc._types import Seed
from pyeoc.outputs import Codes
from pyeoc.views.base import Floats, ProjectionView
from pyeoc.views.directions import principal_directions

_MAX_FEATURES = 1024
_MAX_ROWS = 8192


class DiscriminantView(ProjectionView):
    """The directions that separate the class means, scaled so that classes are round on average.

    The pooled covariance is shrunk toward a sphere, by more where rows are few for the features.
    Of more than 1,024 features, those with the highest F ratios are used.

    Parameters
    ----------
    n_components : int, default=2
        The number of directions. Those beyond the number of features, or of classes less one,
        carry nothing.
    random_state : int, RandomState or Generator, default=None
        Draws the rows that the view learns from.

    Attributes
    ----------
    components_ : ndarray of shape (features, n_components)
        The linear map.
    center_ : ndarray of shape (features,)
        The mean row, which is subtracted first.

    References
    ----------
    .. [1] R. A. Fisher, "The use of multiple measurements in taxonomic problems", Annals of
       Eugenics 7(2), 1936.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.views import DiscriminantView, ScaledView
    >>> X, y = load_wine(return_X_y=True)
    >>> DiscriminantView(2).fit_transform(ScaledView().fit_transform(X), y).shape
    (178, 2)
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(self, n_components: int = 2, *, random_state: Seed = None) -> None:
        self.n_components = n_components
        self.random_state = random_state

    def _learn(self, centered: Floats, codes: Codes, weights: Floats) -> None:
        count = check_count("n_components", self.n_components, 1, _MAX_FEATURES)
        rng = draw_numpy_generator(self.random_state)
        membership = sparse.csr_matrix((weights, (codes, np.arange(len(codes)))))
        sizes = np.maximum(np.asarray(membership.sum(axis=1)), np.float32(1e-30))
        means = membership @ centered / sizes
        between = (means - (sizes * means).sum(axis=0) / sizes.sum()) * np.sqrt(sizes)

        sample = np.sort(rng.permutation(len(codes))[:_MAX_ROWS])
        within = (centered[sample] - means[codes[sample]]) * np.sqrt(weights[sample, None])
        separation = (between**2).sum(axis=0) / ((within**2).sum(axis=0) + 1e-12)
        kept = np.sort(np.argsort(-separation, kind="stable")[:_MAX_FEATURES])

        whiten = _whitening(within.take(kept, axis=1))
        directions = principal_directions(_core.multiply(between[:, kept], whiten), count, rng)
        self.components_ = np.zeros((centered.shape[1], count), np.float32)
        self.components_[kept] = _core.multiply(whiten, directions)


def _whitening(residuals: Floats) -> Floats:
    n_rows, n_features = residuals.shape
    covariance = _core.multiply(residuals.T, residuals).astype(np.float64) / n_rows
    shrinkage = min(0.7, 0.02 + n_features / n_rows)
    sphere = max(covariance.trace() / n_features, 1e-12) * np.eye(n_features)
    return _core.whitening((1 - shrinkage) * covariance + shrinkage * sphere).astype(np.float32)
