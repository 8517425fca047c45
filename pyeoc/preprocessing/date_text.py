"""Dates written as text. The order of day and month is given, never guessed from one value."""

import re
from datetime import UTC, datetime, timedelta, tzinfo
from functools import lru_cache
from zoneinfo import ZoneInfo

from pyeoc.preprocessing.number_text import parse_clock

_MONTH_NAMES = (
    "january february march april may june july august september october november december"
)
_MONTHS = {
    spelling: number
    for number, name in enumerate(_MONTH_NAMES.split(), 1)
    for spelling in (name, name[:3], name[:4])
}
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:.*)?")
_YEAR_AND_MONTH = re.compile(r"((?:19|20)\d\d)[-/](\d\d)|([A-Za-z]{3,9})[- ](\d{4})")
_DATE = re.compile(
    r"(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?"
    r"(?P<first>\d{4}|\d\d?|[A-Za-z]{3,9})(?:st|nd|rd|th)?(?P<mark>[-/. ])"
    r"(?P<second>\d\d?|[A-Za-z]{3,9})(?:st|nd|rd|th)?,?(?P=mark)(?P<third>\d{4}|\d\d?)"
    r"(?:(?:T|,? )(?P<clock>\d\d?:[\d:.]{2,15}(?: ?[AaPp][Mm])?)"
    r" ?(?P<zone>Z|UTC|GMT|[-+]\d\d:?\d\d)?)?",
    re.ASCII,
)
_FIRST_SHORT_YEAR = 1969


def parse_date(text: str, day_first: bool | None) -> datetime | None:
    """None if the text is no date, or if it needs `day_first` and that is None."""
    text = text.strip()
    try:
        if _ISO.fullmatch(text) and text[-1] not in "MmCT":
            return datetime.fromisoformat(text)
        if found := _DATE.fullmatch(text):
            return _assemble(found, day_first)
        if found := _YEAR_AND_MONTH.fullmatch(text):
            return datetime(int(found[1] or found[4]), _month(found[2] or found[3]), 1)
    except (ValueError, OverflowError):
        # Shaped like a date, as the 31st of February is.
        return None
    return None


def _month(text: str) -> int:
    return _MONTHS.get(text.lower()) or int(text)


def _assemble(found: re.Match[str], day_first: bool | None) -> datetime | None:
    midnight = _midnight(*found.group("first", "mark", "second", "third", "zone"), day_first)
    seconds = parse_clock(found["clock"] or "0:00")
    return None if midnight is None or seconds is None else midnight + timedelta(0, seconds)


@lru_cache(maxsize=8192)
def _midnight(
    first: str, mark: str, second: str, third: str, zone: str | None, day_first: bool | None
) -> datetime | None:
    if first.isdigit() and len(first) == 4:
        year, month, day = first, second, third
    elif first.isalpha() or second.isalpha():
        month, day, year = (first, second, third) if first.isalpha() else (second, first, third)
    elif day_first is None or (mark != "/" and len(first + second + third) < 6):
        # "1.2.10" is more likely a version.
        return None
    else:
        day, month, year = (first, second, third) if day_first else (second, first, third)
    if len(year) == 1:
        return None
    short_year = _FIRST_SHORT_YEAR + (int(year) - _FIRST_SHORT_YEAR) % 100
    full_year = int(year) if len(year) == 4 else short_year
    return datetime(full_year, _month(month), int(day), tzinfo=zone_named(zone) if zone else None)


def zone_named(name: str) -> tzinfo | None:
    """The zone of a name such as "Europe/Oslo", or of an offset such as "+0200"."""
    if name in ("Z", "UTC", "GMT"):
        return UTC
    return datetime.strptime(name, "%z").tzinfo if name[0] in "+-" else ZoneInfo(name)
