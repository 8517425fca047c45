"""The `pyeoc` command.

Each subcommand has a module with `run`, which is imported only when that command is given.
"""

import sys
import warnings
from argparse import Namespace
from collections.abc import Sequence
from importlib import import_module
from shlex import quote
from typing import Any

from pyeoc._errors import ParameterError, as_keyword
from pyeoc.cli import output
from pyeoc.cli.parser import build_parser

_FAILED, _INTERRUPTED, _PIPE_CLOSED = 1, 130, 141
# The library's parameters whose options have other names.
_OPTIONS = {
    "file_format": "format",
    "keep_copies_together": "no-part-copies",
    "missing_marks": "na",
    "n_estimators": "members",
    "n_jobs": "jobs",
    "n_neighbors": "neighbors",
    "n_replications": "replications",
    "random_state": "seed",
}


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    output.prepare_stdout()
    arguments = build_parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            import_module(f"pyeoc.cli.{arguments.command}").run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        output.tell("pyeoc: interrupted")
        return _INTERRUPTED
    except BrokenPipeError:
        output.discard(sys.stdout, sys.stderr)
        return _PIPE_CLOSED
    except (ValueError, OSError, ImportError, MemoryError) as error:
        output.flush_or_discard(sys.stdout)
        output.tell(f"pyeoc: error: {_one_line(_with_options(error, arguments))}")
        return _FAILED
    return 0


def _with_options(error: Exception, arguments: Namespace) -> str:
    """The error's text, with this command's options in place of the library's parameters."""
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    if not isinstance(error, ParameterError):
        return str(error) or type(error).__name__

    def spell(parameter: str, value: Any) -> str:
        return _option(parameter, value, arguments) or as_keyword(parameter, value)

    option = error.parameter and _option(error.parameter, None, arguments)
    return error.worded(spell) + (f" Here, {error.parameter} is {option}." if option else "")


def _option(parameter: str, value: Any, arguments: Namespace) -> str | None:
    name = _OPTIONS.get(parameter, parameter.replace("_", "-"))
    if name.removeprefix("no-").replace("-", "_") not in arguments:
        return None
    if value is False:
        return f"--{name[3:]}" if name.startswith("no-") else f"--no-{name}"
    if value is None or value is True:
        return f"--{name}"
    return f"--{name} {quote(','.join(value) if isinstance(value, list) else str(value))}"


def _one_line(message: object) -> str:
    return " ".join(str(message).split())


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    output.tell(f"pyeoc: warning: {_one_line(message)}")
