"""Ko, Sabourin and Britto's study: every objective with every fusion rule, replicated."""

from pyeoc.study.catalogue import PAPER_RULES, RULES
from pyeoc.study.contenders import Contender, Verdict
from pyeoc.study.held_out import verdict
from pyeoc.study.recommendation import Choice
from pyeoc.study.result import StudyResult
from pyeoc.study.runner import run_study
from pyeoc.study.split import Split, split_rows

__all__ = [
    "PAPER_RULES",
    "RULES",
    "Choice",
    "Contender",
    "Split",
    "StudyResult",
    "Verdict",
    "run_study",
    "split_rows",
    "verdict",
]
