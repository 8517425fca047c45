"""A mixed table, and small models of every kind that can be shrunk."""

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.compose import make_column_transformer
from sklearn.ensemble import (
    BaggingClassifier,
    ExtraTreesClassifier,
    GradientBoostingClassifier,
    HistGradientBoostingClassifier,
    RandomForestClassifier,
)
from sklearn.feature_selection import SelectKBest
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, OrdinalEncoder, StandardScaler, TargetEncoder
from xgboost import XGBClassifier

from pyeoc.preprocessing import ColumnEncoder

NUMBERS, TEXTS = ["age", "monthly pay", "rooms"], ["city", "colour"]


def mixed_table(n_rows, n_classes=2, seed=0):
    """Gaps in a number and in a text, an integer that works as a category, and a useless text."""
    rng = np.random.default_rng(seed)
    city, colour, rooms = rng.integers([[25], [3], [5]], size=(3, n_rows))
    age, pay = rng.normal(40, 10, n_rows), rng.lognormal(7, 1, n_rows).round()
    score = age / 10 + np.log(pay) + np.sin(city) + (colour == 1) + rooms % 2
    score += rng.normal(0, 0.5, n_rows)
    X = pd.DataFrame(
        {
            "city": [f"c{code}" for code in city],
            "age": np.where(rng.random(n_rows) < 0.1, np.nan, age),
            "colour": pd.Series(np.array(["red", "blue", "grün"])[colour]).mask(city < 2),
            "monthly pay": pay,
            "rooms": rooms,
            "note": rng.choice(["a", "b"], n_rows),
        }
    )
    return X, np.digitize(score, {2: [12], 3: [11.2, 12.6]}[n_classes])


def with_surprises(X):
    """Levels that training lacked, and gaps where it had none."""
    X = X.copy()
    X.loc[::7, "city"] = "Atlantis"
    X.loc[::11, "colour"] = "mauve"
    X.loc[::13, "city"] = np.nan
    X.loc[::5, "monthly pay"] = np.nan
    return X


def as_categories(X):
    return X.astype(dict.fromkeys([*TEXTS, "note"], "category"))


def as_numbers(X):
    return X[NUMBERS].to_numpy(float)


def without_gaps(X):
    return np.nan_to_num(as_numbers(X))


def as_codes(X):
    return np.column_stack(
        [as_numbers(X), X["city"].str[1:].replace("tlantis", "99").astype(float)]
    )


def forest(**parameters):
    return RandomForestClassifier(8, min_samples_leaf=2, random_state=0, **parameters)


def lightgbm(**parameters):
    return LGBMClassifier(n_estimators=8, min_data_per_group=5, verbose=-1, n_jobs=1, **parameters)


def xgboost(**parameters):
    return XGBClassifier(n_estimators=8, max_depth=4, n_jobs=1, **parameters)


def histogram(**parameters):
    return HistGradientBoostingClassifier(max_iter=8, **parameters)


def encoded(encoder, model, texts=TEXTS, **options):
    numbers = make_pipeline(SimpleImputer(add_indicator=True), StandardScaler())
    others = [name for name in NUMBERS if name not in texts]
    columns = make_column_transformer((encoder, texts), (numbers, others), **options)
    return make_pipeline(columns, model)


def one_hot():
    return OneHotEncoder(handle_unknown="ignore")


def ordinal():
    return OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)


# For each name: the model, and the form in which it takes the table.
MODELS = {
    "forest": (forest, as_numbers),
    "forest on a frame": (lambda: forest(class_weight="balanced"), lambda X: X[NUMBERS]),
    "extra trees": (lambda: ExtraTreesClassifier(8, random_state=0), as_numbers),
    "bagging": (lambda: BaggingClassifier(max_features=2, random_state=0), as_numbers),
    "gradient boosting": (lambda: GradientBoostingClassifier(n_estimators=8), without_gaps),
    "histogram": (histogram, as_categories),
    "histogram on codes": (lambda: histogram(categorical_features=[3]), as_codes),
    "lightgbm": (lightgbm, as_categories),
    "lightgbm forest": (
        lambda: lightgbm(boosting_type="rf", subsample=0.6, subsample_freq=1),
        as_numbers,
    ),
    "lightgbm zeros": (lambda: lightgbm(zero_as_missing=True, sigmoid=0.7), without_gaps),
    "xgboost": (lambda: xgboost(enable_categorical=True), as_categories),
    "xgboost dart": (lambda: xgboost(booster="dart", rate_drop=0.3, gamma=2), as_numbers),
    "one-hot forest": (lambda: encoded(one_hot(), forest(), [*TEXTS, "rooms"]), pd.DataFrame),
    "sparse xgboost": (lambda: encoded(one_hot(), xgboost(), sparse_threshold=1), pd.DataFrame),
    "ordinal forest": (lambda: encoded(ordinal(), forest()), pd.DataFrame),
    "target-encoded lightgbm": (lambda: encoded(TargetEncoder(), lightgbm()), pd.DataFrame),
    "selected forest": (lambda: make_pipeline(SelectKBest(k=2), forest()), without_gaps),
    "column-encoded histogram": (
        lambda: make_pipeline(ColumnEncoder(), histogram(categorical_features=[0])),
        pd.DataFrame,
    ),
}
