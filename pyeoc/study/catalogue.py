"""The rules and pools that a study knows by name."""

from collections.abc import Callable, Iterable, Mapping
from itertools import chain, count
from typing import Any, TypeAlias, TypeVar

from sklearn.base import clone

from pyeoc import fusion, pools
from pyeoc._checks import check_choice
from pyeoc.fusion import Rule
from pyeoc.pools.base import Pool
from pyeoc.selection import PAPER_OBJECTIVES, ObjectiveLike, as_objective, objective_name

Item = TypeVar("Item")
Listed: TypeAlias = Iterable[str | Item] | Mapping[str, str | Item] | str | Item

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
    "MIN": (fusion.FixedRule(rule="minimum"), "minimum probability"),
    "MAX": (fusion.FixedRule(rule="maximum"), "maximum probability"),
    "MED": (fusion.FixedRule(rule="median"), "median probability"),
    "STACK": (fusion.Stacking(), "stacking with logistic regression"),
}
PAPER_RULES = ("MAJ", "NB", "PCM-MAJ", "PCM-SUM")
POOLS = ("knn", "parzen", "qdc", "trees", "bagging")
WHOLE_POOL = "whole_pool"

_PAPER_SUBSPACE = 32


def named_rules(rules: Listed[Rule] | None) -> dict[str, Rule]:
    """Unfitted copies of the rules. An object in a list is named after its class."""
    named = _named(rules, PAPER_RULES, _rule_name)
    if not named:
        raise ValueError("A study needs at least one rule.")
    return {name: clone(_as_rule(rule)) for name, rule in named.items()}


def named_objectives(objectives: Listed[ObjectiveLike] | None) -> dict[str, ObjectiveLike]:
    """The objectives, checked. An object in a list is named after its function or class."""
    named = _named(objectives, PAPER_OBJECTIVES, objective_name)
    if WHOLE_POOL in named:
        raise ValueError(f"{WHOLE_POOL!r} cannot name an objective.")
    for objective in named.values():
        as_objective(objective)
    return named


def _named(items: Any, default: Iterable[str], name_of: Callable[[Any], str]) -> dict[str, Any]:
    if isinstance(items, Mapping):
        return {str(name): item for name, item in items.items()}
    if items is None:
        items = default
    elif isinstance(items, str) or not isinstance(items, Iterable):
        items = [items]
    listed = list(items)
    taken = {name_of(item) for item in listed if isinstance(item, str)}
    named = {}
    for item in listed:
        name = name_of(item)
        if not isinstance(item, str):
            numbered = (f"{name}_{number}" for number in count(2))
            name = next(free for free in chain([name], numbered) if free not in taken)
            taken.add(name)
        named[name] = item
    return named


def _rule_name(rule: Rule | str) -> str:
    return rule.upper() if isinstance(rule, str) else type(rule).__name__


def _as_rule(rule: Rule | str) -> Rule:
    if isinstance(rule, Rule) and not isinstance(rule, type):
        return rule
    return RULES[check_choice("rule", rule.upper() if isinstance(rule, str) else rule, RULES)][0]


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
    # Importing the trees brings in most of scikit-learn, which the other pools do not need.
    from sklearn.tree import DecisionTreeClassifier

    return pools.EstimatorPool(
        DecisionTreeClassifier(),
        n_estimators=n_members,
        max_features=max_features,
        bootstrap=name == "bagging",
    )
