"""A multi-class classifier made of binary ones, by an output code."""

from collections.abc import Callable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, MetaEstimatorMixin
from sklearn.utils import Tags, get_tags, indexable
from sklearn.utils.validation import check_is_fitted, validate_data

from pyeoc._checks import check_choice, check_count, check_number, check_weights, draw_seed
from pyeoc._estimators import weight_keyword
from pyeoc._jobs import run_jobs
from pyeoc._rows import row_batches
from pyeoc.ecoc.candidates import candidate_codes, code_length
from pyeoc.ecoc.checks import Code, check_code
from pyeoc.ecoc.choice import Choice, Chooser
from pyeoc.ecoc.columns import ColumnOutputs, Scale, read_columns
from pyeoc.ecoc.decoders import DECODERS, LOSSES, decoder_scale
from pyeoc.ecoc.training import Training
from pyeoc.outputs import decode_labels, encode_known, encode_target
from pyeoc.splitting.groups import encode_groups


class ECOCClassifier(MetaEstimatorMixin, ClassifierMixin, BaseEstimator):
    """Fits a binary classifier to each column of a code, and decodes their outputs.

    Parameters
    ----------
    estimator : scikit-learn classifier
        It gets X as given, and the labels 0 and 1. If its `random_state` is None, each column's
        copy gets a seed of its own.
    code : str or array of shape (classes, columns)
        "auto", "designed", "random", "sparse_random", "one_per_class", "one_vs_one", "all_pairs",
        "exhaustive", "ordinal", or a matrix with a row for each class in the order of `classes_`.
    code_size : float
        Designed and random codes get ⌈code_size × classes⌉ columns, or as many as exist.
    decoder : "auto", "hamming", "loss", "likelihood" or "trained"
    loss : "hinge", "exponential", "logistic" or "squared"
        For `decoder="loss"`.
    cv : int or scikit-learn splitter
        The folds on which "auto" chooses and the "trained" decoder learns.
    max_columns : int
        No code that "auto" tries is longer.
    classes : array or None
        The classes in the order of the code's rows. None is the sorted labels.
    n_jobs : int or None
        How many columns joblib fits at once.
    random_state : None, int, RandomState or Generator

    Attributes
    ----------
    classes_, n_features_in_, feature_names_in_
    code_ : int8 array of shape (classes, columns)
    code_name_, decoder_name_ : what was asked for or chosen. A matrix is named "custom".
    estimators_ : the fitted classifier of each column.
    decoder_ : the fitted decoder.
    validation_ : one dict for each pair that "auto" tried, with its `code`, `n_columns`,
        `decoder`, `error` and `brier` score.
    """

    def __init__(
        self,
        estimator: Any,
        code: str | ArrayLike = "auto",
        code_size: float = 1.5,
        decoder: str = "auto",
        *,
        loss: str = "hinge",
        cv: Any = 3,
        max_columns: int = 1000,
        classes: ArrayLike | None = None,
        n_jobs: int | None = None,
        random_state: Any = None,
    ) -> None:
        self.estimator = estimator
        self.code = code
        self.code_size = code_size
        self.decoder = decoder
        self.loss = loss
        self.cv = cv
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
        """`sample_weight` goes to every column. The rows of one of the `groups` share a fold."""
        training, classes = self._check_training(X, y, sample_weight, groups)
        codes = self._candidate_codes(len(classes), training.seed)
        choice = self._choose(training, codes, groups)
        code = codes[choice.code_name]
        self.estimators_ = list(run_jobs(training.fit_column, enumerate(code.T), self.n_jobs))
        validate_data(self, training.X, skip_check_array=True)
        self.classes_, self.code_, self.code_name_ = classes, code, choice.code_name
        self.decoder_, self.decoder_name_ = choice.decoder, choice.decoder_name
        self.validation_ = choice.trials
        return self

    def predict(self, X: Any) -> NDArray[Any]:
        check_is_fitted(self)
        winners = self._map_outputs(self.decoder_.predict, X, decoder_scale(self.decoder_name_))
        return decode_labels(winners, self.classes_)

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        check_is_fitted(self)
        return self._map_outputs(self.decoder_.predict_proba, X, decoder_scale(self.decoder_name_))

    def predict_columns(self, X: Any) -> NDArray[np.int8]:
        """The side, +1 or -1, that each column takes, of shape (samples, columns)."""
        check_is_fitted(self)
        return self._map_outputs(_sides, X, "margin")

    def column_diversity(self, X: Any, y: ArrayLike, measure: str | None = None) -> Any:
        """How diverse the fitted columns' errors are on these rows, which should be unseen ones.

        Returns `diversity.summary` of the columns, or the `diversity.pairwise` matrix of a
        `measure`. A column is never wrong about a class that it leaves out.
        """
        from pyeoc import diversity

        sides = self.predict_columns(X)
        target = encode_known(y, self.classes_, "y")
        if target.shape != sides.shape[:1]:
            raise ValueError(f"y must have shape ({len(sides)},); got {target.shape}.")
        right, truth = sides * self.code_[target] >= 0, np.ones(len(sides), dtype=bool)
        if measure is None:
            return diversity.summary(right, truth, classes=[False, True])
        return diversity.pairwise(right, truth, measure, classes=[False, True])

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        if hasattr(self.estimator, "__sklearn_tags__"):
            tags.input_tags = get_tags(self.estimator).input_tags
        return tags

    def _check_training(
        self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None, groups: ArrayLike | None
    ) -> tuple[Training, NDArray[Any]]:
        if not (hasattr(self.estimator, "fit") and hasattr(self.estimator, "predict")):
            raise ValueError(f"estimator must be a classifier; got {self.estimator!r}.")
        target, classes = encode_target(y, self.classes)
        rows, _ = indexable(X, target)
        if len(classes) < 2:
            raise ValueError("An output code needs at least 2 classes; y has only one class.")
        if len(absent := np.flatnonzero(np.bincount(target, minlength=len(classes)) == 0)):
            raise ValueError(f"classes names {classes.tolist()[absent[0]]!r}, which is not in y.")
        weights = check_weights("sample_weight", sample_weight, len(target))
        if weights is not None:
            weight_keyword("estimator", self.estimator)
        numbers, seed = encode_groups(groups, len(target)), draw_seed(self.random_state)
        return Training(self.estimator, rows, target, len(classes), weights, numbers, seed), classes

    def _candidate_codes(self, n_classes: int, seed: int) -> dict[str, Code]:
        n_columns = code_length(check_number("code_size", self.code_size), n_classes)
        max_columns = check_count("max_columns", self.max_columns)
        if isinstance(self.code, str):
            return candidate_codes(self.code, n_classes, n_columns, max_columns, seed)
        code = check_code(self.code)
        if len(code) != n_classes:
            raise ValueError(f"The code has {len(code)} rows, but y has {n_classes} classes.")
        return {"custom": code}

    def _choose(self, training: Training, codes: dict[str, Code], groups: Any) -> Choice:
        decoders = [check_choice("decoder", self.decoder, ["auto", *DECODERS])]
        if decoders == ["auto"]:
            decoders = ["likelihood"] if training.n_classes == 2 else list(DECODERS)
        compares = len(codes) * len(decoders) > 1
        folds = training.folds(self.cv, groups) if compares or "trained" in decoders else []
        chooser = Chooser(training, folds, check_choice("loss", self.loss, LOSSES), self.n_jobs)
        if compares:
            return chooser.choose(codes, decoders)
        return chooser.settle(*next(iter(codes.items())), decoders[0])

    def _map_outputs(self, decode: Callable[[ColumnOutputs], Any], X: Any, scale: Scale) -> Any:
        (rows,) = indexable(X)
        if getattr(rows, "ndim", 2) == 1 and hasattr(self, "n_features_in_"):
            raise ValueError("X must be 2-D. Reshape your data with X.reshape(1, -1) for one row.")
        validate_data(self, rows, reset=False, skip_check_array=True)
        parts = [
            decode(read_columns(self.estimators_, batch, scale))
            for batch in row_batches(rows, len(self.estimators_))
        ]
        return parts[0] if len(parts) == 1 else np.concatenate(parts)


def _sides(outputs: ColumnOutputs) -> NDArray[np.int8]:
    return np.where(outputs.T > 0, np.int8(1), np.int8(-1))
