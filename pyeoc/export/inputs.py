"""A table as the arrays that an exported model takes."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pyeoc.preprocessing import NumberEncoding
from pyeoc.preprocessing.categories import spell
from pyeoc.preprocessing.survey import naming_column
from pyeoc.preprocessing.tables import Table, as_table

if TYPE_CHECKING:
    from onnx import ModelProto


def onnx_inputs(exported: "ModelProto", X: Any) -> dict[str, NDArray[Any]]:
    """Turn a table into the arrays that an exported model takes.

    Parameters
    ----------
    exported : onnx.ModelProto
        The result of `to_onnx`.
    X : DataFrame or array of shape (n_samples, n_features)
        Rows in the form on which the model was fitted. A frame's columns are found by name.

    Returns
    -------
    dict of str to ndarray
        The second argument of `onnxruntime.InferenceSession.run`.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from sklearn.ensemble import RandomForestClassifier
    >>> from pyeoc.export import onnx_inputs, to_onnx
    >>> from pyeoc.shrinking import shrink
    >>> X, y = load_iris(return_X_y=True, as_frame=True)
    >>> small = shrink(RandomForestClassifier(10).fit(X, y), X, y, max_members=3)
    >>> onnx_inputs(to_onnx(small), X[:2])["sepal length (cm)"].tolist()
    [[5.1], [4.9]]
    """
    from onnx import TensorProto

    table = as_table(X)
    places = {str(label): place for place, label in enumerate(table.labels or [])}
    arrays = {}
    for declared in exported.graph.input:
        name, kind = declared.name, declared.type.tensor_type
        width = kind.shape.dim[1].dim_value
        is_whole = name == "X" and len(exported.graph.input) == 1 and width == table.shape[1]
        if not is_whole and name not in places:
            raise ValueError(f"X lacks the exported model's input {name!r}, of width {width}.")
        read = _texts if kind.elem_type == TensorProto.STRING else _numbers
        with naming_column(name):
            columns = [
                read(table, place)
                for place in (range(table.shape[1]) if is_whole else [places[name]])
            ]
        arrays[name] = np.hstack(columns)
    return arrays


def _texts(table: Table, place: int) -> NDArray[np.object_]:
    column = table.column(place)
    return np.array([spell(cell) for cell in column.values], object)[column.codes, None]


def _numbers(table: Table, place: int) -> NDArray[np.float64]:
    if table.is_numeric[place]:
        return table.numbers(np.array([place]))
    return NumberEncoding().encode(table.column(place))
