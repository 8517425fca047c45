"""One small fitted model of each kind, with new input for it."""

from functools import cache

import numpy as np
import pandas as pd
from sklearn.ensemble import BaggingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.tree import DecisionTreeClassifier

from pyeoc import ECOCClassifier, EnsembleClassifier, fusion, pools, readers, selection, views
from pyeoc.dynamic import DynamicEnsembleClassifier
from pyeoc.pools.tabular.boosting import BoostingPool
from pyeoc.pools.tabular.kernel import KernelPool
from pyeoc.pools.tabular.logistic import LogisticPool
from pyeoc.pools.tabular.neighbors import NeighborsPool
from pyeoc.pools.tabular.network import NetworkPool
from pyeoc.preprocessing import ColumnEncoder
from pyeoc.selection.log_odds import LogOddsSelector
from pyeoc.shrinking import shrink
from tests.support import random_probabilities, random_votes

TRUSTED = ["sklearn.tree._tree.Tree", KFold]
LABELS = np.array(["ant", "bee", "cow"])


def features(seed):
    rng = np.random.default_rng(seed)
    codes = np.arange(36) % 3
    return rng.normal(size=(36, 4)) + codes[:, None], LABELS[codes]


def frame(seed):
    X, y = features(seed)
    return pd.DataFrame(X, columns=list("abcd")), y


def table(seed):
    X, y = frame(seed)
    return X.assign(colour=np.where(X["a"] > 1, "red", "green"), b=X["b"].mask(X["c"] > 2)), y


def untidy_table(seed):
    X, y = table(seed)
    days = pd.to_timedelta((X["d"] * 100).round(), "D")
    return X.assign(c=X["c"].map("{:.1f} kg".format), d=pd.Timestamp("2020", tz="UTC") + days), y


def votes(seed):
    codes, y = random_votes(36, 5, 3, seed=seed)
    return pd.DataFrame(LABELS[codes], columns=list("vwxyz")), LABELS[y]


def probabilities(seed):
    return random_probabilities(36, 5, 3, seed=seed)


def knn(**parameters):
    return pools.RandomSubspaceKNN(n_estimators=4, max_features=2, random_state=0, **parameters)


def subspace_pool(kind):
    return kind(n_estimators=3, max_features=2, random_state=1)


def viewed_pools():
    learnt = [views.DiscriminantView, views.NeighborhoodView, views.RelevanceView]
    every = [views.ScaledView(rank_share=0.5), *(kind(random_state=0) for kind in learnt)]
    return pools.PoolUnion([pools.TransformedPool(view, knn()) for view in every])


def genetic():
    return selection.GeneticSelector(population_size=8, n_generations=3, random_state=0)


def bagged_trees():
    bagging = BaggingClassifier(n_estimators=3, max_features=0.5, random_state=0)
    return pools.EstimatorPool.from_fitted(bagging.fit(*features(2)), check_unseen=False)


def dynamic(method):
    return DynamicEnsembleClassifier(knn(), method=method, random_state=0)


def shrunk_forest():
    X, y = frame(0)
    forest = RandomForestClassifier(6, max_depth=3, random_state=0).fit(X, y)
    return shrink(forest, X, y, max_members=2, random_state=0)


OWN = {
    "knn": (lambda: knn(n_neighbors=3, weights="distance"), frame),
    "parzen": (lambda: subspace_pool(pools.RandomSubspaceParzen), features),
    "qdc": (lambda: subspace_pool(pools.RandomSubspaceQDC), features),
    "forests": (lambda: pools.ForestPool(2, n_trees=3, random_state=0), frame),
    "union": (lambda: knn() + subspace_pool(pools.RandomSubspaceQDC), features),
    "views": (viewed_pools, features),
    "genetic": (genetic, votes),
    "greedy": (lambda: selection.GreedySelector(objective="log_loss", n_rounds=5), probabilities),
    "exhaustive": (selection.ExhaustiveSelector, votes),
    "majority": (fusion.MajorityVote, votes),
    "naive_bayes": (fusion.NaiveBayes, votes),
    "pairwise": (lambda: fusion.PairwiseConfusion(rule="sum"), votes),
    "third_order": (lambda: fusion.PairwiseConfusion(order=3), votes),
    "bks": (fusion.BehaviorKnowledgeSpace, votes),
    "wernecke": (fusion.Wernecke, votes),
    "templates": (fusion.DecisionTemplates, probabilities),
    "product": (lambda: fusion.FixedRule(rule="product"), probabilities),
    "stacking": (fusion.Stacking, probabilities),
    "pair_fusion": (lambda: fusion.PairFusion(fusion.NaiveBayes()), votes),
    "calibrated": (fusion.CalibratedAverage, probabilities),
    "log_odds": (fusion.LogOddsAverage, probabilities),
    "ranks": (fusion.RankAverage, lambda seed: random_probabilities(36, 5, 2, seed=seed)),
    "log_odds_selector": (LogOddsSelector, probabilities),
    "columns": (ColumnEncoder, untidy_table),
    "boosting": (lambda: BoostingPool(max_rounds=5, cv=2, random_state=0), table),
    "shallow_boosting": (
        lambda: BoostingPool("shallow", max_rounds=5, cv=2, random_state=0),
        table,
    ),
    "kernel": (lambda: KernelPool(cv=2, random_state=0), table),
    "logistic": (lambda: LogisticPool(cv=2, random_state=0), table),
    "neighbors": (lambda: NeighborsPool(n_subspaces=2, cv=2, random_state=0), table),
    "network": (lambda: NetworkPool((4,), n_epochs=2, cv=2, random_state=0), table),
    "knora_e": (lambda: dynamic("knora_e"), frame),
    "meta_des": (lambda: dynamic("meta_des"), features),
    "des_clustering": (lambda: dynamic("des_clustering"), features),
    "defaults": (lambda: EnsembleClassifier(effort="fast", random_state=0), untidy_table),
    "paper": (
        lambda: EnsembleClassifier(
            pool=knn(), selector=genetic(), fusion=fusion.PairwiseConfusion()
        ),
        features,
    ),
    "predictions": (
        lambda: EnsembleClassifier(pool=readers.PredictionPool(), random_state=0),
        votes,
    ),
    "table": (lambda: readers.TableClassifier(knn(), scale=True), table),
}
FOREIGN = {
    "estimator_pool": (lambda: pools.EstimatorPool([GaussianNB()], cv=KFold(2)), frame),
    "fitted_pool": (bagged_trees, features),
    "foreign_stacking": (lambda: fusion.Stacking(GaussianNB()), probabilities),
    "ecoc": (lambda: ECOCClassifier(LogisticRegression(), "one_vs_one", decoder="loss"), frame),
    "trained_ecoc": (
        lambda: ECOCClassifier(
            DecisionTreeClassifier(), "designed", decoder="trained", random_state=0
        ),
        features,
    ),
}
MODELS = OWN | FOREIGN | {"shrunk": (shrunk_forest, frame)}


@cache
def fitted(name):
    make, data = MODELS[name]
    return make() if name == "shrunk" else make().fit(*data(0))


def new_input(name):
    return MODELS[name][1](1)[0]


def answer(model, X):
    """Probabilities, or for a selector the kept outputs."""
    return np.asarray(model.transform(X) if hasattr(model, "transform") else model.predict_proba(X))
