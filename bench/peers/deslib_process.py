"""Calls DESlib in its own environment."""

import pickle
import subprocess
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def deslib_process(python: Path) -> Iterator[Callable[..., Any]]:
    """Yields a function that calls a method of deslib_worker.Worker by name."""
    command = [str(python), "-m", "bench.peers.deslib_worker"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:

        def call(name: str, *arguments: Any) -> Any:
            assert process.stdin is not None and process.stdout is not None
            pickle.dump((name, arguments), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)

        yield call
