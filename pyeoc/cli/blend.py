"""`pyeoc blend`."""

from argparse import Namespace
from typing import Any

import pandas as pd

from pyeoc import EnsembleClassifier
from pyeoc._scores import get_score
from pyeoc.cli import output
from pyeoc.cli.blend_files import Truth, load_out_of_fold, load_test, load_truth
from pyeoc.readers.predictions import class_columns, model_files
from pyeoc.readers.table import check_distinct, loosely


def run(arguments: Namespace) -> None:
    aside = [arguments.truth, arguments.sample]
    oof_files, test_files = model_files(arguments.oof, aside), model_files(arguments.test, aside)
    _check(arguments, oof_files, test_files)
    truth = load_truth(arguments, arguments.truth or next(iter(oof_files.values())))
    score = get_score(arguments.scoring, truth.classes)
    oof = load_out_of_fold(arguments, oof_files, truth)
    if test_files:
        ids, test = load_test(arguments, test_files, truth)
        write = arguments.write or ("proba" if score.needs_probabilities else "label")
        columns = _output_columns(arguments, truth, write == "label")
    output.tell(f"Read {len(oof)} models' predictions for {len(truth.codes):,} rows.")

    listed = truth.classes if arguments.classes else None
    model = EnsembleClassifier(
        "precomputed", scoring=arguments.scoring, classes=listed, random_state=arguments.seed
    )
    model.fit(oof, truth.classes[truth.codes], groups=truth.groups)
    own_scores = {name: score(truth.codes, proba) for name, proba in oof.items()}
    summary = _summary(model, own_scores, score.name, score.greater_is_better)
    # The submission may need standard output for itself.
    (output.tell if test_files and arguments.output is None else print)(summary)
    if test_files:
        output.emit_table(ids, _submission(model, test, columns), arguments.output)
        output.tell(f"Wrote {len(ids):,} rows{_meaning(columns, truth)}.")


def _check(arguments: Namespace, oof: dict[str, str], test: dict[str, str]) -> None:
    if len(oof) < 2:
        raise ValueError("A blend needs the files of at least two models.")
    if not test and (arguments.output or arguments.sample or arguments.columns or arguments.write):
        raise ValueError("A submission needs the models' test files; pass --test.")
    for files, others, lacking in ((oof, test, "test"), (test, oof, "out-of-fold")):
        if test and (alone := [name for name in files if name not in others]):
            raise ValueError(
                f"{files[alone[0]]} has no {lacking} file. A model's two files are paired by name, "
                'ignoring words such as "oof" and "test".'
            )
    read = [arguments.truth, arguments.sample, *oof.values(), *test.values()]
    output.check_outputs([arguments.output], read)


def _output_columns(arguments: Namespace, truth: Truth, labels: bool) -> dict[str, int | None]:
    """Each column's name, with the position of its class, or None if it holds labels."""
    n_classes = len(truth.classes)
    names = [n for n in arguments.columns or () if loosely(n) != loosely(truth.id_column or "")]
    check_distinct(names)
    if not names:
        names = [truth.target] if labels or n_classes == 2 else list(map(str, truth.classes))
    if len(names) == 1 and (labels or (n_classes > 2 and arguments.write is None)):
        return {names[0]: None}
    if labels and arguments.write:
        raise ValueError("Labels go into one column, but --columns names several.")
    if len(names) not in (n_classes, 1 if n_classes == 2 else n_classes):
        raise ValueError(f"--columns must name a column for each of the {n_classes} classes.")
    return dict(zip(names, class_columns(names, truth.classes), strict=True))


def _submission(model: Any, test: Any, columns: dict[str, int | None]) -> pd.DataFrame:
    if None in columns.values():
        return pd.DataFrame(dict.fromkeys(columns, model.predict(test)))
    proba = model.predict_proba(test)
    return pd.DataFrame({name: proba[:, position] for name, position in columns.items()})


def _meaning(columns: dict[str, int | None], truth: Truth) -> str:
    name, position = next(iter(columns.items()))
    if len(columns) > 1 or position is None:
        return ""
    return f"; {name!r} is the probability of {truth.classes.tolist()[position]!r}"


def _summary(
    model: EnsembleClassifier, scores: dict[str, float], scoring: str, greater_is_better: bool
) -> str:
    weights = dict(zip(model.member_names_, model.weights_, strict=True))
    ranked = sorted(scores, key=scores.__getitem__, reverse=greater_is_better)
    width = max(map(len, [*scores, "Model"]))
    lines = [f"{'Model':<{width}}  Weight  {scoring}"]
    lines += [f"{name:<{width}}  {weights[name]:6.3f}  {scores[name]:.5f}" for name in ranked]
    best, blended = scores[ranked[0]], model.estimated_scores_[scoring]
    gain = blended - best if greater_is_better else best - blended
    lines += [
        "",
        f"Rule: {type(model.fusion_).__name__}.",
        f"Cross-validated {scoring} of the blend: {blended:.5f}. Best single model, {ranked[0]}: "
        f"{best:.5f}. Gain: {gain:+.5f}.",
    ]
    if len(set(weights.values())) == 1:
        lines.append("The rule was given every model alike, and may weigh them in its own way.")
    if gain <= 0:
        lines.append("The best model was picked on these same rows, which flatters its score.")
    return "\n".join(lines)
