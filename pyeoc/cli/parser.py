"""The commands and their options. Nothing here imports the library, so `--help` answers at once."""

import argparse
from pathlib import Path
from typing import Any, NoReturn

from pyeoc import __version__
from pyeoc.cli import options
from pyeoc.cli.options import count, names

_MISUSED = 2
_FILE_HELP = "CSV, TSV, .xlsx, Parquet, ARFF, LIBSVM or .npz, which may be compressed"
_EXPERIMENTS = {
    "uci": "Ko, Sabourin and Britto's Table 2",
    "digits": "their Tables 4 to 7 and Figures 3 and 4",
    "trees": "their method on bagging and AdaBoost",
    "ecoc": "Kuncheva's tables and Figure 2",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_MISUSED, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="pyeoc", description="Build, prune and fuse ensembles of classifiers.")
    parser.add_argument("--version", action="version", version=f"pyeoc {__version__}")
    commands = parser.add_subparsers(
        title="commands", metavar="COMMAND", dest="command", required=True
    )
    for add_command in (_fit, _predict, _blend, _export, _study, _code, _reproduce):
        add_command(commands)
    return parser


def _fit(commands: Any) -> None:
    parser = commands.add_parser(
        "fit",
        help="train an ensemble and save it",
        description="Train an EnsembleClassifier on a table as it comes, report how well it does, "
        "and save it for pyeoc predict.",
    )
    add = parser.add_argument
    add("file", metavar="FILE", help=_FILE_HELP)
    add("-o", "--output", metavar="MODEL", help="save the model here")
    add("--report", metavar="FILE", help="a web page with scores and pictures (needs matplotlib)")
    options.add_scoring(parser)
    add("--effort", choices=["fast", "default", "best"], default="default", help="how much to try")
    add("--time-limit", type=options.seconds, metavar="SECONDS", help="stop with the best so far")
    add("--class-weight", type=options.weights, metavar="WEIGHTS", help="balanced, or no=1,yes=5")
    add("--compact", action="store_true", help="only members that hold no rows, for pyeoc export")
    options.add_dependence(parser)
    add(
        "--progress",
        action=argparse.BooleanOptionalAction,
        default="auto",
        help="show progress (default: in a terminal, if the work is long)",
    )
    add("-q", "--quiet", action="store_false", dest="progress", help="the same as --no-progress")
    options.add_seed(parser)
    add = parser.add_argument_group("selection and fusion (automatic unless given)").add_argument
    add("--objective", metavar="NAME", help="what the search optimises, as in vote_error; or none")
    add("--max-members", **count(1), help="the most members to keep")
    add("--rule", metavar="NAME", help="the fusion rule, as in MAJ or PCM-SUM")
    options.add_pool_options(parser, "automatic")
    options.add_column_options(parser)


def _predict(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="apply a saved model to a file",
        description="Write a CSV with a prediction for each row. Columns are matched by name.",
    )
    options.add_model(parser)
    add = parser.add_argument
    add("file", metavar="FILE", help=_FILE_HELP)
    options.add_output(parser)
    add("--proba", action="store_true", help="also write each class's probability")
    add("--target", metavar="COLUMN", help="true labels: report the scores")
    options.add_columns(parser, "--copy", "copy these into the output, unchanged")
    options.add_columns(parser, "--drop", "leave these out")
    options.add_file_options(parser)


def _blend(commands: Any) -> None:
    parser = commands.add_parser(
        "blend",
        help="blend models' predictions into a submission",
        description="Learn a blend from out-of-fold predictions, print its weights and its gain, "
        "and apply it to the same models' test predictions.",
        epilog="example: pyeoc blend oof/ --truth train.csv --target y --test test/ -o blend.csv",
    )
    add = parser.add_argument
    add("oof", nargs="+", metavar="OOF", help="each model's CSV, Parquet or .npy file; or folders")
    add("--truth", metavar="FILE", help="the ids and true labels (default: the first OOF file)")
    add("--target", required=True, metavar="COLUMN", help="the true labels")
    add("--id", metavar="COLUMN", help="joins the files (default: a column called id)")
    add("--groups", metavar="COLUMN", help="rows of one group are held out together")
    add("--classes", type=names, metavar="LABELS", help="all labels, the positive one last")
    options.add_columns(parser, "--drop", "columns of the models' files that are not predictions")
    options.add_scoring(parser)
    options.add_seed(parser)
    group = parser.add_argument_group("the submission")
    add = group.add_argument
    add("--test", nargs="+", default=[], metavar="TEST", help="the models' test files; or folders")
    add("--sample", metavar="FILE", help="the test ids, in order (default: the first TEST file's)")
    add("--columns", type=names, metavar="NAMES", help="of the predictions that are written")
    add("--write", choices=["proba", "label"], help="(default: whichever --scoring judges)")
    options.add_output(group)
    options.add_file_options(parser)


def _export(commands: Any) -> None:
    parser = commands.add_parser(
        "export",
        help="write a saved model as ONNX",
        description="Write a compact or shrunk model as one ONNX file, which runs without Python.",
    )
    options.add_model(parser)
    add = parser.add_argument
    add("-o", "--output", required=True, metavar="FILE", help="the file to write")
    add("--times-as-seconds", action="store_true", help="take dates and times as seconds")


def _study(commands: Any) -> None:
    parser = commands.add_parser(
        "study",
        help="compare ways to prune and fuse a pool",
        description="Prune a pool by every objective, fuse it by every rule, and compare the "
        "results on test rows. For the paper's protocol, pass --split paper.",
    )
    add = parser.add_argument
    add("file", nargs="?", metavar="FILE", help=f"{_FILE_HELP} (default: scikit-learn's digits)")
    add(
        "--split",
        type=options.split,
        metavar="SIZES",
        help="train,search,validation[,test] as counts or shares (default: 0.4,0.2,0.2); or paper, "
        "which is 5000,10000,10000 and the rest, in file order",
    )
    add("--no-shuffle", action="store_true", help="split in file order")
    options.add_dependence(parser)
    add("--part-copies", action="store_true", help="let equal rows fall into different parts")
    add("--objectives", type=names, metavar="NAMES", help="as in vote_error (default: the paper's)")
    add("--rules", type=names, metavar="NAMES", help="(default: MAJ,NB,PCM-MAJ,PCM-SUM)")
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
    options.add_column_options(parser)


def _code(commands: Any) -> None:
    parser = commands.add_parser(
        "code",
        help="design an error-correcting output code",
        description="Write a designed code as CSV: a line of 1 and -1 for each class.",
    )
    add = parser.add_argument
    add("classes", type=int, metavar="CLASSES")
    add("columns", type=int, metavar="COLUMNS")
    options.add_output(parser)
    add("--plot", metavar="FILE", help="the code and its row distances, as PNG, PDF or SVG")
    options.add_seed(parser)


def _reproduce(commands: Any) -> None:
    parser = commands.add_parser(
        "reproduce",
        help="rerun a published experiment",
        description="Rerun an experiment, and print our results beside the published ones.",
    )
    add = parser.add_argument
    add("experiment", choices=_EXPERIMENTS, help="; ".join(map(": ".join, _EXPERIMENTS.items())))
    add("--data-dir", type=Path, metavar="FOLDER", help="read the data here, and not from OpenML")
    add("--figures", type=Path, metavar="FOLDER", help="write the figures here (needs matplotlib)")
    add("--replications", **count(1), help="(default: as published)")
    options.add_run_options(parser)
