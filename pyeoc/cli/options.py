"""Options and checks that several commands share."""

import argparse
from typing import Any

Arguments = argparse.Namespace


def count_or_share(text: str) -> int | float:
    try:
        return int(text) if text.strip().isdecimal() else float(text)
    except ValueError:
        raise argparse.ArgumentTypeError(f"{text!r} is neither a count nor a share") from None


def names(text: str) -> list[str]:
    return [name.strip() for name in text.split(",") if name.strip()]


def count(minimum: int) -> dict[str, Any]:
    """The keywords of an option that takes a whole number. It is checked before any work starts."""

    def parse(text: str) -> int:
        if not text.isdecimal() or int(text) < minimum:
            raise argparse.ArgumentTypeError(
                f"{text!r} is not a whole number of at least {minimum}"
            )
        return int(text)

    return {"type": parse, "metavar": "N"}


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)


def add_seed(parser: Any) -> None:
    parser.add_argument("--seed", type=_seed, default=0, help="fixes the result (default: 0)")


def add_output(parser: Any) -> None:
    parser.add_argument(
        "-o",
        "--output",
        type=lambda path: None if path == "-" else path,
        metavar="FILE",
        help="(default: standard output)",
    )


def add_columns(parser: Any, option: str, meaning: str) -> None:
    parser.add_argument(
        option, type=names, action="extend", default=[], metavar="COLUMNS", help=meaning
    )


def add_scoring(parser: Any) -> None:
    parser.add_argument(
        "--scoring",
        default="log_loss",
        metavar="NAME",
        help="what to optimise: log_loss (default), roc_auc, brier, accuracy, balanced_accuracy, "
        "f1 or average_precision",
    )


def add_dependence(parser: Any) -> None:
    parser.add_argument(
        "--dependence",
        choices=["auto", "copies", "order", "none"],
        default="auto",
        help="which rows are held out together (default: auto)",
    )


def add_progress(parser: Any) -> None:
    parser.add_argument(
        "--progress",
        action=argparse.BooleanOptionalAction,
        default="auto",
        help="show progress (default: in a terminal, if the work is long)",
    )
    parser.add_argument(
        "-q", "--quiet", action="store_false", dest="progress", help="the same as --no-progress"
    )


def add_run_options(parser: Any) -> None:
    parser.add_argument(
        "--jobs", type=int, metavar="N", help="worker processes; -1 is one for each core"
    )
    parser.add_argument("-q", "--quiet", action="store_true", help="show no progress")
    add_seed(parser)


def add_pool_options(parser: Any, default: str) -> None:
    group = parser.add_argument_group("the pool")
    group.add_argument(
        "--pool",
        metavar="KIND",
        help=f"knn, parzen, qdc or trees in subspaces; or bagging of trees (default: {default})",
    )
    group.add_argument("--members", **count(1), help="the pool's size (default: 100)")
    group.add_argument(
        "--max-features",
        type=count_or_share,
        metavar="N",
        help="each member's features, as a count or a share (default: half, at most 32 or a fifth)",
    )
    group.add_argument("--neighbors", **count(1), help="k of a knn member (default: 1)")
    group.add_argument(
        "--scale", action="store_true", help="scale each feature to the training rows' range"
    )


def asks_for_pool(arguments: Arguments) -> bool:
    given = (arguments.pool, arguments.members, arguments.max_features, arguments.neighbors)
    asked = any(value is not None for value in given)
    if arguments.votes and (asked or arguments.scale):
        raise ValueError("With --votes the file is the pool, so the pool's options do not apply.")
    if arguments.neighbors is not None and arguments.pool not in (None, "knn"):
        raise ValueError("--neighbors applies to --pool knn only.")
    return asked


def build_pool(arguments: Arguments, n_features: int) -> Any:
    from pyeoc.study.catalogue import make_pool

    sizes = {"n_members": arguments.members, "n_neighbors": arguments.neighbors}
    given = {name: value for name, value in sizes.items() if value is not None}
    pool = make_pool(
        arguments.pool or "knn", n_features, max_features=arguments.max_features, **given
    )
    return pool.set_params(random_state=arguments.seed)
