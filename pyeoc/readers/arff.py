"""ARFF and its KEEL variant: the header through SciPy, the rows through pandas.

SciPy's own row reader fixes the quoting from the first row, and takes ASCII only.
"""

import io
import re

from pyeoc.readers.delimited import parse_rows
from pyeoc.readers.table import Dialect, Table, check_distinct

_FLAGS = re.IGNORECASE | re.MULTILINE
_DATA = re.compile(r"^[ \t]*@data[ \t]*$", _FLAGS)
_KEEL_ROLES = re.compile(r"^@(input|output)s?\b(.*)$", _FLAGS)
_TEXT_TYPE = re.compile(r"^(@attribute\s+(?:'.*?'|\S+?))(\s*\{.*|\s+(?:string|date)\b.*)$", _FLAGS)


def read_arff(content: bytes, dialect: Dialect) -> Table:
    header, *body = _DATA.split(dialect.open(content).read(), maxsplit=1)
    if not body:
        raise ValueError("The ARFF file has no @data line.")
    if re.search(r"^\s*\{", body[0], re.MULTILINE):
        raise ValueError("Sparse ARFF is not supported; save the data as dense ARFF or LIBSVM.")
    names, nominal = _read_header(header)
    n_header_lines = header.count("\n")
    frame = parse_rows(
        io.StringIO("\n" * n_header_lines + re.sub(r"(?m)^[ \t]*%.*", "", body[0])),
        n_header_lines,
        sep="," if "," in body[0] else r"\s+",
        names=names,
        dtype=dict.fromkeys(nominal, str),
        quotechar='"' if re.search(r'(?m)(^|,)\s*"', body[0]) else "'",
        escapechar="\\",
        comment="%",
        na_values=["", "?", "<null>"],
    ).dropna(how="all")
    outputs = [m[2].strip() for m in _KEEL_ROLES.finditer(header) if m[1].lower() == "output"]
    target = next((name for name in outputs if name in names), None)
    return Table(frame, "line", target, nominal)


def _read_header(header: str) -> tuple[list[str], list[str]]:
    """The names of all attributes, and of those that are not numeric."""
    from scipy.io import arff

    lines = (line.strip() for line in _KEEL_ROLES.sub("", header).splitlines())
    declarations = "\n".join(line for line in lines if line.startswith("@"))
    declarations = re.sub(r'(?im)^(@attribute\s+)"(.*?)"', r"\1'\2'", declarations)
    try:
        _, meta = arff.loadarff(
            io.StringIO(_TEXT_TYPE.sub(r"\1 {a,b}", declarations) + "\n@data\n")
        )
    except (arff.ArffError, ValueError, StopIteration) as error:
        raise ValueError(f"The ARFF header cannot be read: {error}") from None
    names = [name.strip("'") for name in meta.names()]
    check_distinct(names)
    if not names:
        raise ValueError("The ARFF file declares no attribute.")
    return names, [
        name for name, kind in zip(names, meta.types(), strict=True) if kind != "numeric"
    ]
