"""Fusion rules as graphs: from the members' probabilities to the ensemble's."""

from collections.abc import Callable
from typing import Any

from pyeoc._log_odds import FLOOR
from pyeoc.export.graph import Graph, Tensor
from pyeoc.fusion import CalibratedAverage, FixedRule, LogOddsAverage, Rule

_WAY_OUT = 'Fit with fusion="auto", LogOddsAverage, CalibratedAverage or FixedRule("sum").'


def fused(graph: Graph, rule: Rule, members: list[Tensor]) -> Tensor:
    if type(rule) not in _RULES:
        raise ValueError(f"its rule {type(rule).__name__} has no graph. {_WAY_OUT}")
    return _RULES[type(rule)](graph, rule, members)


def _log_odds(graph: Graph, rule: LogOddsAverage, members: list[Tensor]) -> Tensor:
    floor = FLOOR / len(rule.classes_)
    logs = [graph.op("Log", graph.op("Add", member, floor)) for member in members]
    scores = graph.op("Mul", graph.mean(logs, rule.member_weight_), rule.slope_)
    return graph.op("Softmax", graph.op("Add", scores, rule.intercepts_))


def _calibrated(graph: Graph, rule: CalibratedAverage, members: list[Tensor]) -> Tensor:
    raised = graph.op("Add", graph.mean(members, rule.member_weight_), rule.floor_)
    return graph.normalized(graph.op("Pow", raised, rule.power_))


def _fixed(graph: Graph, rule: FixedRule, members: list[Tensor]) -> Tensor:
    if rule.rule_ != "sum":
        raise ValueError(f"its rule FixedRule({rule.rule_!r}) has no graph. {_WAY_OUT}")
    return graph.mean(members, rule.member_weight_)


_RULES: dict[type, Callable[[Graph, Any, list[Tensor]], Tensor]] = {
    LogOddsAverage: _log_odds,
    CalibratedAverage: _calibrated,
    FixedRule: _fixed,
}
