"""`pyeoc predict`."""

import argparse
from typing import Any

from pyeoc.cli import inputs, options
from pyeoc.cli.options import Arguments


def add_parser(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "predict",
        help="apply a saved model to a file",
        description="Write a CSV with a prediction for each row. Columns are matched by name.",
    )
    add = parser.add_argument
    add("model", metavar="MODEL", help="from pyeoc fit or pyeoc.save")
    add("file", metavar="FILE", help="CSV, TSV, ARFF, LIBSVM or .npz")
    options.add_output(parser)
    add("--proba", action="store_true", help="also write each class's probability")
    add("--target", metavar="COLUMN", help="true labels: report the accuracy")
    options.add_columns(parser, "--copy", "copy these into the output")
    options.add_columns(parser, "--drop", "leave these out")
    add(
        "--trusted",
        type=options.names,
        metavar="TYPES",
        help="other libraries' types that the model may hold, as for pyeoc.load",
    )
    inputs.add_file_options(parser)
    return parser


def run(arguments: Arguments) -> None:
    import pandas as pd

    from pyeoc import load
    from pyeoc.readers import Dialect, read_table
    from pyeoc.readers.matching import model_inputs, true_labels
    from pyeoc.readers.table import counted
    from pyeoc.study.export import csv_text

    options.check_outputs([arguments.output], [arguments.model, arguments.file])
    model = load(arguments.model, arguments.trusted)
    if not (hasattr(model, "predict_proba") and hasattr(model, "classes_")):
        raise ValueError(
            f"{arguments.model} holds a {type(model).__name__}, not a fitted classifier."
        )
    with inputs.naming(arguments.file):
        table = read_table(
            arguments.file, arguments.file_format, Dialect(**inputs.dialect_keywords(arguments))
        )
        target = arguments.target and table.find(arguments.target, "--target")
        copied = [table.find(column, "--copy") for column in arguments.copy]
        dropped = [table.find(column, "--drop") for column in arguments.drop]
        X = model_inputs(table, model, aside=[target, table.target, *copied, *dropped])
        truth = true_labels(table, target, model.classes_) if target else None
    options.tell(" ".join([f"Read {arguments.file}: {counted(len(X), 'row')}.", *table.notes]))

    probabilities = model.predict_proba(X) if arguments.proba else None
    labels = model.predict(X) if probabilities is None else model.classes_[probabilities.argmax(1)]
    columns = [
        table.frame[copied].convert_dtypes().reset_index(drop=True),
        pd.Series(labels, name="prediction"),
    ]
    if probabilities is not None:
        columns.append(
            pd.DataFrame(probabilities, columns=[f"p_{name}" for name in model.classes_])
        )
    options.emit(csv_text(pd.concat(columns, axis=1)), arguments.output)
    if truth is not None:
        options.tell(f"Accuracy: {(labels == truth).mean():.2%}.")
