"""How format_1.zip was made. It needs the last pyeoc that wrote format 1, commit e0b7453.

    PYTHONPATH=<a built checkout of that commit> python tests/persistence/make_format_1.py

A failing test of these files means that users' files have broken too. Mend the reader; do not
make the files again with later code.
"""

import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import pandas as pd
import sklearn
import skops.io
from sklearn import ensemble
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import LinearSVC
from sklearn.tree import DecisionTreeClassifier

import pyeoc
from pyeoc import ECOCClassifier, EnsembleClassifier, fusion, pools, readers, selection, views

LABELS = np.array(["ant", "bee", "cow"])
CODES = np.arange(60) % 3
METHODS = ["predict", "predict_proba", "transform", "predict_members", "predict_members_proba"]
ATTRIBUTES = [
    *("classes_", "n_features_in_", "feature_names_in_", "member_names_", "support_", "weights_"),
    *("estimated_accuracy_", "feature_importances_", "member_weight_", "bandwidths_", "gains_"),
    *("code_", "code_name_", "decoder_name_", "validation_", "categories_", "medians_", "floor_"),
    *("power_", "estimators_features_", "components_", "templates_", "reliability_", "score_"),
]


def features(seed):
    return np.random.default_rng(seed).normal(size=(60, 4)) + CODES[:, None], LABELS[CODES]


def two_classes(seed):
    return features(seed)[0].astype(np.float32), CODES > 0


def frame(seed):
    return pd.DataFrame(features(seed)[0], columns=list("abcd")), CODES * 8 + 3


def table(seed):
    X = frame(seed)[0]
    extra = {
        "colour": np.where(X["a"] > 1, "red", "green"),
        "kids": np.where(X["d"] > 0, "many", "1"),
    }
    return X.assign(b=X["b"].mask(X["c"] > 2), **extra), LABELS[CODES]


def probabilities(seed):
    noise = np.random.default_rng(seed).normal(size=(60, 5, 3))
    scores = np.exp(noise + 1.5 * np.eye(3)[CODES][:, None])
    return scores / scores.sum(axis=2, keepdims=True), CODES


def votes(seed):
    codes = probabilities(seed)[0].argmax(axis=2)
    return pd.DataFrame(LABELS[codes], columns=list("vwxyz")), LABELS[CODES]


def knn(**options):
    return pools.RandomSubspaceKNN(4, 2, random_state=0, **options)


def qdc(**options):
    return pools.RandomSubspaceQDC(3, 2, random_state=1, **options)


def genetic(**options):
    return selection.GeneticSelector(population_size=8, n_generations=3, random_state=0, **options)


def tree():
    return DecisionTreeClassifier(max_depth=2, random_state=0)


def adopted(model, data=features, **options):
    return pools.EstimatorPool.from_fitted(model.fit(*data(2)), **options)


def auto(*stages, **options):
    return EnsembleClassifier(*stages, random_state=0, **options)


def cases():
    """Each is an estimator, its data and, for some, more arguments of `fit`."""
    weighted = {"sample_weight": 1.0 + np.arange(60) % 4}
    chosen = {"member_weight": [2, 0, 1, 1, 0.5]}
    listed = [m.fit(*frame(2)) for m in (GaussianNB(), LogisticRegression(), tree())]
    few = {"n_estimators": 3, "random_state": 0}
    every_view = {
        "scaled": views.ScaledView(0.5),
        "discriminant": views.DiscriminantView(random_state=0),
        "neighborhood": views.NeighborhoodView(random_state=0),
        "relevance": views.RelevanceView(random_state=0),
    }
    viewed = [pools.TransformedPool(view, knn(), name=name) for name, view in every_view.items()]
    held_out = dict(zip(["X_val", "y_val"], features(3), strict=True))
    return {
        "knn": (knn(n_neighbors=3, weights="distance"), frame),
        "knn_several_k": (knn(n_neighbors=[1, 3], dtype="float32"), two_classes),
        "knn_weighted": (knn(n_neighbors=3, classes=LABELS[::-1]), features, weighted),
        "knn_named": (pools.RandomSubspaceKNN(subspaces=[["a", "b"], ["d"]]), frame),
        "parzen": (pools.RandomSubspaceParzen(3, 2, random_state=1), features),
        "parzen_fixed": (
            pools.RandomSubspaceParzen(3, 2, bandwidth=0.7, random_state=1),
            frame,
            weighted,
        ),
        "qdc": (qdc(regularization=3.0), features, weighted),
        "forests": (pools.ForestPool(2, [1, "sqrt"], n_trees=3, random_state=0), frame),
        "union": (knn() + knn(n_neighbors=3) + qdc(), features),
        "views": (pools.PoolUnion(viewed), frame),
        **{f"view_{name}": (view, features) for name, view in every_view.items()},
        "prediction_pool": (readers.PredictionPool(), votes),
        "genetic": (genetic(), votes),
        "genetic_pareto": (genetic(pareto=True, costs=[1, 2, 3, 4, 5], max_cost=12), votes),
        "genetic_diversity": (genetic(objective="disagreement"), votes),
        "greedy": (selection.GreedySelector("log_loss", n_rounds=5), probabilities, weighted),
        "greedy_bagged": (
            selection.GreedySelector("brier", n_rounds=5, n_bags=3, random_state=0),
            probabilities,
        ),
        "greedy_ranking": (selection.GreedySelector("vote_error", strategy="ranking"), votes),
        "exhaustive": (selection.ExhaustiveSelector(max_members=3), votes),
        "majority": (fusion.MajorityVote(), votes),
        "majority_weighted": (fusion.MajorityVote(classes=LABELS[::-1]), votes, chosen),
        "naive_bayes": (fusion.NaiveBayes(), votes, weighted | chosen),
        "pairwise": (fusion.PairwiseConfusion("sum"), votes, weighted),
        "pairwise_triples": (fusion.PairwiseConfusion(order=3), votes, chosen),
        "bks": (fusion.BehaviorKnowledgeSpace(), votes),
        "wernecke": (fusion.Wernecke(), votes, chosen),
        "templates": (fusion.DecisionTemplates(), probabilities, chosen),
        "templates_of_votes": (fusion.DecisionTemplates(), votes),
        **{
            f"fixed_{rule}": (fusion.FixedRule(rule), probabilities, chosen)
            for rule in ("sum", "product", "minimum", "maximum", "median")
        },
        "calibrated": (fusion.CalibratedAverage(), probabilities, chosen),
        "stacking": (fusion.Stacking(), probabilities, chosen),
        "stacking_of_votes": (fusion.Stacking(C=2.0), votes),
        **{
            f"pairs_{type(rule).__name__}": (fusion.PairFusion(rule), votes)
            for rule in (
                *(fusion.MajorityVote(), fusion.FixedRule(), fusion.FixedRule("product")),
                *(fusion.NaiveBayes(), fusion.DecisionTemplates(), fusion.Stacking()),
                *(fusion.BehaviorKnowledgeSpace(), fusion.Wernecke(), fusion.CalibratedAverage()),
            )
        },
        "ensemble_default": (auto(), frame),
        "ensemble_two_classes": (auto(), two_classes, weighted | {"groups": np.arange(60) // 2}),
        "ensemble_paper": (auto(knn(), genetic(), fusion.PairwiseConfusion()), features, held_out),
        "ensemble_whole_pool": (auto(qdc(), None, fusion.FixedRule("product")), features),
        "ensemble_own_pool": (auto(knn() + qdc(), classes=LABELS[::-1]), features),
        "ensemble_of_votes": (auto(readers.PredictionPool()), votes),
        "ensemble_of_probabilities": (auto(readers.PredictionPool()), probabilities),
        "table_encoder": (readers.TableEncoder(scale=True), table),
        "table_encoder_of_array": (readers.TableEncoder(), features),
        "table_classifier": (readers.TableClassifier(knn(), scale=True), table),
        "estimator_pool": (pools.EstimatorPool([GaussianNB(), LinearSVC()], cv=KFold(2)), frame),
        "estimator_pool_of_trees": (
            pools.EstimatorPool(tree(), max_features=2, bootstrap=True, **few),
            features,
        ),
        "scaled_pool": (pools.TransformedPool(StandardScaler(), knn()), frame),
        "fitted_list": (pools.EstimatorPool.from_fitted(listed, X_train=frame(2)[0]), frame),
        "fitted_bagging": (
            adopted(ensemble.BaggingClassifier(tree(), max_features=2, **few)),
            features,
        ),
        "fitted_forest": (
            adopted(ensemble.RandomForestClassifier(max_depth=2, **few), frame),
            frame,
        ),
        "fitted_adaboost": (adopted(ensemble.AdaBoostClassifier(**few)), features),
        "fitted_pipeline": (
            adopted(
                make_pipeline(StandardScaler(), ensemble.ExtraTreesClassifier(max_depth=2, **few)),
                frame,
            ),
            frame,
        ),
        "ensemble_of_fitted": (auto(pools.EstimatorPool.from_fitted(listed)), frame),
        "stacking_foreign": (fusion.Stacking(GaussianNB()), probabilities),
        "ecoc_default": (ECOCClassifier(LogisticRegression(), random_state=0), frame),
        **{
            f"ecoc_{decoder}": (
                ECOCClassifier(learner, code, decoder=decoder, random_state=0),
                features,
            )
            for learner, code, decoder in [
                (tree(), "exhaustive", "hamming"),
                (LinearSVC(), "one_vs_one", "loss"),
                (GaussianNB(), "one_per_class", "likelihood"),
                (tree(), "designed", "trained"),
            ]
        },
        "ecoc_of_pools": (ECOCClassifier(qdc(), "ordinal", decoder="hamming"), features),
        "pipeline": (make_pipeline(SimpleImputer(), auto(knn() + qdc())), features),
        "pipeline_of_own": (make_pipeline(readers.TableEncoder(), knn()), table),
    }


COMMANDS = {
    "command_default": (table, "--one-hot --missing impute"),
    "command_paper": (frame, "--members 5 --objective vote_error --rule PCM-SUM --scale"),
    "command_votes": (votes, "--votes"),
}


def fit_by_command(data, options, path):
    X, y = data(0)
    X.assign(label=y).to_csv(path.with_suffix(".csv"), index=False)
    command = ["fit", path.with_suffix(".csv"), "--target", "label", "-o", path, *options.split()]
    subprocess.run([sys.executable, "-m", "pyeoc", *command], check=True, cwd=path.parent)


def record(path, data):
    """What the model in `path` answers, as plain values."""
    with ZipFile(path) as file:
        foreign = file.read("foreign.skops") if "foreign.skops" in file.namelist() else None
    trusted = skops.io.get_untrusted_types(data=foreign) if foreign else []
    model, X = pyeoc.load(path, trusted), data(1)[0][:12]
    return {
        "X": {name: X[name].to_numpy() for name in X} if hasattr(X, "columns") else X,
        "answers": {m: np.asarray(getattr(model, m)(X)) for m in METHODS if hasattr(model, m)},
        "attributes": {name: getattr(model, name) for name in ATTRIBUTES if hasattr(model, name)},
        "trusted": trusted,
        "scikit-learn": sklearn.__version__ if foreign else None,
    }


def main():
    folder, records = Path(mkdtemp()), {}
    for name, (model, data, *arguments) in cases().items():
        pyeoc.save(model.fit(*data(0), **dict(*arguments)), folder / name)
        records[name] = record(folder / name, data)
    for name, (data, options) in COMMANDS.items():
        fit_by_command(data, options, folder / name)
        records[name] = record(folder / name, data)
    pyeoc.save([auto(), auto(knn() + qdc(), genetic(), fusion.Stacking())], folder / "unfitted")
    pyeoc.save(records, folder / "records")
    with ZipFile(Path(__file__).with_name("format_1.zip"), "w", ZIP_DEFLATED) as archive:
        for name in [*records, "unfitted", "records"]:
            archive.write(folder / name, name)


if __name__ == "__main__":
    main()
