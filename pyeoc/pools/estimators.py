"""A pool of any scikit-learn classifiers."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from itertools import product
from numbers import Integral
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import Tags
from sklearn.utils.validation import validate_data

from pyeoc import _core
from pyeoc._checks import check_count, check_number, check_weights, draw_numpy_generator
from pyeoc._estimators import clone_model, clone_with, weight_keyword, with_inputs_of
from pyeoc._features import check_target
from pyeoc._jobs import run_jobs
from pyeoc._rows import as_indexable, count_rows, take_rows
from pyeoc._saved import saved_as
from pyeoc._types import Positions, Seed
from pyeoc.outputs import Kind, Outputs, align_rows
from pyeoc.pools.base import TrainingSet, outputs_at
from pyeoc.pools.estimator_base import BaseEstimatorPool
from pyeoc.pools.fitted import FittedPool
from pyeoc.pools.members import name_estimators, stack_answers
from pyeoc.pools.recipes import LabelledTable, Recipe, check_trainable
from pyeoc.pools.subspaces import Subspace, draw_subspaces, subspace_size
from pyeoc.splitting.folds import Fold, make_folds


class EstimatorPool(BaseEstimatorPool):
    """Members trained from scikit-learn classifiers, with out-of-sample outputs from folds.

    `X` reaches the members as given, so they may be pipelines on frames, texts or sparse rows.
    For classifiers that are already fitted, see `from_fitted`.

    Parameters
    ----------
    estimators : classifier, or list or dict of classifiers
        From scikit-learn, XGBoost, LightGBM, CatBoost, imbalanced-learn or your own code. A dict,
        or a list of (name, classifier) pairs, names the members.
    cv : int, splitter or list of (train, test) rows, default=5
        Must test each row once. A number means that many stratified folds. Groups are never cut:
        a splitter that would cut them is applied to whole groups.
    n_estimators : int, default=1
        Members made from each classifier. Several get different seeds, columns and rows.
    max_features : int or float, default=1.0
        Each member's number of features, or its fraction of them.
    max_samples : int or float, default=1.0
        Each member's number of training rows, or its fraction of them.
    bootstrap : bool, default=False
        Whether those rows are drawn with replacement.
    classes : array-like, default=None
        The classes, in order. None means the sorted labels of `y`.
    n_jobs : int, default=None
        joblib's workers, for fitting and folds. Prediction uses as many threads.
    random_state : int, RandomState or Generator, default=None
        Draws columns and rows, and seeds members that have no seed of their own.

    Attributes
    ----------
    estimators_ : list of classifiers
        The members, fitted on all rows or on their draw of them. One that accepts only the labels
        0, 1, ..., as XGBoost does, is fitted on the labels' indices.
    estimators_features_ : list of ndarray
        Each member's column positions.
    member_names_ : list of str
        A name for each member.
    classes_ : ndarray of shape (classes,)
        The labels.

    Notes
    -----
    A member gives probability 0 to a class that its rows lack, and if they hold one class only, it
    predicts that class. The label of a member without `predict_proba` counts as probability 1.
    Sample weights reach a pipeline's last step, and are refused if a member takes none. A member
    that reads a precomputed kernel or distance gets the columns of its own training rows.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from sklearn.naive_bayes import GaussianNB
    >>> from sklearn.tree import DecisionTreeClassifier
    >>> from pyeoc.pools import EstimatorPool
    >>> pool = EstimatorPool({"bayes": GaussianNB(), "tree": DecisionTreeClassifier()})
    >>> pool.fit_predict_members(*load_wine(return_X_y=True)).shape
    (178, 2)
    """

    _saved: ClassVar[dict[str, str]] = saved_as()

    def __init__(
        self,
        estimators: Any,
        cv: Any = 5,
        *,
        n_estimators: int = 1,
        max_features: int | float = 1.0,
        max_samples: int | float = 1.0,
        bootstrap: bool = False,
        classes: ArrayLike | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.estimators = estimators
        self.cv = cv
        self.n_estimators = n_estimators
        self.max_features = max_features
        self.max_samples = max_samples
        self.bootstrap = bootstrap
        self.classes = classes
        self.n_jobs = n_jobs
        self.random_state = random_state

    @staticmethod
    def from_fitted(
        models: Any,
        *,
        X_train: Any = None,
        check_unseen: bool = True,
        classes: ArrayLike | None = None,
        n_jobs: int | None = None,
    ) -> FittedPool:
        """A pool of classifiers that are fitted already, and stay so through `fit` and `clone`.

        Select and fuse them on rows that they have not seen.

        Parameters
        ----------
        models : list or dict of fitted classifiers, or one fitted ensemble
            An ensemble (bagging, a forest, AdaBoost, voting or stacking) gives its members, also
            from the end of a pipeline or from a finished parameter search. The members of AdaBoost
            and of voting keep their weights, and those of AdaBoost and hard voting give votes.
        X_train : array-like, default=None
            The rows that trained the models. Only their hashes are kept, to refuse them later.
            Without it, the members and their scores are examined for signs of those rows.
        check_unseen : bool, default=True
            Whether to refuse rows that trained the members.
        classes : array-like, default=None
            The classes, in order. None means the sorted labels that the members or `y` have.
        n_jobs : int, default=None
            Threads for prediction.

        Returns
        -------
        FittedPool
            Ready to predict.

        Examples
        --------
        >>> from sklearn.datasets import load_wine
        >>> from sklearn.ensemble import RandomForestClassifier
        >>> from pyeoc.pools import EstimatorPool
        >>> X, y = load_wine(return_X_y=True)
        >>> forest = RandomForestClassifier(5).fit(X[::2], y[::2])
        >>> EstimatorPool.from_fitted(forest).predict_members(X[1::2]).shape
        (89, 5)
        """
        pool = FittedPool(check_unseen=check_unseen, classes=classes, n_jobs=n_jobs)
        return pool.adopt(models, X_train)

    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        table, recipes = self._prepare(TrainingSet(*align_rows(X, y, sample_weight)))
        members = run_jobs(partial(_train, table, "votes"), product(recipes, [None]), self.n_jobs)
        return self._set_members(list(members), table.classes)

    def _fit_outputs(self, data: TrainingSet, kind: Kind, rows: Positions | None) -> Outputs:
        table, recipes = self._prepare(data)
        width = 16.0 * len(table.classes) if kind == "probabilities" else 6.0
        _core.require_memory(width * len(table.codes) * len(recipes), "The out-of-fold outputs")
        folds = make_folds(self.cv, table.X, table.codes, data.groups)
        tasks = product(recipes, [None, *folds])
        results = run_jobs(partial(_train, table, kind), tasks, self.n_jobs)

        row_order = np.concatenate([test for _, test in folds]).argsort()
        members, answers = [], {}
        for member in results:
            members.append(member)
            answers[member.name] = np.concatenate([next(results) for _ in folds])[row_order]
        outputs = stack_answers(answers, kind, table.classes)
        self._set_members(members, table.classes)
        return outputs_at(outputs, rows)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        try:
            templates = self._templates().values()
        except ValueError:
            return tags
        return with_inputs_of(tags, templates)

    def __sklearn_clone__(self) -> Self:
        return clone_with(self, estimators=clone_model(self.estimators))

    def single_learner(self) -> Self | None:
        if not hasattr(self.estimators, "fit"):
            return None
        return clone(self).set_params(
            n_estimators=1, max_features=1.0, max_samples=1.0, bootstrap=False
        )

    def _prepare(self, data: TrainingSet) -> tuple[LabelledTable, list[Recipe]]:
        for stale in ("_native", "n_features_in_"):
            self.__dict__.pop(stale, None)
        X = validate_data(self, as_indexable(data.X), skip_check_array=True)
        codes, classes = check_target(data.y, count_rows(X), self.classes)
        weights = check_weights("sample_weight", data.sample_weight, len(codes))
        return LabelledTable(X, codes, classes, weights), self._recipes(X, weights is not None)

    def _check_queries(self, X: Any) -> Any:
        return validate_data(self, as_indexable(X), reset=False, skip_check_array=True)

    def _tree_width(self) -> int | None:
        return getattr(self, "n_features_in_", None)

    def _templates(self) -> dict[str, Any]:
        single = hasattr(self.estimators, "fit")
        return name_estimators([self.estimators] if single else self.estimators)

    def _recipes(self, X: Any, weighted: bool) -> list[Recipe]:
        copies = check_count("n_estimators", self.n_estimators)
        _core.require_memory(1e3 * copies, f"A pool of {copies:,} members")
        fraction = self._row_fraction(count_rows(X))
        rng = draw_numpy_generator(self.random_state)
        reseed = "all" if copies > 1 else "none" if self.random_state is None else "unset"
        recipes = []
        for name, template in self._templates().items():
            check_trainable(name, template, X, self._draws_columns)
            if weighted:
                weight_keyword(f"Member {name}", template)
            for i, features in enumerate(self._subspaces(copies, rng)):
                label, seed = f"{name}_{i}" if copies > 1 else name, int(rng.randint(2**31 - 1))
                recipes.append(
                    Recipe(label, template, features, fraction, bool(self.bootstrap), seed, reseed)
                )
        return recipes

    def _row_fraction(self, n_samples: int) -> float:
        if isinstance(self.max_samples, Integral):
            return check_count("max_samples", self.max_samples, 1, n_samples) / n_samples
        return check_number("max_samples", self.max_samples, 1e-9, 1.0)

    @property
    def _draws_columns(self) -> bool:
        return not (isinstance(self.max_features, float) and self.max_features == 1)

    def _subspaces(self, count: int, rng: np.random.RandomState) -> Sequence[Subspace | None]:
        if not self._draws_columns:
            return [None] * count
        if not hasattr(self, "n_features_in_"):
            raise ValueError("max_features needs X to be a table of samples by features.")
        size = subspace_size(self.max_features, self.n_features_in_)
        return draw_subspaces(count, size, self.n_features_in_, rng)


def _train(table: LabelledTable, kind: Kind, task: tuple[Recipe, Fold | None]) -> Any:
    """The member itself, or its answers on one fold's test rows."""
    recipe, fold = task
    if fold is None:
        return recipe.fit(table, np.arange(len(table.codes)))
    return recipe.fit(table, fold[0]).answer(take_rows(table.X, fold[1]), kind, table.classes)
