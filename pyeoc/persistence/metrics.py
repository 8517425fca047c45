"""The only functions that a file can name: the metrics of `sklearn.metrics`."""

from collections.abc import Callable
from functools import cache, partial
from inspect import isfunction, signature
from typing import Any

Metric = Callable[..., Any]

# A function that starts with the true labels compares them with predictions, and does nothing else.
_FIRST_PARAMETERS = {"y_true", "y1", "labels_true"}


@cache
def _allowed() -> dict[str, Metric]:
    import sklearn.metrics

    public = {name: getattr(sklearn.metrics, name) for name in sklearn.metrics.__all__}
    return {
        name: function
        for name, function in public.items()
        if isfunction(function)
        and next(iter(signature(function).parameters), "") in _FIRST_PARAMETERS
    }


def name_metric(value: Any) -> tuple[str, dict[str, Any]] | None:
    """The name of an allowed function and the keywords that a `partial` binds to it, or None."""
    is_bound = type(value) is partial and not value.args
    function, keywords = (value.func, value.keywords) if is_bound else (value, {})
    name = getattr(function, "__name__", "")
    return (name, keywords) if _allowed().get(name) is function else None


def find_metric(name: str, keywords: dict[str, Any]) -> Metric:
    if name not in _allowed():
        raise ValueError(f"it names {name!r}, which is not one of scikit-learn's metrics.")
    return partial(_allowed()[name], **keywords) if keywords else _allowed()[name]
