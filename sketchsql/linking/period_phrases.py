"""The ways in which English names a period, each a pattern and what it means."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass
from datetime import date

from sketchsql.linking.dates import (
    DAYS_IN,
    MONTHS,
    MONTHS_IN,
    WEEKDAYS,
    around,
    shifted,
    single_day,
    starting,
)
from sketchsql.query.tree import Period


@dataclass(frozen=True)
class Now:
    today: date
    week_start: int = 1


@dataclass(frozen=True)
class Yearly:
    """A part of the year that was named without its year."""

    month: int
    unit: str
    day: int = 1

    def of(self, year: int) -> Period:
        return starting(date(year, self.month, self.day), self.unit)

    def latest(self, limit: date) -> Period:
        """The last that began by `limit`."""
        return self.of(limit.year - ((self.month, self.day) > (limit.month, limit.day)))

    def earliest(self, limit: date) -> Period:
        """The first that ends on or after `limit`."""
        period = self.of(limit.year)
        return period if period.last >= limit else self.of(limit.year + 1)


Reader = Callable[[re.Match[str], Now], Period | Yearly]
PHRASES: list[tuple[re.Pattern[str], Reader]] = []
"""Patterns over lower-case tokens joined by spaces, numbers in digits. The group `span` is the period."""

_OFFSETS = {"this": 0, "current": 0, "last": -1, "previous": -1, "prior": -1, "next": 1, "coming": 1}
_MONTH = rf"(?P<month>{'|'.join(MONTHS)})(?: \.(?= \d))?"
_DAY = r"(?P<day>\d\d?)(?:st|nd|rd|th)?"
_LAST_DAY = r"(?:the )?(?P<last>\d\d?)(?:st|nd|rd|th)?"
_UNTIL_DAY = rf"(?:to|through|until|-|–) {_LAST_DAY}"
_NO_MONTH = rf"(?!(?:of )?(?:{'|'.join(MONTHS)}) )"
_NO_MONTH_BEFORE = "".join(f"(?<! {month} )" for month in MONTHS)
_YEAR = r"(?:1[5-9]|20|21)\d\d"
_WHICH = "|".join(_OFFSETS)
_WHICH_YEAR = rf"(?:(?P<year>{_YEAR}|' \d\d)|(?:the )?(?P<relative>{_WHICH}) year)"
_OF_YEAR = rf"(?:(?: ,| of| in| -| /)?(?: the year)? {_WHICH_YEAR})?"
_UNIT = r"(?P<unit>day|week|fortnight|month|quarter|year|decade)"
_COUNT = r"(?P<count>\d{1,5}|an?|few)(?: of)?"


def _phrase(span: str, before: str = "", after: str = "") -> Callable[[Reader], Reader]:
    def register(reader: Reader) -> Reader:
        PHRASES.append((re.compile(rf" {before}(?P<span>{span})(?= {after})"), reader))
        return reader

    return register


def _full_year(digits: str, now: Now) -> int:
    """Two digits mean the latest such year that is at most ten years ahead."""
    year, limit = int(digits.lstrip("' ")), now.today.year + 10
    return year if year >= 100 else limit - (limit - year) % 100


def _dated(part: Yearly, match: re.Match[str], now: Now) -> Period | Yearly:
    said = match.groupdict()
    if said.get("year"):
        return part.of(_full_year(said["year"], now))
    if said.get("relative"):
        return part.of(now.today.year + _OFFSETS[said["relative"]])
    if not said.get("which"):
        return part
    offset, period = _OFFSETS[said["which"]], part.of(now.today.year)
    has_passed = period.last < now.today if offset < 0 else period.first > now.today
    return period if has_passed else part.of(now.today.year + offset)


def _with_year(period: Period | Yearly, now: Now) -> Period:
    return period.latest(now.today) if isinstance(period, Yearly) else period


def _count(match: re.Match[str]) -> int:
    count = match.groupdict().get("count") or "a"
    return int(count) if count.isdigit() else 3 if count == "few" else 1


@_phrase(r"(?P<a>\d{4}|\d\d?)(?P<mark>[-/.])(?P<b>\d\d?)[-/.](?P<c>\d{4}|\d\d?)")
def _numeric_date(match: re.Match[str], now: Now) -> Period:
    first, second = int(match["a"]), int(match["b"])
    if len(match["a"]) == 4:
        return single_day(date(first, second, int(match["c"])))
    day_first = first > 12 or (match["mark"] == "." and second <= 12)
    month, day = (second, first) if day_first else (first, second)
    return single_day(date(_full_year(match["c"], now), month, day))


@_phrase(rf"(?P<year>{_YEAR}) [-/] (?P<month>0[1-9]|1[0-2])")
@_phrase(rf"(?P<month>0?[1-9]|1[0-2]) / (?P<year>{_YEAR})")
def _numeric_month(match: re.Match[str], _: Now) -> Period:
    return starting(date(int(match["year"]), int(match["month"]), 1), "month")


@_phrase(rf"{_MONTH} (?:the )?{_DAY}{_OF_YEAR}")
@_phrase(rf"{_DAY} (?:of |- )?{_MONTH}{_OF_YEAR}", before="(?<!top )")
def _day_of_month(match: re.Match[str], now: Now) -> Period | Yearly:
    return _dated(Yearly(MONTHS[match["month"]], "day", int(match["day"])), match, now)


@_phrase(rf"{_MONTH} {_DAY} {_UNTIL_DAY}{_OF_YEAR}", after=_NO_MONTH)
@_phrase(rf"{_DAY} {_UNTIL_DAY} (?:of )?{_MONTH}{_OF_YEAR}", before=_NO_MONTH_BEFORE)
@_phrase(rf"{_MONTH} {_DAY} and {_LAST_DAY}{_OF_YEAR}", before="between ", after=_NO_MONTH)
@_phrase(rf"{_DAY} and {_LAST_DAY} (?:of )?{_MONTH}{_OF_YEAR}", before="between (?:the )?")
def _days_of_month(match: re.Match[str], now: Now) -> Period:
    first = _with_year(_day_of_month(match, now), now).first
    return Period(*sorted((first, first.replace(day=int(match["last"])))))


@_phrase(
    r"(?P<which_end>1th|1st|last|final) (?P<count>\d\d?) (?P<unit>day|week|month|quarter)s"
    rf"(?= of (?:\d|\w+ year)){_OF_YEAR}"
)
def _part_of_year(match: re.Match[str], now: Now) -> Period:
    year = _with_year(_dated(Yearly(1, "year"), match, now), now)
    if match["which_end"].startswith("1"):  # every ordinal in words arrives with "th"
        return Period(year.first, shifted(shifted(year.first, _count(match), match["unit"]), -1, "day"))
    return Period(shifted(shifted(year.last, 1, "day"), -_count(match), match["unit"]), year.last)


@_phrase(rf"(?:(?P<which>{_WHICH}) )?{_MONTH}{_OF_YEAR}")
def _month(match: re.Match[str], now: Now) -> Period | Yearly:
    return _dated(Yearly(MONTHS[match["month"]], "month"), match, now)


@_phrase(rf"(?P<unit>q|h|quarter )(?P<nth>[1-4]){_OF_YEAR}")
@_phrase(rf"(?P<year>{_YEAR})(?: -| 's)? ?(?P<unit>q|h)(?P<nth>[1-4])")
@_phrase(rf"(?P<nth>[1-4])(?:st|nd|rd|th) (?P<unit>quarter|half){_OF_YEAR}")
@_phrase(rf"(?P<nth>last|final) (?P<unit>quarter|half|month)(?= of (?:\d|\w+ year)){_OF_YEAR}")
def _quarter_or_half(match: re.Match[str], now: Now) -> Period | Yearly:
    unit = {"q": "quarter", "h": "half", "m": "month"}[match["unit"][0]]
    size = MONTHS_IN[unit]
    month = (int(match["nth"]) - 1) * size + 1 if match["nth"].isdigit() else 13 - size
    return _dated(Yearly(month, unit), match, now)


@_phrase(_YEAR)
def _year(match: re.Match[str], _: Now) -> Period:
    return starting(date(int(match["span"]), 1, 1), "year")


@_phrase(r"(?P<year>(?:1[5-9]|20)\d0)(?:s| 's)")
@_phrase(r"(?P<year>\d0)(?:s| 's)", before="the (?:' )?")
def _decade(match: re.Match[str], now: Now) -> Period:
    year = _full_year(match["year"], now)
    return starting(
        date(year - 100 if len(match["year"]) == 2 and year > now.today.year else year, 1, 1), "decade"
    )


@_phrase("today|tonight|yesterday|tomorrow|day before yesterday|day after tomorrow")
def _named_day(match: re.Match[str], now: Now) -> Period:
    words = match["span"].split()
    offset = {"yesterday": -1, "tomorrow": 1}.get(words[-1], 0)
    return single_day(shifted(now.today, offset * (2 if len(words) > 1 else 1), "day"))


@_phrase(rf"(?P<which>last|past|next|coming) {_UNIT}", before="(?:in|over|within|during|for) the ")
@_phrase(rf"(?P<which>past|trailing) {_UNIT}")
@_phrase(rf"(?P<which>last|past|previous|prior|trailing|recent|next|coming|upcoming) {_COUNT} {_UNIT}s?")
@_phrase(rf"(?P<count>\d{{1,3}}) {_UNIT}s?", before="(?:within|in|for) ", after="(?!ago|old|of |or |from )")
def _rolling(match: re.Match[str], now: Now) -> Period:
    which = match.groupdict().get("which")
    is_ahead = (
        which in ("next", "coming", "upcoming") if which else re.search(r" (will|due|expir)", match.string)
    )
    other = shifted(now.today, _count(match) * (1 if is_ahead else -1), match["unit"])
    if match["unit"] == "quarter" and not is_ahead and _count(match) > 1:  # people count only whole quarters
        return Period(
            around(other, "quarter").first, around(shifted(now.today, -1, "quarter"), "quarter").last
        )
    return Period(*sorted((other, now.today)))


@_phrase(r"(?:last|past) (?P<count>24|48|72) hours")
def _rolling_hours(match: re.Match[str], now: Now) -> Period:
    return Period(shifted(now.today, -_count(match) // 24, "day"), now.today)


@_phrase(rf"(?P<which>{_WHICH}) (?:calendar )?{_UNIT}")
@_phrase(rf"{_UNIT} (?P<which>before last)")
def _calendar_unit(match: re.Match[str], now: Now) -> Period:
    day = shifted(now.today, _OFFSETS.get(match["which"], -2), match["unit"])
    return around(day, match["unit"], now.week_start)


@_phrase(rf"{_UNIT} (?:- )?to (?:- )?date")
@_phrase(rf"(?:start|beginning) of (?:the|this) {_UNIT}")
@_phrase(rf"so far this {_UNIT}")
@_phrase(rf"this {_UNIT} (?:so far|to date)")
@_phrase("(?P<unit>[yqmw])td")
def _to_date(match: re.Match[str], now: Now) -> Period:
    unit = next(unit for unit in (*MONTHS_IN, *DAYS_IN) if unit.startswith(match["unit"]))
    first = around(now.today, unit, now.week_start).first
    return Period(first, first if match["span"].startswith(("start", "beginning")) else now.today)


@_phrase(
    rf"{_COUNT} {_UNIT}s? ago", before="(?:than|since|before|after|over|least|until|from|to|between|and) "
)
@_phrase(
    rf"{_COUNT} {_UNIT}s?", before="(?:older than|newer than|in over|for over|in more than|for more than) "
)
def _day_ago(match: re.Match[str], now: Now) -> Period:
    return single_day(shifted(now.today, -_count(match), match["unit"]))


@_phrase(rf"{_COUNT} {_UNIT}s? (?P<way>ago|from now|from today)")
def _unit_ago(match: re.Match[str], now: Now) -> Period:
    day = shifted(now.today, _count(match) * (-1 if match["way"] == "ago" else 1), match["unit"])
    return around(day, match["unit"], now.week_start)


@_phrase(rf"(?P<which>last|this|next) (?P<day>{'|'.join(WEEKDAYS)}|weekend)")
@_phrase(rf"(?P<day>{'|'.join(WEEKDAYS)})", before="(?:since|until) ")
def _weekday(match: re.Match[str], now: Now) -> Period:
    is_weekend = match["day"] == "weekend"
    ahead = (WEEKDAYS.get(match["day"], 7) - now.today.isoweekday()) % 7
    which = match.groupdict().get("which")
    if which == "next":
        last = shifted(now.today, ahead or 7, "day")
    elif which == "this" and is_weekend:
        last = shifted(now.today, ahead, "day")
    elif which == "this":
        week = around(now.today, "week", now.week_start)
        last = shifted(week.first, (WEEKDAYS[match["day"]] - now.week_start) % 7, "day")
    else:
        last = shifted(now.today, ahead - 7, "day")
    return Period(shifted(last, -is_weekend, "day"), last)
