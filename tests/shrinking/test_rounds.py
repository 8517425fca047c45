import numpy as np
import pytest
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import GradientBoostingClassifier, HistGradientBoostingClassifier
from sklearn.feature_selection import SelectKBest
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder
from xgboost import XGBClassifier

from pyeoc.shrinking import shrink

N_TRAIN = 400
# Each overfits within its first rounds.
HASTY = {
    "lightgbm": lambda **more: LGBMClassifier(
        n_estimators=24, learning_rate=0.5, verbose=-1, n_jobs=1, **more
    ),
    "xgboost": lambda **more: XGBClassifier(n_estimators=24, learning_rate=0.8, n_jobs=1, **more),
    "histogram": lambda: HistGradientBoostingClassifier(max_iter=24, learning_rate=0.5),
    "gradient": lambda: GradientBoostingClassifier(n_estimators=24, learning_rate=0.8),
}


def noisy(n_classes=2):
    X, y = make_classification(
        3000, 6, n_informative=4, n_classes=n_classes, flip_y=0.4, random_state=0
    )
    return X[:N_TRAIN], y[:N_TRAIN], X[N_TRAIN:], y[N_TRAIN:]


def is_imitated(model, X, y):
    """Whether the labels make no more difference than another seed would."""
    given, withheld = (
        shrink(model, X, labels, max_members=6, random_state=0).predict_proba(X)
        for labels in (y, None)
    )
    return given.std(axis=0)[0] == pytest.approx(withheld.std(axis=0)[0], rel=0.1)


@pytest.mark.parametrize(("name", "n_classes"), [*((name, 2) for name in HASTY), ("xgboost", 3)])
def test_an_overfitted_booster_is_not_imitated(name, n_classes):
    X, y, X_test, y_test = noisy(n_classes)
    budget = 6 if n_classes == 2 else 18
    whole = HASTY[name]().fit(X, y)
    rounds = "max_iter" if name == "histogram" else "n_estimators"
    first = HASTY[name]().set_params(**{rounds: 6}).fit(X, y)
    small = shrink(whole, X, y, max_members=budget, random_state=0)
    shrunk, cut, full = (log_loss(y_test, m.predict_proba(X_test)) for m in (small, first, whole))
    assert shrunk < 0.97 * cut < 0.97 * full


def test_weights_and_early_stopping_are_respected():
    X, y, X_test, y_test = noisy()
    make = HASTY["lightgbm"]
    assert not is_imitated(make().fit(X, y), X, y)
    assert is_imitated(make(class_weight={0: 1, 1: 5}).fit(X, y), X, y)
    assert is_imitated(make(num_leaves=4).fit(X, y, sample_weight=1 + 9 * y), X, y)
    stopped = HASTY["xgboost"](early_stopping_rounds=3)
    assert is_imitated(stopped.fit(X, y, eval_set=[(X_test, y_test)], verbose=False), X, y)


def test_other_rows_or_labels_do_not_spoil_the_model():
    X, y, X_test, y_test = noisy()
    model = HASTY["lightgbm"]().fit(X, y)
    assert is_imitated(model, X, np.roll(y, 1))
    assert is_imitated(model, X_test[:N_TRAIN], y_test[:N_TRAIN])


def test_copies_of_rows_are_held_out_together():
    X, y, X_test, y_test = noisy()
    rows = np.random.default_rng(0).integers(N_TRAIN, size=1600)
    whole = HASTY["lightgbm"]().fit(X[rows], y[rows])
    small = shrink(whole, X[rows], y[rows], max_members=6, random_state=0)
    shrunk, full = (log_loss(y_test, model.predict_proba(X_test)) for model in (small, whole))
    assert shrunk < 0.8 * full


def test_steps_that_read_the_labels_are_refitted_for_each_copy():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, 1500)), rng.integers(2, size=600)
    whole = make_pipeline(SelectKBest(k=40), HASTY["lightgbm"]()).fit(X[:150], y[:150])
    small = shrink(whole, X[:150], y[:150], max_members=6, random_state=0)
    # Nothing can beat the 0.69 of a guess. Copies that shared the chosen features would claim to.
    assert log_loss(y[150:], small.predict_proba(X[150:])) < 0.75


def test_a_refitted_encoder_that_refuses_a_held_out_level():
    X, y, _, _ = noisy()
    X[:, 0] = np.arange(N_TRAIN) == 0
    columns = make_column_transformer((OneHotEncoder(), [0]), remainder=SelectKBest(k=4))
    assert is_imitated(make_pipeline(columns, HASTY["lightgbm"]()).fit(X, y), X, y)


def test_a_class_of_one_row():
    X, y, X_test, _ = noisy()
    y = np.append(y[:-1], 2)
    small = shrink(HASTY["xgboost"]().fit(X, y), X, y, max_members=6, random_state=0)
    assert small.predict_proba(X_test)[:, 2].mean() < 0.02
