"""Dates and durations, from seconds."""

from pyeoc.export.graph import Graph, Tensor
from pyeoc.preprocessing import DateEncoding, NumberEncoding
from pyeoc.preprocessing.number_text import SECONDS_PER_DAY

_HOUR, _DAY = 3600.0, float(SECONDS_PER_DAY)
# The days from 1 March of the year 0 to 1970, and in the calendar's cycle of 400 years.
_DAYS_BEFORE_1970, _CYCLE = 719468.0, 146097.0


def encoded_times(graph: Graph, encoding: DateEncoding | NumberEncoding, seconds: Tensor) -> Tensor:
    """A duration in days, or a column for each of a date's parts. NaN gives NaN in all."""
    if isinstance(encoding, NumberEncoding):
        return graph.op("Div", seconds, _DAY)

    def quotient(x: Tensor, divisor: float) -> Tensor:
        return graph.op("Floor", graph.op("Div", x, float(divisor)))

    def linear(constant: float, *terms: tuple[float, Tensor]) -> Tensor:
        total = graph.constant(float(constant))
        for factor, x in terms:
            total = graph.op("Add", total, graph.op("Mul", x, float(factor)))
        return total

    def remainder(x: Tensor, divisor: float) -> Tensor:
        return linear(0, (1, x), (-divisor, quotient(x, divisor)))

    # Howard Hinnant's civil_from_days. Its years begin in March, so that leap days come last.
    days = quotient(seconds, _DAY)
    in_cycle = remainder(linear(_DAYS_BEFORE_1970, (1, days)), _CYCLE)
    leaps = [(sign, quotient(in_cycle, n)) for sign, n in [(-1, 1460), (1, 36524), (-1, 146096)]]
    year = quotient(linear(0, (1, in_cycle), *leaps), 365)
    in_year = linear(
        0, (1, in_cycle), (-365, year), (-1, quotient(year, 4)), (1, quotient(year, 100))
    )
    month = quotient(linear(2, (5, in_year)), 153)
    parts = {
        "elapsed": graph.op("Sub", graph.op("Div", seconds, _DAY), encoding.origin),
        "month": linear(1, (1, remainder(linear(2, (1, month)), 12))),
        "day": linear(1, (1, in_year), (-1, quotient(linear(2, (153, month)), 5))),
        # 1970 began on a Thursday.
        "weekday": remainder(linear(3, (1, days)), 7),
        "hour": graph.op("Div", remainder(seconds, _DAY), _HOUR),
    }
    return graph.concat([parts[name] for name in encoding.parts])
