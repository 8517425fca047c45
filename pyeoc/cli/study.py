"""`pyeoc study`."""

from argparse import Namespace
from pathlib import Path

from pyeoc.cli import inputs, output
from pyeoc.plots.canvas import require_matplotlib
from pyeoc.preprocessing import TableEncoder
from pyeoc.readers import Dataset
from pyeoc.report import write_report
from pyeoc.selection import GeneticSelector
from pyeoc.study import StudyResult, run_study
from pyeoc.study.catalogue import named_objectives, named_rules

_DIGITS_CODE = "from sklearn.datasets import load_digits\nX, y = load_digits(return_X_y=True)"
_UNEVEN_SPREAD = 20


def run(arguments: Namespace) -> None:
    _check(arguments)
    # Text and gaps go through a TableEncoder, which the study fits on its training rows.
    if arguments.file and not arguments.votes:
        arguments.one_hot, arguments.missing = True, arguments.missing or "impute"
    data = inputs.load_dataset(arguments) if arguments.file else _digits()
    encoder = TableEncoder(arguments.scale) if arguments.scale or data.needs_encoding else None
    if not data.votes:
        _advise_scaling(arguments, data)
    result = run_study(
        data.X,
        data.y,
        pool="precomputed" if data.votes else inputs.build_pool(arguments, data),
        objectives=arguments.objectives,
        rules=arguments.rules,
        n_replications=arguments.replications,
        selector=GeneticSelector(
            population_size=arguments.population,
            n_generations=arguments.generations,
            max_members=arguments.max_members,
        ),
        split=arguments.split,
        shuffle=not arguments.no_shuffle,
        groups=data.groups,
        sample_weight=data.weights,
        dependence=arguments.dependence,
        keep_copies_together=not arguments.part_copies,
        preprocessor=encoder,
        classes=inputs.listed_classes(arguments, data.y),
        n_jobs=arguments.jobs,
        progress=not arguments.quiet,
        random_state=arguments.seed,
    )
    try:
        _write_files(arguments, data, result)
    finally:
        print(result)


def _check(arguments: Namespace) -> None:
    named_objectives(arguments.objectives)
    named_rules(arguments.rules)
    inputs.asks_for_pool(arguments)
    output.check_outputs([arguments.csv, arguments.json, arguments.report], [arguments.file])
    file_options = inputs.dataset_keywords(arguments) | inputs.dialect_keywords(arguments)
    if file_options and not arguments.file:
        raise ValueError("These options need a FILE to read.")
    if arguments.report:
        require_matplotlib()


def _digits() -> Dataset:
    from sklearn.datasets import load_digits

    X, y = load_digits(return_X_y=True, as_frame=True)
    data = Dataset(X, y.to_numpy(), target="digit")
    output.tell(f"Using scikit-learn's digits: {data.describe()}")
    return data


def _advise_scaling(arguments: Namespace, data: Dataset) -> None:
    spreads = data.X.iloc[:10_000].std(numeric_only=True)
    by_distance = arguments.pool in (None, "knn", "parzen") and not arguments.scale
    if by_distance and spreads.max() > _UNEVEN_SPREAD * spreads[spreads > 0].median():
        output.tell(f"{spreads.idxmax()!r} varies far more than most features; try --scale.")


def _write_files(arguments: Namespace, data: Dataset, result: StudyResult) -> None:
    if arguments.csv:
        result.to_csv(arguments.csv)
    if arguments.json:
        result.to_json(arguments.json)
    if arguments.report:
        name = Path(arguments.file).name if arguments.file else "scikit-learn's digits"
        title, loading = f"Ensemble study of {name}", _loading_code(arguments, data)
        write_report(
            result, arguments.report, title=title, description=data.describe(), loading=loading
        )


def _loading_code(arguments: Namespace, data: Dataset) -> str:
    """Python that reads the data as this command does."""
    if not arguments.file:
        return _DIGITS_CODE
    keywords = [f"{name}={value!r}" for name, value in inputs.dataset_keywords(arguments).items()]
    dialect = [f"{name}={value!r}" for name, value in inputs.dialect_keywords(arguments).items()]
    if dialect:
        keywords.append(f"dialect=Dialect({', '.join(dialect)})")
    fields = {"X": "X", "y": "y", "groups": "groups", "sample_weight": "weights"}
    fields = {name: field for name, field in fields.items() if getattr(data, field) is not None}
    return (
        f"from pyeoc.readers import {'Dialect, ' if dialect else ''}read_dataset\n"
        f"data = read_dataset({', '.join([repr(arguments.file), *keywords])})\n"
        f"{', '.join(fields)} = data.{', data.'.join(fields.values())}"
    )
