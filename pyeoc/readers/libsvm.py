"""LIBSVM's `label index:value ...` lines, through scikit-learn."""

import io
import re
from codecs import BOM_UTF8

from pyeoc.readers.table import Dialect, Table, require_room, unnamed_frame

_NUMBER = rb"[-+]?[\d.]+(?:[eE][-+]?\d+)?"
_ROW = re.compile(rb"%b(?:[ \t]+(?:qid|\d+):%b)*" % (_NUMBER, _NUMBER))
_NUMBER_AND_TIME = re.compile(rb"\S+\s+[0-2]?\d:[0-5]\d")


def looks_like_libsvm(start: bytes) -> bool:
    """Whether a file's first lines are labels with `index:value` pairs, and not times of day."""
    lines = start.removeprefix(BOM_UTF8).splitlines()
    rows = [row for line in lines if (row := line.partition(b"#")[0].strip())]
    return (
        any(b":" in row for row in rows)
        and all(map(_ROW.fullmatch, rows))
        and not all(map(_NUMBER_AND_TIME.fullmatch, rows))
    )


def read_libsvm(content: bytes, dialect: Dialect) -> Table:
    from sklearn.datasets import load_svmlight_file

    lines = io.BytesIO(dialect.as_utf8(content))
    try:
        # Indices are kept as written, so that two files agree whether or not both use index 0.
        X, y = load_svmlight_file(lines, zero_based=True)
    except (ValueError, OverflowError) as error:
        raise ValueError(f"This is not LIBSVM's `label index:value ...` format: {error}") from None
    require_room(*X.shape)
    first = 0 if (X.indices == 0).any() else 1
    frame = unnamed_frame(X[:, first:].toarray(), first)
    frame["label"] = y
    return Table(frame, target="label", named=False, sparse=True)
