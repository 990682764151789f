"""Wordings of periods, and the conditions that they put on a date."""

from __future__ import annotations

import calendar
from dataclasses import dataclass
from datetime import timedelta

from sketchsql.query import tree as q
from sketchsql.synthesis.author import Author, require

_SPANS = {"relative": 34, "year": 26, "month": 18, "quarter": 9, "rolling": 14, "day": 4}
_SHAPES = {"within": 78, "since": 7, "after": 4, "before": 6, "until": 1, "between": 4}
_COMPARATORS = {
    "since": q.Comparator.GE,
    "after": q.Comparator.GT,
    "before": q.Comparator.LT,
    "until": q.Comparator.LE,
}


@dataclass(frozen=True)
class When:
    condition: q.Condition
    text: str
    """With its preposition, if it takes one: "in March", "last week"."""
    bare: str | None = None
    """With none, for terse questions: "Q2 2024"."""


def read_period(author: Author, text: str) -> q.Period:
    """The period that the linker reads in the text, so that a label is always among its candidates."""
    if text not in author.periods:
        linking = author.context.linker.link(text, author.today)
        found = [c for c in linking.candidates if isinstance(c.value, q.Period) and c.end > c.start]
        widest = max(found, key=lambda c: c.end - c.start, default=None)
        unread = linking.tokens[: widest.start] + linking.tokens[widest.end :] if widest else ()
        whole = all(token.text.lower() in ("the", "in", "more", "than", "over") for token in unread)
        author.periods[text] = (
            widest.value if widest and whole and isinstance(widest.value, q.Period) else None
        )
    return require(author.periods[text])


def _calendar_slots(author: Author, days_back: int) -> dict[str, str]:
    day = author.today - timedelta(days=days_back)
    quarter = (day.month + 2) // 3
    return {
        "year": str(day.year),
        "month": calendar.month_name[day.month],
        "mon": calendar.month_abbr[day.month],
        "day": str(day.day),
        "iso": day.isoformat(),
        "quarter": str(quarter),
        "nth": ("first", "second", "third", "fourth")[quarter - 1],
    }


def _name_span(author: Author, span: str) -> str:
    return author.say(f"period.{span}", **_calendar_slots(author, author.random.randrange(20, 1300)))


def _within(author: Author, column: q.Column, span: str, name: str) -> When:
    condition = q.Within(column, read_period(author, name))
    text = author.say(f"period.within.{span}", period=name)
    return When(condition, text, name.removeprefix("the "))


def _two_names(author: Author, span: str) -> list[str]:
    """Two named periods of one length, the earlier first."""
    length = {"year": 366, "quarter": 92, "month": 31, "day": 9}[span]
    later = author.random.randrange(20, 700)
    earlier = later + length * author.pick([1, 1, 1, 2, 3])
    state = author.random.getstate()
    names = []
    for days_back in (earlier, later):
        author.random.setstate(state)  # the same wording for both
        names.append(author.say(f"period.{span}", **_calendar_slots(author, days_back)))
    require(read_period(author, names[0]).first < read_period(author, names[1]).first)
    return names


def two_periods(author: Author, column: q.Column) -> list[When]:
    """Two periods to set against each other, in either order."""
    span = author.weighted({"relative": 4, "year": 4, "month": 2, "quarter": 1})
    if span == "relative":
        unit = author.pick(["year", "year", "month", "month", "quarter", "week"])
        names = [f"this {unit}", f"last {unit}"]
    else:
        names = _two_names(author, span)
    return [_within(author, column, span, name) for name in (names if author.chance(0.65) else names[::-1])]


def some_period(author: Author, column: q.Column, long: bool = False, future: bool = False) -> When:
    """A condition on the date. A `long` one spans months, as a time series needs."""
    shape = author.weighted(_SHAPES)
    if shape == "within":
        spans = {"year": 5, "long_relative": 3, "long_rolling": 2} if long else _SPANS
        span = (
            author.pick(["coming", "coming_days"])
            if future and author.chance(0.5)
            else author.weighted(spans)
        )
        return _within(author, column, span.removeprefix("long_"), _name_span(author, span))
    span = author.weighted({"year": 4, "month": 4, "day": 2, "quarter": 0.5})
    if shape == "between":
        names = _two_names(author, span)
        low, high = (read_period(author, name) for name in names)
        text = author.say("period.between", low=names[0], high=names[1])
        return When(q.Within(column, q.Period(low.first, high.last)), text)
    if shape == "before" and author.chance(0.25):
        ago = _name_span(author, "ago")
        return When(q.Comparison(column, q.Comparator.LT, read_period(author, ago)), ago)
    name = _name_span(author, "anchor" if author.chance(0.12) else span)
    period = read_period(author, name)
    require(future or shape != "after" or period.last < author.today)
    condition = q.Comparison(column, _COMPARATORS[shape], period)
    return When(condition, author.say(f"period.{shape}", period=name))


def some_date_part(author: Author, column: q.Column, has_time: bool) -> When:
    """A condition on the weekday or the hour."""
    weekday, hour = q.DatePart(q.Part.WEEKDAY, column), q.DatePart(q.Part.HOUR, column)
    if has_time and author.chance(0.4):
        number = author.random.randrange(6, 23)
        word, comparator = author.pick([("after", q.Comparator.GE), ("before", q.Comparator.LT)])
        clock = author.say(
            "period.clock",
            hour=str(number),
            twelve=f"{(number - 1) % 12 + 1}",
            half="pm" if number > 11 else "am",
        )
        return When(q.Comparison(hour, comparator, q.Number(number)), f"{word} {clock}")
    if author.chance(0.3):
        return When(q.Comparison(weekday, q.Comparator.GE, q.Number(6)), author.say("period.weekend"))
    number = author.random.randrange(7)
    text = author.say("period.weekday", day=calendar.day_name[number])
    return When(q.Comparison(weekday, q.Comparator.EQ, q.Number(number + 1)), text)
