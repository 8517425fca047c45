"""Pictures of a fitted classifier: its ROC curve, its calibration and its importances."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.inspection import permutation_importance
from sklearn.metrics import auc, roc_curve

from pyeoc._checks import check_count, check_weights
from pyeoc._features import check_target
from pyeoc._intervals import estimate_proportion
from pyeoc._scores import SCORES
from pyeoc.outputs import Codes, align_rows
from pyeoc.plots.canvas import FAINT, MAIN, Axes, axes_for, literal

_MAX_NAMED_CURVES = 10
_N_SHUFFLES = 5


class _Predictions(NamedTuple):
    proba: NDArray[np.float64]
    target: Codes
    weights: NDArray[np.float64]
    groups: NDArray[Any] | None
    source: str


def plot_roc(
    model: BaseEstimator,
    X: Any = None,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The ROC curve of the second class or, with more classes, of each class against the rest.

    Parameters
    ----------
    model : fitted classifier
        An `EnsembleClassifier`, or with `X` and `y` any classifier that has `predict_proba`.
    X : table, default=None
        Rows that the model was not fitted on. None uses its out-of-fold probabilities.
    y : array-like of shape (n_samples,), default=None
        The labels of `X`.
    sample_weight : array-like of shape (n_samples,), default=None
        The weights of the rows of `X`.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from pyeoc.plots import plot_roc
    >>> model = GaussianNB().fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"])
    >>> plot_roc(model, [[0.5], [2.5]], ["no", "yes"]).lines[0].get_label()
    'yes (AUC 1.000)'
    """
    found = _predictions(model, X, y, sample_weight)
    present = np.unique(found.target)
    if len(present) < 2:
        raise ValueError("A ROC curve needs rows of at least two classes; got one.")
    shown = present[1:] if len(model.classes_) == 2 else present
    ax, areas = axes_for(ax, (5.4, 4.8)), []
    for code in shown:
        false_rate, true_rate, _ = roc_curve(
            found.target == code, found.proba[:, code], sample_weight=found.weights
        )
        areas.append(auc(false_rate, true_rate))
        (curve,) = ax.plot(100 * false_rate, 100 * true_rate)
        if len(shown) <= _MAX_NAMED_CURVES:
            curve.set_label(f"{literal(model.classes_[code])} (AUC {areas[-1]:.3f})")
        else:
            curve.set(color=MAIN, alpha=0.3, linewidth=1)
    if len(shown) > _MAX_NAMED_CURVES:
        curve.set_label(f"{len(shown)} classes (mean AUC {np.mean(areas):.3f})")
    ax.plot([0, 100], [0, 100], color=FAINT, linestyle="--", linewidth=1, label="Chance")
    ax.set(xlabel="False positive rate (%)", ylabel="True positive rate (%)")
    ax.set_title(f"ROC, {found.source}", fontsize=10)
    ax.legend(loc="lower right", fontsize=8, title="Each class against the rest" * (len(shown) > 1))
    return ax


def plot_calibration(
    model: BaseEstimator,
    X: Any = None,
    y: ArrayLike | None = None,
    *,
    sample_weight: ArrayLike | None = None,
    n_bins: int = 10,
    ax: Axes | None = None,
) -> Axes:
    """How often a class occurs, against the probability that the model gave it.

    That is the second class if there are two, and else each row's most probable class. Each bar is
    a 95% interval of the frequency.

    Parameters
    ----------
    model : fitted classifier
        An `EnsembleClassifier`, or with `X` and `y` any classifier that has `predict_proba`.
    X : table, default=None
        Rows that the model was not fitted on. None uses its out-of-fold probabilities.
    y : array-like of shape (n_samples,), default=None
        The labels of `X`.
    sample_weight : array-like of shape (n_samples,), default=None
        The weights of the rows of `X`.
    n_bins : int, default=10
        The bins hold equally many rows, except that equal probabilities stay together.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from pyeoc.plots import plot_calibration
    >>> model = GaussianNB().fit([[0], [1], [2], [3]], ["no", "no", "yes", "yes"])
    >>> plot_calibration(model, [[0.5], [2.5]], ["no", "yes"]).get_xlabel()
    'Predicted probability of yes (%)'
    """
    found = _predictions(model, X, y, sample_weight)
    binary = len(model.classes_) == 2
    codes = np.ones(len(found.target), np.intp) if binary else found.proba.argmax(axis=1)
    predicted, observed, low, high = 100 * _reliability(found, codes, check_count("n_bins", n_bins))
    ax, reach = axes_for(ax, (5.4, 4.8)), np.abs([observed - low, high - observed])
    label = f"{len(predicted)} bins of rows, with 95% intervals"
    ax.errorbar(predicted, observed, reach, fmt="o-", color=MAIN, ms=4, capsize=2, label=label)
    # A rare class fills only a corner of the square.
    span = [min(predicted.min(), low.min()), max(predicted.max(), high.max())]
    ax.plot(span, span, color=FAINT, linestyle="--", linewidth=1, label="Perfect calibration")
    what = literal(model.classes_[1]) if binary else "the most probable class"
    ax.set(xlabel=f"Predicted probability of {what} (%)", ylabel="Observed frequency (%)")
    ax.set_title(f"Calibration, {found.source}", fontsize=10)
    ax.legend(fontsize=8)
    return ax


def plot_importances(
    model: BaseEstimator,
    X: Any = None,
    y: ArrayLike | None = None,
    *,
    max_features: int = 20,
    random_state: int | None = 0,
    ax: Axes | None = None,
) -> Axes:
    """A bar for each of the columns that the model depends on most.

    Parameters
    ----------
    model : fitted classifier
        One with `feature_importances_`, or with `X` and `y` any that has `predict_proba`.
    X : table, default=None
        Rows that the model was not fitted on. Each column is shuffled five times, and its bar is
        the mean rise in log loss. None shows `feature_importances_`.
    y : array-like of shape (n_samples,), default=None
        The labels of `X`.
    max_features : int, default=20
        The number of bars at most.
    random_state : int or None, default=0
        Seeds the shuffling.
    ax : matplotlib Axes, default=None
        None draws on a new figure.

    Returns
    -------
    matplotlib Axes

    Examples
    --------
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from pyeoc.plots import plot_importances
    >>> model = DecisionTreeClassifier().fit([[5, 0], [5, 1]], ["no", "yes"])
    >>> [label.get_text() for label in plot_importances(model).get_yticklabels()]
    ['Column 1', 'Column 0']
    """
    max_features = check_count("max_features", max_features)
    if _has_new_rows(X, y):
        rises = _shuffled_losses(model, X, y, random_state)
        values, spread = rises.mean(axis=1), rises.std(axis=1, ddof=1)
        title = f"Rise in log loss when shuffled (mean ± SD of {_N_SHUFFLES} shuffles)"
    else:
        values, spread, title = _fitted(model, "feature_importances_"), None, "Importance"
    numbered = [f"Column {i}" for i in range(len(values))]
    names = list(getattr(X, "columns", getattr(model, "feature_names_in_", numbered)))
    top = np.argsort(-values, kind="stable")[:max_features]
    ax = axes_for(ax, (6.4, 1.4 + 0.22 * len(top)))
    ax.barh(range(len(top)), values[top], xerr=None if spread is None else spread[top], color=MAIN)
    ax.set_yticks(range(len(top)), [literal(names[i]) for i in top], fontsize=8)
    ax.set(xlabel=title, ylim=(len(top) - 0.4, -0.6))
    if len(top) < len(values):
        ax.set_title(f"The {len(top)} most important of {len(values):,} columns", fontsize=10)
    return ax


def _has_new_rows(X: Any, y: ArrayLike | None) -> bool:
    if (X is None) != (y is None):
        raise ValueError("X and y must be given together.")
    return X is not None


def _fitted(model: BaseEstimator, name: str) -> NDArray[Any]:
    if (values := getattr(model, name, None)) is None:
        raise ValueError(
            f"This {type(model).__name__} has no {name}. Fit it, or pass rows that it was not "
            "fitted on as X and y."
        )
    return np.asarray(values)


def _predictions(model: BaseEstimator, X: Any, y: Any, sample_weight: Any) -> _Predictions:
    if _has_new_rows(X, y):
        X, y, weights, groups = align_rows(X, y, sample_weight)
        proba, source = np.asarray(model.predict_proba(X)), "on {:,} rows"
    elif sample_weight is not None:
        raise ValueError("sample_weight belongs to the rows of X, which were not given.")
    else:
        proba, y = _fitted(model, "oof_proba_"), _fitted(model, "oof_labels_")
        weights, groups = (getattr(model, name, None) for name in ("oof_weights_", "oof_groups_"))
        source = "out of fold on {:,} training rows"
    target, _ = check_target(y, len(proba), model.classes_)
    checked = check_weights("sample_weight", weights, len(proba))
    weights = np.ones(len(proba)) if checked is None else checked
    # A row that the model left out of its fit has weight 0, and no probabilities.
    rows = np.flatnonzero(weights)
    groups = None if groups is None else groups[rows]
    return _Predictions(proba[rows], target[rows], weights[rows], groups, source.format(len(rows)))


def _reliability(found: _Predictions, codes: NDArray[np.intp], n_bins: int) -> NDArray[np.float64]:
    """For each bin: the mean probability of `codes`, their frequency, and its interval's ends."""
    stated, hits = found.proba[np.arange(len(codes)), codes], (found.target == codes).astype(float)
    bins = np.quantile(stated, np.arange(1, n_bins) / n_bins).searchsorted(stated)
    table = []
    for number in np.unique(bins):
        rows = bins == number
        groups = None if found.groups is None else found.groups[rows]
        frequency = estimate_proportion(hits[rows], found.weights[rows], groups)
        mean = np.average(stated[rows], weights=found.weights[rows])
        table.append((mean, frequency.value, *frequency.interval))
    return np.array(table).T


def _shuffled_losses(model: BaseEstimator, X: Any, y: Any, seed: int | None) -> NDArray[Any]:
    X, y, _, _ = align_rows(X, y)
    if hasattr(X, "columns") and not hasattr(X, "iloc"):
        # scikit-learn would drop the column names of a polars frame.
        X = pd.DataFrame({name: X[name].to_list() for name in X.columns})
    target, _ = check_target(y, np.shape(X)[0], model.classes_)

    def gain(fitted: BaseEstimator, rows: Any, codes: Codes) -> float:
        return -SCORES["log_loss"](codes, fitted.predict_proba(rows))

    return permutation_importance(
        model, X, target, scoring=gain, n_repeats=_N_SHUFFLES, random_state=seed
    ).importances
