"""Opens a file and hands it to its format's reader."""

import re
import sys
from collections.abc import Callable
from pathlib import Path

from pyeoc._atomic import StrPath
from pyeoc._checks import check_choice
from pyeoc._compression import decompress
from pyeoc._errors import ParameterError
from pyeoc.readers.arff import read_arff
from pyeoc.readers.delimited import read_delimited
from pyeoc.readers.libsvm import looks_like_libsvm, read_libsvm
from pyeoc.readers.npz import read_npy, read_npz
from pyeoc.readers.parquet import read_parquet
from pyeoc.readers.table import NAME_ENCODING, Dialect, Table
from pyeoc.readers.workbook import read_workbook

FORMATS: dict[str, Callable[[bytes, Dialect], Table]] = {
    "csv": read_delimited,
    "arff": read_arff,
    "libsvm": read_libsvm,
    "npz": read_npz,
    "npy": read_npy,
    "parquet": read_parquet,
    "xlsx": read_workbook,
}
SUFFIXES = {f".{name}": name for name in FORMATS} | {
    ".tsv": "csv",
    ".svm": "libsvm",
    ".pq": "parquet",
    ".xlsm": "xlsx",
}

_OTHER_FORMATS = (".xls", ".xlsb", ".ods", ".mat", ".rds", ".rdata", ".json", ".jsonl", ".feather")
_OTHER_ARCHIVES = (".tar", ".tgz", ".7z", ".rar", ".zst", ".lz4", ".z")
_ARFF = re.compile(rb"^\W*@(relation|attribute)\s", re.IGNORECASE | re.MULTILINE)
_SAMPLE_BYTES = 1 << 16


def read_table(
    path: StrPath, file_format: str | None = None, dialect: Dialect | None = None
) -> Table:
    """Read every row and column of a file.

    Parameters
    ----------
    path : str or path
        The file, or "-" for standard input. One that ends in .gz, .bz2, .xz or .zip is unpacked.
    file_format : str, optional
        "csv" (also for TSV), "arff", "libsvm", "npz", "npy", "parquet" or "xlsx". By default it is
        recognised from the extension or the content.
    dialect : Dialect, optional
        How the file is written, where that cannot be worked out.

    Returns
    -------
    Table
        Its `frame` holds the cells. Blank lines are not rows, but rows of empty cells are.

    Examples
    --------
    >>> import pathlib, tempfile
    >>> from pyeoc.readers import read_table
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     path = pathlib.Path(folder, "trees.csv")
    ...     _ = path.write_text("width;kind\\n1,5;oak\\n2,25;fir\\n")
    ...     read_table(path).frame["width"].tolist()
    [1.5, 2.25]
    """
    content = sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes()
    content, name = decompress(content, Path(path))
    file_format = file_format or _recognise(content, name.suffix.lower())
    read, dialect = FORMATS[check_choice("file_format", file_format, FORMATS)], dialect or Dialect()
    try:
        table = read(content, dialect)
    except UnicodeError:
        encoding = dialect.encoding.removesuffix("-sig")
        raise ParameterError(f"The file is not {encoding} text.", NAME_ENCODING) from None
    if table.frame.empty:
        raise ValueError("The file has no rows of data.")
    return table


def _recognise(content: bytes, suffix: str) -> str:
    if suffix in _OTHER_FORMATS:
        raise ValueError(f"{suffix} files cannot be read; save the table as CSV, Parquet or .xlsx.")
    if suffix in _OTHER_ARCHIVES:
        raise ValueError(f"{suffix} files cannot be read; unpack the table first.")
    start = content[:_SAMPLE_BYTES]
    if suffix in SUFFIXES:
        return SUFFIXES[suffix]
    if start.startswith(b"PK\x03\x04"):
        return "xlsx" if b"xl/workbook" in content else "npz"
    if start.startswith(b"\x93NUMPY"):
        return "npy"
    if start.startswith(b"PAR1") and content.endswith(b"PAR1"):
        return "parquet"
    if _ARFF.search(start):
        return "arff"
    whole_words = start if start == content else b"".join(start.rsplit(None, 1)[:1])
    return "libsvm" if looks_like_libsvm(whole_words) else "csv"
