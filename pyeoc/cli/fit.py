"""`pyeoc fit`."""

import argparse
from typing import TYPE_CHECKING, Any

from pyeoc.cli import inputs, options, output
from pyeoc.cli.options import Arguments

if TYPE_CHECKING:
    from pyeoc.readers import Dataset


def add_parser(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "fit",
        help="train an ensemble and save it",
        description="Train an EnsembleClassifier on a file, and save it for pyeoc predict. The "
        "pool, the selection and the rule are automatic unless given.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help=inputs.FILE_HELP)
    add("-o", "--output", required=True, metavar="MODEL", help="the file to write")
    add("--objective", metavar="NAME", help="what the search optimises, as in vote_error; or none")
    add("--max-members", **options.count(1), help="the most members to keep")
    add("--rule", metavar="NAME", help="the fusion rule, as in MAJ or PCM-SUM")
    options.add_seed(parser)
    options.add_pool_options(parser, "automatic")
    inputs.add_column_options(parser)
    return parser


def run(arguments: Arguments) -> None:
    from pyeoc import EnsembleClassifier, save
    from pyeoc.preprocessing.one_hot import TableClassifier
    from pyeoc.study.catalogue import named_rules

    output.check_outputs([arguments.output], [arguments.file])
    selector = _selector(arguments)
    (rule,) = named_rules([arguments.rule]).values() if arguments.rule else ["auto"]
    data = inputs.load_dataset(arguments)
    classes = inputs.listed_classes(arguments, data)
    pool = _pool(arguments, data, classes)
    model: Any = EnsembleClassifier(
        pool, selector, rule, classes=classes, random_state=arguments.seed
    )
    if not data.votes and (arguments.scale or arguments.missing == "impute" or data.needs_encoding):
        model = TableClassifier(model, arguments.scale)
    model.fit(data.X, data.y, sample_weight=data.weights, groups=data.groups)
    save(model, arguments.output)
    print(getattr(model, "estimator_", model).describe())
    output.tell(f"Saved {arguments.output}")


def _pool(arguments: Arguments, data: "Dataset", classes: list[Any] | None) -> Any:
    from pyeoc.pools.predictions import PredictionPool
    from pyeoc.preprocessing.one_hot import TableEncoder

    if options.asks_for_pool(arguments):
        return options.build_pool(arguments, TableEncoder.width_of(data.X))
    return PredictionPool(classes) if data.votes else "auto"


def _selector(arguments: Arguments) -> Any:
    from pyeoc.selection import GeneticSelector, GreedySelector
    from pyeoc.selection.objectives import input_kind

    objective, most = arguments.objective, arguments.max_members
    if objective == "none" and most is not None:
        raise ValueError("--objective none keeps every member, so --max-members does not apply.")
    if objective == "none":
        return None
    if objective is None:
        return "auto" if most is None else GreedySelector("brier", max_members=most)
    if input_kind(objective) == "probabilities":
        return GreedySelector(objective, max_members=most)
    return GeneticSelector(objective, max_members=most)
