"""Running exported models in onnxruntime."""

import numpy as np
import onnx
import onnxruntime

from pyeoc.export import onnx_inputs, to_onnx


def run(exported, inputs):
    onnx.checker.check_model(exported, full_check=True)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(exported.SerializeToString(), options)
    return session.run(["label", "probabilities"], inputs)


def assert_runs_alike(model, X):
    exported = to_onnx(model)
    labels, probabilities = run(exported, onnx_inputs(exported, X))
    np.testing.assert_allclose(probabilities, model.predict_proba(X), rtol=0, atol=1e-5)
    assert labels.tolist() == model.predict(X).tolist()
    return exported


def at_thresholds(trees, X):
    """Rows of X, each with one value at a threshold or next to it, in float64 or in float32."""
    splits = np.flatnonzero((trees.features < X.shape[1]) & (np.abs(trees.thresholds) < 1e30))
    at = trees.thresholds[splits]
    values = [at, np.nextafter(at, np.inf), np.nextafter(at, -np.inf), at.astype(np.float32)]
    rows = X[np.arange(4 * len(splits)) % len(X)].astype(np.float64)
    rows[np.arange(len(rows)), np.tile(trees.features[splits], 4)] = np.concatenate(values)
    return rows
