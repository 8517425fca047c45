"""The classifier that runs the three stages."""

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, clone
from sklearn.utils import Tags, get_tags
from sklearn.utils.validation import check_is_fitted

from pyeoc._checks import check_weights, draw_numpy_generator
from pyeoc._estimators import seeds_from, set_seeds
from pyeoc._features import check_target, check_training_rows, copy_input_description
from pyeoc._rows import as_indexable, count_rows
from pyeoc.ensemble import defaults
from pyeoc.ensemble.choice import Candidate, Choice, Evidence, choose, fit_fusion
from pyeoc.ensemble.description import describe
from pyeoc.ensemble.foreign_pool import ForeignPool
from pyeoc.fusion import CalibratedAverage, FixedRule
from pyeoc.outputs import Codes, Kind, Outputs, encode_fitted, encode_target
from pyeoc.pools import Pool
from pyeoc.pools.base import row_batches
from pyeoc.splitting.dependence import group_copies
from pyeoc.splitting.groups import encode_groups


class EnsembleClassifier(ClassifierMixin, BaseEstimator):
    """Trains a pool, keeps some of its members and fuses their outputs.

    The selector and the rule learn from outputs that the members made for rows they had not seen.
    Copies of a row are left out together. Prediction runs the kept members only.

    Parameters
    ----------
    pool : Pool or "auto"
        "auto" is nearest-neighbour and Gaussian members on scaled and learnt views of the
        features, and small forests. A pool of your own gets `X` untouched.
    selector : selector, None or "auto"
        None keeps every member.
    fusion : fusion rule or "auto"
        With the "auto" pool, "auto" is bagged greedy selection and a calibrated average. With
        your own, it is the plain average unless cross-validation finds something clearly better.
    classes : list of labels, optional
        The classes and their order. By default, the sorted labels.
    random_state : None, int, RandomState or Generator
        Also seeds each stage that has no seed of its own.

    Attributes
    ----------
    member_names_, support_, weights_ : every member's name, whether it was kept, and its weight.
    pool_ : the fitted pool of the kept members.
    selector_, fusion_ : the fitted selector, or None, and the fitted rule.
    choice_ : a `Choice`, if the selector or the rule was "auto"; else None.
    estimated_accuracy_ : `choice_.accuracy`.
    feature_importances_ : each feature's share in the kept members, where they can tell.
    classes_ : array
    """

    def __init__(
        self,
        pool: Any = "auto",
        selector: Any = "auto",
        fusion: Any = "auto",
        *,
        classes: ArrayLike | None = None,
        random_state: Any = None,
    ) -> None:
        self.pool = pool
        self.selector = selector
        self.fusion = fusion
        self.classes = classes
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
        """Fit the three stages.

        Rows that share a value of `groups` (a patient, a speaker) are left out together.
        `X_val` and `y_val` feed the selector's archive, and train the rule in place of `X`.
        """
        self._check_stages()
        if (X_val is None) != (y_val is None):
            raise ValueError("X_val and y_val must be given together.")
        automatic = _is_auto(self.pool)
        # Checking takes notes on the estimator, and a fit that fails must leave none behind.
        shape = check_training_rows(EnsembleClassifier(), X).shape if automatic else None
        X = as_indexable(X)
        codes, classes = check_target(y, count_rows(X), self.classes)
        weights = check_weights("sample_weight", sample_weight, len(codes))
        rng = draw_numpy_generator(self.random_state)
        seed = int(rng.randint(2**31 - 1))

        # Members fitted elsewhere cannot learn a row from its copy.
        if not self._fitted_elsewhere():
            groups = group_copies(X, codes, groups)
        rows = None
        if shape is not None:
            weights = None if weights is None else weights / weights[weights > 0].mean()
            pool = defaults.default_pool(
                shape[1], classes, _spare_rows(codes, groups, weights), seed
            )
            if _is_auto(self.selector):
                rows = _sample_rows(len(codes), weights, defaults.choosing_rows(len(classes)), rng)
        else:
            pool = self._seeded(self.pool, seed)
            pool = pool if isinstance(pool, Pool) else ForeignPool(pool)

        training = self._fit_pool(pool, X, classes[codes], weights, groups, rows, X_val is not None)
        validation = None
        if y_val is not None:
            validation = self._validation(pool, training.outputs, X_val, y_val)
        candidate, choice = self._choose(training, seed, rng)
        self._fit_stages(pool, candidate, training, validation)
        self.choice_ = choice
        return self

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Shape (samples, classes), in the order of `classes_`."""
        check_is_fitted(self)
        rule, pool = self.fusion_, self.pool_
        averages = isinstance(rule, FixedRule) and rule.rule == "sum"
        if averages and pool.classes_.tolist() == self.classes_.tolist():
            mean = pool.predict_proba(X, rule.member_weight_)
            return rule.calibrate(mean) if isinstance(rule, CalibratedAverage) else mean
        kind = rule.input_kind
        width = len(pool.member_names_) * (len(self.classes_) if kind == "probabilities" else 1)
        parts = [rule.predict_proba(pool.outputs(batch, kind)) for batch in row_batches(X, width)]
        return np.concatenate(parts)

    def predict(self, X: Any) -> NDArray[Any]:
        """The most probable class of each row; the first in `classes_` on a tie."""
        winners = self.predict_proba(X).argmax(axis=1)
        return self.classes_[winners]

    def describe(self) -> str:
        """What was chosen and why, in a few lines."""
        check_is_fitted(self)
        return describe(self)

    @property
    def estimated_accuracy_(self) -> float:
        if self.choice_ is None:
            raise AttributeError(
                'Accuracy is estimated only if the selector or the rule is "auto".'
            )
        return self.choice_.accuracy

    @property
    def feature_importances_(self) -> NDArray[np.float64]:
        usage = self.pool_.feature_usage(self.weights_[self.support_])
        if usage is None:
            raise AttributeError("This pool cannot tell which features its members use.")
        return usage / (usage.sum() or 1)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if isinstance(self.pool, Pool):
            accepted = get_tags(self.pool).input_tags
            tags.input_tags.sparse, tags.input_tags.allow_nan = accepted.sparse, accepted.allow_nan
        return tags

    def _check_stages(self) -> None:
        if not (_is_auto(self.pool) or ForeignPool.accepts(self.pool)):
            raise ValueError(
                f'pool must be "auto" or a pool from pyeoc.pools; got {self.pool!r}. Wrap '
                "scikit-learn classifiers in EstimatorPool."
            )
        if not (
            _is_auto(self.selector)
            or self.selector is None
            or _is_stage(self.selector, "transform")
        ):
            raise ValueError(
                f'selector must be "auto", None or one from pyeoc.selection; got {self.selector!r}.'
            )
        if not (_is_auto(self.fusion) or _is_stage(self.fusion, "predict_proba")):
            raise ValueError(
                f'fusion must be "auto" or a rule from pyeoc.fusion; got {self.fusion!r}. Wrap a '
                "scikit-learn classifier in Stacking."
            )

    def _fitted_elsewhere(self) -> bool:
        return isinstance(self.pool, Pool) and not self.pool.learns_from_rows

    def _seeded(self, stage: Any, seed: int) -> Any:
        """A copy of the stage, with its unset seeds set if this classifier has one."""
        copied = clone(stage, safe=False)
        if self.random_state is not None and isinstance(copied, BaseEstimator):
            set_seeds(copied, seeds_from(np.random.RandomState(seed)))
        return copied

    def _fit_pool(
        self,
        pool: Pool,
        X: Any,
        labels: NDArray[Any],
        weights: NDArray[np.float64] | None,
        groups: ArrayLike | None,
        rows: NDArray[np.intp] | None,
        has_validation: bool,
    ) -> Evidence:
        stages = [stage for stage in (self.selector, self.fusion) if stage is not None]
        soft = any(_is_auto(stage) or stage.input_kind == "probabilities" for stage in stages)
        kind: Kind = "probabilities" if soft else "votes"
        learns_here = _is_auto(self.fusion) or (self.fusion.trainable and not has_validation)
        if self.selector is None and not learns_here:
            # Nothing learns from these rows' outputs, so one row of the right shape stands in.
            pool.fit(X, labels, sample_weight=weights)
            votes = np.zeros((1, len(pool.member_names_)), np.uint16)
            blank = Outputs(votes, pool.classes_, tuple(pool.member_names_))
            outputs = Outputs(blank.probabilities, blank.classes, blank.names) if soft else blank
            evidence = Evidence(outputs, labels[:1])
        else:
            outputs = pool.fit_outputs(X, labels, kind, groups, weights, rows)
            chosen = slice(None) if rows is None else rows
            evidence = Evidence(
                outputs,
                labels[chosen],
                None if weights is None else weights[chosen],
                None if groups is None else np.asarray(groups)[chosen],
            )
        if self.classes is None:
            return evidence
        classes = encode_target(labels[:1], self.classes)[1]
        outputs = encode_fitted(outputs, classes, outputs.n_members)
        return Evidence(outputs, evidence.labels, evidence.weights, evidence.groups)

    def _validation(self, pool: Pool, like: Outputs, X_val: Any, y_val: ArrayLike) -> Evidence:
        outputs = encode_fitted(pool.outputs(X_val, like.kind), like.classes, like.n_members)
        codes, _ = check_target(y_val, outputs.n_samples, like.classes)
        return Evidence(outputs, like.classes[codes])

    def _choose(
        self, training: Evidence, seed: int, rng: np.random.RandomState
    ) -> tuple[Candidate, Choice | None]:
        selector, fusion = self._seeded(self.selector, seed), self._seeded(self.fusion, seed)
        if not (_is_auto(selector) or _is_auto(fusion)):
            return Candidate(selector, fusion), None
        outputs = training.outputs
        own_pool = not _is_auto(self.pool)
        candidates = {}
        for default in defaults.default_candidates(
            own_pool, outputs.n_members, outputs.n_classes, seed
        ):
            candidate = Candidate(
                default.selector if _is_auto(selector) else selector,
                default.fusion if _is_auto(fusion) else fusion,
            )
            candidates[str(candidate)] = candidate
        most = defaults.choosing_rows(outputs.n_classes, outputs.n_members)
        rows = _sample_rows(outputs.n_samples, training.weights, most, rng) if own_pool else None
        evidence = training if rows is None else training.take(rows)
        return choose(list(candidates.values()), evidence, self._fitted_elsewhere())

    def _fit_stages(
        self, pool: Pool, chosen: Candidate, training: Evidence, validation: Evidence | None
    ) -> None:
        outputs, selector = training.outputs, chosen.selector
        weights = np.full(outputs.n_members, 1 / outputs.n_members)
        if selector is not None:
            archive = (
                {"X_val": validation.outputs, "y_val": validation.labels} if validation else {}
            )
            weights = selector.fit(
                outputs, training.labels, **training.options(), **archive
            ).weights_
        self.fusion_ = fit_fusion(chosen.fusion, validation or training, weights)
        self.pool_ = pool if weights.all() else pool.subset(weights > 0)
        self.selector_, self.weights_, self.support_ = selector, weights, weights > 0
        self.member_names_, self.classes_ = outputs.member_names, outputs.classes
        copy_input_description(pool, self)


def _is_auto(stage: Any) -> bool:
    return isinstance(stage, str) and stage == "auto"


def _is_stage(stage: Any, method: str) -> bool:
    return hasattr(stage, "input_kind") and hasattr(stage, method)


def _spare_rows(codes: Codes, groups: ArrayLike | None, weights: NDArray[np.float64] | None) -> int:
    """The rows that remain when the largest group is left out."""
    sizes = np.bincount(encode_groups(groups, len(codes)), None if weights is None else weights > 0)
    return int(sizes.sum() - sizes.max())


def _sample_rows(
    n_rows: int, weights: NDArray[np.float64] | None, most: int, rng: np.random.RandomState
) -> NDArray[np.intp] | None:
    usable = np.arange(n_rows) if weights is None else np.flatnonzero(weights)
    return None if n_rows <= most else np.sort(rng.permutation(usable)[:most])
