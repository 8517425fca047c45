from types import SimpleNamespace

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib.figure import Figure
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.calibration import calibration_curve
from sklearn.inspection import permutation_importance
from sklearn.metrics import roc_auc_score
from sklearn.naive_bayes import GaussianNB

from pyeoc import plots


def new_axes():
    return Figure().add_subplot()


def problem(n_classes):
    """A model and new rows. Of their columns, "noise" tells nothing of the class."""
    rng = np.random.default_rng(0)
    codes = np.arange(800) % n_classes
    X = pd.DataFrame(rng.normal(size=(800, 3)), columns=["noise", "strong", "weak"])
    X += np.outer(codes, [0, 1.5, 0.6])
    y = pd.Series([f"_class {code}" for code in codes])
    return GaussianNB().fit(X[:400], y[:400]), X[400:], y[400:]


def legend(ax):
    return [text.get_text().strip() for text in ax.get_legend().get_texts()]


@pytest.mark.parametrize(("n_classes", "shown"), [(2, [1]), (3, [0, 1, 2])])
def test_the_roc_curves_have_scikit_learns_areas(n_classes, shown):
    model, X, y = problem(n_classes)
    weights = np.arange(400) % 5
    ax = plots.plot_roc(model, X, y.sample(frac=1), sample_weight=weights, ax=new_axes())
    for code, curve, label in zip(shown, ax.lines[:-1], legend(ax)[:-1], strict=True):
        proba = model.predict_proba(X)[:, code]
        area = roc_auc_score(y == model.classes_[code], proba, sample_weight=weights)
        rates = curve.get_xydata() / 100
        assert np.diff(rates[:, 0]) @ rates[1:, 1] == pytest.approx(area)
        assert label == f"_class {code} (AUC {area:.3f})"


def test_many_classes_share_one_entry_in_the_legend():
    ax = plots.plot_roc(*problem(12), ax=new_axes())
    assert len(ax.lines) == 13
    assert legend(ax)[0].startswith("12 classes (mean AUC 0.9")


@pytest.mark.parametrize("n_classes", [2, 3])
def test_the_calibration_curve_is_scikit_learns(n_classes):
    model, X, y = problem(n_classes)
    proba = model.predict_proba(X)
    pairs = (
        (y == "_class 1", proba[:, 1]) if n_classes == 2 else (model.predict(X) == y, proba.max(1))
    )
    observed, predicted = calibration_curve(*pairs, n_bins=8, strategy="quantile")
    ax = plots.plot_calibration(model, X, y, n_bins=8, ax=new_axes())
    assert_allclose(ax.lines[0].get_xydata() / 100, np.column_stack([predicted, observed]))
    low, high = np.array(ax.collections[0].get_segments())[:, :, 1].T / 100
    assert ((low <= observed + 1e-12) & (observed <= high + 1e-12) & (high - low > 0.05)).all()


def test_a_constant_probability_is_one_bin_with_the_weighted_frequency():
    model = SimpleNamespace(
        classes_=np.array(["a", "b"]),
        oof_proba_=np.repeat([[0.5, 0.5], [np.nan, np.nan]], 2, axis=0),
        oof_labels_=np.array(list("abab")),
        oof_weights_=np.array([1.0, 3, 0, 0]),
    )
    ax = plots.plot_calibration(model, ax=new_axes())
    assert ax.lines[0].get_xydata().tolist() == [[50, 75]]
    assert legend(plots.plot_roc(model, ax=new_axes()))[0] == "b (AUC 0.500)"


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_importances_on_new_rows_are_by_permutation(library):
    model, X, y = problem(2)
    expected = permutation_importance(model, X, y, scoring="neg_log_loss", random_state=0)
    given = X if library == "pandas" else pl.DataFrame(X.to_dict("list"))
    ax = plots.plot_importances(model, given, y, max_features=2, ax=new_axes())
    assert [label.get_text() for label in ax.get_yticklabels()] == ["strong", "weak"]
    assert_allclose([bar.get_width() for bar in ax.patches], expected.importances_mean[1:])


def test_a_models_own_importances_need_no_rows():
    model = SimpleNamespace(feature_importances_=[0.2, 0.8], feature_names_in_=["a", "$b"])
    ax = plots.plot_importances(model, ax=new_axes())
    assert [label.get_text() for label in ax.get_yticklabels()] == [r"\$b", "a"]
    assert_array_equal([bar.get_width() for bar in ax.patches], [0.8, 0.2])


def test_bad_input_names_the_cause():
    model, X, y = problem(2)
    for plot in plots.plot_roc, plots.plot_calibration, plots.plot_importances:
        with pytest.raises(ValueError, match=r"GaussianNB has no .* as X and y"):
            plot(model)
        with pytest.raises(ValueError, match="given together"):
            plot(model, X)
        with pytest.raises(ValueError, match="not among the classes: 'other'"):
            plot(model, X, ["other"] * 400)
    with pytest.raises(ValueError, match="at least two classes"):
        plots.plot_roc(model, X[::2], y[::2])
