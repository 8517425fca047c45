"""A multi-class classifier made of binary ones, by an output code."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import MetaEstimatorMixin
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from pyeoc import diversity
from pyeoc._blas import one_blas_thread
from pyeoc._checks import check_choice, check_count, check_number, check_weights, draw_seed
from pyeoc._classifier_mixin import ClassifierMixin
from pyeoc._estimators import check_square, clone_model, clone_with, is_pairwise, weight_keyword
from pyeoc._features import check_input_description
from pyeoc._jobs import run_jobs
from pyeoc._native import NativeEstimator
from pyeoc._rows import as_indexable, row_batches
from pyeoc._saved import require, saved_as
from pyeoc._types import Seed
from pyeoc.ecoc.budget import Budget
from pyeoc.ecoc.candidates import code_length, named_code
from pyeoc.ecoc.checks import check_code
from pyeoc.ecoc.choice import choose_code, choose_decoder
from pyeoc.ecoc.columns import ColumnOutputs, ColumnReader, Scale
from pyeoc.ecoc.decoders import AUTO_DECODERS, DECODERS, LOSSES, decoder_scale
from pyeoc.ecoc.race import Candidate, Race
from pyeoc.ecoc.splits import Splits
from pyeoc.ecoc.training import ColumnTrainer, rows_of_column, without_class_weights
from pyeoc.outputs import align_rows, decode_labels, encode_known, encode_target
from pyeoc.outputs.labels import check_classes
from pyeoc.splitting.dependence import CHECKS
from pyeoc.splitting.groups import encode_groups

# On a smaller X, the columns' classifiers lose more to waking BLAS's threads than they gain.
_MIN_VALUES_FOR_THREADS = 10_000_000


class ECOCClassifier(MetaEstimatorMixin, ClassifierMixin, NativeEstimator):
    """Fits a binary classifier to each column of a code, and decodes their outputs.

    Parameters
    ----------
    estimator : classifier
        It gets X as given, and the labels 0 and 1. If it has no seed, each column's copy gets its
        own. A `class_weight` that is keyed by your labels reaches the columns as sample weights.
    code : str or array-like of shape (classes, columns), default="auto"
        "designed", "random", "sparse_random", "one_per_class", "one_vs_one", "all_pairs",
        "exhaustive", "ordinal", or a matrix with a row for each class in the order of `classes_`.
        "auto" chooses by a race on part of the rows.
    code_size : float, default=1.5
        Designed and random codes get ⌈code_size × classes⌉ columns, or as many as exist. "auto"
        may do about seven times the work of fitting that many, so a larger size buys more search.
    decoder : {"auto", "hamming", "loss", "likelihood", "kernel", "trained"}, default="auto"
        How the columns' outputs become probabilities. "kernel" and "trained" are a kernel ridge
        regression and a logistic regression on out-of-fold outputs. "auto" tries all but "trained".
    loss : {"hinge", "exponential", "logistic", "squared"}, default="hinge"
        For `decoder="loss"`.
    cv : int or splitter, default=3
        The folds on which "auto" chooses and the "kernel" and "trained" decoders learn.
    dependence : {"auto", "copies", "order", "none"}, default="auto"
        Which rows share a fold, besides those of a group. See `pyeoc.splitting.find_dependence`.
    max_columns : int, default=1000
        No code that "auto" tries is longer.
    classes : array-like, default=None
        The classes in the order of the code's rows. None means the sorted labels.
    n_jobs : int, default=None
        How many columns joblib fits at once.
    random_state : int, RandomState or Generator, default=None
        Seeds the code, the folds and the columns.

    Attributes
    ----------
    code_ : ndarray of shape (classes, columns)
        The code, of +1, -1 and 0.
    code_name_ : str
        The name that was given or chosen. A matrix is "custom". "auto" may also choose
        "long_designed", or "mixed", which has the one-per-class columns and some of one-vs-one.
        To use such a code again, pass `code_` itself.
    decoder_name_ : str
        The decoder that was given or chosen.
    estimators_ : list of classifiers
        The fitted classifier of each column.
    decoder_ : object
        The fitted decoder.
    validation_ : list of dict
        For each pair that "auto" tried, its `code`, `n_columns`, `decoder`, `error` and `brier`.
    classes_ : ndarray of shape (classes,)
        The labels.

    References
    ----------
    .. [1] T. G. Dietterich and G. Bakiri, "Solving multiclass learning problems via
       error-correcting output codes", Journal of Artificial Intelligence Research 2, 1995.
    .. [2] E. L. Allwein, R. E. Schapire and Y. Singer, "Reducing multiclass to binary: a unifying
       approach for margin classifiers", Journal of Machine Learning Research 1, 2000.

    Examples
    --------
    >>> from sklearn.datasets import load_digits
    >>> from sklearn.linear_model import RidgeClassifier
    >>> from pyeoc import ECOCClassifier
    >>> X, y = load_digits(return_X_y=True)
    >>> model = ECOCClassifier(RidgeClassifier(), "one_vs_one", decoder="loss").fit(X[::2], y[::2])
    >>> model.code_.shape, model.score(X[1::2], y[1::2]) > 0.9
    ((10, 45), True)
    """

    _saved: ClassVar[dict[str, str]] = saved_as(
        "classes_",
        "n_features_in_",
        "feature_names_in_",
        "code_",
        "code_name_",
        "decoder_",
        "decoder_name_",
        "estimators_",
        "validation_",
        "kernel_codes_",
    )

    def __init__(
        self,
        estimator: Any,
        code: str | ArrayLike = "auto",
        code_size: float = 1.5,
        decoder: str = "auto",
        *,
        loss: str = "hinge",
        cv: Any = 3,
        dependence: str = "auto",
        max_columns: int = 1000,
        classes: ArrayLike | None = None,
        n_jobs: int | None = None,
        random_state: Seed = None,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.decoder = decoder
        self.loss = loss
        self.cv = cv
        self.dependence = dependence
        self.max_columns = max_columns
        self.classes = classes
        self.n_jobs = n_jobs
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        groups: ArrayLike | None = None,
    ) -> Self:
        """Choose a code and a decoder where they are "auto", and fit each column.

        Parameters
        ----------
        X : array-like, sparse matrix, frame or list of texts
            Whatever the estimator reads, a precomputed kernel included.
        y : array-like of shape (samples,)
            The labels, of at least two classes.
        sample_weight : array-like of shape (samples,), default=None
            Goes to every column; in a pipeline, to its last step.
        groups : array-like of shape (samples,), default=None
            Rows that share a value share a fold.

        Returns
        -------
        self
            The fitted classifier.
        """
        X, y, sample_weight, groups = align_rows(X, y, sample_weight, groups)
        trainer, classes = self._check_training(X, y, sample_weight)
        race = self._race(trainer, groups)
        with one_blas_thread() if trainer.n_values < _MIN_VALUES_FOR_THREADS else nullcontext():
            choice = self._choose(race)
            models = list(run_jobs(trainer.fit_column, enumerate(choice.code.T), self.n_jobs))
        validate_data(self, trainer.X, skip_check_array=True)
        self.classes_, self.code_, self.code_name_ = classes, choice.code, choice.code_name
        self.decoder_, self.decoder_name_ = choice.decoder, choice.decoder_name
        self.estimators_, self.validation_ = models, race.table()
        # A column reads a precomputed kernel only at the training rows of its own classes.
        self.kernel_codes_ = trainer.target if trainer.pairwise else None
        self._attach_native()
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        """Give the most probable class of each row, the first in `classes_` on a tie.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            Rows in the form that `fit` was given.

        Returns
        -------
        ndarray of shape (samples,)
            Labels from `classes_`.
        """
        check_is_fitted(self)
        winners = self._map_outputs(self.decoder_.predict, X, decoder_scale(self.decoder_name_))
        return decode_labels(winners, self.classes_)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """Decode the columns' outputs into class probabilities.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            Rows in the form that `fit` was given.

        Returns
        -------
        ndarray of shape (samples, classes)
            In the order of `classes_`.
        """
        check_is_fitted(self)
        return self._map_outputs(self.decoder_.predict_proba, X, decoder_scale(self.decoder_name_))

    def predict_columns(self, X: Any) -> NDArray[np.int8]:
        """Give the side that each column takes.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            Rows in the form that `fit` was given.

        Returns
        -------
        ndarray of shape (samples, columns)
            +1 or -1.
        """
        check_is_fitted(self)
        return self._map_outputs(_sides, X, "margin")

    def column_diversity(self, X: Any, y: ArrayLike, measure: str | None = None) -> Any:
        """Measure how diverse the fitted columns' errors are.

        A column is never wrong about a class that it leaves out.

        Parameters
        ----------
        X : array-like of shape (samples, features)
            Rows that the columns have not seen.
        y : array-like of shape (samples,)
            Their labels.
        measure : str, default=None
            One of `pyeoc.diversity.MEASURES`.

        Returns
        -------
        summary or ndarray of shape (columns, columns)
            `diversity.summary` of the columns, or the `diversity.pairwise` matrix of `measure`.
        """
        X, y, _, _ = align_rows(X, y)
        sides = self.predict_columns(X)
        target = encode_known(y, self.classes_, "y")
        if target.shape != sides.shape[:1]:
            raise ValueError(f"y must have shape ({len(sides)},); got {target.shape}.")
        right, truth = sides * self.code_[target] >= 0, np.ones(len(sides), dtype=bool)
        if measure is None:
            return diversity.summary(right, truth, classes=[False, True])
        return diversity.pairwise(right, truth, measure, classes=[False, True])

    def __sklearn_clone__(self) -> Self:
        return clone_with(self, estimator=clone_model(self.estimator))

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def _check_training(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None
    ) -> tuple[ColumnTrainer, NDArray[Any]]:
        if not (hasattr(self.estimator, "fit") and hasattr(self.estimator, "predict")):
            raise ValueError(f"estimator must be a classifier; got {self.estimator!r}.")
        target, classes = encode_target(y, self.classes)
        rows, _ = indexable(X, target)
        if len(classes) < 2:
            raise ValueError("An output code needs at least 2 classes; y has only one class.")
        if len(absent := np.flatnonzero(np.bincount(target, minlength=len(classes)) == 0)):
            raise ValueError(f"classes names {classes.tolist()[absent[0]]!r}, which is not in y.")
        weights = check_weights("sample_weight", sample_weight, len(target))
        estimator, class_weights = without_class_weights(self.estimator, classes)
        if class_weights is not None:
            by_row = class_weights[target] * (1 if weights is None else weights)
            weights = check_weights("class_weight", by_row, len(target))
        if weights is not None:
            weight_keyword("estimator", estimator)
        if pairwise := is_pairwise(estimator):
            rows = as_indexable(rows)
            check_square(rows)
        seed = draw_seed(self.random_state)
        trainer = ColumnTrainer(estimator, rows, target, len(classes), weights, pairwise, seed)
        return trainer, classes

    def _race(self, trainer: ColumnTrainer, groups: ArrayLike | None) -> Race:
        decoders = [check_choice("decoder", self.decoder, ["auto", *DECODERS])]
        if decoders == ["auto"]:
            decoders = ["likelihood"] if trainer.n_classes == 2 else [*AUTO_DECODERS]
        encode_groups(groups, len(trainer.target))
        dependence = check_choice("dependence", self.dependence, CHECKS)
        splits = Splits(trainer, self.cv, groups, dependence)
        return Race(trainer, splits, decoders, check_choice("loss", self.loss, LOSSES), self.n_jobs)

    def _choose(self, race: Race) -> Candidate:
        n_classes, seed = race.trainer.n_classes, race.trainer.seed
        n_columns = code_length(check_number("code_size", self.code_size), n_classes)
        max_columns = check_count("max_columns", self.max_columns)
        if not isinstance(self.code, str):
            code = check_code(self.code)
            if len(code) != n_classes:
                raise ValueError(f"The code has {len(code)} rows, but y has {n_classes} classes.")
            return choose_decoder(race, "custom", code)
        if self.code != "auto":
            code = named_code(self.code, n_classes, n_columns, seed)
            return choose_decoder(race, self.code, code)
        designed = named_code("designed", n_classes, min(n_columns, max_columns), seed)
        if n_classes == 2:
            return choose_decoder(race, "designed", designed)
        return choose_code(race, designed, Budget(race.trainer, n_columns), max_columns)

    def _build_native(self) -> ColumnReader:
        codes = self.kernel_codes_
        features = [None if codes is None else rows_of_column(c, codes) for c in self.code_.T]
        return ColumnReader(self.estimators_, features)

    def _check_state(self) -> None:
        check_input_description(self)
        n_classes, n_columns = self.code_.shape
        classes, models = check_classes(self.classes_), self.estimators_
        require(len(classes) == n_classes, "the code's rows are not its classes")
        require(len(models) == n_columns, "the code's columns are not its estimators")
        require(all(hasattr(model, "predict") for model in models), "a column is unusable")
        require(self.decoder_name_ in DECODERS, "the decoder has no known name")
        decoded = self.decoder_.predict_proba(np.ones((n_columns, 1)))
        require(decoded.shape == (1, n_classes), "the decoder has other classes")

    @classmethod
    def _upgrade(cls, state: dict[str, Any]) -> dict[str, Any]:
        return state | {"kernel_codes_": None, "_native": None} if "code_" in state else state

    def _map_outputs(self, decode: Callable[[ColumnOutputs], Any], X: Any, scale: Scale) -> Any:
        (rows,) = indexable(X)
        if getattr(rows, "ndim", 2) == 1 and hasattr(self, "n_features_in_"):
            raise ValueError("X must be 2-D. Reshape your data with X.reshape(1, -1) for one row.")
        validate_data(self, rows, reset=False, skip_check_array=True)
        # Reading and decoding hold about four copies of the outputs.
        batches = row_batches(rows, 4 * len(self.estimators_))
        parts = [decode(self._native.read(batch, scale)) for batch in batches]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _sides(outputs: ColumnOutputs) -> NDArray[np.int8]:
    return np.where(outputs.T > 0, np.int8(1), np.int8(-1))
