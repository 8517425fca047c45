"""`pyeoc export`."""

from argparse import Namespace

from pyeoc._atomic import atomic_writer
from pyeoc.cli import inputs, output
from pyeoc.export import to_onnx


def run(arguments: Namespace) -> None:
    output.check_outputs([arguments.output], [arguments.model])
    exported = to_onnx(inputs.load_model(arguments), times_as_seconds=arguments.times_as_seconds)
    content = exported.SerializeToString()
    with atomic_writer(arguments.output) as file:
        file.write(content)
    output.tell(
        f"Wrote {arguments.output}: {len(content):,} bytes, {len(exported.graph.input)} input(s), "
        'and the outputs "label" and "probabilities".'
    )
