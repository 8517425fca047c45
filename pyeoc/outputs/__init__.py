"""Members' outputs, in every form that users hold them, as class codes for the stages."""

from pyeoc.outputs.alignment import align_rows
from pyeoc.outputs.encoded import Kind, Outputs
from pyeoc.outputs.encoding import encode_fitted, encode_outputs
from pyeoc.outputs.labelled import LabelledOutputs
from pyeoc.outputs.labels import Codes, decode_labels, encode_known, encode_target
from pyeoc.outputs.mean import member_mean

__all__ = [
    "Codes",
    "Kind",
    "LabelledOutputs",
    "Outputs",
    "align_rows",
    "decode_labels",
    "encode_fitted",
    "encode_known",
    "encode_outputs",
    "encode_target",
    "member_mean",
]
