"""Kuncheva's (2005) tables and Figure 2."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from pyeoc import ecoc
from pyeoc.plots.canvas import MAIN, Axes, axes_for
from pyeoc.reproduce.findings import Findings, Settings

Measures = tuple[float, float, float, float]

_SECOND_CODE = [
    [int(bit) for bit in word] for word in ("10000", "11110", "10111", "00000", "01011")
]
_PUBLISHED_EXHAUSTIVE = ("1111111", "0000111", "0011001", "0101010")
_CLASS_COUNTS = (4, 5, 8, 12)
_EVOLVED_SIZE = (50, 15)
_CRITERIA = {"hamming": "H", "diversity": "D"}


def reproduce(settings: Settings) -> Findings:
    findings = Findings()
    words = ["".join(map(str, row)) for row in (ecoc.exhaustive_code(4) > 0).astype(int)]
    findings.add_table(
        "The exhaustive code for 4 classes. Here and below, what was published is in brackets.",
        ["Class", "Code word"],
        [[i + 1, f"{word} [{_PUBLISHED_EXHAUSTIVE[i]}]"] for i, word in enumerate(words)],
    )
    findings.add_table(
        "Row and column separation: measured on each code, beside the published formula's value.",
        ["Code", "H_c", "D_c", "H_L", "D_L"],
        [
            *(
                _separation(f"one per class, {c}", ecoc.one_per_class_code(c), (2, 2 / c, 2, 2 / c))
                for c in _CLASS_COUNTS
            ),
            *(
                _separation(f"all pairs, {c}", ecoc.all_pairs_code(c), _all_pairs_formulas(c))
                for c in _CLASS_COUNTS
            ),
            _separation("code matrix 2", np.array(_SECOND_CODE), (1, 0.6, 1, 0.32)),
        ],
    )
    findings.add_table(
        "Two 5 × 5 codes whose columns each err with probability 0.2, over 10,000 objects. As "
        "published, the second should win by a large margin despite its lower H_c.",
        ["Code", "Least row distance", "Mean row distance", "Accuracy (95% interval)"],
        [
            _simulation("code matrix 1", ecoc.one_per_class_code(5), (2, 2), settings.seed),
            _simulation("code matrix 2", np.array(_SECOND_CODE), (1, 3), settings.seed),
        ],
    )
    _add_evolution(findings, settings)
    return findings


def _all_pairs_formulas(c: int) -> Measures:
    numerator = c**3 - 5 * c**2 + 22 * c - 32 - abs(c - 8) * (c**2 - 5 * c + 6)
    return (
        2 * (c - 2),
        4 * (c - 2) / (c * (c - 1)),
        min(2, c - 4),
        numerator / (2 * c * (c**2 - c - 2)),
    )


def _separation(title: str, code: NDArray[np.integer], formulas: Measures) -> list[str]:
    found = ecoc.measure_code(code)
    ours = (
        found.min_row_distance,
        found.row_diversity,
        found.min_column_distance,
        found.column_diversity,
    )
    return [title, *(f"{a:.3g} [{b:.3g}]" for a, b in zip(ours, formulas, strict=True))]


def _simulation(
    title: str, code: NDArray[np.integer], figures: tuple[int, int], seed: int
) -> list[str]:
    found = ecoc.measure_code(code)
    return [
        title,
        f"{found.min_row_distance:g} [{figures[0]}]",
        f"{found.mean_row_distance:g} [{figures[1]}]",
        "{:.3f} ({:.3f} to {:.3f})".format(*ecoc.simulate_accuracy(code, random_state=seed)),
    ]


def _add_evolution(findings: Findings, settings: Settings) -> None:
    seeds = np.random.SeedSequence(settings.seed).generate_state(settings.replications(100))
    rows = []
    for criterion, symbol in _CRITERIA.items():
        runs = [ecoc.evolve_code(*_EVOLVED_SIZE, criterion, random_state=seed) for seed in seeds]
        histories = np.array([run.history for run in runs])
        findings.figures[f"kuncheva-figure-2-{criterion}"] = partial(
            _plot_growth, histories, symbol
        )
        start, end = histories[:, [0, -1]].mean(axis=0)
        rows.append(
            [
                f"evolved on {symbol}",
                f"{start:.4g}",
                f"{end:.4g}",
                *_quality([run.code for run in runs]),
            ]
        )
    rows.append(
        ["design_code", "", "", *_quality([ecoc.design_code(*_EVOLVED_SIZE, settings.seed)])]
    )
    findings.add_table(
        f"Figure 2. Codes of 50 classes and 15 columns, as means over {len(seeds)} runs of 100 "
        "generations. The published curves come without numbers.",
        ["Code", "Criterion at first", "At last", "H", "D", "H_c", "Usable"],
        rows,
    )


def _quality(codes: list[NDArray[np.int8]]) -> list[str]:
    found = [ecoc.measure_code(code) for code in codes]
    means = np.mean([(m.hamming, m.diversity, m.min_row_distance, m.usable) for m in found], axis=0)
    return list(map(format, means, (".2f", ".4f", ".2f", ".0%")))


def _plot_growth(histories: NDArray[np.float64], symbol: str, ax: "Axes | None" = None) -> Axes:
    ax = axes_for(ax)
    mean, generations = histories.mean(axis=0), np.arange(histories.shape[1])
    margin = 1.96 * histories.std(axis=0) / np.sqrt(len(histories))
    ax.plot(generations, mean, color=MAIN)
    ax.fill_between(generations, mean - margin, mean + margin, color=MAIN, alpha=0.25, linewidth=0)
    ax.set(
        xlabel="Generation",
        ylabel=f"{symbol} of the best code (mean of {len(histories)} runs, 95% interval)",
    )
    return ax
