"""XGBoost, LightGBM, CatBoost and imbalanced-learn as members, against their own answers."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import ensemble
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_val_predict
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC
from sklearn.tree import DecisionTreeClassifier

from pyeoc import ECOCClassifier
from pyeoc.pools import EstimatorPool
from tests.pools.samples import blobs
from tests.support import LABEL_KINDS

X, NEW = np.split(blobs(300, 4, 3)[0], 2)
y, NEW_Y = np.split(blobs(300, 4, 3)[1], 2)
WORDS = np.array(["ash", "elm", "oak"])
FRAME = pd.DataFrame(X, columns=["leaf length", "leaf width", "age", "height"])
MIXED = FRAME.assign(
    soil=pd.Categorical(np.array(["sand", "clay", "loam"])[np.where(X[:, 0] > 0, y, 0)]),
    rings=pd.array(np.where(X[:, 1] > 1, None, y * 3), dtype="Int64"),
)
needs_categorical_trees = pytest.mark.skipif(
    "categorical_features" not in DecisionTreeClassifier().get_params(),
    reason="Trees take categories from scikit-learn 1.10.",
)


def booster(library, categorical=False, **options):
    module = pytest.importorskip(library)
    if library == "xgboost":
        options |= {"enable_categorical": categorical}
        return module.XGBClassifier(n_estimators=3, n_jobs=1, **options)
    if library == "lightgbm":
        return module.LGBMClassifier(n_estimators=3, n_jobs=1, verbose=-1, **options)
    options |= {"cat_features": ["soil"]} if categorical else {}
    return module.CatBoostClassifier(
        3, depth=3, verbose=0, thread_count=1, allow_writing_files=False, **options
    )


@pytest.fixture(params=["xgboost", "lightgbm", "catboost"])
def library(request):
    return request.param


@pytest.mark.parametrize("kind", LABEL_KINDS)
def test_boosters_take_any_labels_and_folds_that_lack_a_class(library, kind):
    codes = np.where(y == 1, 0, y)
    codes[0] = 1
    pool = EstimatorPool([booster(library)], cv=2)
    left_out = pool.fit_predict_members_proba(X, LABEL_KINDS[kind](codes))[:, 0]
    assert left_out[0, 1] == 0 and (left_out.argmax(axis=1) == codes).mean() > 0.6
    own = booster(library).fit(X, codes)
    assert_allclose(pool.predict_proba(NEW), own.predict_proba(NEW), atol=1e-6)
    assert_array_equal(pool.predict_members(NEW)[:, 0], LABEL_KINDS[kind](own.predict(NEW).ravel()))


def test_boosters_take_booleans(library):
    votes = EstimatorPool([booster(library)]).fit(X, y > 0).predict_members(NEW)[:, 0]
    assert votes.dtype == bool
    assert_array_equal(votes, booster(library).fit(X, np.sign(y)).predict(NEW))


@pytest.mark.parametrize("piped", [False, True])
def test_boosters_read_spaces_categories_and_nullable_columns(library, piped):
    table = MIXED.astype({"rings": float}) if library == "catboost" else MIXED
    template = make_pipeline(booster(library, True)) if piped else booster(library, True)
    own = booster(library, True).fit(table, y)
    trained = clone(EstimatorPool([template], cv=2))
    trained.fit_predict_members(table, WORDS[y])
    assert_allclose(trained.predict_proba(table), own.predict_proba(table), atol=1e-6)
    adopted = EstimatorPool.from_fitted([make_pipeline(own) if piped else own])
    assert_allclose(adopted.predict_proba(table.iloc[:, ::-1]), own.predict_proba(table), atol=1e-6)


def test_boosters_serve_as_the_columns_of_a_code(library):
    table = MIXED.drop(columns="rings")
    model = clone(ECOCClassifier(booster(library, True), random_state=0)).fit(table, WORDS[y])
    sides = np.transpose([column.predict(table) for column in model.estimators_])
    assert_array_equal(model.predict_columns(table) > 0, sides)
    assert model.score(table, WORDS[y]) > 0.7


@pytest.mark.parametrize("name", ["xgboost", "catboost"])
def test_loaded_boosters_keep_their_columns(name, tmp_path):
    own, loaded = booster(name).fit(FRAME, y), booster(name)
    own.save_model(str(tmp_path / "model.ubj"))
    loaded.load_model(str(tmp_path / "model.ubj"))
    pool = EstimatorPool.from_fitted([loaded])
    for rows in X, FRAME.iloc[:, ::-1], FRAME.assign(id=0):
        assert_allclose(pool.predict_proba(rows), own.predict_proba(FRAME), atol=1e-6)
    with pytest.raises(ValueError, match=r"lacks columns.*'age'"):
        pool.predict(FRAME.drop(columns="age"))


def test_a_booster_fitted_on_an_array_reads_a_frame_by_position(library):
    own = booster(library).fit(X, y)
    found = EstimatorPool.from_fitted([own]).predict_proba(FRAME)
    assert_allclose(found, own.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("catboost", {}),
        ("catboost", {"random_seed": 1}),
        ("xgboost", {"subsample": 0.5}),
        ("lightgbm", {"colsample_bytree": 0.5, "seed": 1}),
    ],
)
def test_copies_of_a_booster_differ_and_follow_the_pools_seed(name, options):
    pool = EstimatorPool(make_pipeline(booster(name, **options)), n_estimators=2, random_state=0)
    first, again = (clone(pool).fit(X, y).predict_members_proba(NEW) for _ in range(2))
    assert_array_equal(first, again)
    assert np.abs(first[:, 0] - first[:, 1]).max() > 1e-3


@pytest.mark.parametrize("name", ["sklearn", "lightgbm", "catboost"])
def test_class_weights_keep_their_labels_where_a_fold_lacks_one(name):
    labels = np.where(y == 1, "ash", WORDS[y])
    labels[0] = "elm"

    def recall(weight):
        table = {"ash": 1, "elm": 2, "oak": weight}
        key = "class_weights" if name == "catboost" else "class_weight"
        model = LogisticRegression() if name == "sklearn" else booster(name)
        votes = EstimatorPool([model.set_params(**{key: table})], 2).fit_predict_members(X, labels)
        return np.mean(votes[labels == "oak"] == "oak")

    assert recall(100) > recall(0.01) + 0.3


def test_a_sampler_keyed_by_label_precedes_xgboost():
    imblearn = pytest.importorskip("imblearn")

    def member(key):
        sampler = imblearn.under_sampling.RandomUnderSampler(
            sampling_strategy={key: 5}, random_state=0
        )
        return imblearn.pipeline.make_pipeline(sampler, booster("xgboost"))

    found = EstimatorPool([member(1)]).fit(X, y + 1).predict_proba(NEW)
    assert_allclose(found, member(0).fit(X, y).predict_proba(NEW), atol=1e-6)


@pytest.mark.parametrize(
    "name", ["BalancedRandomForest", "BalancedBagging", "EasyEnsemble", "RUSBoost"]
)
def test_balanced_ensembles_give_their_own_labels(name):
    kind = getattr(pytest.importorskip("imblearn.ensemble"), f"{name}Classifier")
    own = kind(n_estimators=3, random_state=0).fit(X, y + 1)
    pool = EstimatorPool.from_fitted(own)
    assert pool.fit_predict_members(NEW, NEW_Y + 1).shape == (150, len(own.estimators_))
    assert_array_equal(pool.predict(NEW), own.predict(NEW))


@pytest.mark.parametrize(
    "model", [SVC(kernel="precomputed"), KNeighborsClassifier(metric="precomputed")]
)
def test_precomputed_matrices_are_cut_in_both_directions(model):
    matrix = np.abs(X[:, None] - X).sum(axis=2)
    matrix = np.exp(-matrix) if isinstance(model, SVC) else matrix
    pool = EstimatorPool([model], KFold(3))
    expected = cross_val_predict(model, matrix, y, cv=KFold(3))
    assert_array_equal(pool.fit_predict_members(matrix, y)[:, 0], expected)
    drawn = pool.set_params(max_samples=0.6, random_state=0).fit(matrix, y)
    assert drawn.score(matrix[:50], y[:50]) > 0.7
    with pytest.raises(ValueError, match="must be square"):
        pool.fit(matrix[:50], y[:50])


def test_a_precomputed_kernel_loses_the_columns_of_rows_without_weight():
    matrix, kept = np.exp(-np.abs(X[:, None] - X).sum(axis=2)), np.arange(len(y)) % 3 > 0
    model = SVC(kernel="precomputed")
    pool = EstimatorPool([model]).fit(matrix, y, sample_weight=kept)
    expected = model.fit(matrix[kept][:, kept], y[kept]).predict(matrix[:, kept])
    assert_array_equal(pool.predict(matrix), expected)


def test_nullable_frames_reach_bagged_members():
    table = MIXED.drop(columns="soil").convert_dtypes()
    own = ensemble.BaggingClassifier(ensemble.HistGradientBoostingClassifier(max_iter=2), 2)
    pool = EstimatorPool.from_fitted(own.fit(table, y), X_train=table)
    assert_allclose(pool.predict_proba(table), own.predict_proba(table))
    with pytest.raises(ValueError, match="are in X_train"):
        pool.fit_predict_members(table.dropna(), y[table.notna().all(axis=1)])


@pytest.mark.parametrize("voting", ["soft", "hard"])
def test_voting_keeps_its_weights(voting):
    parts = [("a", GaussianNB()), ("off", "drop"), ("b", KNeighborsClassifier(1))]
    parts.append(("c", DecisionTreeClassifier(max_depth=1)))
    own = ensemble.VotingClassifier(parts, voting=voting, weights=[2, 9, 1, 4]).fit(X, WORDS[y])
    pool = EstimatorPool.from_fitted(own)
    assert_array_equal(pool.predict(NEW), own.predict(NEW))
    assert_allclose((pool + pool.subset([2, 0])).member_weight_ * 7 / 3, [2, 1, 4, 4, 2])


@pytest.mark.parametrize("learner", [None, GaussianNB()])
def test_adaboost_keeps_its_weights_and_votes(learner):
    own = ensemble.AdaBoostClassifier(learner, n_estimators=20, random_state=0).fit(X, y + 1)
    assert_array_equal(EstimatorPool.from_fitted(own).predict(NEW), own.predict(NEW))


@pytest.mark.parametrize("labels", [np.arange(3), np.arange(1, 4), WORDS])
def test_a_forests_trees_mix_with_other_models(labels):
    forest = ensemble.RandomForestClassifier(3, random_state=0).fit(FRAME, labels[y])
    bayes = GaussianNB().fit(FRAME, labels[y])
    pool = EstimatorPool.from_fitted([*forest.estimators_, bayes])
    assert pool.classes_.tolist() == labels.tolist() and pool.classes_.dtype.kind != "f"
    expected = (3 * forest.predict_proba(FRAME) + bayes.predict_proba(FRAME)) / 4
    assert_allclose(pool.predict_proba(FRAME.iloc[:, ::-1]), expected)


def test_class_indices_that_may_be_labels_are_refused():
    models = [GaussianNB().fit(X, y), GaussianNB().fit(X, y + 1)]
    with pytest.raises(ValueError, match="look like class indices"):
        EstimatorPool.from_fitted(models)
    assert len(EstimatorPool.from_fitted(models, classes=range(4)).classes_) == 4


def test_an_ensemble_that_its_members_do_not_explain_is_refused():
    class Mirrored(ensemble.RandomForestClassifier):
        def predict_proba(self, X):
            return super().predict_proba(-X)

    with pytest.raises(ValueError, match="do not give its answers"):
        EstimatorPool.from_fitted(Mirrored(3).fit(-X, y)).predict(NEW)


def test_a_tree_that_the_core_would_misread_answers_for_itself():
    tree = DecisionTreeClassifier().fit(X, y)
    tree.predict_proba = lambda rows: DecisionTreeClassifier.predict_proba(tree, -rows)
    assert_array_equal(
        EstimatorPool.from_fitted([tree]).predict_proba(NEW), tree.predict_proba(NEW)
    )


@needs_categorical_trees
# A categorical forest of scikit-learn 1.10.0 says this while it is fitted.
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
@pytest.mark.parametrize("kind", [ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier])
@pytest.mark.parametrize("levels", [np.arange(1, 9), np.array(list("abcdefgh"))])
def test_categorical_trees_and_forests(kind, levels):
    codes = np.arange(150) % 8
    table, labels = pd.DataFrame({"level": levels[codes], "noise": X[:, 0]}), codes % 2
    own = kind(4, categorical_features=[0], random_state=0).fit(table, labels)
    pool = EstimatorPool.from_fitted(own)
    assert_allclose(pool.predict_proba(table), own.predict_proba(table))
    assert pool.subset([1]).score(table, labels) > 0.9
    with pytest.raises(ValueError, match="Pass the forest whole"):
        EstimatorPool.from_fitted(own.estimators_).predict(table)
    trained = EstimatorPool(DecisionTreeClassifier(categorical_features=[0])).fit(table, labels)
    assert trained.score(table, labels) == 1
    code = ECOCClassifier(DecisionTreeClassifier(categorical_features=[0]), "designed")
    assert code.fit(table, codes % 4).score(table, codes % 4) == 1
