"""A finished study, as DataFrames, text, CSV and JSON."""

import json
from dataclasses import asdict, dataclass, field
from typing import Any

import pandas as pd
from numpy.typing import NDArray

from pyeoc._atomic import StrPath, write_text
from pyeoc._csv_text import csv_text
from pyeoc.outputs import LabelledOutputs
from pyeoc.study.design import Design, rebuilding_code
from pyeoc.study.recommendation import Choice
from pyeoc.study.replications import Ensembles
from pyeoc.study.split import Split
from pyeoc.study.wording import study_text

NO_LOADING = "# X and y as given to the study"


@dataclass(frozen=True, eq=False, repr=False)
class StudyResult:
    """What `run_study` returns. Print it for the table.

    Accuracies are fractions of the test rows. No test row helped to make any choice.

    Attributes
    ----------
    runs : DataFrame
        A row for each `objective` (also "whole_pool"), `replication` and `rule`, with `n_members`,
        `objective_value`, `holdout_accuracy` (on the first part) and `accuracy`.
    baselines : dict
        The accuracies of "majority" (the training rows' most frequent class), "single_classifier"
        (if the pool has one learner), "mean_member", "best_member" and "oracle".
    recommendation : Choice
        What to use.
    smallest : Choice
        The smallest ensemble that is nearly as good.
    scores : DataFrame
        `accuracy`, `balanced_accuracy`, `roc_auc` and `log_loss` for the rows "recommended",
        "smallest", "whole_pool" (with the first rule) and "majority".
    ensembles : dict
        For each (objective, replication), an object with `weights`, one for each member and 0 if
        it was dropped, and `objective_value`.
    member_names : list of str
        The pool's members.
    classes : ndarray of shape (n_classes,)
        The labels.
    split : Split
        The rows of each part.
    validation : LabelledOutputs
        The members' outputs on the validation part.
    design : object
        The arguments of `run_study`, resolved.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.study import run_study
    >>> result = run_study(*load_wine(return_X_y=True), objectives=[])
    >>> result.scores.columns.tolist()
    ['accuracy', 'balanced_accuracy', 'roc_auc', 'log_loss']
    """

    runs: pd.DataFrame
    baselines: dict[str, float]
    recommendation: Choice
    smallest: Choice
    scores: pd.DataFrame = field(kw_only=True)
    ensembles: Ensembles = field(kw_only=True)
    member_names: list[str] = field(kw_only=True)
    classes: NDArray[Any] = field(kw_only=True)
    split: Split = field(kw_only=True)
    validation: LabelledOutputs = field(kw_only=True)
    design: Design = field(kw_only=True)

    def summary(self) -> pd.DataFrame:
        """Summarise the replications.

        Returns
        -------
        DataFrame
            For each objective and rule, the mean, deviation and range of the accuracy, and the
            mean and range of the size. Then a row for each baseline.
        """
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
        """Tabulate the mean accuracies.

        Returns
        -------
        DataFrame
            A row for each objective and a column for each rule.
        """
        return self.runs.pivot_table("accuracy", "objective", "rule", sort=False)

    def code(self, loading: str = NO_LOADING) -> str:
        """Write the Python that rebuilds the recommendation and tests it.

        Parameters
        ----------
        loading : str, optional
            Statements that define `X` and `y`. The code also needs `groups`, `sample_weight` and
            a fitted `pool` if the study had them.

        Returns
        -------
        str
            Statements that leave the test accuracy in `accuracy`.
        """
        classes = self.classes.tolist()
        validated = {classes[code] for code in self.validation.target}
        evident = classes == sorted(validated)
        return rebuilding_code(
            self.design, self.recommendation, None if evident else classes, loading
        )

    def to_csv(self, path: StrPath) -> None:
        """Write `summary()` as CSV.

        Parameters
        ----------
        path : str or path-like
            The file, which is written whole or not at all.
        """
        write_text(path, csv_text(self.summary()))

    def to_json(self, path: StrPath) -> None:
        """Write the settings, the choices, the summary, every run and every ensemble's members.

        Parameters
        ----------
        path : str or path-like
            The file, which is written whole or not at all.
        """
        document = {
            "seed": self.design.seed,
            "n_replications": self.design.n_replications,
            "split": {name: len(rows) for name, rows in self.split._asdict().items()},
            "classes": self.classes.tolist(),
            "member_names": self.member_names,
            "baselines": self.baselines,
            "dependence": self.design.dependence_found,
            "recommendation": _records(pd.DataFrame([asdict(self.recommendation)]))[0],
            "smallest": _records(pd.DataFrame([asdict(self.smallest)]))[0],
            "scores": dict(zip(self.scores.index, _records(self.scores), strict=True)),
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
        return study_text(self)


def _records(frame: pd.DataFrame) -> Any:
    return frame.astype(object).where(frame.notna(), None).to_dict("records")
