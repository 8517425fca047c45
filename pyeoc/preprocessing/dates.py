"""Columns of dates, as the time elapsed and calendar parts."""

import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import datetime, timedelta, tzinfo
from itertools import takewhile
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pyeoc._saved import require, saved_as
from pyeoc.preprocessing.cells import (
    Cell,
    are_few_strays,
    is_placeholder,
    quoted,
    spread_sample,
    without_gaps,
)
from pyeoc.preprocessing.date_text import parse_date, zone_named
from pyeoc.preprocessing.tables import Column, Reading

_DAY, _HOUR = np.timedelta64(1, "D"), np.timedelta64(1, "h")
_EPOCH = np.datetime64(0, "us")
_PLAIN_ISO = re.compile(r"[12]\d{3}-\d\d-\d\d[T ]\d\d:\d\d(:\d\d(\.\d{1,6})?)?|NaT", re.ASCII)
_MANY_VALUES = 1000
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
        return self._parts_of(self._clock_times(_parsed_at_once(column.values)))[column.codes]

    def _parts_of(self, times: NDArray[Any]) -> NDArray[np.float64]:
        parts = np.array([_PARTS[name](times) for name in self.parts], np.float64).T
        parts[:, 0] -= self.origin
        parts[np.isnat(times)] = np.nan
        return parts

    def _clock_times(self, values: list[Cell] | pd.Index) -> NDArray[Any]:
        zone = zone_named(self.zone) if self.zone else None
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
            zone_named(self.zone)


def learn_dates(column: Column) -> Reading[DateEncoding]:
    values = _parsed_at_once(column.values)
    if isinstance(values, pd.DatetimeIndex):
        zone = _name_of_zone(values.tz) if values.tz else None
        return _fit_parts(DateEncoding(tuple(_PARTS), zone=zone), values)
    sample = without_gaps(spread_sample(values)) if isinstance(values, list) else []
    if 2 * sum(bool(_as_moment(c, True) or _as_moment(c, False)) for c in sample) <= len(sample):
        return Reading()
    day_first = _find_order(values)
    moments: list[Cell] = [_as_moment(cell, day_first) for cell in values]
    unread = [cell for cell, moment in zip(values, moments, strict=True) if not moment]
    strays = without_gaps(unread)
    if not are_few_strays(len(strays), len(values) - len(unread)):
        return Reading(None, f"is read as a category: it has many dates, but also {quoted(strays)}")
    zones = {_name_of_zone(zone) for zone in {getattr(m, "tzinfo", None) for m in moments} if zone}
    zone = "UTC" if len(zones) > 1 else next(iter(zones), None)
    repairs = [] if day_first is None else ["day first" if day_first else "month first"]
    if gaps := strays + list(filter(is_placeholder, unread)):
        repairs.append(f"with {quoted(gaps)} as missing")
    remark = f"is read as dates, {', '.join(repairs)}" if repairs else ""
    encoding = DateEncoding(tuple(_PARTS), 0.0, zone, day_first, bool(strays))
    return _fit_parts(encoding, moments, remark)


def _fit_parts(
    encoding: DateEncoding, moments: list[Cell] | pd.Index, remark: str = ""
) -> Reading[DateEncoding]:
    parts = encoding._parts_of(encoding._clock_times(moments))
    known = parts[~np.isnan(parts[:, 0])]
    varies = (known != known[:1]).any(axis=0)
    kept = [name for name, used in zip(_PARTS, varies, strict=True) if used or name == "elapsed"]
    origin = float(np.floor(known[:, 0].min())) if len(known) else 0.0
    return Reading(replace(encoding, parts=tuple(kept), origin=origin), remark, parts[:, 0])


def _parsed_at_once(values: list[Cell] | pd.Index) -> list[Cell] | pd.Index:
    """Many times in plain ISO form, parsed by NumPy. Any other values come back as they are."""
    if isinstance(values, list) and len(values) > _MANY_VALUES:
        texts = ("NaT" if cell is None else str(cell) for cell in values)
        if len(plain := list(takewhile(_PLAIN_ISO.fullmatch, texts))) == len(values):
            # One that is only shaped like a date, as the 31st of February is, needs the slow way.
            with suppress(ValueError):
                return pd.DatetimeIndex(np.array(plain, "M8[us]"))
    return values


def _as_moment(cell: Cell, day_first: bool | None) -> datetime | None:
    if isinstance(cell, str):
        return parse_date(cell, day_first)
    if isinstance(cell, pd.Timestamp):
        return cell.to_pydatetime(warn=False)
    return cell if isinstance(cell, datetime) else None


def _find_order(cells: list[Cell]) -> bool | None:
    """Whether the day comes first, which the whole column must show. None if no date needs it."""
    one_for_each_hour = {cell.partition(":")[0]: cell for cell in cells if isinstance(cell, str)}
    texts = [text for text in one_for_each_hour.values() if not parse_date(text, None)]
    by_day, by_month = (
        {text for text in texts if parse_date(text, order)} for order in (True, False)
    )
    only_by_day, only_by_month = by_day - by_month, by_month - by_day
    remedy = "Convert it with pandas.to_datetime and a format, or write dates as 2020-12-31."
    if only_by_day and only_by_month:
        raise ValueError(
            f"has dates with the day first, such as {min(only_by_day)!r}, and with the month "
            f"first, such as {min(only_by_month)!r}. {remedy}"
        )
    if by_day and by_day == by_month:
        raise ValueError(
            f"has dates such as {min(by_day)!r}, and none shows whether the day or the month comes "
            f"first. {remedy}"
        )
    return bool(only_by_day) if by_day or by_month else None


def _name_of_zone(zone: tzinfo) -> str:
    # The names in zoneinfo and in pytz.
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return name
    return datetime(2000, 1, 1, tzinfo=zone).strftime("%z") if zone.utcoffset(None) else "UTC"
