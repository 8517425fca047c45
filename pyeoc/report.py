"""A study or a fitted classifier as one self-contained web page."""

from base64 import b64encode
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from html import escape
from typing import TYPE_CHECKING, Any

import pandas as pd

from pyeoc import __version__, plots
from pyeoc._atomic import StrPath, write_text
from pyeoc.plots.canvas import png_bytes
from pyeoc.plots.labels import objective_label
from pyeoc.study import StudyResult, wording
from pyeoc.study.result import NO_LOADING

if TYPE_CHECKING:
    from pyeoc import EnsembleClassifier

__all__ = ["write_model_report", "write_report"]

Picture = tuple[str, Callable[..., Any]]

_STYLE = """
body { font: 16px/1.5 system-ui, sans-serif; color: #1c2329; background: #fff; max-width: 62rem;
  margin: 2rem auto; padding: 0 1rem; overflow-wrap: anywhere; }
h1 { font-size: 1.6rem; } h2 { font-size: 1.2rem; margin-top: 2rem; }
.lead { background: #eef5fb; border-left: 5px solid #1f6fb2; padding: .2rem 1.2rem; }
.lead p:first-child { font-size: 1.1rem; }
pre { background: #f4f5f6; padding: 1rem; font-size: .82rem; overflow-x: auto; }
.scroll { overflow-x: auto; }
table { border-collapse: collapse; font-size: .9rem; font-variant-numeric: tabular-nums; }
th, td { padding: .15rem .7rem; text-align: right; border-bottom: 1px solid #dde2e6;
  white-space: pre; }
th:first-child, td:first-child { text-align: left; }
.figures { display: grid; gap: 1.5rem;
  grid-template-columns: repeat(auto-fit, minmax(min(26rem, 100%), 1fr)); }
figure { margin: 0; } img { width: 100%; } figcaption, footer { color: #56616b; font-size: .9rem; }
"""


def write_report(
    result: StudyResult,
    path: StrPath,
    *,
    title: str = "Ensemble study",
    description: str = "",
    loading: str = NO_LOADING,
) -> None:
    """Write a study as one web page that needs no other file.

    It leads with the recommendation, then has its Python, the table and pictures. It needs
    matplotlib, and is written whole or not at all.

    Parameters
    ----------
    result : StudyResult
        What `run_study` returned.
    path : str or path
        The file to write.
    title : str, default="Ensemble study"
        The page's heading.
    description : str, default=""
        A paragraph about the data.
    loading : str, optional
        The Python that defines `X` and `y`, for the start of the page's code.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from pyeoc.report import write_report
    >>> from pyeoc.study import run_study
    >>> result = run_study(*load_iris(return_X_y=True), objectives=[], rules=["MAJ", "NB"])
    >>> write_report(result, "study.html", title="Irises")
    """
    kept = ", ".join(result.member_names[i] for i in result.recommendation.members)
    baselines = [
        (wording.BASELINE_TITLES[name], f"{100 * value:.2f}")
        for name, value in result.baselines.items()
    ]
    pictures = [*_study_pictures(result), *_member_pictures(result)]
    body = f"""<section class="lead">{_paragraphs(*wording.conclusions(result))}</section>
{_paragraphs(description)}
<h2>Rebuild it in Python</h2>
<pre><code>{escape(result.code(loading))}</code></pre>
<details><summary>The recommended members' names</summary>{_paragraphs(kept)}</details>
<h2>Every objective with every rule</h2>
{_paragraphs(wording.caption(result), wording.legend(result))}
{_table(wording.cells(result))}
<h2>For comparison</h2>
{_table(wording.score_cells(result))}
{_table(pd.DataFrame(baselines, columns=["Baseline", "Test accuracy (%)"]))}
{_figures(pictures)}"""
    _write_page(path, title, body, f"pyeoc {__version__}, seed {result.design.seed}.")


def write_model_report(
    model: "EnsembleClassifier", path: StrPath, *, title: str = "Ensemble", description: str = ""
) -> None:
    """Write a fitted classifier's description, scores, leaderboard and plots as one web page.

    The scores and the plots of ROC and calibration are of out-of-fold predictions. A model whose
    selector and rule were both given has none, and its page leaves them out. It needs matplotlib.

    Parameters
    ----------
    model : EnsembleClassifier
        A fitted model.
    path : str or path
        The file to write.
    title : str, default="Ensemble"
        The page's heading.
    description : str, default=""
        A paragraph about the data.

    Examples
    --------
    >>> from sklearn.datasets import load_iris
    >>> from pyeoc import EnsembleClassifier
    >>> from pyeoc.report import write_model_report
    >>> model = EnsembleClassifier(effort="fast", random_state=0).fit(*load_iris(return_X_y=True))
    >>> write_model_report(model, "model.html", title="Irises")
    """
    sections = [
        f'<section class="lead">{_paragraphs(*model.describe().splitlines())}</section>',
        _paragraphs(description),
    ]
    pictures: list[Picture] = []
    if getattr(model, "oof_proba_", None) is not None:
        scores = [(objective_label(name), value) for name, value in model.estimated_scores_.items()]
        sections += [
            "<h2>Scores on held-out rows</h2>",
            _table(pd.DataFrame(scores, columns=["Score", "Value"])),
            "<h2>Leaderboard</h2>",
            _table(model.leaderboard()),
        ]
        pictures += [
            ("ROC curves of the out-of-fold predictions.", partial(plots.plot_roc, model)),
            ("Predicted against observed frequencies.", partial(plots.plot_calibration, model)),
        ]
    if hasattr(model, "feature_importances_"):
        pictures.append(("What the model depends on.", partial(plots.plot_importances, model)))
    _write_page(path, title, "\n".join([*sections, _figures(pictures)]), f"pyeoc {__version__}.")


def _write_page(path: StrPath, title: str, body: str, footer: str) -> None:
    page = f"""<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{escape(title)}</title><style>{_STYLE}</style></head><body>
<h1>{escape(title)}</h1>
{body}
<footer>{_paragraphs(footer)}</footer>
</body></html>
"""
    write_text(path, page)


def _paragraphs(*texts: str) -> str:
    return "".join(f"<p>{escape(text)}</p>" for text in texts if text)


def _table(frame: pd.DataFrame) -> str:
    html = frame.to_html(index=False, border=0, justify="unset", float_format="{:.4f}".format)
    return f'<div class="scroll">{html}</div>'


def _figures(pictures: list[Picture]) -> str:
    figures = "".join(_figure(*picture) for picture in pictures)
    return figures and f'<h2>Pictures</h2>\n<div class="figures">{figures}</div>'


def _figure(caption: str, draw: Callable[..., Any]) -> str:
    source = f"data:image/png;base64,{b64encode(png_bytes(draw, (6.4, 4.8))).decode()}"
    text = escape(caption)
    return f'<figure><img alt="{text}" src="{source}"><figcaption>{text}</figcaption></figure>'


def _study_pictures(result: StudyResult) -> Iterator[Picture]:
    chosen, searched = result.recommendation, result.design.objectives
    yield "Error against ensemble size.", partial(plots.plot_sizes, result)
    yield "Each objective with each rule.", partial(plots.plot_table, result)
    if searched:
        yield "The spread over the replications.", partial(plots.plot_boxes, result, chosen.rule)
        objective = chosen.objective if chosen.objective in searched else next(iter(searched))
        if (history := result.ensembles[objective, 0].history) is not None:
            draw = partial(plots.plot_history, history, objective=searched[objective])
            yield f"The first search on {objective}.", draw


def _member_pictures(result: StudyResult) -> Iterator[Picture]:
    n_members = len(result.member_names)
    if n_members < 2:
        return
    caption, support = "Pairs of members on the validation rows.", None
    shown = (
        result.recommendation if len(result.recommendation.members) < n_members else result.smallest
    )
    if len(shown.members) < n_members:
        caption += f" Kept: {wording.describe(result, shown)}."
        support = result.ensembles[shown.objective, shown.replication].weights
    outputs, truth = result.validation.outputs, result.validation.labels
    yield caption, partial(plots.plot_kappa_error, outputs, truth, support)
    named = replace(outputs, names=tuple(result.member_names))
    yield (
        "Yule's Q for each pair: lower is more diverse.",
        partial(plots.plot_pairwise, named, truth),
    )
