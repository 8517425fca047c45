"""A table as the arrays that an exported model takes."""

import json
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from pyeoc.preprocessing import DateEncoding, NumberEncoding
from pyeoc.preprocessing.categories import spell
from pyeoc.preprocessing.number_text import SECONDS_PER_DAY, TIME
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
    X : DataFrame, array or sparse matrix of shape (n_samples, n_features)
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

    table = as_table(X.toarray() if sparse.issparse(X) else X)
    places = {str(label): place for place, label in enumerate(table.labels or [])}
    formats = json.loads({note.key: note.value for note in exported.metadata_props}["formats"])
    arrays = {}
    for declared in exported.graph.input:
        name, kind = declared.name, declared.type.tensor_type
        width = kind.shape.dim[1].dim_value
        if name == "X" and len(exported.graph.input) == 1 and width == table.shape[1]:
            wanted = {str(place): place for place in range(width)}
        elif name in places:
            wanted = {name: places[name]}
        else:
            raise ValueError(f"X lacks the exported model's input {name!r}, of width {width}.")
        read = _texts if kind.elem_type == TensorProto.STRING else _numbers
        with naming_column(name):
            arrays[name] = np.hstack(
                [read(table, i, formats.get(key)) for key, i in wanted.items()]
            )
    return arrays


def _texts(table: Table, place: int, written: dict[str, Any] | None) -> NDArray[np.object_]:
    if written:
        return _numbers(table, place, written).astype(str).astype(object)
    column = table.column(place)
    return np.array([spell(cell) for cell in column.values], object)[column.codes, None]


def _numbers(table: Table, place: int, written: dict[str, Any] | None) -> NDArray[np.float64]:
    if written and "parts" in written:
        in_days = replace(DateEncoding(**written), parts=("elapsed",), origin=0.0)
        days = in_days.encode(table.column(place))
    elif written and written["unit"] == TIME:
        days = NumberEncoding(**written).encode(table.column(place))
    elif table.is_numeric[place]:
        return table.numbers(np.array([place]))
    else:
        return NumberEncoding(**written or {}).encode(table.column(place))
    # Rounding undoes the error of the detour through days, so that whole seconds are exact.
    return np.round(SECONDS_PER_DAY * days, 5)
