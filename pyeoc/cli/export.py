"""`pyeoc export`."""

import argparse
from typing import Any

from pyeoc._atomic import atomic_writer
from pyeoc.cli import inputs, output
from pyeoc.cli.options import Arguments


def add_parser(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "export",
        help="write a saved model as ONNX",
        description="Write a compact or shrunk model as one ONNX file, which runs without Python.",
    )
    inputs.add_model(parser)
    parser.add_argument("-o", "--output", required=True, metavar="FILE", help="the file to write")
    parser.add_argument(
        "--times-as-seconds", action="store_true", help="take dates and times as numbers of seconds"
    )
    return parser


def run(arguments: Arguments) -> None:
    from pyeoc.export import to_onnx

    output.check_outputs([arguments.output], [arguments.model])
    exported = to_onnx(inputs.load_model(arguments), times_as_seconds=arguments.times_as_seconds)
    content = exported.SerializeToString()
    with atomic_writer(arguments.output) as file:
        file.write(content)
    output.tell(
        f"Wrote {arguments.output}: {len(content):,} bytes, {len(exported.graph.input)} input(s), "
        'and the outputs "label" and "probabilities".'
    )
