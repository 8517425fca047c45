"""The rules and pools that a study knows by name."""

from collections.abc import Iterable, Mapping
from typing import Any

from sklearn.base import clone

from pyeoc import fusion, pools
from pyeoc._checks import check_choice
from pyeoc.pools.base import Pool
from pyeoc.selection import OBJECTIVES, PAPER_OBJECTIVES

RULES: dict[str, tuple[fusion.FusionRule, str]] = {
    "MAJ": (fusion.MajorityVote(), "majority vote"),
    "NB": (fusion.NaiveBayes(), "Naive Bayes"),
    "PCM-MAJ": (fusion.PairwiseConfusion(), "pairwise confusion with the majority rule"),
    "PCM-SUM": (fusion.PairwiseConfusion(rule="sum"), "pairwise confusion with the sum rule"),
    "PCM3-MAJ": (fusion.PairwiseConfusion(order=3), "third-order PCM-MAJ"),
    "PCM3-SUM": (fusion.PairwiseConfusion(rule="sum", order=3), "third-order PCM-SUM"),
    "PCM-NB": (fusion.PairFusion(fusion.NaiveBayes()), "Naive Bayes on the pairs' outputs"),
    "PCM-DT": (fusion.PairFusion(fusion.DecisionTemplates()), "templates of the pairs' outputs"),
    "BKS": (fusion.BehaviorKnowledgeSpace(), "behaviour-knowledge space"),
    "WER": (fusion.Wernecke(), "Wernecke's method"),
    "DT": (fusion.DecisionTemplates(), "decision templates"),
    "SUM": (fusion.FixedRule(rule="sum"), "mean probability"),
    "PRO": (fusion.FixedRule(rule="product"), "product of probabilities"),
    "MIN": (fusion.FixedRule(rule="minimum"), "least probability"),
    "MAX": (fusion.FixedRule(rule="maximum"), "greatest probability"),
    "MED": (fusion.FixedRule(rule="median"), "median probability"),
    "STACK": (fusion.Stacking(), "stacking with logistic regression"),
}
PAPER_RULES = ("MAJ", "NB", "PCM-MAJ", "PCM-SUM")
POOLS = ("knn", "parzen", "qdc", "trees", "bagging")
WHOLE_POOL = "whole_pool"

_PAPER_SUBSPACE = 32


def named_rules(rules: Iterable[str] | Mapping[str, Any] | None) -> dict[str, Any]:
    if isinstance(rules, Mapping):
        named = {str(name): clone(rule) for name, rule in rules.items()}
    else:
        names = [
            name.upper() if isinstance(name, str) else name for name in _listed(rules, PAPER_RULES)
        ]
        named = {check_choice("rule", name, RULES): clone(RULES[name][0]) for name in names}
    if not named:
        raise ValueError("A study needs at least one rule.")
    return named


def named_objectives(objectives: Iterable[str] | Mapping[str, Any] | None) -> dict[str, Any]:
    if not isinstance(objectives, Mapping):
        names = _listed(objectives, PAPER_OBJECTIVES)
        return {check_choice("objective", name, OBJECTIVES): name for name in names}
    if WHOLE_POOL in objectives:
        raise ValueError(f"{WHOLE_POOL!r} cannot name an objective.")
    return {str(name): objective for name, objective in objectives.items()}


def _listed(names: Iterable[str] | None, default: Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(default if names is None else names)


def make_pool(
    name: str,
    n_features: int,
    n_members: int = 100,
    max_features: int | float | None = None,
    n_neighbors: int = 1,
) -> Pool:
    """Subspaces have half the features, but no more than the paper's 32 unless there are many."""
    if max_features is None:
        usual = max(min(_PAPER_SUBSPACE, (n_features + 1) // 2), n_features // 5)
        max_features = 1.0 if name == "bagging" else usual
    if check_choice("pool", name, POOLS) == "knn":
        return pools.RandomSubspaceKNN(n_members, max_features, n_neighbors)
    if name in ("parzen", "qdc"):
        kind = pools.RandomSubspaceParzen if name == "parzen" else pools.RandomSubspaceQDC
        return kind(n_members, max_features)
    from sklearn.tree import DecisionTreeClassifier

    return pools.EstimatorPool(
        DecisionTreeClassifier(),
        n_estimators=n_members,
        max_features=max_features,
        bootstrap=name == "bagging",
    )
