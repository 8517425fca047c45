"""Models as ONNX graphs, which run without Python."""

from pyeoc.export.conversion import to_onnx
from pyeoc.export.inputs import onnx_inputs

__all__ = ["onnx_inputs", "to_onnx"]
