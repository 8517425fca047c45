"""`pyeoc fit`."""

from argparse import Namespace
from pathlib import Path
from typing import Any

from pyeoc import EnsembleClassifier, save
from pyeoc._checks import check_choice
from pyeoc._scores import SCORES
from pyeoc.cli import inputs, output
from pyeoc.plots.canvas import require_matplotlib
from pyeoc.pools import PredictionPool
from pyeoc.preprocessing import ColumnEncoder, TableClassifier
from pyeoc.selection import GeneticSelector, GreedySelector, as_objective


def run(arguments: Namespace) -> None:
    output.check_outputs([arguments.output, arguments.report], [arguments.file])
    check_choice("scoring", arguments.scoring, SCORES)
    if arguments.report:
        require_matplotlib()
    selector, rule = _selector(arguments), _rule(arguments.rule)
    # Only the automatic pool reads text, gaps and dates by itself.
    raw = not (inputs.asks_for_pool(arguments) or arguments.votes)
    data = inputs.load_dataset(arguments, raw)
    classes, weights = inputs.listed_classes(arguments, data.y), arguments.class_weight
    if isinstance(weights, dict):
        labels = inputs.as_labels(weights, data.y, "--class-weight")
        weights = dict(zip(labels, weights.values(), strict=True))
    pool: Any = "auto"
    if not raw:
        pool = PredictionPool(classes) if data.votes else inputs.build_pool(arguments, data)
    model: Any = EnsembleClassifier(
        pool,
        selector,
        rule,
        classes=classes,
        scoring=arguments.scoring,
        effort=arguments.effort,
        time_limit=arguments.time_limit,
        class_weight=weights,
        compact=arguments.compact,
        dependence=arguments.dependence,
        encoder=ColumnEncoder(keep=list(data.kept)) if raw and data.kept else None,
        progress=arguments.progress,
        random_state=arguments.seed,
    )
    prepares = arguments.scale or arguments.missing in ("impute", "drop-unlabelled")
    if not (raw or data.votes) and (prepares or data.needs_encoding):
        model = TableClassifier(model, arguments.scale)
    model.fit(data.X, data.y, sample_weight=data.weights, groups=data.groups)
    if arguments.output:
        save(model, arguments.output)
    ensemble = getattr(model, "estimator_", model)
    print(ensemble.describe())
    output.tell(f"Saved {arguments.output}" if arguments.output else "To save it, pass -o MODEL.")
    if arguments.report:
        from pyeoc.report import write_model_report

        title = f"Predicting {data.target} in {Path(arguments.file).name}"
        write_model_report(ensemble, arguments.report, title=title, description=data.describe())
        output.tell(f"Wrote {arguments.report}")


def _rule(name: str | None) -> Any:
    if not name:
        return "auto"
    # The catalogue imports every rule and pool, which few fits need.
    from pyeoc.study.catalogue import named_rules

    return named_rules([name]).popitem()[1]


def _selector(arguments: Namespace) -> Any:
    objective, max_members = arguments.objective, arguments.max_members
    if objective == "none" and max_members is not None:
        raise ValueError("--objective none keeps every member, so --max-members does not apply.")
    if objective == "none":
        return None
    if objective is None:
        return "auto" if max_members is None else GreedySelector("brier", max_members=max_members)
    if as_objective(objective).input_kind == "probabilities":
        return GreedySelector(objective, max_members=max_members)
    return GeneticSelector(objective, max_members=max_members)
