"""Errors that know which parameters they speak of, so that each interface can use its own names."""

from collections.abc import Callable
from string import Formatter
from typing import Any

Spelling = Callable[[str, Any], str]


def as_keyword(name: str, value: Any) -> str:
    return f"{name}=" if value is None else f"{name}={value!r}"


class ParameterError(ValueError):
    """Bad input that a parameter caused or can settle.

    `parameter` is the one that `message` names, if any. `advice` follows the message, and is a
    constant template in which `{name}` stands for a parameter. The value to set it to comes from
    the keyword of that name or stands after a colon: `{missing:impute}`, `{header:False}`.
    """

    def __init__(
        self, message: str, advice: str = "", /, parameter: str | None = None, **values: Any
    ) -> None:
        super().__init__(message)
        self.message, self.advice, self.parameter, self.values = message, advice, parameter, values

    def __str__(self) -> str:
        return self.worded(as_keyword)

    def worded(self, spell: Spelling) -> str:
        """The whole text, with `spell(name, value)` for each parameter in the advice."""
        advice = "".join(
            literal + (spell(name, self._value(name, fixed)) if name else "")
            for literal, name, fixed, _ in Formatter().parse(self.advice)
        )
        return f"{self.message} {advice}".strip()

    def _value(self, name: str, fixed: str | None) -> Any:
        return {"True": True, "False": False}.get(fixed, fixed) if fixed else self.values.get(name)


def prefixed(prefix: str, error: ValueError) -> ValueError:
    """The error with `prefix` before its text. A `ParameterError` stays one."""
    if not isinstance(error, ParameterError):
        return ValueError(f"{prefix}{error}")
    return ParameterError(f"{prefix}{error.message}", error.advice, error.parameter, **error.values)
