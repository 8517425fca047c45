"""The `pyeoc` command. Each subcommand's module has `add_parser` and `run`.

They import the library inside `run`, so that `--help` and mistyped options answer at once.
"""

import argparse
import io
import os
import re
import sys
import warnings
from collections.abc import Sequence
from typing import Any, NoReturn

from pyeoc import __version__
from pyeoc.cli import code, fit, predict, reproduce, study

_FAILED, _MISUSED, _INTERRUPTED, _PIPE_CLOSED = 1, 2, 130, 141
# The library's errors name its parameters. These are the options that set them.
_OPTIONS = {
    "classes=": "classes",
    "max_features": "max-features",
    "max_members": "max-members",
    "n_jobs": "jobs",
    "n_neighbors": "neighbors",
    "trusted=": "trusted",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(_MISUSED, f"{self.prog}: error: {message} (see {self.prog} --help)\n")


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="pyeoc", description="Build, prune and fuse ensembles of classifiers.")
    parser.add_argument("--version", action="version", version=f"pyeoc {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for command in (study, fit, predict, code, reproduce):
        command.add_parser(commands).set_defaults(run=command.run)
    return parser


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return the exit status."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    arguments = build_parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.showwarning = _show_warning
            arguments.run(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        print("pyeoc: interrupted", file=sys.stderr)
        return _INTERRUPTED
    except BrokenPipeError:
        # Python flushes both streams again at exit, which would fail aloud.
        for stream in (sys.stdout, sys.stderr):
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        return _PIPE_CLOSED
    except (ValueError, OSError, ImportError, MemoryError) as error:
        print(
            f"pyeoc: error: {_one_line(error)}{_options_meant(error, arguments)}", file=sys.stderr
        )
        return _FAILED
    return 0


def _one_line(error: BaseException) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return " ".join(str(error).split()) or type(error).__name__


def _options_meant(error: BaseException, arguments: argparse.Namespace) -> str:
    return "".join(
        f" Here, {parameter} is --{option}."
        for parameter, option in _OPTIONS.items()
        if re.search(rf"(?<![\w']){parameter}", str(error))
        and option.replace("-", "_") in arguments
    )


def _show_warning(message: Any, *_: Any, **__: Any) -> None:
    print(f"pyeoc: warning: {_one_line(message)}", file=sys.stderr)
