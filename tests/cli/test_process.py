"""The command as a shell runs it: in a process of its own, with real streams and signals."""

import os
import signal
import subprocess
import sys
from pathlib import Path
from subprocess import PIPE

import pytest

import pyeoc

resource = pytest.importorskip("resource", reason="These tests need POSIX processes.")


def start(command, before=lambda: None, **streams):
    def prepare():
        # A shell starts background jobs with Ctrl-C ignored, and children inherit that.
        signal.signal(signal.SIGINT, signal.SIG_DFL)
        before()

    home = str(Path(pyeoc.__file__).parents[1])
    return subprocess.Popen(
        [sys.executable, "-m", "pyeoc", *command.split()],
        stderr=PIPE,
        preexec_fn=prepare,
        env=os.environ | {"PYTHONPATH": home, "PYTHONUNBUFFERED": "1"},
        text=True,
        **streams,
    )


def finish(command, **options):
    with start(command, **options) as process:
        messages = process.communicate()[1]
    return process.returncode, messages


def test_fit_and_predict_through_redirections(wine, tmp_path):
    log, table = tmp_path / "log", tmp_path / "wine.csv"
    log.write_text("earlier\n")
    with table.open() as source:
        assert (
            finish("fit - --target grape --effort fast -o model", stdin=source, stdout=PIPE)[0] == 0
        )
    with table.open() as source, log.open("a") as end:
        assert finish("predict model - -o /dev/stdout", stdin=source, stdout=end)[0] == 0
    labels = pyeoc.load("model").predict(wine.drop(columns="grape"))
    assert log.read_text(encoding="utf-8").replace("'", "").split() == [
        "earlier",
        "prediction",
        *labels,
    ]


@pytest.mark.parametrize("stream", ["stdin", "stdout"])
def test_an_output_never_replaces_a_redirected_file(tmp_path, stream):
    kept = tmp_path / "kept"
    kept.write_text("earlier\n")
    with kept.open("r" if stream == "stdin" else "a") as file:
        status, messages = finish(f"code 4 5 -o {kept}", **{stream: file})
    assert status == 1 and "is already standard" in messages
    assert kept.read_text(encoding="utf-8") == "earlier\n"


def test_a_short_write_is_a_failure(tmp_path):
    def fill_disk():
        resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000))

    with (tmp_path / "code.csv").open("w") as file:
        status, messages = finish("code 30 31", before=fill_disk, stdout=file)
    assert status == 1 and messages.splitlines()[-1].startswith("pyeoc: error: ")


def test_ctrl_c(tmp_path):
    with start(f"study --generations 1000000 --csv {tmp_path}/table.csv") as process:
        while "Running the pool" not in (line := process.stderr.readline()):
            assert line
        process.send_signal(signal.SIGINT)
        assert process.stderr.read() == "pyeoc: interrupted\n"
    assert process.returncode == 130 and not list(tmp_path.iterdir())


def test_a_closed_pipe_is_quiet():
    with start("code 200 300", stdout=PIPE) as process:
        process.stdout.close()
        assert process.stderr.read() == ""
    assert process.returncode == 141
