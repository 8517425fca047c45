"""The classifier that runs the three stages."""

from __future__ import annotations

from functools import cached_property
from typing import Any, ClassVar, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from pyeoc._classifier_mixin import ClassifierMixin
from pyeoc._features import copy_input_description
from pyeoc._rows import row_batches
from pyeoc._saved import require, saved_as
from pyeoc._types import Seed
from pyeoc.ensemble.class_weights import reweighted
from pyeoc.ensemble.description import describe
from pyeoc.ensemble.estimates import Estimates
from pyeoc.ensemble.fitting import run_plan
from pyeoc.ensemble.format_1 import upgrade_classifier
from pyeoc.ensemble.plan import make_plan, stand_in_pool
from pyeoc.ensemble.thresholds import decide
from pyeoc.ensemble.training_rows import prepare_rows
from pyeoc.fusion import Rule, capability
from pyeoc.pools import PoolLike
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.selection import Selector

_ROW_BY_ROW = ("oof_proba_", "oof_labels_", "oof_weights_", "oof_groups_")


class EnsembleClassifier(ClassifierMixin, BaseEstimator):
    """Train a pool of classifiers, keep some of its members and fuse their outputs.

    With its defaults it takes a table as it comes, with text, gaps and dates, and needs no tuning.
    The selector and the rule learn only from outputs that members made for rows they had not seen.
    Prediction runs the kept members only.

    Parameters
    ----------
    pool : "auto", "precomputed" or a pool, default="auto"
        "auto" trains boosted trees, logistic, kernel and network members and nearest neighbours.
        With "precomputed", `X` is the out-of-fold outputs of models made elsewhere. A pool of your
        own gets `X` untouched.
    selector : "auto", None or a selector, default="auto"
        None keeps every member.
    fusion : "auto" or a fusion rule, default="auto"
        "auto" blends the members' log odds, unless cross-validation finds another selector or rule
        clearly better by `scoring`.
    scoring : str or callable, default="log_loss"
        What "auto" optimises and reports: "log_loss", "roc_auc", "brier", "average_precision",
        "accuracy", "balanced_accuracy", "f1", or a function `f(y_true, y_pred)` or `Metric`. For a
        score on labels, `predict` uses thresholds that were tuned out of sample. With two classes,
        "f1" and "average_precision" score the second of `classes_`.
    effort : {"fast", "default", "best"}, default="default"
        How many families of members the "auto" pool trains, and how thoroughly.
    time_limit : float, default=None
        Seconds after which `fit` stops with the best that it has. The result then depends on the
        machine. A pool of your own is always trained in full.
    compact : bool, default=False
        Whether the "auto" pool keeps to members that hold no training rows. Such a model can be
        exported by `pyeoc.to_onnx`, and is pickled and saved without its `oof_` arrays.
    class_weight : "balanced" or dict, default=None
        Multiplies each class's probability, which is what training on rows of these weights would
        do. A dict is keyed by label.
    dependence : {"auto", "copies", "order", "none"}, default="auto"
        Which rows are held out together, beside your `groups`. "auto" looks for copies,
        interpolated rows and time order, and `describe` says what it found. "copies" joins all
        equal or near rows, "order" holds out blocks of consecutive rows, and "none" joins nothing.
    encoder : ColumnEncoder, default=None
        How the "auto" pool reads the table. Pass one to name categories, or to keep a column that
        looks like an identifier.
    classes : array-like, default=None
        The classes and their order. None is the sorted labels.
    progress : "auto" or bool, default="auto"
        "auto" shows a bar in a terminal or a notebook once a fit has proved to be long.
    random_state : None, int, RandomState or Generator, default=None
        Also seeds each stage that has no seed of its own.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of the probabilities.
    member_names_ : list of str
        The name of every member that was trained.
    support_ : ndarray of shape (n_members,)
        Whether each was kept.
    weights_ : ndarray of shape (n_members,)
        Each one's weight. They sum to 1.
    pool_ : Pool
        The fitted pool of the kept members.
    selector_ : Selector or None
        The fitted selector.
    fusion_ : Rule
        The fitted rule.
    choice_ : Choice or None
        What "auto" chose. None, like the estimates below, if you named the selector and the rule.
    estimated_scores_ : dict
        The out-of-fold value of each score that `scoring` can name, and of a metric function.
    estimated_accuracy_ : float
        The out-of-fold accuracy; NaN if there were too few rows.
    feature_importances_ : ndarray of shape (n_features_in_,)
        How much the predictions depend on each column, by permutation. They sum to 1.
    oof_proba_ : ndarray of shape (n_samples, n_classes)
        For each training row, the probabilities from members and a blend that had not seen it. NaN
        for a row that was left out, as synthetic or for lack of time.
    oof_labels_, oof_weights_ : ndarray of shape (n_samples,)
        Those rows' labels, and their weights or None. A row that was left out has weight 0.
    oof_groups_ : ndarray of shape (n_samples,) or None
        The number of the group that each row was held out with.
    thresholds_ : ndarray of shape (n_classes,) or None
        `predict` gives the class with the highest ratio of probability to threshold. They sum to 1,
        so for two classes the second is the usual cut-off. None unless `scoring` reads labels.
    class_weight_ : ndarray of shape (n_classes,) or None
        Each class's weight.
    notes_ : list of str
        What `fit` found out about the rows and columns.
    n_features_in_ : int
        The number of columns in `X`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if all are strings.

    References
    ----------
    Ko, Sabourin and Britto (2006), for overproducing a pool and choosing from it.

    Examples
    --------
    >>> import pandas as pd
    >>> from pyeoc import EnsembleClassifier
    >>> X = pd.DataFrame({"plan": ["basic", "gold", None] * 20, "age": [25, 61, 40, None] * 15})
    >>> y = ["left", "stayed", "stayed"] * 20
    >>> model = EnsembleClassifier(random_state=0).fit(X, y)
    >>> model.predict(X[:3]).tolist()
    ['left', 'stayed', 'stayed']
    >>> model.estimated_scores_["roc_auc"]
    1.0
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        *("classes_", "member_names_", "support_", "weights_", "pool_", "selector_", "fusion_"),
        *("choice_", "estimates_", "thresholds_", "class_weight_", "notes_", *_ROW_BY_ROW),
        *("feature_importances_", "n_features_in_", "feature_names_in_"),
    )

    def __init__(
        self,
        pool: PoolLike | Literal["auto", "precomputed"] = "auto",
        selector: Selector | Literal["auto"] | None = "auto",
        fusion: Rule | Literal["auto"] = "auto",
        *,
        scoring: Any = "log_loss",
        effort: str = "default",
        time_limit: float | None = None,
        compact: bool = False,
        class_weight: Any = None,
        dependence: str = "auto",
        encoder: ColumnEncoder | None = None,
        classes: ArrayLike | None = None,
        progress: bool | Literal["auto"] = "auto",
        random_state: Seed = None,
    ) -> None:
        self.pool = pool
        self.selector = selector
        self.fusion = fusion
        self.scoring = scoring
        self.effort = effort
        self.time_limit = time_limit
        self.compact = compact
        self.class_weight = class_weight
        self.dependence = dependence
        self.encoder = encoder
        self.classes = classes
        self.progress = progress
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
        X_val: Any = None,
        y_val: ArrayLike | None = None,
    ) -> Self:
        """Train the pool, and then the selector and the rule on its out-of-sample outputs.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            For the "auto" pool, a pandas or polars frame or a dense array, with any of numbers,
            text, dates and gaps. For "precomputed", a dict, list, frame or array of outputs.
        y : array-like of shape (n_samples,)
            The labels. Pandas objects that are indexed by the same ids are matched by them.
        sample_weight : array-like of shape (n_samples,), default=None
            How much each row counts, in every stage and estimate.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value, such as a patient or a speaker, are held out together.
        X_val, y_val : default=None
            Further rows, which must not repeat `X`. They choose among the ensembles that the
            selector finds, and train the rule in place of `X`.

        Returns
        -------
        self
            The fitted classifier.

        Examples
        --------
        >>> from pyeoc import EnsembleClassifier
        >>> out_of_fold = {"good": [0.2, 0.9] * 20, "reversed": [0.6, 0.4] * 20}
        >>> EnsembleClassifier("precomputed").fit(out_of_fold, [0, 1] * 20).estimated_accuracy_
        1.0
        """
        plan = make_plan(self.get_params(deep=False))
        rows = prepare_rows(plan, X, y, sample_weight, groups, self.classes, self.dependence)
        fitted = run_plan(plan, rows, X_val, y_val)
        # Nothing is set until everything has worked, so a fit that fails leaves the last one whole.
        for name in self._saved.values():
            self.__dict__.pop(name, None)
        self.__dict__.update(fitted)
        copy_input_description(self.pool_, self)
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Give each class's probability.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            New rows, or new outputs for "precomputed". Unseen levels and new gaps are fine.

        Returns
        -------
        ndarray of shape (n_samples, n_classes)
            The columns follow `classes_`.

        Examples
        --------
        >>> from pyeoc import EnsembleClassifier
        >>> model = EnsembleClassifier("precomputed").fit({"a": [0.2, 0.9] * 20}, [0, 1] * 20)
        >>> model.predict_proba({"a": [0.9]}).round().tolist()
        [[0.0, 1.0]]
        """
        self._check_fitted()
        rule, pool = self.fusion_, self.pool_
        from_mean = capability(rule, "from_mean")
        if from_mean and pool.classes_.tolist() == self.classes_.tolist():
            # The pool can sum its members without ever holding all their outputs.
            proba = from_mean(pool.predict_proba(X, self.weights_[self.support_]))
        else:
            kind = rule.input_kind
            width = len(pool.member_names_) * (len(self.classes_) if kind == "probabilities" else 1)
            batches = row_batches(X, width) if pool.reads_features else [X]
            proba = np.concatenate([rule.predict_proba(pool.outputs(b, kind)) for b in batches])
        return reweighted(proba, self.class_weight_)

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the most probable class, or the one that `thresholds_` favours.

        Parameters
        ----------
        X : DataFrame or array-like of shape (n_samples, n_features)
            As in `predict_proba`.

        Returns
        -------
        ndarray of shape (n_samples,)
            Labels; the first in `classes_` on a tie.

        Examples
        --------
        >>> from pyeoc import EnsembleClassifier
        >>> model = EnsembleClassifier("precomputed").fit({"a": [0.2, 0.9] * 9}, ["no", "yes"] * 9)
        >>> model.predict({"a": [0.8]}).tolist()
        ['yes']
        """
        winners = decide(self.predict_proba(X), self.thresholds_)
        return self.classes_[winners]

    def describe(self) -> str:
        """Say what was found, what was chosen and how good it is.

        Returns
        -------
        str
            A few lines.
        """
        self._check_fitted()
        return describe(self)

    def leaderboard(self) -> pd.DataFrame:
        """Rank the families of members by their out-of-fold `scoring`.

        Returns
        -------
        DataFrame
            A row for each family: its best member, that member's scores, and the family's weight in
            the ensemble. In a pool of your own, each member is a family.
        """
        return pd.DataFrame(self._estimates().families)

    @property
    def estimated_scores_(self) -> dict[str, float]:
        """The out-of-fold value of each score that `scoring` can name, and of a metric function."""
        return self._estimates().scores

    @property
    def estimated_accuracy_(self) -> float:
        """The out-of-fold accuracy; NaN if there were too few rows."""
        if self.choice_ is None:
            raise AttributeError('Accuracy is estimated only if the selector or rule is "auto".')
        return self.choice_.accuracy

    @cached_property
    def feature_importances_(self) -> NDArray[np.float64]:
        """Each column's share in what the predictions depend on, by permutation.

        It is computed when it is first read or the model is saved, usually within a second.
        """
        if getattr(self, "_probes", None) is None:
            raise AttributeError("Importances need a model that was fitted on a dense table.")
        return self._probes.importances(self.predict_proba)

    @property
    def encoder_(self) -> ColumnEncoder | None:
        """The fitted encoder of the "auto" pool, and else None."""
        return getattr(self.pool_, "encoder_", None)

    def _estimates(self) -> Estimates:
        self._check_fitted()
        if self.estimates_ is None:
            raise AttributeError('Scores are estimated only if the selector or rule is "auto".')
        return self.estimates_

    def _check_fitted(self) -> None:
        if "fusion_" not in vars(self):
            check_is_fitted(self, "fusion_")

    def __getstate__(self) -> dict[str, Any]:
        state = dict(super().__getstate__())
        if "pool_" not in state:
            return state
        if self.pool_.prefitted and not isinstance(self.pool, str) and not self.support_.all():
            # The parameter would keep every fitted member that the selector dropped.
            state["pool"] = clone(self.pool_)
        if state.pop("_probes", None) is not None:
            state["feature_importances_"] = self.feature_importances_
        return {k: v for k, v in state.items() if not (self.compact and k in _ROW_BY_ROW)}

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if (pool := stand_in_pool(self.pool)) is not None:
            tags.input_tags = get_tags(pool).input_tags
        return tags

    def _check_state(self) -> None:
        shape = (len(self.member_names_),)
        require(self.support_.shape == self.weights_.shape == shape, "a member lacks a weight")
        require(np.array_equal(self.support_, self.weights_ > 0), "weights_ disagree with support_")
        require(self.support_.sum() == len(self.pool_.member_names_), "pool_ has other members")
        for factors in (self.thresholds_, self.class_weight_):
            require(
                factors is None or factors.shape == self.classes_.shape, "a class has no factor"
            )

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        return upgrade_classifier(state)
