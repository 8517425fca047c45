"""A finished study, as DataFrames, text, CSV and JSON."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from pyeoc._atomic import StrPath, write_text
from pyeoc.study.design import Design, rebuilding_code
from pyeoc.study.export import csv_text
from pyeoc.study.parts import Part
from pyeoc.study.recommendation import Choice
from pyeoc.study.replications import Ensembles
from pyeoc.study.split import Split

NO_LOADING = "# X and y as given to the study"


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """What `run_study` returns. Print it for the table. Accuracies are shares, on the test rows.

    Attributes
    ----------
    runs : DataFrame with a row for each objective, replication and rule; and for "whole_pool".
    baselines : dict of accuracies: "single_classifier" (if the pool has one learner),
        "mean_member", "best_member" and "oracle".
    recommendation, smallest : Choice
        What to use, and the smallest ensemble that is nearly as good. No test row helped to choose.
    ensembles : dict from (objective, replication) to the `weights` and `objective_value` found.
    member_names, classes, split
    """

    runs: pd.DataFrame
    baselines: dict[str, float]
    recommendation: Choice
    smallest: Choice
    ensembles: Ensembles = field(kw_only=True)
    member_names: list[str] = field(kw_only=True)
    classes: NDArray[Any] = field(kw_only=True)
    split: Split = field(kw_only=True)
    validation: Part = field(kw_only=True)
    design: Design = field(kw_only=True)

    def summary(self) -> pd.DataFrame:
        """A row for each objective and rule, over the replications; then one for each baseline."""
        cells = self.runs.groupby(["objective", "rule"], sort=False).agg(
            accuracy=("accuracy", "mean"),
            accuracy_sd=("accuracy", "std"),
            accuracy_min=("accuracy", "min"),
            accuracy_max=("accuracy", "max"),
            n_members=("n_members", "mean"),
            n_members_min=("n_members", "min"),
            n_members_max=("n_members", "max"),
        )
        baselines = pd.DataFrame(self.baselines.items(), columns=["objective", "accuracy"])
        return pd.concat([cells.reset_index(), baselines], ignore_index=True)

    def table(self) -> pd.DataFrame:
        """Mean accuracy, with a row for each objective and a column for each rule."""
        return self.runs.pivot_table("accuracy", "objective", "rule", sort=False)

    def code(self, loading: str = NO_LOADING) -> str:
        """Python that rebuilds the recommendation from `X` and `y`, and tests it."""
        classes = self.classes.tolist()
        validated = {classes[code] for code in self.validation.truth}
        evident = classes == sorted(validated)
        return rebuilding_code(
            self.design, self.recommendation, None if evident else classes, loading
        )

    def to_csv(self, path: StrPath) -> None:
        """Write `summary()`."""
        write_text(path, csv_text(self.summary()))

    def to_json(self, path: StrPath) -> None:
        """Write the settings, the choices, the summary, every run and every ensemble's members."""
        document = {
            "seed": self.design.seed,
            "n_replications": self.design.n_replications,
            "split": {name: len(rows) for name, rows in self.split._asdict().items()},
            "classes": self.classes.tolist(),
            "member_names": self.member_names,
            "baselines": self.baselines,
            "recommendation": asdict(self.recommendation),
            "smallest": asdict(self.smallest),
            "summary": _records(self.summary()),
            "runs": _records(self.runs),
            "ensembles": [
                {
                    "objective": name,
                    "replication": i,
                    "members": found.weights.nonzero()[0].tolist(),
                }
                for (name, i), found in self.ensembles.items()
            ],
        }
        write_text(path, json.dumps(document, allow_nan=False, default=str) + "\n")

    def __repr__(self) -> str:
        from pyeoc.study.wording import study_text

        return study_text(self)


def _records(frame: pd.DataFrame) -> Any:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
