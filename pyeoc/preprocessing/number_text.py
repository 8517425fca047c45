"""Numbers as people write them: with separators, currency, a unit or a bound, or as a time."""

import re
from functools import lru_cache
from typing import NamedTuple

#: The unit of times of day and durations. pandas writes one of whole days as "3 days".
TIME = "day"
SECONDS_PER_DAY = 86_400
CURRENCY = (
    r"[A-Z]{0,2}\$|[€£¥₹₩₽₺₪₱₦฿₫]|(?:Rs|Rp|[Kk]r)\.?|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|NZD|SEK|"
    r"NOK|DKK|PLN|CZK|HUF|RUB|TRY|BRL|MXN|ZAR|AED|SAR|SGD|HKD|KRW|IDR|MYR|THB|PKR|NGN|KES"
)

_LONGEST = 64
# The forms that Chinese and Japanese keyboards give to digits and their marks.
_FULL_WIDTH = {ord(mark) + 0xFEE0: mark for mark in "0123456789+-.,"}
_BOOLEANS = {"true": 1, "false": 0}
_PLAIN = re.compile(r"[-+]?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?", re.ASCII)
_NOT_DIGIT = re.compile(r"\D")
_CLOCK = re.compile(
    r"(?:(?P<days>-?\d+) days?,? \+?)?(?P<hours>\d{1,3}):(?P<minutes>[0-5]\d)"
    r"(?::(?P<seconds>[0-5]\d(?:\.\d+)?))? ?(?P<half>[AP]M)?",
    re.IGNORECASE,
)


def _written_number(decimal: str, thousands: str) -> re.Pattern[str]:
    separator = rf"[{thousands}\s'\u2019]"
    grouped = rf"[1-9]\d{{0,2}}(?:{separator}\d{{2,3}})*{separator}\d{{3}}"
    return re.compile(
        rf"(?P<bound>[<>≤≥~]=?\s?)?(?P<bracket>\()?(?:\+|(?P<minus>[-−]))?"
        rf"(?:(?P<currency>{CURRENCY})\s?(?P<late_minus>-)?)?"
        rf"(?=[{decimal}]?\d)(?P<whole>{grouped}|\d*)(?:[{decimal}](?P<fraction>\d+))?"
        r"(?P<exponent>[eE][-+]?\d+)?(?:(?P<plus>\+)|(?P<last_minus>-)$)?"
        r"\s?(?P<unit>(?:[^\W\d_]|[%‰°$€£¥₹₩₽]|/(?!\d))(?:[^\d()]|(?<=/)100){0,24}[23]?)?"
        r"(?(bracket)\))"
    )


_WRITTEN = {".": _written_number(".", ","), ",": _written_number(",", ".")}


class Quantity(NamedTuple):
    value: float
    unit: str = ""
    #: Written as "<5", "90+" or "3-", which in a short scale is not negative.
    is_bound: bool = False


def plain_number(text: str) -> int | float | None:
    """What a CSV reader would make of the text, if that is a number or a boolean."""
    text = text.strip()
    if len(text) > _LONGEST:
        return None
    if _PLAIN.fullmatch(text):
        return int(text) if text.lstrip("+-").isdigit() else float(text)
    return _BOOLEANS.get(text.lower())


@lru_cache(maxsize=2048)
def parse_clock(text: str) -> float | None:
    """The seconds in "14:30", "2:30:05 PM" or "3 days 04:00:00"."""
    if not (found := _CLOCK.fullmatch(text)):
        return None
    hours = int(found["hours"])
    if found["half"]:
        hours = hours % 12 + 12 * (found["half"].upper() == "PM")
    hours += 24 * int(found["days"] or 0)
    return 3600 * hours + 60 * int(found["minutes"]) + float(found["seconds"] or 0)


def parse_quantity(text: str, decimal: str) -> Quantity | None:
    text = text.strip() if text.isascii() else text.strip().translate(_FULL_WIDTH)
    if len(text) > _LONGEST:
        return None
    # Where the decimal mark is a comma, "1.234" is over a thousand.
    if decimal == "." and _PLAIN.fullmatch(text):
        return Quantity(float(text))
    if found := _WRITTEN[decimal].fullmatch(text):
        bound, bracket, minus, currency, late_minus, *digits, plus, last_minus, unit = found.groups(
            ""
        )
        whole, fraction, exponent = digits
        value = float(f"0{_NOT_DIGIT.sub('', whole)}.{fraction}{exponent}")
        sign = -1 if bracket or minus or late_minus or last_minus else 1
        is_bound = bool(bound or plus or (last_minus and not fraction))
        return Quantity(sign * value, currency + _singular(unit), is_bound)
    if (seconds := parse_clock(text)) is not None:
        return Quantity(seconds / SECONDS_PER_DAY, TIME)
    return Quantity(_BOOLEANS[text.lower()]) if text.lower() in _BOOLEANS else None


@lru_cache
def _singular(unit: str) -> str:
    if re.fullmatch(CURRENCY, unit):
        return unit
    unit = unit.lower().rstrip(". ")
    return unit.removesuffix("s") if len(unit) > 2 and "/" not in unit else unit
