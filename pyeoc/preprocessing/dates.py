"""Columns of dates, as the time elapsed and calendar parts."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._saved import require, saved_as
from pyeoc.preprocessing.cells import Cell, are_few_strays, is_placeholder, quoted, spread_sample
from pyeoc.preprocessing.date_text import parse_date
from pyeoc.preprocessing.tables import Column

_DAY, _HOUR = np.timedelta64(1, "D"), np.timedelta64(1, "h")
_EPOCH = np.datetime64(0, "us")
_PARTS: dict[str, Callable[[NDArray[Any]], NDArray[Any]]] = {
    "elapsed": lambda times: (times - _EPOCH) / _DAY,
    "month": lambda times: times.astype("M8[M]").astype(np.int64) % 12 + 1,
    "day": lambda times: (times.astype("M8[D]") - times.astype("M8[M]")) / _DAY + 1,
    # The epoch was a Thursday.
    "weekday": lambda times: (times.astype("M8[D]").astype(np.int64) + 3) % 7,
    "hour": lambda times: (times - times.astype("M8[D]")) / _HOUR,
}


@dataclass(frozen=True)
class DateEncoding:
    """How `ColumnEncoder` turns a column of dates into numbers.

    Parameters
    ----------
    parts : tuple of str
        The outputs, in order: "elapsed" (days since `origin`), and those that varied in training
        of "month" (1 to 12), "day" (1 to 31), "weekday" (Monday is 0) and "hour" (with its
        fraction).
    origin : float, default=0.0
        The start of the first day in training, in days since 1970.
    zone : str or None, default=None
        The time zone whose clock is read, as a name or an offset such as "+0200". A value with no
        zone is taken to be in it. With None, each value's own clock is read.
    day_first : bool or None, default=None
        How text such as "03/04/2020" is read. With None, it is not a date.
    allows_strays : bool, default=False
        Whether a value that is no date is a gap, as it is if the training rows had some. If not,
        it is an error.

    Examples
    --------
    >>> from pyeoc.preprocessing import ColumnEncoder
    >>> encoding = ColumnEncoder().fit([["03/04/2020"], ["25/04/2020"]]).encodings_[0]
    >>> encoding.parts, encoding.day_first
    (('elapsed', 'day', 'weekday'), True)
    """

    parts: tuple[str, ...]
    origin: float = 0.0
    zone: str | None = None
    day_first: bool | None = None
    allows_strays: bool = False

    _saved: ClassVar[dict[str, str]] = saved_as()

    def encode(self, column: Column) -> NDArray[np.float64]:
        """The column as a matrix with one column for each of `parts`."""
        return self._parts_of(self._clock_times(column.values))[column.codes]

    def _parts_of(self, times: NDArray[Any]) -> NDArray[np.float64]:
        parts = np.array([_PARTS[name](times) for name in self.parts], np.float64).T
        parts[:, 0] -= self.origin
        parts[np.isnat(times)] = np.nan
        return parts

    def _clock_times(self, values: list[Cell] | pd.Index) -> NDArray[Any]:
        zone = _zone_named(self.zone) if self.zone else None
        if isinstance(values, pd.DatetimeIndex):
            local = values.tz_convert(zone) if zone and values.tz else values
            return local.tz_localize(None).to_numpy().astype("M8[us]")
        gap, epoch, step = np.iinfo(np.int64).min, datetime(1970, 1, 1), timedelta(microseconds=1)
        moments = (self._read(cell, zone) for cell in values)
        # NumPy's own conversion of datetime objects takes several times as long.
        return np.array([(m - epoch) // step if m else gap for m in moments]).view("M8[us]")

    def _read(self, cell: Cell, zone: tzinfo | None) -> datetime | None:
        if moment := _as_moment(cell, self.day_first):
            if moment.tzinfo is None:
                return moment
            return (moment.astimezone(zone) if zone else moment).replace(tzinfo=None)
        if cell is None or self.allows_strays or is_placeholder(cell):
            return None
        written = {True: " written day first", False: " written month first", None: ""}
        raise ValueError(
            f"held dates{written[self.day_first]} in training, and now holds {quoted([cell])}. "
            "Dates written as 2020-12-31 are always understood."
        )

    def _check_state(self) -> None:
        require(self.parts[:1] == ("elapsed",) and set(self.parts) <= set(_PARTS), "unknown parts")
        require(isinstance(self.origin, float), "the origin is not a number")
        if self.zone is not None:
            _zone_named(self.zone)


def learn_dates(column: Column) -> tuple[DateEncoding | None, str]:
    """The encoding if the column holds dates, and what there is to say about it."""
    if isinstance(column.values, pd.DatetimeIndex):
        zone = _name_of_zone(column.values.tz) if column.values.tz else None
        return _fit_parts(DateEncoding(tuple(_PARTS), zone=zone), column.values), ""
    if isinstance(column.values, pd.TimedeltaIndex):
        return None, ""
    cells = [cell for cell in column.values if cell is not None and not is_placeholder(cell)]
    sample = spread_sample(cells)
    if 2 * sum(bool(_as_moment(c, True) or _as_moment(c, False)) for c in sample) <= len(sample):
        return None, ""
    day_first, moments = _read_in_one_order(cells)
    strays = [cell for cell, moment in zip(cells, moments, strict=True) if not moment]
    if not are_few_strays(len(strays), len(cells) - len(strays)):
        return None, f"is read as a category: it has many dates, but also {quoted(strays)}"
    zones = {_name_of_zone(zone) for zone in {m.tzinfo for m in moments if m} if zone}
    zone = "UTC" if len(zones) > 1 else next(iter(zones), None)
    encoding = DateEncoding(tuple(_PARTS), 0.0, zone, day_first, bool(strays))
    repairs = [] if day_first is None else ["day first" if day_first else "month first"]
    if gaps := strays + list(filter(is_placeholder, column.values)):
        repairs.append(f"with {quoted(gaps)} as missing")
    note = f"is read as dates, {', '.join(repairs)}" if repairs else ""
    return _fit_parts(encoding, list(moments)), note


def _fit_parts(encoding: DateEncoding, values: list[Cell] | pd.Index) -> DateEncoding:
    times = encoding._clock_times(values)
    parts = encoding._parts_of(times[~np.isnat(times)])
    varies = (parts != parts[:1]).any(axis=0)
    kept = [name for name, used in zip(_PARTS, varies, strict=True) if used or name == "elapsed"]
    origin = float(np.floor(parts[:, 0].min())) if len(parts) else 0.0
    return replace(encoding, parts=tuple(kept), origin=origin)


def _as_moment(cell: Cell, day_first: bool | None) -> datetime | None:
    if isinstance(cell, str):
        return parse_date(cell, day_first)
    if isinstance(cell, pd.Timestamp):
        return cell.to_pydatetime(warn=False)
    return cell if isinstance(cell, datetime) else None


def _read_in_one_order(cells: list[Cell]) -> tuple[bool | None, list[datetime | None]]:
    """Whether the day comes first, which the whole column must show, and the dates."""
    without_order = [_as_moment(cell, None) for cell in cells]
    if None not in without_order:
        return None, without_order
    day_first, month_first = ([_as_moment(c, order) for c in cells] for order in (True, False))
    if day_first == without_order == month_first:
        return None, without_order
    readings = list(zip(cells, day_first, month_first, strict=True))
    only_day_first = [cell for cell, day, month in readings if day and not month]
    only_month_first = [cell for cell, day, month in readings if month and not day]
    remedy = "Convert it with pandas.to_datetime and a format, or write dates as 2020-12-31."
    if only_day_first and only_month_first:
        raise ValueError(
            f"has dates with the day first, such as {only_day_first[0]!r}, and with the month "
            f"first, such as {only_month_first[0]!r}. {remedy}"
        )
    if not only_day_first and not only_month_first:
        example = next(
            c for c, m in zip(cells, day_first, strict=True) if m and not _as_moment(c, None)
        )
        raise ValueError(
            f"has dates such as {example!r}, and none shows whether the day or the month comes "
            f"first. {remedy}"
        )
    return (True, day_first) if only_day_first else (False, month_first)


def _name_of_zone(zone: tzinfo) -> str:
    # The names in zoneinfo and in pytz.
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return name
    return datetime(2000, 1, 1, tzinfo=zone).strftime("%z") if zone.utcoffset(None) else "UTC"


def _zone_named(name: str) -> tzinfo | None:
    if name == "UTC" or name[0] in "+-":
        return datetime.strptime(name.replace("UTC", "Z"), "%z").tzinfo
    return ZoneInfo(name)
