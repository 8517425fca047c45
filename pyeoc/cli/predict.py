"""`pyeoc predict`."""

import argparse
from typing import TYPE_CHECKING, Any

from pyeoc.cli import inputs, options, output
from pyeoc.cli.options import Arguments

if TYPE_CHECKING:
    import pandas as pd


def add_parser(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "predict",
        help="apply a saved model to a file",
        description="Write a CSV with a prediction for each row. Columns are matched by name.",
    )
    inputs.add_model(parser)
    add = parser.add_argument
    add("file", metavar="FILE", help=inputs.FILE_HELP)
    options.add_output(parser)
    add("--proba", action="store_true", help="also write each class's probability")
    add("--target", metavar="COLUMN", help="true labels: report the scores")
    options.add_columns(parser, "--copy", "copy these into the output, unchanged")
    options.add_columns(parser, "--drop", "leave these out")
    inputs.add_file_options(parser)
    return parser


def run(arguments: Arguments) -> None:
    from pyeoc.readers.matching import model_inputs, true_labels
    from pyeoc.readers.table import counted

    output.check_outputs([arguments.output], [arguments.model, arguments.file])
    model = inputs.load_model(arguments)
    with inputs.naming(arguments.file):
        table = inputs.load_table(arguments.file, arguments)
        target = arguments.target and table.find(arguments.target, "target")
        copied = table.as_written([table.find(column, "copy") for column in arguments.copy])
        dropped = [table.find(column, "drop") for column in arguments.drop]
        lines = table.frame.index
        X = model_inputs(table, model, aside=[target, table.target, *copied, *dropped])
        truth = true_labels(table, target, model.classes_) if target else None
    output.tell(" ".join([f"Read {arguments.file}: {counted(len(lines), 'row')}.", *table.notes]))
    with inputs.naming(arguments.file):
        answers, proba = _answers(model, X, arguments.proba or truth is not None)
    answers.index = table.frame.index
    shown = answers if arguments.proba else answers[["prediction"]]
    output.emit_table(copied, shown.reindex(lines), arguments.output)
    if truth is not None:
        output.tell(_scores(truth, answers["prediction"], proba, model.classes_))


def _answers(model: Any, X: Any, with_proba: bool) -> tuple["pd.DataFrame", Any]:
    import pandas as pd

    # Tuned thresholds make `predict` differ from the most probable class.
    answers = pd.DataFrame({"prediction": model.predict(X)}, dtype=object)
    if not with_proba:
        return answers, None
    proba = model.predict_proba(X)
    return answers.join(pd.DataFrame(proba, columns=[f"p_{c}" for c in model.classes_])), proba


def _scores(truth: "pd.Series", predicted: "pd.Series", proba: Any, classes: Any) -> str:
    """The scores on the rows that have a label. One that the model never saw counts as wrong."""
    import numpy as np
    import pandas as pd

    from pyeoc._scores import all_scores, majority_baseline

    labelled = predicted.index.get_indexer(truth.index)
    labels = pd.Index(classes, dtype=object).append(pd.Index(truth, dtype=object)).unique()
    target, codes = labels.get_indexer(truth), labels.get_indexer(predicted.iloc[labelled])
    padded = np.pad(proba[labelled], [(0, 0), (0, len(labels) - len(classes))])
    scores = all_scores(target, padded, predicted=codes)
    return (
        f"Accuracy: {scores['accuracy']:.2%} on {len(target):,} labelled rows (the majority class "
        f"alone: {majority_baseline(target):.2%}). Balanced accuracy: "
        f"{scores['balanced_accuracy']:.2%}. ROC AUC: {scores['roc_auc']:.4f}. "
        f"Log loss: {scores['log_loss']:.4f}."
    )
