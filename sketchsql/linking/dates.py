"""Calendar arithmetic for periods. Days that do not exist raise ValueError or OverflowError."""

from __future__ import annotations

from calendar import monthrange
from datetime import date, timedelta

from sketchsql.query.tree import Period

_MONTH_NAMES = "january february march april may june july august september october november december"
_WEEKDAY_NAMES = "monday tuesday wednesday thursday friday saturday sunday"
MONTHS = {form: n for n, name in enumerate(_MONTH_NAMES.split(), 1) for form in (name, name[:3])} | {
    "sept": 9
}
WEEKDAYS = {name: number for number, name in enumerate(_WEEKDAY_NAMES.split(), 1)}
MONTHS_IN = {"month": 1, "quarter": 3, "half": 6, "year": 12, "decade": 120}
DAYS_IN = {"day": 1, "week": 7, "fortnight": 14}


def single_day(day: date) -> Period:
    return Period(day, day)


def shifted(day: date, count: int, unit: str) -> date:
    """`count` units after `day`, or the last day of a month that is too short."""
    if unit in DAYS_IN:
        return day + timedelta(days=count * DAYS_IN[unit])
    year, month = divmod(day.year * 12 + day.month - 1 + count * MONTHS_IN[unit], 12)
    return date(year, month + 1, min(day.day, monthrange(year, month + 1)[1]))


def starting(first: date, unit: str) -> Period:
    return Period(first, shifted(first, 1, unit) - timedelta(days=1))


def around(day: date, unit: str, week_start: int = 1) -> Period:
    """The calendar unit that holds `day`."""
    if unit in DAYS_IN:
        return starting(
            day - timedelta(days=0 if unit == "day" else (day.isoweekday() - week_start) % 7), unit
        )
    months = day.year * 12 + day.month - 1
    year, month = divmod(months - months % MONTHS_IN[unit], 12)
    return starting(date(year, month + 1, 1), unit)
