"""`pyeoc fit`."""

import argparse
import math
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyeoc.cli import inputs, options, output
from pyeoc.cli.options import Arguments

if TYPE_CHECKING:
    from pyeoc.readers import Dataset


def add_parser(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "fit",
        help="train an ensemble and save it",
        description="Train an EnsembleClassifier on a table as it comes, report how well it does, "
        "and save it for pyeoc predict.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help=inputs.FILE_HELP)
    add("-o", "--output", metavar="MODEL", help="save the model here")
    add("--report", metavar="FILE", help="a web page with scores and pictures (needs matplotlib)")
    options.add_scoring(parser)
    add("--effort", choices=["fast", "default", "best"], default="default", help="how much to try")
    add("--time-limit", type=_seconds, metavar="SECONDS", help="stop with the best so far")
    add(
        "--class-weight",
        type=_class_weight,
        metavar="WEIGHTS",
        help="balanced, or as in no=1,yes=5",
    )
    add("--compact", action="store_true", help="only members that hold no rows, for pyeoc export")
    options.add_dependence(parser)
    options.add_progress(parser)
    options.add_seed(parser)
    add = parser.add_argument_group("selection and fusion (automatic unless given)").add_argument
    add("--objective", metavar="NAME", help="what the search optimises, as in vote_error; or none")
    add("--max-members", **options.count(1), help="the most members to keep")
    add("--rule", metavar="NAME", help="the fusion rule, as in MAJ or PCM-SUM")
    options.add_pool_options(parser, "automatic")
    inputs.add_column_options(parser)
    return parser


def _seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise argparse.ArgumentTypeError(f"{text!r} is not a number of seconds above 0")


def _class_weight(text: str) -> str | dict[str, float]:
    pairs = [pair.rpartition("=") for pair in options.names(text)]
    with suppress(ValueError):
        if pairs and all(label for label, _, _ in pairs):
            return {label.strip(): float(weight) for label, _, weight in pairs}
    if text != "balanced":
        raise argparse.ArgumentTypeError(f"{text!r} is neither balanced nor as in no=1,yes=5")
    return text


def run(arguments: Arguments) -> None:
    from pyeoc import EnsembleClassifier, save
    from pyeoc._checks import check_choice
    from pyeoc._scores import SCORES
    from pyeoc.plots.canvas import require_matplotlib
    from pyeoc.preprocessing import ColumnEncoder, TableClassifier
    from pyeoc.study.catalogue import named_rules

    output.check_outputs([arguments.output, arguments.report], [arguments.file])
    check_choice("scoring", arguments.scoring, SCORES)
    if arguments.report:
        require_matplotlib()
    selector = _selector(arguments)
    rule: Any = named_rules([arguments.rule]).popitem()[1] if arguments.rule else "auto"
    # Only the automatic pool reads text, gaps and dates by itself.
    raw = not (options.asks_for_pool(arguments) or arguments.votes)
    data = inputs.load_dataset(arguments, raw)
    classes = inputs.listed_classes(arguments, data)
    model: Any = EnsembleClassifier(
        _pool(arguments, data, classes),
        selector,
        rule,
        classes=classes,
        scoring=arguments.scoring,
        effort=arguments.effort,
        time_limit=arguments.time_limit,
        class_weight=_by_class(arguments.class_weight, data),
        compact=arguments.compact,
        dependence=arguments.dependence,
        encoder=ColumnEncoder(keep=list(data.kept)) if raw and data.kept else None,
        progress=arguments.progress,
        random_state=arguments.seed,
    )
    prepares = arguments.scale or arguments.missing in ("impute", "drop-unlabelled")
    if not (raw or data.votes) and (prepares or data.needs_encoding):
        model = TableClassifier(model, arguments.scale)
    model.fit(data.X, data.y, sample_weight=data.weights, groups=data.groups)
    if arguments.output:
        save(model, arguments.output)
    ensemble = getattr(model, "estimator_", model)
    print(ensemble.describe())
    output.tell(f"Saved {arguments.output}" if arguments.output else "To save it, pass -o MODEL.")
    if arguments.report:
        from pyeoc.report import write_model_report

        title = f"Predicting {data.target} in {Path(arguments.file).name}"
        write_model_report(ensemble, arguments.report, title=title, description=data.describe())
        output.tell(f"Wrote {arguments.report}")


def _by_class(weights: str | dict[str, float] | None, data: "Dataset") -> Any:
    import pandas as pd

    from pyeoc.readers.labels import as_classes

    if not isinstance(weights, dict):
        return weights
    labels = as_classes(pd.Series(list(weights)), pd.unique(data.y))
    return dict(zip(labels.tolist(), weights.values(), strict=True))


def _pool(arguments: Arguments, data: "Dataset", classes: list[Any] | None) -> Any:
    from pyeoc.pools.predictions import PredictionPool
    from pyeoc.preprocessing import TableEncoder

    if options.asks_for_pool(arguments):
        return options.build_pool(arguments, TableEncoder.width_of(data.X))
    return PredictionPool(classes) if data.votes else "auto"


def _selector(arguments: Arguments) -> Any:
    from pyeoc.selection import GeneticSelector, GreedySelector, as_objective

    objective, max_members = arguments.objective, arguments.max_members
    if objective == "none" and max_members is not None:
        raise ValueError("--objective none keeps every member, so --max-members does not apply.")
    if objective == "none":
        return None
    if objective is None:
        return "auto" if max_members is None else GreedySelector("brier", max_members=max_members)
    if as_objective(objective).input_kind == "probabilities":
        return GreedySelector(objective, max_members=max_members)
    return GeneticSelector(objective, max_members=max_members)
