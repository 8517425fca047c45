"""The estimator that picks members afresh for each row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from pyeoc import _core
from pyeoc._checks import check_choice, check_count, check_flag, draw_numpy_generator
from pyeoc._classifier_mixin import ClassifierMixin
from pyeoc._estimators import is_pairwise, seeds_from, with_inputs_of
from pyeoc._features import check_target, copy_input_description
from pyeoc._rows import as_indexable, count_rows, take_rows
from pyeoc._saved import require, saved_as
from pyeoc._types import Floats, Seed
from pyeoc.dynamic.competence_set import CompetenceSet, Queries
from pyeoc.dynamic.explanation import Explanation, explain
from pyeoc.dynamic.features import ScaledFeatures, dense
from pyeoc.dynamic.method import Method
from pyeoc.dynamic.plan import Transformer, default_pool, make_method, make_pool, make_region
from pyeoc.dynamic.region import batches
from pyeoc.dynamic.voter import Voter
from pyeoc.outputs import Kind, align_rows
from pyeoc.outputs.alignment import align_members, row_ids
from pyeoc.pools import Pool, PoolLike
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.splitting import find_dependence
from pyeoc.splitting.groups import encode_groups

# Each call of a pool has a fixed cost for each member, so its batches are larger than a region's.
_VALUES_PER_CALL = 1 << 22


class DynamicEnsembleClassifier(ClassifierMixin, BaseEstimator):
    """Classifies each row by the members that did best on the training rows around it.

    The members are judged by their out-of-sample outputs on all the training rows, so no rows
    need to be set aside for that.

    Parameters
    ----------
    pool : pool, "auto" or "precomputed", default="auto"
        "auto" is small forests, and Gaussian and nearest-neighbour members in random subspaces.
        With "precomputed", every call takes the members' `outputs` beside `X`. For fitted
        models, pass `EstimatorPool.from_fitted(models)` and fit on rows new to them.
    method : str or Method, default="knora_u"
        One of "knora_e", "knora_u", "knop", "meta_des", "des_p", "des_knn", "des_clustering",
        "des_mi", "rrc", "des_kl", "exponential", "logarithmic", "minimum_difference", "ola",
        "lca", "mla", "mcb", "rank", "a_priori" and "a_posteriori", or your own.
    n_neighbors : int or None, default=7
        The training rows in a region, or all of them if there are fewer. None means all, as in the
        papers of the five methods from "rrc" to "minimum_difference".
    region : "scaled", "raw" or transformer, default="scaled"
        The features in which rows are near each other. "scaled" standardises numbers, marks gaps
        and encodes text, so `X` can be any table. "raw" takes finite numbers as they are.
    mode : {"selection", "weighting", "hybrid"}, default=None
        Replaces the method's own: the chosen members vote equally, all vote in proportion to their
        competence, or the chosen do.
    voting : {"hard", "soft"}, default="hard"
        Count the members' votes, or average their probabilities.
    frienemy_pruning : bool, default=False
        Where a row's nearest neighbours have several classes, rule out first the members that are
        not right on two neighbours of different classes.
    dependence : {"auto", "copies", "order", "none"}, default="auto"
        Which dependence between training rows to look for before a pool is trained; see
        `pyeoc.splitting.find_dependence`.
    classes : array-like, default=None
        All labels, in the order of the last axis of precomputed probabilities.
    random_state : int, RandomState, Generator or None, default=None
        Seeds whatever has no seed of its own in the pool, the method and the region.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, in the order of `predict_proba`'s columns.
    pool_ : Pool
        The fitted pool. The "auto" pool reads the scaled features.
    member_names_ : list of str
        The members' names.
    method_ : Method
        The fitted method.
    region_ : transformer or None
        From `X` to the region's features. None if the method reads no features.
    competence_set_ : CompetenceSet
        The training rows and the members' out-of-sample outputs on them.
    dependence_ : str
        A sentence on the dependence found between the training rows, or "".
    n_features_in_ : int
        The number of columns in `X`.
    feature_names_in_ : ndarray of shape (n_features_in_,)
        Their names, if all are strings.

    References
    ----------
    Ko, Sabourin and Britto (2008). From dynamic classifier selection to dynamic ensemble selection.

    Oliveira, Cavalcanti and Sabourin (2017). Online pruning of base classifiers for dynamic
    ensemble selection.

    Cruz, Sabourin and Cavalcanti (2018). Dynamic classifier selection: recent advances and
    perspectives.

    Examples
    --------
    >>> from sklearn.datasets import load_wine
    >>> from pyeoc.dynamic import DynamicEnsembleClassifier
    >>> X, y = load_wine(return_X_y=True)
    >>> model = DynamicEnsembleClassifier(method="knora_e", random_state=0).fit(X[::2], y[::2])
    >>> model.score(X[1::2], y[1::2]) > 0.9
    True
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "classes_",
        "pool_",
        "method_",
        "region_",
        "competence_set_",
        "dependence_",
        "n_features_in_",
        "feature_names_in_",
    ) | {"scaler": "_scaler", "positions": "_positions"}

    def __init__(
        self,
        pool: PoolLike | str = "auto",
        method: str | Method = "knora_u",
        n_neighbors: int | None = 7,
        region: str | Transformer = "scaled",
        *,
        mode: str | None = None,
        voting: str = "hard",
        frienemy_pruning: bool = False,
        dependence: str = "auto",
        classes: ArrayLike | None = None,
        random_state: Seed = None,
    ) -> None:
        self.pool = pool
        self.method = method
        self.n_neighbors = n_neighbors
        self.region = region
        self.mode = mode
        self.voting = voting
        self.frienemy_pruning = frienemy_pruning
        self.dependence = dependence
        self.classes = classes
        self.random_state = random_state

    def fit(
        self, X: Any, y: ArrayLike, groups: ArrayLike | None = None, *, outputs: Any = None
    ) -> Self:
        """Fit the pool, and record where its members are right.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            Whatever the pool and the region accept. With the defaults, any table, text and gaps
            included.
        y : array-like of shape (n_samples,)
            The labels.
        groups : array-like of shape (n_samples,), default=None
            Rows that share a value, such as a patient's, are left out together.
        outputs : array-like, frame or dict, default=None
            With `pool="precomputed"`: the members' out-of-fold votes of shape
            (n_samples, n_members), or their probabilities, for the rows of `X`.

        Returns
        -------
        self : DynamicEnsembleClassifier
            The fitted classifier.
        """
        check_choice("voting", self.voting, ("hard", "soft"))
        k = None if self.n_neighbors is None else check_count("n_neighbors", self.n_neighbors)
        seeds = seeds_from(draw_numpy_generator(self.random_state))
        pool = make_pool(self.pool, self.classes, seeds)
        region: Transformer | None = make_region(self.region, seeds)
        method = make_method(self.method, self.mode, seeds)
        prunes = check_flag("frienemy_pruning", self.frienemy_pruning)
        if not prunes and "features" not in method.needs:
            region = None
        X, y, _, groups = align_rows(X, y, None, groups)
        given = self._given_outputs(outputs, X if row_ids(X) is not None else y)
        X = as_indexable(X)
        codes, classes = check_target(y, count_rows(X), self.classes)

        check = self.dependence if pool is None or pool.learns_from_rows else "none"
        found = find_dependence(X, codes, groups, check=check)
        if found.weights is not None and is_pairwise(pool):
            # The columns of a precomputed kernel are rows too, so none can be dropped.
            found = find_dependence(X, codes, groups, check="none")
        groups, weights, positions = found.groups, found.weights, None
        if weights is not None:
            positions = np.flatnonzero(weights)
            X, codes, weights = take_rows(X, positions), codes[positions], weights[positions]
            groups = None if groups is None else groups[positions]
        labels = classes[codes]

        points = None if region is None else dense(region.fit_transform(X, labels))
        scaler, pool_input = None, X if given is None else given
        if pool is None:
            pool_input = points
            if region is None or self.region != "scaled":
                scaler = ScaledFeatures()
                pool_input = scaler.fit_transform(X)
            pool = default_pool(pool_input.shape, classes, seeds)
        kind = _kind_to_ask(pool, "training_probabilities" in method.needs)
        unseen = pool.fit_outputs(pool_input, labels, kind, groups, weights)
        reference = CompetenceSet.of(unseen, labels, encode_groups(groups, len(codes)), points, k)

        self.method_ = method.fit(reference)
        self.pool_, self.region_, self.competence_set_ = pool, region, reference
        self._scaler, self._positions = scaler, positions
        self.classes_, self.dependence_ = unseen.classes, found.description
        copy_input_description(region or scaler or (pool if given is None else None), self)
        return self

    def predict_proba(self, X: Any, *, outputs: Any = None) -> Floats:
        """Give each class its fraction of the chosen members' weighted vote.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            Rows like those given to `fit`.
        outputs : array-like, frame or dict, default=None
            With `pool="precomputed"`: the members' outputs for these rows.

        Returns
        -------
        probabilities : ndarray of shape (n_samples, n_classes)
            In the order of `classes_`. They are not calibrated.
        """
        scores = [self._voter.scores(queries) for queries in self._queries(X, outputs)]
        return _core.normalize_scores(np.concatenate(scores))

    def predict(self, X: Any, *, outputs: Any = None) -> NDArray[Any]:
        """Give each row its most probable class; the first in `classes_` on a tie.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            Rows like those given to `fit`.
        outputs : array-like, frame or dict, default=None
            With `pool="precomputed"`: the members' outputs for these rows.

        Returns
        -------
        labels : ndarray of shape (n_samples,)
            From `classes_`.
        """
        winners = self.predict_proba(X, outputs=outputs).argmax(axis=1)
        return self.classes_[winners]

    def explain(self, X: Any, *, outputs: Any = None) -> Explanation:
        """Tell which members decide each row, and why.

        Parameters
        ----------
        X : array-like or frame of shape (n_samples, n_features)
            Rows like those given to `fit`.
        outputs : array-like, frame or dict, default=None
            With `pool="precomputed"`: the members' outputs for these rows.

        Returns
        -------
        explanation : Explanation
            Each row's neighbours, and each member's vote, competence and weight.
        """
        check_is_fitted(self)
        return explain(self._voter, self._queries(X, outputs), self.member_names_, self._positions)

    @property
    def member_names_(self) -> list[str]:
        return self.pool_.member_names_

    @property
    def _voter(self) -> Voter:
        soft = self.voting == "soft"
        return Voter(self.method_, self.competence_set_, soft, self.frienemy_pruning)

    def _queries(self, X: Any, outputs: Any) -> Iterator[Queries]:
        check_is_fitted(self)
        X = as_indexable(X)
        n_rows, given = count_rows(X), self._given_outputs(outputs, X)
        if n_rows == 0:
            raise ValueError("X must have at least 1 row; got 0.")
        needed = self.voting == "soft" or "query_probabilities" in self.method_.needs
        kind = _kind_to_ask(self.pool_, needed)
        known = None if given is None else self.pool_.outputs(given, kind)
        if known is not None and known.n_samples != n_rows:
            raise ValueError(f"X has {n_rows} rows, but outputs has {known.n_samples}.")
        width = len(self.member_names_) * (len(self.classes_) if needed else 1)
        for part in batches(n_rows, width + getattr(self, "n_features_in_", 0), _VALUES_PER_CALL):
            batch = X if part.stop - part.start >= n_rows else take_rows(X, part)
            points = None if self.region_ is None else dense(self.region_.transform(batch))
            if self.pool == "auto":
                batch = points if self._scaler is None else self._scaler.transform(batch)
            found = self.pool_.outputs(batch, kind) if known is None else known.take_samples(part)
            yield Queries(found, points)

    def _given_outputs(self, outputs: Any, X: Any) -> Any:
        if (self.pool == "precomputed") != (outputs is not None):
            raise ValueError(
                'The members\' outputs must be passed as outputs= if pool is "precomputed", '
                "and only then. X holds the features."
            )
        return None if outputs is None else align_members(outputs, row_ids(X))

    def _check_state(self) -> None:
        reference = self.competence_set_
        require(np.array_equal(self.classes_, reference.classes), "the classes differ")
        require(len(self.member_names_) == reference.votes.shape[1], "the members differ")
        has_region = hasattr(self.region_, "transform")
        require(has_region == (reference.search is not None), "the region is incomplete")
        require(hasattr(self.method_, "choice_"), "its method is not fitted")

    def __sklearn_tags__(self) -> Tags:
        readers = [
            ColumnEncoder() if part in ("auto", "scaled") else part
            for part in (self.pool, self.region)
            if part != "precomputed"
        ]
        return with_inputs_of(super().__sklearn_tags__(), readers)


def _kind_to_ask(pool: Pool, probabilities_needed: bool) -> Kind:
    return "probabilities" if probabilities_needed and not pool.is_certain else "votes"
