"""`pyeoc reproduce`."""

import argparse
from importlib import import_module
from pathlib import Path
from typing import Any

from pyeoc.cli import options, output
from pyeoc.cli.options import Arguments

_EXPERIMENTS = {
    "uci": "Ko, Sabourin and Britto's Table 2",
    "digits": "their Tables 4 to 7 and Figures 3 and 4",
    "trees": "their method on bagging and AdaBoost",
    "ecoc": "Kuncheva's tables and Figure 2",
}


def add_parser(commands: Any) -> argparse.ArgumentParser:
    parser: argparse.ArgumentParser = commands.add_parser(
        "reproduce",
        help="rerun a published experiment",
        description="Rerun an experiment, and print our results beside the published ones.",
    )
    add = parser.add_argument
    add("experiment", choices=_EXPERIMENTS, help="; ".join(map(": ".join, _EXPERIMENTS.items())))
    add(
        "--data-dir",
        type=Path,
        metavar="FOLDER",
        help="holds mnist.npz and uci/*.csv (default: fetch from OpenML)",
    )
    add("--figures", type=Path, metavar="FOLDER", help="write the figures here (needs matplotlib)")
    add("--replications", **options.count(1), help="(default: as published)")
    options.add_run_options(parser)
    return parser


def run(arguments: Arguments) -> None:
    from pyeoc.plots.canvas import require_matplotlib, write_figure
    from pyeoc.reproduce.findings import Settings

    if arguments.figures:
        require_matplotlib()
        arguments.figures.mkdir(parents=True, exist_ok=True)
    settings = Settings(
        arguments.data_dir,
        arguments.replications,
        arguments.seed,
        arguments.jobs,
        not arguments.quiet,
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
