"""ARFF's tokens and attribute declarations, as Weka reads them.

SciPy's parser fixes the quoting from the first row and takes ASCII only, and liac-arff takes
neither weights nor comments after a row.
"""

import re
from dataclasses import dataclass

# An unquoted ? or an empty cell is None, and a brace is one of these, unlike any quoted text.
OPEN, CLOSE = object(), object()
Token = str | object | None

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%'"][^\s,{{}}%]*|['"]""")
_PHRASE = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s,{{}}%'"](?:[^,{{}}%]*[^\s,{{}}%])?|['"]""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_UNQUOTED: dict[str, Token] = {"?": None, "<null>": None, "{": OPEN, "}": CLOSE}
_DECLARATION = re.compile(rf"\s*@attribute\s*({_QUOTED}|[^\s{{]+)\s*(.*)", re.I | re.S)

_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f",
    "a": "%p", "EEE": "%a", "EEEE": "%A", "Z": "%z", "X": "%z", "XXX": "%z",
}  # fmt: skip


@dataclass(frozen=True)
class Attribute:
    """`kind` is "numeric", "nominal", "string" or "date". A date's format is for strptime."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    date_format: str = "ISO8601"


def tokens(line: str) -> list[Token]:
    """The values of a line, which commas or white space part."""
    return [_value(text) for text in _TOKEN.findall(line) if text[0] != "%"]


def phrases(line: str) -> list[Token]:
    """The values of a line that commas alone part. KEEL and others leave spaces unquoted."""
    found: list[Token] = []
    previous = ","
    for text in _PHRASE.findall(line):
        if text == previous == ",":
            found.append(None)
        elif text[0] not in ",%":
            found.append(_value(text))
        previous = text
    return found


def _value(text: str) -> Token:
    if text[0] not in "'\"":
        return _UNQUOTED.get(text, text)
    if len(text) == 1:
        raise ValueError("a quote is never closed")
    return _ESCAPE.sub(_unescape, text[1:-1]) if "\\" in text else text[1:-1]


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))


def parse_attribute(declaration: str) -> Attribute:
    if not (match := _DECLARATION.match(declaration)) or not (words := tokens(match[2])):
        raise ValueError("an attribute needs a name and a type")
    name = str(_value(match[1]) or match[1])
    if words[0] is OPEN:
        if CLOSE not in words:
            raise ValueError(f"the values of {name!r} have no closing brace")
        # Either way of parting a row must find its values declared.
        listed = [*words, *phrases(match[2])]
        levels = (level for level in listed if isinstance(level, str))
        return Attribute(name, "nominal", tuple(dict.fromkeys(levels)))
    kind = str(words[0]).lower().partition("[")[0]
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if kind == "date" and len(words) > 1:
        date_format = _strptime_format(" ".join(map(str, words[1:])))
        return (
            Attribute(name, "date", (), date_format) if date_format else Attribute(name, "string")
        )
    if kind in ("string", "date"):
        return Attribute(name, kind)
    raise ValueError(f"{name!r} has the type {kind!r}, not numeric, nominal, string or date")


def _strptime_format(pattern: str) -> str | None:
    """Java's date pattern for strptime, or None if it has a field that strptime lacks."""
    parts = []
    for match in re.finditer(r"'([^']*)'|([A-Za-z])\2*|.", pattern):
        if match[2] and match[0] not in _DATE_FIELDS:
            return None
        literal = (match[1] or match[0]).replace("%", "%%")
        parts.append(_DATE_FIELDS[match[0]] if match[2] else literal)
    return "".join(parts)
