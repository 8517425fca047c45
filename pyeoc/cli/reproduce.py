"""`pyeoc reproduce`."""

from argparse import Namespace
from importlib import import_module

from pyeoc.cli import output
from pyeoc.plots.canvas import require_matplotlib, write_figure
from pyeoc.reproduce.findings import Settings


def run(arguments: Namespace) -> None:
    if arguments.figures:
        require_matplotlib()
        arguments.figures.mkdir(parents=True, exist_ok=True)
    shows_progress = not arguments.quiet
    settings = Settings(
        arguments.data_dir, arguments.replications, arguments.seed, arguments.jobs, shows_progress
    )
    findings = import_module(f"pyeoc.reproduce.{arguments.experiment}").reproduce(settings)
    print(findings)
    if not arguments.figures:
        output.tell(f"Pass --figures FOLDER for {', '.join(findings.figures)}.")
        return
    for name, draw in findings.figures.items():
        for extension in ("png", "pdf"):
            write_figure(arguments.figures / f"{name}.{extension}", draw)
        output.tell(f"Wrote {arguments.figures / name}.png and .pdf")
