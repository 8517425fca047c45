"""`pyeoc predict`."""

from argparse import Namespace
from typing import Any

import numpy as np
import pandas as pd

from pyeoc._scores import all_scores, majority_baseline
from pyeoc.cli import inputs, output
from pyeoc.ensemble.thresholds import decide
from pyeoc.readers.matching import model_inputs, true_labels
from pyeoc.readers.table import counted


def run(arguments: Namespace) -> None:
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
        read = f"Read {arguments.file}: {counted(len(lines), 'row')}."
        output.tell(" ".join([read, *table.notes]))
        proba = model.predict_proba(X) if arguments.proba or target else None
        labels = _predict(model, X, proba)
    answers = pd.DataFrame({"prediction": labels}, table.frame.index, dtype=object)
    if arguments.proba:
        names = [f"p_{label}" for label in model.classes_]
        answers = answers.join(pd.DataFrame(proba, answers.index, names))
    output.emit_table(copied, answers.reindex(lines), arguments.output)
    if truth is not None:
        output.tell(_scores(truth, answers["prediction"], proba, model.classes_))


def _predict(model: Any, X: Any, proba: Any) -> Any:
    """The labels. A model that states its thresholds need not go through the rows a second time."""
    ensemble = getattr(model, "estimator_", model)
    if proba is None or not hasattr(ensemble, "thresholds_"):
        return model.predict(X)
    return model.classes_[decide(proba, ensemble.thresholds_)]


def _scores(truth: pd.Series, predicted: pd.Series, proba: Any, classes: Any) -> str:
    """The scores on the rows that have a label. One that the model never saw counts as wrong."""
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
