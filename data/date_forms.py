"""The ways in which people write dates as text."""

from __future__ import annotations

import os
import re
from collections.abc import Collection
from datetime import datetime

from sketchsql.data.errors import InputError

ORDER_VARIABLE = "SKETCHSQL_DATE_ORDER"
ISO = re.compile(
    r"\d{4}-(0[1-9]|1[0-2])-([0-2]\d|3[01])"
    r"(?P<time>[ T]\d\d:\d\d(:\d\d(\.\d+)?)?(?P<zone>Z| ?[+-]\d\d(:?\d\d)?)?)?"
)
_DAYS = (
    *("%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y", "%d.%m.%Y", "%Y/%m/%d", "%Y.%m.%d", "%Y-%m-%d"),
    *("%d/%m/%y", "%m/%d/%y", "%d.%m.%y", "%d-%b-%Y", "%d-%b-%y", "%d %b %Y", "%d %B %Y"),
    *("%b %d, %Y", "%B %d, %Y", "%b %d %Y", "%B %d %Y"),
)
_TIMES = (" %H:%M", " %H:%M:%S", " %I:%M %p", " %I:%M:%S %p")
_LOOKS_LIKE_A_DATE = re.compile(
    r"(\d{1,4}|[A-Za-z]{3,9})[-/. ](\d\d?|[A-Za-z]{3,9}),?[-/. ]\d{1,4}( \d\d?:.*)?"
)


def patterns_of(text: str) -> list[str]:
    """Every strptime pattern that reads this text. Two, when day and month could be either way round."""
    if not _LOOKS_LIKE_A_DATE.fullmatch(text):
        return []
    times = _TIMES if ":" in text else ("",)
    return [day + time for day in _DAYS for time in times if parse(text, day + time)]


def parse(text: str, pattern: str) -> datetime | None:
    try:
        return datetime.strptime(text, pattern)
    except ValueError:
        return None


def is_ambiguous(patterns: Collection[str]) -> bool:
    return any(swap_order(pattern) in patterns for pattern in patterns)


def settle_order(patterns: list[str], elsewhere: Collection[str] = ()) -> list[str]:
    """Choose between day first and month first, by the patterns of other columns or the user's setting.

    Empty when neither tells.
    """
    if not is_ambiguous(patterns):
        return patterns
    seen = {pattern[:2] for pattern in elsewhere if pattern[:2] in ("%d", "%m") and "%m" in pattern}
    first = seen.pop() if len(seen) == 1 else f"%{chosen_order()[:1]}"
    return [pattern for pattern in patterns if pattern[:2] == first]


def chosen_order() -> str:
    setting = os.environ.get(ORDER_VARIABLE, "").lower()
    if setting not in ("", "dmy", "mdy"):
        raise InputError(f"{ORDER_VARIABLE} must be dmy or mdy, not {setting!r}.")
    return setting


def swap_order(pattern: str) -> str | None:
    """The pattern with day and month exchanged, if people write that too."""
    swapped = re.sub(r"^(%[dm])([-/])(%[dm])", r"\3\2\1", pattern)
    return swapped if swapped != pattern else None


def ambiguity(example: str) -> str:
    return (
        f'"{example}" could be day first or month first. Set {ORDER_VARIABLE} to dmy or mdy, '
        "or write dates as 2025-03-31."
    )
