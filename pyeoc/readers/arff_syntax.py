"""ARFF's tokens and attribute declarations, as Weka reads them.

SciPy's parser fixes the quoting from the first row and takes ASCII only, and liac-arff takes
neither weights nor comments after a row.
"""

import re
from dataclasses import dataclass

GAPS = ("?", "", "<null>")

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_TOKEN = re.compile(rf"""{_QUOTED}|%.*|[{{}}]|[^\s,{{}}%'"][^\s,{{}}%]*|['"]""")
_PHRASE = re.compile(rf"""{_QUOTED}|%.*|[{{}},]|[^\s,{{}}%'"](?:[^,{{}}%]*[^\s,{{}}%])?|['"]""")
_ESCAPE = re.compile(r"\\(u[0-9a-fA-F]{4}|[0-3][0-7]{2}|.)")
_CONTROLS = {"n": "\n", "t": "\t", "r": "\r", "b": "\b", "f": "\f"}
_QUOTED_TEXT = re.compile(_QUOTED)
_DECLARATION = re.compile(rf"\s*@attribute\s*({_QUOTED}|[^\s{{]+)\s*(.*)", re.I | re.S)

_DATE_FIELDS = {
    "yyyy": "%Y", "yy": "%y", "MMMM": "%B", "MMM": "%b", "MM": "%m", "M": "%m", "dd": "%d",
    "d": "%d", "HH": "%H", "H": "%H", "hh": "%I", "h": "%I", "mm": "%M", "ss": "%S", "SSS": "%f",
    "a": "%p", "EEE": "%a", "EEEE": "%A", "Z": "%z", "X": "%z", "XXX": "%z",
}  # fmt: skip


@dataclass(frozen=True)
class Attribute:
    """`kind` is "numeric", "nominal", "string" or "date". The `levels` still have their quotes."""

    name: str
    kind: str
    levels: tuple[str, ...] = ()
    date_format: str = "ISO8601"


def with_separator(line: str, width: int, separator: str) -> str | None:
    """A line of `width` cells with this separator between them, or None if it needs `tokens`."""
    if "{" in line or "}" in line or "%" in line:
        return None
    mark = "," if "," in line else "\t" if "\t" in line else " "
    bare = _QUOTED_TEXT.sub("x", line) if "'" in line or '"' in line else line
    is_clear = "\t" not in bare if mark == "," else len(bare.split()) == width
    splits_at_each_mark = line.count(mark) == bare.count(mark) == width - 1 > 0
    if is_clear and splits_at_each_mark and "'" not in bare and '"' not in bare:
        return line.replace(mark, separator)
    return None


def tokens(line: str) -> list[str]:
    """A line's braces and cells, with their quotes. Commas or white space separate them."""
    found = [text for text in _TOKEN.findall(line) if text[0] != "%"]
    if "'" in found or '"' in found:
        raise ValueError("a quote is never closed")
    return found


def phrases(line: str) -> list[str]:
    """The same where only commas separate cells. KEEL and others leave spaces unquoted."""
    found, previous = [], ","
    for text in _PHRASE.findall(line):
        if text == previous == ",":
            found.append("?")
        elif text[0] not in ",%":
            found.append(text)
        previous = text
    return found


def unquote(cell: str) -> str | None:
    """The text that a cell stands for, or None for a gap."""
    cell = cell.strip()
    if _QUOTED_TEXT.fullmatch(cell):
        return _ESCAPE.sub(_unescape, cell[1:-1])
    return None if cell in GAPS else cell


def _unescape(match: re.Match[str]) -> str:
    code = match[1]
    if len(code) == 1:
        return _CONTROLS.get(code, code)
    return chr(int(code[1:], 16) if code[0] == "u" else int(code, 8))


def parse_attribute(declaration: str) -> Attribute:
    if not (match := _DECLARATION.match(declaration)) or not (words := tokens(match[2])):
        raise ValueError("an attribute needs a name and a type")
    name = unquote(match[1]) or match[1]
    if words[0] == "{":
        if "}" not in words:
            raise ValueError(f"the values of {name!r} have no closing brace")
        # Either way of splitting a row must find its values declared.
        listed = [*words, *phrases(match[2])]
        return Attribute(name, "nominal", tuple(x for x in listed if x not in ("{", "}", *GAPS)))
    kind = words[0].lower().partition("[")[0]
    if kind in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if kind == "date" and len(words) > 1:
        date_format = _strptime_format(" ".join(unquote(word) or "" for word in words[1:]))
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
