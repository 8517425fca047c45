"""Opens a file and hands it to its format's reader."""

import gzip
import re
import sys
import zlib
from pathlib import Path

from pyeoc._atomic import StrPath
from pyeoc._checks import check_choice
from pyeoc.readers.arff import read_arff
from pyeoc.readers.delimited import read_delimited
from pyeoc.readers.libsvm import read_libsvm
from pyeoc.readers.npz import read_npz
from pyeoc.readers.table import Dialect, Table

FORMATS = {"csv": read_delimited, "arff": read_arff, "libsvm": read_libsvm, "npz": read_npz}

_OTHER_FORMATS = (".xlsx", ".xls", ".ods", ".parquet", ".mat", ".rds", ".rdata", ".json", ".npy")
_ARFF = re.compile(rb"^\W*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_LIBSVM = re.compile(rb"^[-+]?[\d.]+[ \t]+(qid|\d+):[-+.\deE]+(\s|$)", re.MULTILINE)


def read_table(
    path: StrPath, file_format: str | None = None, dialect: Dialect | None = None
) -> Table:
    """All columns of a file, which may be gzipped; "-" is standard input.

    `file_format` is one of `FORMATS`; by default it is recognised from the content.
    """
    suffix, dialect = Path(path).suffix.lower(), dialect or Dialect()
    if file_format is None and suffix in _OTHER_FORMATS:
        raise ValueError(f"{suffix} files cannot be read; save the table as CSV.")
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    try:
        content = gzip.decompress(content) if suffix == ".gz" else content
        reader = FORMATS[
            check_choice("format", file_format or _recognise(content, suffix), FORMATS)
        ]
        table = reader(content, dialect)
    except (EOFError, zlib.error) as error:
        raise ValueError(f"The compressed file is damaged: {error}.") from None
    except UnicodeError:
        raise ValueError(
            f"The file is not {dialect.encoding.removesuffix('-sig')} text. Name its encoding, as "
            "in --encoding cp1252 or --encoding utf-16."
        ) from None
    if table.frame.empty:
        raise ValueError("The file has no rows of data.")
    return table


def _recognise(content: bytes, suffix: str) -> str:
    start = content[: 1 << 16]
    if suffix == ".npz" or start.startswith(b"PK\x03\x04"):
        return "npz"
    if suffix == ".arff" or _ARFF.search(start):
        return "arff"
    return "libsvm" if suffix not in (".csv", ".tsv") and _LIBSVM.search(start) else "csv"
