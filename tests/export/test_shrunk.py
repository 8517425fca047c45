import json
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.decomposition import PCA
from sklearn.pipeline import make_pipeline

from pyeoc.export import onnx_inputs, to_onnx
from pyeoc.shrinking import shrink
from tests.export.runtime import assert_runs_alike, at_thresholds, run
from tests.shrinking import models
from tests.shrinking.models import MODELS, mixed_table, with_surprises


def shrunk(model, X, y):
    return shrink(model.fit(X, y), X, y, max_members=4, random_state=0)


@pytest.mark.parametrize(
    ("name", "n_classes"), [(name, 2 + i % 2) for i, name in enumerate(MODELS)]
)
def test_unseen_levels_and_new_gaps(name, n_classes):
    make, form = MODELS[name]
    X, y = mixed_table(150, n_classes)
    new = with_surprises(mixed_table(200, seed=1)[0])
    new.loc[::17, "rooms"] = 77
    assert_runs_alike(shrunk(make(), form(X), y), form(new))


@pytest.mark.parametrize("make", [models.forest, models.lightgbm, models.xgboost])
def test_values_at_a_split(make):
    X, y = mixed_table(200)
    X = models.as_numbers(X)
    small = shrunk(make(), X, y)
    assert_runs_alike(small, np.vstack([at_thresholds(small.trees_, X), [[np.inf, -np.inf, 0]]]))


def test_the_inputs_are_the_columns_by_name():
    X, y = mixed_table(200)
    small = shrunk(models.encoded(models.one_hot(), models.forest()), X, np.array(["no", "yes"])[y])
    exported = to_onnx(small)
    assert [declared.name for declared in exported.graph.input] == X.columns.tolist()
    assert json.loads(exported.metadata_props[0].value) == ["no", "yes"]
    by_hand = {name: X[[name]].to_numpy(float) for name in models.NUMBERS}
    by_hand |= {name: X[[name]].fillna("").to_numpy(object) for name in ("city", "colour", "note")}
    labels, probabilities = run(exported, by_hand)
    np.testing.assert_allclose(probabilities, small.predict_proba(X), atol=1e-5)
    assert labels.tolist() == small.predict(X).tolist()
    with pytest.raises(ValueError, match="input 'age'"):
        onnx_inputs(exported, X.drop(columns="age"))


@pytest.mark.parametrize("labels", [[False, True], [3, 11], [1.0, 2.0]])
def test_labels_keep_their_type(labels):
    X, y = mixed_table(100)
    X = models.as_numbers(X)
    exported = assert_runs_alike(shrunk(models.forest(), X, np.array(labels)[y]), X)
    assert run(exported, {"X": X})[0].dtype == np.array(labels).dtype


def test_an_array_with_text_is_one_input_of_strings():
    X, y = mixed_table(200)
    columns = make_column_transformer(
        (models.one_hot(), [0, 2, 4]), ("passthrough", [1, 3]), sparse_threshold=0
    )
    small = shrunk(make_pipeline(columns, models.forest()), X.to_numpy(), y)
    assert not small.transformers_
    assert_runs_alike(small, with_surprises(X).to_numpy())


def test_booleans_and_categories_of_numbers():
    X, y = mixed_table(300)
    X = pd.DataFrame(
        {"old": X["age"] > 40, "rooms": X["rooms"].mask(X["age"].isna()).astype("category")}
    )
    assert_runs_alike(shrunk(models.lightgbm(), X, y), X)


def test_what_cannot_be_exported_is_named():
    X, y = mixed_table(100)
    numbers = models.without_gaps(X)
    for model, message in [
        (models.forest().fit(numbers, y), r"Cannot export a RandomForestClassifier.*pyeoc.shrink"),
        (shrunk(make_pipeline(PCA(2), models.forest()), numbers, y), "its step PCA"),
        (shrunk(models.forest(), pd.DataFrame({"label": X["age"]}), y), "'label'.*Rename"),
    ]:
        with pytest.raises(ValueError, match=message):
            to_onnx(model)


def test_a_missing_onnx_names_the_extra():
    code = "import sys; sys.modules['onnx'] = None; from pyeoc.export import to_onnx; to_onnx(1)"
    result = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "pip install onnx" in result.stderr
