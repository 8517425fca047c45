"""Signs that fitted members were trained on the rows that are meant to choose among them."""

import warnings
from collections.abc import Callable
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray
from scipy.special import pdtr

from pyeoc._rows import take_rows
from pyeoc.outputs import Codes, Outputs
from pyeoc.pools.base import Pool
from pyeoc.pools.forest import ForestPool
from pyeoc.pools.knn import RandomSubspaceKNN
from pyeoc.pools.qdc import RandomSubspaceQDC
from pyeoc.pools.transformed import TransformedPool
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.splitting.duplicates import hash_rows
from pyeoc.views import DiscriminantView, ScaledView

_ADVICE = (
    "Selection and fusion would favour the members that overfit most: use held-out rows. If "
    "these are held out, pass check_unseen=False to from_fitted."
)
_MIN_ROWS = 100
_MAX_ROWS = 2000
# The members may have learnt from 4 ** 3 times as many rows as the reference models.
_EXTRAPOLATED_STEPS = 3
_MAX_GAUSSIAN_FEATURES = 100
_SIGNIFICANCE = 1e-4
_SWAPPED_FRACTION = 0.3
_MIN_STANDARD_ERRORS = 4


class SeenRowsWarning(UserWarning):
    """Fitted members score so well that they may have been trained on these rows.

    Examples
    --------
    To make the warning an error:

    >>> import warnings
    >>> from pyeoc.pools import SeenRowsWarning
    >>> with warnings.catch_warnings():
    ...     warnings.simplefilter("error", SeenRowsWarning)
    """


def fingerprints(X: Any) -> NDArray[np.uint64]:
    """One hash per row, the same for float32 as for float64."""
    return hash_rows(X, np.float32)


def refuse(evidence: str) -> NoReturn:
    raise ValueError(f"{evidence} Fitted members need rows that they have not seen. {_ADVICE}")


def refuse_known(X: Any, training_hashes: NDArray[np.uint64]) -> None:
    """Refuse more training rows than the repeats within the training set would explain."""
    seen = np.isin(fingerprints(X), training_hashes)
    singles = (np.unique(training_hashes, return_counts=True)[1] == 1).sum()
    repeat_rate = 1 - singles / len(training_hashes)
    noise = np.sqrt(repeat_rate * (1 - repeat_rate) * (1 / len(seen) + 2 / len(training_hashes)))
    if seen.mean() > repeat_rate + 4 * noise + max(0.02, 2 / len(seen)):
        refuse(f"{seen.sum():,} of these {len(seen):,} rows are in X_train.")


def check_scores(outputs: Outputs, codes: Codes, X: Any, run: Callable[[Any], Outputs]) -> None:
    """Refuse rows whose labels the members have memorised, and warn of perfect scores.

    A high score alone proves nothing, since the members may be better models or have learnt from
    more rows. So a refusal takes two signs: a score that no reference model's learning curve
    would reach, and more confidence on these very rows than on slightly altered ones.
    """
    if len(codes) < _MIN_ROWS or len(getattr(X, "shape", ())) != 2 or hasattr(X, "tocsr"):
        return _warn_if_perfect(outputs, codes)
    rng = np.random.RandomState(0)
    sample = rng.permutation(len(codes))[:_MAX_ROWS]
    rows, target = take_rows(X, sample), codes[sample]
    forest_error, reachable_error = _reference_errors(rows, target)
    if forest_error * len(target) < -np.log(_SIGNIFICANCE):
        return None
    own = _with_mean(run(rows))
    n_wrong = (own.argmax(axis=2) != target[:, None]).sum(axis=0)
    suspects = pdtr(n_wrong, reachable_error * len(target)) < _SIGNIFICANCE / len(n_wrong)
    if suspects.any():
        altered = _with_mean(run(_swap_cells(rows, target, rng)))
        suspects &= _is_surely_positive(own.max(axis=2) - altered.max(axis=2))
    if not suspects.any():
        return _warn_if_perfect(outputs, codes)
    worst = np.where(suspects, n_wrong, len(target)).argmin()
    who = [*(f"Member {name}" for name in outputs.member_names), "The members' mean"][worst]
    refuse(
        f"{who} is right on {1 - n_wrong[worst] / len(target):.1%} of these rows, where a forest's "
        f"out-of-bag accuracy is {1 - forest_error:.1%}, and is surer of them than of rows like "
        "them. It has seen them in training."
    )


def _with_mean(outputs: Outputs) -> NDArray[np.floating]:
    values = outputs.probabilities
    return np.concatenate([values, values.mean(axis=1, keepdims=True)], axis=1)


def _reference_errors(X: Any, codes: Codes) -> tuple[float, float]:
    """A forest's out-of-bag error, and the best that any reference promises for far more rows."""
    try:
        features = ColumnEncoder().fit_transform(X)
    except ValueError:
        # No column is of use to the references, so they have nothing to say about the members.
        return 0.0, 0.0
    gaps = np.isnan(features)
    features = np.where(gaps, np.where(gaps, np.inf, features).min(axis=0), features)
    pool = _references(features.shape[1], len(np.unique(codes)))
    errors = np.mean(pool.fit_predict_members(features, codes) != codes[:, None], axis=0)
    quarter = len(codes) // 4
    votes = pool.fit(features[:quarter], codes[:quarter]).predict_members(features[quarter:])
    quarter_errors = np.mean(votes != codes[quarter:, None], axis=0)
    gains = errors / np.maximum(quarter_errors, errors + 1e-12)
    return float(errors[0]), float(np.min(errors * gains**_EXTRAPOLATED_STEPS))


def _references(n_features: int, n_classes: int) -> Pool:
    """A forest, and the smooth models that succeed where a forest learns slowly."""
    n_directions = int(np.clip(n_classes - 1, 1, min(n_features, _MAX_GAUSSIAN_FEATURES)))
    models = (
        ForestPool(1, n_trees=96, random_state=0)
        + RandomSubspaceKNN(1, 1.0, 5)
        + RandomSubspaceQDC(1, min(n_features, _MAX_GAUSSIAN_FEATURES), random_state=0)
        + TransformedPool(DiscriminantView(n_directions, random_state=0), RandomSubspaceQDC(1, 1.0))
    )
    return TransformedPool(ScaledView(), models)


def _swap_cells(X: Any, codes: Codes, rng: np.random.RandomState) -> Any:
    """`X` with some of each column's values exchanged among the rows of a class."""
    sources = np.tile(np.arange(len(codes))[:, None], X.shape[1])
    for source in sources.T:
        moved = np.flatnonzero(rng.random_sample(len(codes)) < _SWAPPED_FRACTION)
        moved = moved[np.argsort(codes[moved], kind="stable")]
        source[moved] = moved[np.lexsort((rng.random_sample(len(moved)), codes[moved]))]
    if hasattr(X, "iloc"):
        swapped = X.copy()
        for column, source in enumerate(sources.T):
            swapped.isetitem(column, X.iloc[:, column].array.take(source))
        return swapped
    if hasattr(X, "with_columns"):
        return X.with_columns(
            X[name].gather(s) for name, s in zip(X.columns, sources.T, strict=True)
        )
    return np.take_along_axis(np.asarray(X), sources, axis=0)


def _is_surely_positive(values: NDArray[np.floating]) -> NDArray[np.bool_]:
    error = values.std(axis=0) / np.sqrt(len(values))
    return values.mean(axis=0) > _MIN_STANDARD_ERRORS * error + 1e-9


def _warn_if_perfect(outputs: Outputs, codes: Codes) -> None:
    wrong = outputs.votes != codes[:, None]
    errors, n_samples = wrong.sum(axis=0), len(codes)
    # Copies of a row with different labels keep even a memorising member from a perfect score.
    allowed = n_samples // 500
    stands_out = n_samples >= 30 and np.median(errors) >= n_samples / 5
    if errors.min() <= allowed and (n_samples >= _MIN_ROWS or stands_out):
        who, n_wrong = f"Member {outputs.member_names[errors.argmin()]}", errors.min()
    else:
        who, n_wrong = "The majority", (2 * wrong.sum(axis=1) >= outputs.n_members).sum()
        if n_wrong > allowed or n_samples < _MIN_ROWS:
            return
    warnings.warn(
        f"{who} is right on {n_samples - n_wrong:,} of {n_samples:,} rows, as if it had seen them "
        f"in training. {_ADVICE}",
        SeenRowsWarning,
        stacklevel=5,
    )
