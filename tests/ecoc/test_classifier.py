import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from joblib import parallel_config
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.compose import make_column_transformer
from sklearn.datasets import load_digits, make_blobs, make_classification
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression, RidgeClassifier, SGDClassifier
from sklearn.model_selection import KFold
from sklearn.multiclass import OneVsRestClassifier
from sklearn.naive_bayes import GaussianNB, MultinomialNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier
from threadpoolctl import threadpool_limits

from pyeoc import ECOCClassifier, _rows, diversity, load, save
from tests.reference import ecoc as reference
from tests.support import LABEL_KINDS, assert_sklearn_compliant, layouts

X, Y = make_blobs(150, 4, centers=5, cluster_std=2.0, center_box=(-6, 6), random_state=0)
DECODERS = ["hamming", "loss", "likelihood", "kernel", "trained"]
NAMES = "designed random sparse_random one_per_class one_vs_one all_pairs exhaustive ordinal"


@pytest.fixture(autouse=True, scope="module")
def _one_blas_thread():
    """On a busy machine, waking BLAS's threads takes far longer than these many tiny fits."""
    with threadpool_limits(1, "blas"):
        yield


def quick(estimator=None, code="designed", decoder="likelihood", **parameters):
    estimator = GaussianNB() if estimator is None else estimator
    return ECOCClassifier(estimator, code, decoder=decoder, **({"random_state": 0} | parameters))


class NearestMean(ClassifierMixin, BaseEstimator):
    """Gives labels only, and records every fit."""

    fits = []  # noqa: RUF012

    def fit(self, X, y):
        self.fits.append(X)
        self.means_ = np.array([X[y == side].mean(axis=0) for side in (0, 1)])
        return self

    def predict(self, X):
        return ((X[:, None] - self.means_) ** 2).sum(axis=2).argmin(axis=1)


@pytest.fixture
def fits():
    NearestMean.fits.clear()
    return NearestMean.fits


@pytest.mark.parametrize(
    "model",
    [
        quick(LogisticRegression(max_iter=1000)),
        quick(DecisionTreeClassifier(), "auto", "auto", cv=2, max_columns=3),
    ],
)
def test_sklearn_checks(model):
    reason = "Folds are dealt by row, and an unseeded tree breaks ties by its own draws."
    checks = [f"check_sample_weight_equivalence_on_{kind}_data" for kind in ("dense", "sparse")]
    assert_sklearn_compliant(model, dict.fromkeys(checks, reason) if model.code == "auto" else None)


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("code", NAMES.split())
def test_every_code_and_decoder_classifies(code, decoder):
    model = quick(DecisionTreeClassifier(min_samples_leaf=3), code, decoder).fit(X, Y)
    probabilities = model.predict_proba(X)
    assert (model.code_name_, model.decoder_name_, model.validation_) == (code, decoder, [])
    assert len(model.estimators_) == model.code_.shape[1] and model.score(X, Y) > 0.8
    np.testing.assert_allclose(probabilities.sum(axis=1), 1)
    assert np.array_equal(model.predict(X), probabilities.argmax(axis=1))


@pytest.mark.parametrize(
    "learner",
    [LogisticRegression(), GaussianNB(var_smoothing=1), DecisionTreeClassifier(min_samples_leaf=9)],
)
@pytest.mark.parametrize("code", ["designed", "one_vs_one"])
def test_likelihood_is_the_product_of_the_columns_probabilities(learner, code):
    model = quick(learner, code).fit(X / 5, Y)
    rows = np.random.default_rng(0).normal(size=(1200, 4))
    plus = np.array([column.predict_proba(rows)[:, 1] for column in model.estimators_]).T
    products = np.prod(0.5 + model.code_ * (plus.clip(1e-6, 1 - 1e-6)[:, None] - 0.5), axis=2)
    expected = products / products.sum(axis=1, keepdims=True)
    np.testing.assert_allclose(model.predict_proba(rows), expected, atol=1e-8)
    np.testing.assert_allclose(model.predict_proba(rows[:2]), expected[:2], atol=1e-8)


@pytest.mark.parametrize(
    "learner", [RidgeClassifier(), LinearSVC(fit_intercept=False), SGDClassifier(), SVC()]
)
@pytest.mark.parametrize("container", [np.asarray, sparse.csr_matrix, sparse.coo_array])
def test_loss_decoding_uses_each_columns_decision_function(learner, container):
    model = quick(learner, "sparse_random", "loss", loss="squared").fit(container(X), Y)
    margins = np.array([column.decision_function(X) for column in model.estimators_])
    expected = reference.total_losses(model.code_, margins, "squared").argmin(axis=1)
    assert np.array_equal(model.predict(container(X)), expected)
    assert np.array_equal(model.predict_columns(container(X)), np.sign(margins.T))


def test_the_identity_matrix_is_one_against_the_rest():
    ours = quick(LogisticRegression(), np.eye(5)).fit(X, Y)
    assert np.array_equal(ours.predict(X), OneVsRestClassifier(ours.estimator).fit(X, Y).predict(X))


@pytest.mark.parametrize("kind", [*LABEL_KINDS, "categorical"])
def test_labels(kind):
    relabel = LABEL_KINDS.get(kind, lambda codes: pd.Categorical(LABEL_KINDS["strings"](codes)))
    expected = relabel(quick().fit(X, Y).predict(X))
    assert np.array_equal(quick().fit(X, relabel(Y)).predict(X), expected)


def test_classes_orders_the_rows():
    order = [3, 0, 4, 1, 2]
    model = quick(code="ordinal", classes=order).fit(X, Y)
    expected = quick(code="ordinal").fit(X, np.argsort(order)[Y]).predict(X)
    assert np.array_equal(model.predict(X), np.take(order, expected))


def test_frames_and_texts_reach_the_estimator():
    frame = pd.DataFrame(X, columns=list("abcd"), index=np.arange(150)[::-1])
    picker = make_pipeline(make_column_transformer(("passthrough", ["a", "c"])), GaussianNB())
    expected = quick(code="one_vs_one").fit(X[:, [0, 2]], Y).predict(X[:, [0, 2]])
    assert np.array_equal(quick(picker, "one_vs_one").fit(frame, Y).predict(frame), expected)

    texts = [f"topic{label} filler" for label in Y]
    reader = quick(make_pipeline(CountVectorizer(), MultinomialNB()), "one_vs_one", "auto")
    assert reader.fit(texts, Y).score(texts, Y) == 1


@pytest.mark.parametrize("piped", [False, True])
def test_weights_count_as_repeats(piped):
    learner = make_pipeline("passthrough", GaussianNB()) if piped else GaussianNB()
    counts = np.random.default_rng(0).integers(4, size=len(Y))
    weighted = quick(learner, "one_vs_one").fit(X, Y, sample_weight=counts)
    repeated = quick(learner, "one_vs_one").fit(X.repeat(counts, axis=0), Y.repeat(counts))
    np.testing.assert_allclose(weighted.predict_proba(X), repeated.predict_proba(X), atol=1e-6)


def test_auto_gives_a_linear_learner_simple_dichotomies():
    grid = [(a, b) for a in range(3) for b in range(3)]
    rows, labels = make_blobs(360, centers=grid, cluster_std=0.15, random_state=0)
    model = quick(RidgeClassifier(), "auto", "loss", max_columns=36).fit(rows, labels)
    errors = {trial["code"]: trial["error"] for trial in model.validation_}
    assert model.code_name_ == "one_vs_one" and errors["one_vs_one"] < 0.02 < errors["designed"]


def test_validation_is_out_of_sample_and_keeps_groups_together():
    noise = np.random.default_rng(0).permutation(Y)
    rows, labels, groups = X.repeat(3, axis=0), noise.repeat(3), np.arange(150).repeat(3)
    model = quick(KNeighborsClassifier(1), decoder="auto")
    order = np.random.default_rng(0).permutation(len(rows))
    rows, labels, groups = rows[order], labels[order], groups[order]
    assert min(trial["error"] for trial in model.fit(rows, labels).validation_) > 0.65
    model.set_params(dependence="none")
    assert min(trial["error"] for trial in model.fit(rows, labels).validation_) < 0.3
    assert min(t["error"] for t in model.fit(rows, labels, groups=groups).validation_) > 0.65


def test_hundreds_of_classes_take_a_bounded_number_of_fits(fits):
    rows, labels = make_blobs(900, 8, centers=300, cluster_std=0.1, random_state=0)
    model = quick(NearestMean(), "auto", "hamming", max_columns=40).fit(rows, labels)
    assert len(fits) <= 2 * 40
    assert model.predict_proba(rows[:2]).shape == (2, 300)


def test_large_data_is_sampled_for_the_choice_and_keeps_its_rare_class(fits):
    rows, labels = make_blobs([6000, 6000, 6], 2, random_state=0)
    quick(NearestMean(), decoder="auto").fit(rows, labels)
    assert [len(part) for part in fits[:3] + fits[-3:]] == [3001] * 3 + [12006] * 3
    assert np.isin(rows[labels == 2, 0], fits[0][:, 0]).sum() == 4


@pytest.mark.parametrize("n_classes", [3, 6, 12])
def test_auto_fits_at_most_eight_times_as_many_columns_as_scikit_learn(fits, n_classes):
    rows, labels = make_blobs(40 * n_classes, 4, centers=n_classes, cluster_std=3, random_state=0)
    quick(NearestMean(), "auto", "auto").fit(rows, labels)
    assert len(fits) <= 8 * int(1.5 * n_classes)


def test_codes_share_their_columns_in_the_race(fits):
    model = quick(NearestMean(), "auto", "auto").fit(X[Y < 3], Y[Y < 3])
    assert {"one_per_class", "mixed"} <= {trial["code"] for trial in model.validation_}
    assert len(fits) == 6 + model.code_.shape[1]


@pytest.mark.parametrize(
    ("learner", "chosen"),
    [(RidgeClassifier(), "kernel"), (DecisionTreeClassifier(), "sparse_random")],
)
def test_auto_is_far_ahead_of_a_short_code(learner, chosen):
    rows, labels = make_classification(3000, 12, n_informative=8, n_classes=6, random_state=0)
    auto, short = (
        quick(learner, code, "auto").fit(rows[:1500], labels[:1500])
        for code in ("auto", "designed")
    )
    assert chosen in (auto.code_name_, auto.decoder_name_)
    assert auto.score(rows[1500:], labels[1500:]) > short.score(rows[1500:], labels[1500:]) + 0.03
    confidence = auto.predict_proba(rows[1500:]).max(axis=1).mean()
    assert confidence == pytest.approx(auto.score(rows[1500:], labels[1500:]), abs=0.1)


@pytest.mark.parametrize("n_classes", [3, 4, 8])
def test_auto_lengthens_the_code_for_trees_alone(n_classes):
    rows, labels = make_classification(
        600, 12, n_informative=8, n_classes=n_classes, random_state=0
    )
    trees, linear = (
        quick(learner, "auto", "auto").fit(rows, labels)
        for learner in (DecisionTreeClassifier(), RidgeClassifier())
    )
    assert trees.code_name_ == ("sparse_random" if n_classes < 8 else "long_designed")
    assert linear.code_name_ in ("mixed", "one_vs_one", "one_per_class")
    assert trees.code_.shape[1] >= 2 * n_classes


@pytest.mark.parametrize("decoder", ["kernel", "trained"])
def test_learned_decoders_never_see_a_columns_own_rows(decoder):
    rows, noise = np.random.default_rng(0).normal(size=(600, 4)), np.arange(600) % 3
    model = quick(KNeighborsClassifier(1), "one_per_class", decoder).fit(rows, noise)
    assert model.predict_proba(rows + 9).max() < 0.5


@pytest.mark.parametrize("decoder", DECODERS)
@pytest.mark.parametrize("learner", [RidgeClassifier(), DecisionTreeClassifier()])
def test_auto_chooses_a_code_for_a_named_decoder(learner, decoder):
    model = quick(learner, "auto", decoder).fit(X, Y)
    assert model.decoder_name_ == decoder and model.score(X, Y) > 0.8


def test_the_kernel_decoder_is_saved(tmp_path):
    model = quick(LogisticRegression(), "one_vs_one", "kernel").fit(X, Y)
    save(model, tmp_path / "model.pyeoc")
    assert np.array_equal(load(tmp_path / "model.pyeoc").predict_proba(X), model.predict_proba(X))


def test_auto_copes_with_rare_classes_and_small_folds():
    rows, labels = X[:12], np.array([0] * 6 + [1] * 3 + [2] * 2 + [3])
    assert quick(LogisticRegression(), "auto", "auto").fit(rows, labels).validation_
    # One-vs-one leaves this learner too few rows, and with k = 9 so does every fold.
    model = quick(KNeighborsClassifier(7), "auto", "auto").fit(rows, labels)
    assert {trial["code"] for trial in model.validation_} <= {"one_per_class", "designed"}
    model = quick(KNeighborsClassifier(9), "auto", "auto").fit(rows, labels)
    assert model.code_name_ == "designed" and model.predict(rows).shape == (12,)


def test_two_classes_are_the_estimator_itself():
    model = ECOCClassifier(LogisticRegression()).fit(X, Y == 0)
    expected = LogisticRegression().fit(X, Y == 0).predict_proba(X)
    np.testing.assert_allclose(model.predict_proba(X), expected, atol=1e-6)


def test_lengths():
    assert quick(code_size=4 / 3).fit(X[Y < 3], Y[Y < 3]).code_.shape == (3, 3)
    assert quick(code_size=1.5).fit(X, Y).code_.shape == (5, 8)


def test_jobs_threads_batches_layouts_and_pickle_change_nothing(tmp_path, monkeypatch):
    model = quick(DecisionTreeClassifier(max_features=1), decoder="auto", cv=KFold(2))
    expected = model.fit(X, Y).predict_proba(X + 0.5)
    with parallel_config(backend="threading"):
        model = pickle.loads(pickle.dumps(model.set_params(n_jobs=2).fit(X, Y)))
    monkeypatch.setattr(_rows, "_VALUES_PER_BATCH", 500)
    with ThreadPoolExecutor(4) as threads:
        for found in threads.map(model.predict_proba, layouts(X + 0.5, tmp_path).values()):
            np.testing.assert_allclose(found, expected, rtol=1e-12)


def test_diversity_of_the_fitted_columns():
    model = quick().fit(X[:75], Y[:75])
    right = (model.code_[Y[75:]] > 0) == np.array(
        [column.predict(X[75:]) for column in model.estimators_]
    ).T
    expected = (right[:, :, None] != right[:, None, :]).mean(axis=0)
    np.testing.assert_allclose(model.column_diversity(X[75:], Y[75:], "disagreement"), expected)
    summary = model.column_diversity(X[75:], Y[75:])
    assert str(summary) == str(diversity.summary(right, np.ones(75, bool)))


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"code": "best"}, "valid names are: auto, designed"),
        ({"decoder": "nearest"}, "valid names are: auto, likelihood"),
        ({"loss": "zero_one"}, "valid names are: hinge"),
        ({"code": np.eye(4)}, "4 rows, but y has 5 classes"),
        ({"code": np.eye(5)[[0, 1, 2, 3, 3]]}, "rows 3 and 4 are equal"),
        ({"code_size": 0.2}, "cannot separate 5 classes"),
        ({"code_size": -1}, "code_size"),
        ({"decoder": "trained", "cv": 1}, "cv must be"),
        ({"classes": range(6)}, "classes names 5, which is not in y"),
        ({"estimator": StandardScaler()}, "must be a classifier"),
    ],
)
def test_bad_parameters(parameters, message):
    with pytest.raises(ValueError, match=message):
        quick(**parameters).fit(X, Y)


def test_what_cannot_be_done_is_refused():
    with pytest.raises(ValueError, match="takes no sample_weight"):
        quick(KNeighborsClassifier()).fit(X, Y, sample_weight=np.ones(150))
    with pytest.raises(ValueError, match="the limit is 24 classes"):
        quick(code="exhaustive").fit(X, np.arange(150) % 60)
    with pytest.raises(ValueError, match="must be square"):
        quick(SVC(kernel="precomputed")).fit(X, Y)
    with pytest.raises(ValueError, match="class_weight names 'ash'"):
        quick(LogisticRegression(class_weight={"ash": 2})).fit(X, Y)


@pytest.mark.parametrize(
    ("code", "decoder"), [("one_vs_one", "trained"), ("sparse_random", "auto")]
)
def test_a_precomputed_kernel_gives_the_kernels_own_answers(code, decoder):
    given = quick(SVC(kernel="precomputed"), code, decoder, dependence="none").fit(X @ X.T, Y)
    own = quick(SVC(kernel="linear"), code, decoder, dependence="none").fit(X, Y)
    np.testing.assert_allclose(
        given.predict_proba((X + 1) @ X.T), own.predict_proba(X + 1), atol=1e-3
    )


@pytest.mark.parametrize("labels", [np.arange(5), np.array(list("abcde"))])
@pytest.mark.parametrize("n_classes", [2, 5])
def test_class_weights_keep_their_labels(labels, n_classes):
    rows, codes = X[n_classes > Y], Y[n_classes > Y]
    learner = LogisticRegression(class_weight={labels.tolist()[1]: 20})
    keyed = quick(make_pipeline(learner), "one_vs_one").fit(rows, labels[codes])
    weighted = quick(LogisticRegression(), "one_vs_one").fit(
        rows, codes, np.where(codes == 1, 20, 1)
    )
    np.testing.assert_allclose(keyed.predict_proba(X), weighted.predict_proba(X), atol=1e-6)


def test_columns_that_a_shortcut_would_misread_answer_for_themselves():
    model = quick(DecisionTreeClassifier()).fit(X, Y)
    model.estimators_[0].predict_proba = lambda rows: np.tile([0.0, 1.0], (len(rows), 1))
    assert (model.predict_columns(X)[:, 0] == 1).all()


def test_a_learner_that_errs_on_whole_classes_gets_easy_columns():
    X, y = load_digits(return_X_y=True)
    stump = DecisionTreeClassifier(max_depth=1)
    model = ECOCClassifier(stump, random_state=0).fit(X[::2], y[::2])
    long = ECOCClassifier(stump, "designed", code_size=9, decoder="likelihood", random_state=0)
    assert model.code_name_ == "mixed"
    assert model.score(X[1::2], y[1::2]) > long.fit(X[::2], y[::2]).score(X[1::2], y[1::2]) + 0.03
