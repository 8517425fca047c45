"""A thin builder of ONNX graphs."""

import json
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray

try:
    import onnx
    from onnx import helper, numpy_helper
except ImportError as error:
    raise ImportError("Exporting needs the onnx package: pip install onnx.") from error

import pyeoc

#: The name of a tensor in the graph.
Tensor = str

_ML = "ai.onnx.ml"
_OPSETS = {"": 17, _ML: 4}
_IR_VERSION = 9
_ML_OPERATORS = {"LabelEncoder", "TreeEnsembleRegressor"}
_OWN_PREFIX = "pyeoc/"
OUTPUTS = ("label", "probabilities")


class Graph:
    """Each method adds nodes and returns their result. An array as an input becomes a constant."""

    def __init__(self, times_as_seconds: bool = False) -> None:
        self.times_as_seconds = times_as_seconds
        #: By column, how its dates or numbers were written in training, for `onnx_inputs`.
        self.formats: dict[str, dict[str, Any]] = {}
        self._proto = onnx.GraphProto(name="pyeoc")
        self._inputs: dict[str, onnx.ValueInfoProto] = {}

    def input(self, name: str, is_text: bool, width: int) -> Tensor:
        if not name or name in OUTPUTS or name.startswith(_OWN_PREFIX):
            raise ValueError(
                f"the column name {name!r} cannot name an input, as the graph uses it otherwise. "
                "Rename the column, and fit the model again."
            )
        kind = onnx.TensorProto.STRING if is_text else onnx.TensorProto.DOUBLE
        declared = helper.make_tensor_value_info(name, kind, ["n", width])
        if self._inputs.setdefault(name, declared) != declared:
            raise ValueError(
                f"some members read the column {name!r} as text and others as numbers. Give it one "
                "type, and fit the model again."
            )
        return name

    def op(self, operator: str, *inputs: Tensor | ArrayLike, **attributes: Any) -> Tensor:
        names = [item if isinstance(item, str) else self.constant(item) for item in inputs]
        result = f"{_OWN_PREFIX}{operator}_{len(self._proto.node)}"
        domain = _ML if operator in _ML_OPERATORS else ""
        node = self._proto.node.add(op_type=operator, input=names, output=[result], domain=domain)
        node.attribute.extend(_attribute(name, value) for name, value in attributes.items())
        return result

    def cast(self, x: Tensor, dtype: DTypeLike) -> Tensor:
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(np.dtype(dtype)))

    def columns(self, x: Tensor, positions: ArrayLike) -> Tensor:
        return self.op("Gather", x, np.asarray(positions, np.int64), axis=1)

    def concat(self, parts: Sequence[Tensor]) -> Tensor:
        return parts[0] if len(parts) == 1 else self.op("Concat", *parts, axis=1)

    def reshape(self, x: Tensor, *row_shape: int) -> Tensor:
        """Gives each row this shape."""
        return self.op("Reshape", x, np.array([0, *row_shape]))

    def mean(self, terms: Sequence[Tensor], weights: NDArray[np.float64] | None = None) -> Tensor:
        shares = np.full(len(terms), 1 / len(terms)) if weights is None else weights / weights.sum()
        return self.op(
            "Sum", *(self.op("Mul", term, share) for term, share in zip(terms, shares, strict=True))
        )

    def normalized(self, x: Tensor) -> Tensor:
        """Each row divided by its sum."""
        return self.op("Div", x, self.op("ReduceSum", x, np.array([1])))

    def fill_gaps(self, x: Tensor, fill: ArrayLike) -> Tensor:
        return self.op("Where", self.op("IsNaN", x), np.asarray(fill, np.float64), x)

    def finite_or_gap(self, x: Tensor) -> Tensor:
        return self.op("Where", self.op("IsInf", x), np.nan, x)

    def look_up(
        self, x: Tensor, keys: NDArray[Any], values: NDArray[Any], default: float
    ) -> Tensor:
        """The value of each element's key, or the default."""
        return self.op(
            "LabelEncoder",
            x,
            keys_tensor=keys,
            values_tensor=values,
            default_tensor=np.array([default], values.dtype),
        )

    def softmax(self, scores: Tensor, n_scores: int) -> Tensor:
        """Over the last axis. A single score is the log odds of the second of two classes."""
        if n_scores == 1:
            scores = self.op("Mul", scores, np.array([0.0, 1.0]))
        return self.op("Softmax", scores, axis=-1)

    def finish(
        self, codes: Tensor, probabilities: Tensor, classes: NDArray[Any]
    ) -> onnx.ModelProto:
        labels = _as_labels(classes)
        label_type = helper.np_dtype_to_tensor_dtype(labels.dtype)
        results: list[tuple[Tensor, int, list[str | int]]] = [
            (self.op("Gather", labels, codes), label_type, ["n"]),
            (probabilities, onnx.TensorProto.DOUBLE, ["n", len(classes)]),
        ]
        for name, (tensor, kind, shape) in zip(OUTPUTS, results, strict=True):
            self._proto.node.add(op_type="Identity", input=[tensor], output=[name])
            self._proto.output.append(helper.make_tensor_value_info(name, kind, shape))
        self._proto.input.extend(self._inputs.values())
        model = helper.make_model(
            self._proto,
            opset_imports=[helper.make_opsetid(*opset) for opset in _OPSETS.items()],
            ir_version=_IR_VERSION,
            producer_name="pyeoc",
            producer_version=pyeoc.__version__,
        )
        notes = {"classes": json.dumps(labels.tolist()), "formats": json.dumps(self.formats)}
        helper.set_model_props(model, notes)
        return model

    def constant(self, value: ArrayLike) -> Tensor:
        name = f"{_OWN_PREFIX}constant_{len(self._proto.initializer)}"
        self._proto.initializer.append(numpy_helper.from_array(np.asarray(value), name))
        return name


def _attribute(name: str, value: Any) -> onnx.AttributeProto:
    if isinstance(value, np.ndarray):
        value = numpy_helper.from_array(value) if name.endswith("_tensor") else value.tolist()
    return helper.make_attribute(name, value)


def _as_labels(classes: NDArray[Any]) -> NDArray[Any]:
    """Booleans, int64 or float64 where the classes are such, and otherwise text."""
    plain = np.array(classes.tolist())
    kinds = {"b": np.bool_, "i": np.int64, "f": np.float64}
    if plain.dtype.kind in kinds:
        return plain.astype(kinds[plain.dtype.kind])
    return np.array([str(label) for label in classes], object)
