"""`to_onnx`."""

from typing import TYPE_CHECKING

from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from pyeoc._checks import check_flag
from pyeoc._errors import prefixed
from pyeoc._estimators import peel

if TYPE_CHECKING:
    from onnx import ModelProto


def to_onnx(model: BaseEstimator, *, times_as_seconds: bool = False) -> "ModelProto":
    """Write a model as one ONNX graph, from the raw columns to the predicted class.

    If the model was fitted on a frame, each column is an input of shape (n, 1) under its own name.
    A column of text is a string tensor, in which "" is a gap. A column of numbers or booleans is a
    float64 tensor, in which NaN is a gap. If it was fitted on an array, the one input "X" has all
    the columns: float64, or strings if any column is text.

    The outputs are "label", of shape (n,), and "probabilities", of shape (n, classes). They follow
    the model's `predict` and `predict_proba`. The metadata entry "classes" lists the classes.

    Parameters
    ----------
    model : ShrunkClassifier or EnsembleClassifier
        The result of `pyeoc.shrink`, or an ensemble that was fitted with ``compact=True``.
        It may be the best model of a search.
    times_as_seconds : bool, default=False
        Whether a column of dates becomes a float64 input: the seconds since 1970 on the clock of
        the column's time zone. Times of day and durations become seconds too. Otherwise such a
        column is refused, as ONNX has no type for it.

    Returns
    -------
    onnx.ModelProto
        Write it to a file with `onnx.save`.

    Raises
    ------
    ValueError
        Naming the member, step or column that cannot be exported, and what to do about it.
    ImportError
        If the onnx package is not installed.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from pyeoc.export import to_onnx
    >>> from pyeoc.shrinking import shrink
    >>> X, y = load_iris(return_X_y=True)
    >>> small = shrink(RandomForestClassifier(10).fit(X, y), X, y, max_members=3)
    >>> [output.name for output in to_onnx(small).graph.output]
    ['label', 'probabilities']
    """
    # These need the onnx package, which is optional.
    from pyeoc.export.graph import Graph
    from pyeoc.export.models import MODELS

    steps, model = peel(model)
    name = type(model).__name__
    if type(model) not in MODELS:
        raise ValueError(
            f"Cannot export a {name}. Fit EnsembleClassifier(compact=True), or pass a forest or "
            "a booster through pyeoc.shrink first."
        )
    if steps:
        raise ValueError(
            f"Cannot export the step {type(steps[0]).__name__} of this Pipeline. Fit its {name} "
            "on the table itself, which may have text and gaps, or on features computed beforehand."
        )
    check_is_fitted(model)
    graph = Graph(check_flag("times_as_seconds", times_as_seconds))
    try:
        probabilities, scores = MODELS[type(model)](graph, model)
    except ValueError as error:
        raise prefixed(f"Cannot export this {name}: ", error) from error
    codes = graph.op("ArgMax", scores, axis=1, keepdims=0)
    return graph.finish(codes, probabilities, model.classes_)
