"""What a study was asked to do, and the Python that rebuilds one of its ensembles."""

import sys
import textwrap
from dataclasses import dataclass
from typing import Any

from sklearn.base import BaseEstimator, clone

from pyeoc.fusion import Rule
from pyeoc.outputs import Kind
from pyeoc.pools import PoolLike, as_pool
from pyeoc.selection import ObjectiveLike, as_objective
from pyeoc.study.recommendation import Choice
from pyeoc.study.split import Sizes

_LINE_WIDTH = 92


@dataclass(frozen=True)
class Design:
    """The arguments of `run_study`, resolved. `pool` is None for precomputed outputs.

    `weighted` says that the user gave weights, and `reweighted` that dependent rows changed them.
    """

    pool: PoolLike | None
    preprocessor: Any
    objectives: dict[str, ObjectiveLike]
    rules: dict[str, Rule]
    n_replications: int
    sizes: Sizes
    shuffle: bool
    grouped: bool
    weighted: bool
    dependence: str
    dependence_found: str
    reweighted: bool
    seed: int

    @property
    def kind(self) -> Kind:
        """The outputs that serve every objective and rule."""
        kinds = [
            *(as_objective(o).input_kind for o in self.objectives.values()),
            *(r.input_kind for r in self.rules.values()),
        ]
        return "probabilities" if "probabilities" in kinds else "votes"

    @property
    def trains_pool(self) -> bool:
        return self.pool is not None and not getattr(self.pool, "prefitted", False)


def rebuilding_code(design: Design, choice: Choice, classes: list[Any] | None, loading: str) -> str:
    """Statements that leave the choice's test accuracy in `accuracy`.

    `loading` defines X and y. `classes` is needed unless the rule can infer them.
    """
    rule = clone(design.rules[choice.rule])
    if classes is not None and "classes" in rule.get_params():
        rule.set_params(classes=classes)
    built = [rule, design.preprocessor, design.pool if design.trains_pool else None]
    imports = {line for estimator in built for line in _imports(estimator)}
    imports.add("from pyeoc.study import split_rows")
    if design.pool is None:
        imports.add("from pyeoc.outputs import encode_outputs")
    if design.reweighted:
        imports.add("from pyeoc.splitting import find_dependence")
    if design.pool is not None and as_pool(design.pool) is not design.pool:
        imports.add("from pyeoc.pools import as_pool")
    members = textwrap.fill(f"members = {choice.members}", _LINE_WIDTH, subsequent_indent="    ")
    weights = f", member_weight={choice.weights}" if len(set(choice.weights)) > 1 else ""
    is_range = choice.members == list(range(len(choice.members)))
    lines = [
        *sorted(imports),
        "",
        loading,
        f"rows = split_rows({_split_arguments(design)})",
        "y_train, _, y_val, y_test = rows.take(y)",
        *_weight_lines(design),
        f"members = range({len(choice.members)})" if is_range else members,
        *_output_lines(design, classes),
        f"rule = {_source(rule)}.fit(outputs_val, y_val{_weights(design, 'val')}{weights})",
        f"accuracy = rule.score(outputs_test, y_test{_weights(design, 'test')})",
    ]
    return "\n".join(lines)


def _split_arguments(design: Design) -> str:
    arguments = ["y", repr(tuple(design.sizes))]
    arguments += ["X=X"] * (design.dependence != "none")
    arguments += ["groups=groups"] * design.grouped
    arguments += [f"dependence={design.dependence!r}"] * (design.dependence not in ("auto", "none"))
    arguments.append(f"random_state={design.seed}" if design.shuffle else "shuffle=False")
    return ", ".join(arguments)


def _weight_lines(design: Design) -> list[str]:
    grouping = ", groups" if design.grouped else ""
    found = f"find_dependence(X, y{grouping}, check={design.dependence!r}).weights"
    factors = ["sample_weight"] * design.weighted + [found] * design.reweighted
    return [f"w_train, _, w_val, w_test = rows.take({' * '.join(factors)})"] * bool(factors)


def _weights(design: Design, part: str) -> str:
    return f", sample_weight=w_{part}" if design.weighted or design.reweighted else ""


def _output_lines(design: Design, classes: list[Any] | None) -> list[str]:
    if design.pool is None:
        listed = "" if classes is None else f", {classes}"
        return [
            f"kept = encode_outputs(X, y{listed})[0].take_members(members)",
            "outputs_val, outputs_test = map(kept.take_samples, (rows.validation, rows.test))",
        ]
    lines = ["X_train, _, X_val, X_test = rows.take(X)"]
    if design.preprocessor is not None:
        lines += [
            f"encoder = {_source(design.preprocessor)}.fit(X_train, y_train)",
            "X_train, X_val, X_test = map(encoder.transform, (X_train, X_val, X_test))",
        ]
    if design.trains_pool:
        lines.append(f"pool = {_source(design.pool)}")
    pool = "pool" if as_pool(design.pool) is design.pool else "as_pool(pool)"
    method = "predict_members_proba" if design.kind == "probabilities" else "predict_members"
    # A plain array of probabilities would not say which of the rule's classes the pool knows.
    outputs = f"kept.{method}(part)" if classes is None else f"kept.outputs(part, {design.kind!r})"
    return [
        *lines,
        f"kept = {pool}.fit(X_train, y_train{_weights(design, 'train')}).subset(members)",
        f"outputs_val, outputs_test = ({outputs} for part in (X_val, X_test))",
    ]


def _source(estimator: Any) -> str:
    if isinstance(estimator, BaseEstimator):
        return str(estimator.__repr__(N_CHAR_MAX=sys.maxsize))
    return repr(estimator)


def _imports(value: Any) -> set[str]:
    if isinstance(value, dict | list | tuple):
        items = value.values() if isinstance(value, dict) else value
        return {line for item in items for line in _imports(item)}
    if not isinstance(value, BaseEstimator):
        return set()
    own = f"from {_public_module(type(value))} import {type(value).__name__}"
    return {own, *_imports(value.get_params(deep=False))}


def _public_module(kind: type) -> str:
    """The shortest package path from which the class can be imported."""
    steps = kind.__module__.split(".")
    paths = (".".join(steps[:length]) for length in range(1, len(steps) + 1))
    return next(
        (path for path in paths if vars(sys.modules[path]).get(kind.__name__) is kind),
        kind.__module__,
    )
