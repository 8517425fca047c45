"""The options that say how to read a file, and the reading."""

import argparse
import codecs
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from pyeoc._errors import prefixed
from pyeoc.cli.options import Arguments, add_columns, count, names
from pyeoc.cli.output import tell

if TYPE_CHECKING:
    from pyeoc.readers import Dataset, Table

FILE_HELP = "CSV, TSV, .xlsx, Parquet, ARFF, LIBSVM or .npz, which may be compressed"

_MARK_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "nbsp": "\N{NO-BREAK SPACE}"}


def add_model(parser: Any) -> None:
    parser.add_argument("model", metavar="MODEL", help="from pyeoc fit or pyeoc.save")
    parser.add_argument(
        "--trusted",
        type=names,
        metavar="TYPES",
        help="other libraries' types that the model may hold, as for pyeoc.load",
    )


def add_file_options(parser: Any) -> None:
    group = parser.add_argument_group("how the file is written (worked out where possible)")
    add = group.add_argument
    add(
        "--format", metavar="NAME", help="csv (also for TSV), xlsx, parquet, arff, libsvm, npz, npy"
    )
    add("--sheet", metavar="NAME", help="the workbook's sheet that holds the table")
    add("--header", action=argparse.BooleanOptionalAction, help="whether the columns have names")
    add("--skip-lines", **count(0), help="lines above the table")
    add("--delimiter", type=_mark, metavar="C", help="one character, tab or space")
    add("--decimal", type=_mark, metavar="C", help="the decimal mark")
    add("--thousands", type=_mark, metavar="C", help="the mark between thousands")
    add(
        "--na",
        action="append",
        metavar="TEXT",
        help="marks a missing value, in place of ?, NA, ...",
    )
    add("--encoding", type=_encoding, metavar="NAME", help="(default: UTF-8)")


def add_column_options(parser: Any) -> None:
    group = parser.add_argument_group(
        "the columns (by name, or by position: 1, 2, ..., first, last)"
    )
    add = group.add_argument
    add("--target", metavar="COLUMN", help="the labels; .npz, LIBSVM and KEEL files mark their own")
    add("--votes", action="store_true", help="the other columns are members' predictions")
    add("--classes", type=names, metavar="LABELS", help="all labels, if the target lacks some")
    add("--groups", metavar="COLUMN", help="rows of one group are never parted")
    add_columns(group, "--drop", "leave these out")
    add_columns(group, "--keep", "use these, although they look like identifiers")
    add("--missing", metavar="ACTION", help="error, drop-rows, drop-unlabelled or impute")
    add("--one-hot", action="store_true", help="for fit with a chosen pool: text as categories")
    add_file_options(parser)


def _mark(text: str) -> str:
    mark = _MARK_NAMES.get(text, text)
    if len(mark) != 1 or mark in '"\r\n':
        raise argparse.ArgumentTypeError(f"{text!r} is not one character, tab or space")
    return mark


def _encoding(text: str) -> str:
    try:
        name = codecs.lookup(text).name
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"unknown encoding {text!r}") from None
    return "utf-8-sig" if name == "utf-8" else name


def dialect_keywords(arguments: Arguments) -> dict[str, Any]:
    fields = ("header", "skip_lines", "delimiter", "decimal", "thousands", "encoding", "sheet")
    given = {field: getattr(arguments, field) for field in fields} | {"missing_marks": arguments.na}
    return {field: value for field, value in given.items() if value is not None}


def dataset_keywords(arguments: Arguments) -> dict[str, Any]:
    fields = ("target", "votes", "groups", "drop", "keep", "missing", "one_hot")
    given = {field: getattr(arguments, field) for field in fields}
    return {
        field: value
        for field, value in (given | {"file_format": arguments.format}).items()
        if value
    }


@contextmanager
def naming(path: str) -> Iterator[None]:
    """Put the file's name before an error about its content."""
    try:
        yield
    except ValueError as error:
        raise prefixed(f"{path}: ", error) from None


def load_dataset(arguments: Arguments, raw: bool = False) -> "Dataset":
    from pyeoc.readers import Dialect, read_dataset

    dialect = Dialect(**dialect_keywords(arguments))
    with naming(arguments.file):
        data = read_dataset(arguments.file, dialect=dialect, raw=raw, **dataset_keywords(arguments))
    tell(f"Read {arguments.file}: {data.describe()}")
    return data


def load_model(arguments: Arguments) -> Any:
    from pyeoc import load

    model = load(arguments.model, arguments.trusted)
    if not (hasattr(model, "predict_proba") and hasattr(model, "classes_")):
        kind = type(model).__name__
        raise ValueError(f"{arguments.model} holds a {kind}, not a fitted classifier.")
    return model


def load_table(path: str, arguments: Arguments) -> "Table":
    from pyeoc.readers import Dialect, read_table

    return read_table(path, arguments.format, Dialect(**dialect_keywords(arguments)))


def listed_classes(arguments: Arguments, data: "Dataset") -> list[Any] | None:
    """The labels of --classes, in the type of the target's."""
    if arguments.classes is None or data.y.dtype.kind not in "iu":
        return arguments.classes
    try:
        return [int(label) for label in arguments.classes]
    except ValueError:
        raise ValueError("--classes must list whole numbers, as the target holds.") from None


def loading_code(arguments: Arguments, data: "Dataset") -> str:
    """Python that reads the file as `load_dataset` does."""
    keywords = [f"{name}={value!r}" for name, value in dataset_keywords(arguments).items()]
    if dialect := [f"{name}={value!r}" for name, value in dialect_keywords(arguments).items()]:
        keywords.append(f"dialect=Dialect({', '.join(dialect)})")
    fields = {"X": "X", "y": "y", "groups": "groups", "sample_weight": "weights"}
    fields = {name: field for name, field in fields.items() if getattr(data, field) is not None}
    return (
        f"from pyeoc.readers import {'Dialect, ' if dialect else ''}read_dataset\n"
        f"data = read_dataset({', '.join([repr(arguments.file), *keywords])})\n"
        f"{', '.join(fields)} = data.{', data.'.join(fields.values())}"
    )
