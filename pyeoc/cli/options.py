"""The kinds of value that options take, and the options that several commands share."""

import codecs
import math
from argparse import ArgumentTypeError, BooleanOptionalAction
from contextlib import suppress
from typing import Any

_MARK_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "nbsp": "\N{NO-BREAK SPACE}"}


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def count(minimum: int, maximum: float = math.inf) -> dict[str, Any]:
    """The keywords of an option that takes a whole number."""
    limits = f"of at least {minimum}" if maximum == math.inf else f"from {minimum} to {maximum}"

    def parse(text: str) -> int:
        if text.isdecimal() and minimum <= int(text) <= maximum:
            return int(text)
        raise ArgumentTypeError(f"{text!r} is not a whole number {limits}")

    return {"type": parse, "metavar": "N"}


def count_or_share(text: str) -> int | float:
    with suppress(ValueError):
        return int(text) if text.strip().isdecimal() else float(text)
    raise ArgumentTypeError(f"{text!r} is neither a count nor a share")


def split(text: str) -> str | tuple[float, ...]:
    return text if text == "paper" else tuple(map(count_or_share, names(text)))


def seconds(text: str) -> float:
    with suppress(ValueError):
        if 0 < float(text) < math.inf:
            return float(text)
    raise ArgumentTypeError(f"{text!r} is not a number of seconds above 0")


def weights(text: str) -> str | dict[str, float]:
    pairs = [pair.rpartition("=") for pair in names(text)]
    with suppress(ValueError):
        if pairs and all(label for label, _, _ in pairs):
            return {label.strip(): float(weight) for label, _, weight in pairs}
    if text != "balanced":
        raise ArgumentTypeError(f"{text!r} is neither balanced nor as in no=1,yes=5")
    return text


def _mark(text: str) -> str:
    mark = _MARK_NAMES.get(text, text)
    if len(mark) != 1 or mark in '"\r\n':
        raise ArgumentTypeError(f"{text!r} is not one character, tab or space")
    return mark


def _encoding(text: str) -> str:
    with suppress(LookupError):
        # Encoding a text also rules out codecs such as base64.
        "".encode(name := codecs.lookup(text).name)
        return "utf-8-sig" if name == "utf-8" else name
    raise ArgumentTypeError(f"unknown encoding {text!r}")


def add_seed(parser: Any) -> None:
    add = parser.add_argument
    add("--seed", **count(0, 2**32 - 1), default=0, help="fixes the result (default: 0)")


def _file_or_stdout(path: str) -> str | None:
    return None if path == "-" else path


def add_output(parser: Any) -> None:
    add = parser.add_argument
    add("-o", "--output", type=_file_or_stdout, metavar="FILE", help="(default: standard output)")


def add_columns(parser: Any, option: str, meaning: str) -> None:
    add = parser.add_argument
    add(option, type=names, action="extend", default=[], metavar="COLUMNS", help=meaning)


def add_scoring(parser: Any) -> None:
    parser.add_argument(
        "--scoring",
        default="log_loss",
        metavar="NAME",
        help="what to optimise: log_loss (default), roc_auc, brier, accuracy, balanced_accuracy, "
        "f1 or average_precision",
    )


def add_dependence(parser: Any) -> None:
    parser.add_argument(
        "--dependence",
        choices=["auto", "copies", "order", "none"],
        default="auto",
        help="which rows are held out together (default: auto)",
    )


def add_model(parser: Any) -> None:
    add = parser.add_argument
    add("model", metavar="MODEL", help="from pyeoc fit or pyeoc.save")
    add("--trusted", type=names, metavar="TYPES", help="other libraries' types that it may hold")


def add_run_options(parser: Any) -> None:
    add = parser.add_argument
    add("--jobs", type=int, metavar="N", help="worker processes; -1 is one for each core")
    add("-q", "--quiet", action="store_true", help="show no progress")
    add_seed(parser)


def add_pool_options(parser: Any, default: str) -> None:
    add = parser.add_argument_group(f"the pool (default: {default})").add_argument
    add("--pool", metavar="KIND", help="knn, parzen, qdc or trees in subspaces; or bagging")
    add("--members", **count(1), help="the pool's size (default: 100)")
    add(
        "--max-features",
        type=count_or_share,
        metavar="N",
        help="each member's features, as a count or a share (default: half, at most 32 or a fifth)",
    )
    add("--neighbors", **count(1), help="k of a knn member (default: 1)")
    add("--scale", action="store_true", help="scale each feature to the training rows' range")


def add_column_options(parser: Any) -> None:
    group = parser.add_argument_group("the columns (by name, or by position: 1, 2, first, last)")
    add = group.add_argument
    add("--target", metavar="COLUMN", help="the labels; .npz, LIBSVM and KEEL files mark their own")
    add("--votes", action="store_true", help="the other columns are members' predictions")
    add("--classes", type=names, metavar="LABELS", help="all labels, the positive one last")
    add("--groups", metavar="COLUMN", help="rows of one group are held out together")
    add_columns(group, "--drop", "leave these out")
    add_columns(group, "--keep", "use these, although they look like identifiers")
    add("--missing", metavar="ACTION", help="error, drop-rows, drop-unlabelled or impute")
    add("--one-hot", action="store_true", help="for fit with a chosen pool: text as categories")
    add_file_options(parser)


def add_file_options(parser: Any) -> None:
    group = parser.add_argument_group("how the file is written (worked out where possible)")
    add = group.add_argument
    add("--format", metavar="NAME", help="csv (also TSV), xlsx, parquet, arff, libsvm, npz or npy")
    add("--sheet", metavar="NAME", help="the workbook's sheet that holds the table")
    add("--header", action=BooleanOptionalAction, help="whether the columns have names")
    add("--skip-lines", **count(0), help="lines above the table")
    add("--delimiter", type=_mark, metavar="C", help="one character, tab or space")
    add("--decimal", type=_mark, metavar="C", help="the decimal mark")
    add("--thousands", type=_mark, metavar="C", help="the mark between thousands")
    add("--na", action="append", metavar="TEXT", help="marks a gap, in place of ?, NA and the like")
    add("--encoding", type=_encoding, metavar="NAME", help="(default: UTF-8)")
