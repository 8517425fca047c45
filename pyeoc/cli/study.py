"""`pyeoc study`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pyeoc.cli import inputs, options, output
from pyeoc.cli.options import Arguments, count

if TYPE_CHECKING:
    from pyeoc.readers import Dataset
    from pyeoc.study import StudyResult

_DIGITS_CODE = "from sklearn.datasets import load_digits\nX, y = load_digits(return_X_y=True)"
_UNEVEN_SPREAD = 20


def add_parser(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "study",
        help="compare ways to prune and fuse a pool",
        description="Prune a pool by every objective, fuse it by every rule, and compare the "
        "results on test rows. For the paper's protocol, pass --split paper.",
    )
    add = parser.add_argument
    add(
        "file",
        nargs="?",
        metavar="FILE",
        help=f"{inputs.FILE_HELP} (default: scikit-learn's digits)",
    )
    add(
        "--split",
        type=_split,
        metavar="SIZES",
        help="train,search,validation[,test] as counts or shares (default: 0.4,0.2,0.2); or paper, "
        "which is 5000,10000,10000 and the rest, in file order",
    )
    add("--no-shuffle", action="store_true", help="split in file order")
    options.add_dependence(parser)
    add("--part-copies", action="store_true", help="let equal rows fall into different parts")
    add(
        "--objectives",
        type=options.names,
        metavar="NAMES",
        help="as in vote_error,compound_q (default: the paper's 21)",
    )
    add("--rules", type=options.names, metavar="NAMES", help="(default: MAJ,NB,PCM-MAJ,PCM-SUM)")
    add("--population", **count(2), default=128, help="of the search (default: 128)")
    add("--generations", **count(1), default=500, help="of the search (default: 500)")
    add("--max-members", **count(3), help="the most members that a search may keep")
    add("--replications", **count(1), default=30, help="of each search (default: 30)")
    options.add_run_options(parser)
    add = parser.add_argument_group("files to write").add_argument
    add("--csv", metavar="FILE", help="the table")
    add("--json", metavar="FILE", help="every run, and every ensemble's members")
    add("--report", metavar="FILE", help="a web page with pictures (needs matplotlib)")
    options.add_pool_options(parser, "knn")
    inputs.add_column_options(parser)
    return parser


def _split(text: str) -> Any:
    return text if text == "paper" else tuple(map(options.count_or_share, options.names(text)))


def run(arguments: Arguments) -> None:
    from pyeoc.preprocessing import TableEncoder
    from pyeoc.selection import GeneticSelector
    from pyeoc.study import run_study

    _check(arguments)
    # Text and gaps go through a TableEncoder, which the study fits on its training rows.
    if arguments.file and not arguments.votes:
        arguments.one_hot, arguments.missing = True, arguments.missing or "impute"
    data = inputs.load_dataset(arguments) if arguments.file else _digits()
    encoder = TableEncoder(arguments.scale) if arguments.scale or data.needs_encoding else None
    pool = "precomputed"
    if not data.votes:
        pool = options.build_pool(arguments, TableEncoder.width_of(data.X))
        _advise_scaling(arguments, data)
    result = run_study(
        data.X,
        data.y,
        pool=pool,
        objectives=arguments.objectives,
        rules=arguments.rules,
        n_replications=arguments.replications,
        selector=GeneticSelector(
            population_size=arguments.population,
            n_generations=arguments.generations,
            max_members=arguments.max_members,
        ),
        split=arguments.split,
        shuffle=not arguments.no_shuffle,
        groups=data.groups,
        sample_weight=data.weights,
        dependence=arguments.dependence,
        keep_copies_together=not arguments.part_copies,
        preprocessor=encoder,
        classes=inputs.listed_classes(arguments, data),
        n_jobs=arguments.jobs,
        progress=not arguments.quiet,
        random_state=arguments.seed,
    )
    try:
        _write_files(arguments, data, result)
    finally:
        print(result)


def _check(arguments: Arguments) -> None:
    from pyeoc.study.catalogue import named_objectives, named_rules

    named_objectives(arguments.objectives)
    named_rules(arguments.rules)
    options.asks_for_pool(arguments)
    output.check_outputs([arguments.csv, arguments.json, arguments.report], [arguments.file])
    if not arguments.file and (
        inputs.dataset_keywords(arguments) or inputs.dialect_keywords(arguments)
    ):
        raise ValueError("These options need a FILE to read.")
    if arguments.report:
        from pyeoc.plots.canvas import require_matplotlib

        require_matplotlib()


def _digits() -> "Dataset":
    from sklearn.datasets import load_digits

    from pyeoc.readers import Dataset

    X, y = load_digits(return_X_y=True, as_frame=True)
    data = Dataset(X, y.to_numpy(), target="digit")
    output.tell(f"Using scikit-learn's digits: {data.describe()}")
    return data


def _advise_scaling(arguments: Arguments, data: "Dataset") -> None:
    spreads = data.X.iloc[:10_000].std(numeric_only=True)
    by_distance = arguments.pool in (None, "knn", "parzen") and not arguments.scale
    if by_distance and spreads.max() > _UNEVEN_SPREAD * spreads[spreads > 0].median():
        output.tell(f"{spreads.idxmax()!r} varies far more than most features; try --scale.")


def _write_files(arguments: Arguments, data: "Dataset", result: "StudyResult") -> None:
    if arguments.csv:
        result.to_csv(arguments.csv)
    if arguments.json:
        result.to_json(arguments.json)
    if arguments.report:
        from pyeoc.report import write_report

        name = Path(arguments.file).name if arguments.file else "scikit-learn's digits"
        write_report(
            result,
            arguments.report,
            title=f"Ensemble study of {name}",
            description=data.describe(),
            loading=inputs.loading_code(arguments, data) if arguments.file else _DIGITS_CODE,
        )
