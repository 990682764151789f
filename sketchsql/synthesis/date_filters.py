"""Conditions on a thing's dates, where the question says which date it means."""

from __future__ import annotations

import calendar

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.filters import Filter, verb_slots, worded
from sketchsql.synthesis.periods import read_period, some_period
from sketchsql.synthesis.things import Thing


def by_date(author: Author, thing: Thing) -> Filter:
    """A period on a date that the question names, by a verb or outright."""
    field = author.pick(thing.of_kind(Kind.DATE))
    if field.is_a("birth"):
        return _by_birth(author, thing, field)
    ahead = field.is_a("deadline") or field.words[0].startswith(("expir", "end", "renew"))
    when = some_period(author, field.ref, future=ahead)
    verbs = verb_slots(author, thing, field)
    if ahead and verbs.get("did"):
        stem = str(verbs["did"]).removesuffix("ed")
        verbs = {"doing": stem + "ing"} if stem != verbs["did"] else verbs
    return worded(author, "date", when.condition, when=when.text, column=author.name(field, thing), **verbs)


def _by_birth(author: Author, thing: Thing, field: Field) -> Filter:
    condition: q.Condition
    if author.chance(0.2):
        month = author.random.randint(1, 12)
        condition = q.Comparison(q.DatePart(q.Part.MONTH, field.ref), q.Comparator.EQ, q.Number(month))
        return worded(author, "birthday", condition, month=calendar.month_name[month])
    year = str(author.today.year - author.random.randrange(5, 70))
    period = read_period(author, year)
    conditions: dict[str, q.Condition] = {
        "in": q.Within(field.ref, period),
        "before": q.Comparison(field.ref, q.Comparator.LT, period),
        "after": q.Comparison(field.ref, q.Comparator.GT, period),
    }
    word, condition = author.pick(list(conditions.items()))
    return worded(
        author, "date", condition, when=f"{word} {year}", column=author.name(field, thing), done="born"
    )


def by_age(author: Author, thing: Thing) -> Filter:
    """Older than some length of time: a person by their birth, and an event by its date."""
    born = [f for f in thing.of_kind(Kind.DATE) if f.is_a("birth")]
    field = born[0] if born else require(thing.date if thing.is_event else None)
    length = author.say("period.lifetime" if born else "period.length")
    condition = q.Comparison(field.ref, q.Comparator.LT, read_period(author, f"more than {length} ago"))
    return worded(author, "older", condition, length=length)


def by_year(author: Author, thing: Thing) -> Filter:
    field = author.pick(thing.of_kind(Kind.YEAR))
    year = author.threshold(field)
    words = {
        "in": q.Comparator.EQ,
        "after": q.Comparator.GT,
        "before": q.Comparator.LT,
        "since": q.Comparator.GE,
    }
    word = author.pick(["in", *words])
    condition = q.Comparison(field.ref, words[word], q.Number(year))
    only = len(thing.of_kind(Kind.YEAR, Kind.DATE)) == 1
    unsaid = f"{'from' if word == 'in' and author.chance(0.5) else word} {year}" if only else None
    slots = verb_slots(author, thing, field)
    return worded(
        author,
        "date",
        condition,
        when=f"{word} {year}",
        column=author.name(field, thing),
        unsaid=unsaid,
        **slots,
    )


def by_deadline(author: Author, thing: Thing) -> Filter:
    """Overdue as of today, or done later than it was due."""
    dates = thing.of_kind(Kind.DATE)
    due = author.pick([f for f in dates if f.is_a("deadline")])
    done = next((f for f in dates if f.is_a("completion") and f is not due), None)
    if done and author.chance(0.5):
        late = author.chance(0.75)
        require("late" not in thing.vocabulary)
        condition = q.Comparison(done.ref, q.Comparator.GT if late else q.Comparator.LE, due.ref)
        names = {"column": author.name(done, thing), "other": author.name(due, thing)}
        return worded(
            author, "late" if late else "on_time", condition, **names, **verb_slots(author, thing, done)
        )
    require("overdue" not in thing.vocabulary)
    passed = q.Comparison(due.ref, q.Comparator.LT, q.Period(author.today, author.today))
    return worded(author, "overdue", require(all_of([passed, q.Missing(done.ref) if done else None])))


def days_between(author: Author, thing: Thing) -> tuple[q.Expression, dict[str, str | None]]:
    """The days from a thing's first date to a later one, and the words for both."""
    start = require(thing.own_date)
    dates = thing.of_kind(Kind.DATE)
    end = author.pick([f for f in dates[dates.index(start) + 1 :] if not f.is_a("birth")])
    verbs = {} if end.is_a("deadline") else verb_slots(author, thing, end)
    only_span = "" if len(dates) == 2 and not end.is_a("deadline") else None
    slots = {"start": author.name(start, thing), "end": author.name(end, thing), "lasting": only_span}
    return q.Arithmetic(q.Operation.SUBTRACT, end.ref, start.ref), slots | verbs


def by_duration(author: Author, thing: Thing) -> Filter:
    days, slots = days_between(author, thing)
    number = author.pick([2, 3, 5, 7, 10, 14, 30, 60, 90])
    comparator = author.weighted(
        {q.Comparator.GT: 5, q.Comparator.LT: 1, q.Comparator.GE: 1, q.Comparator.LE: 1}
    )
    amount = author.say(f"compare.{comparator.name.lower()}", n=f"{number} days")
    return worded(
        author, "duration", q.Comparison(days, comparator, q.Number(number)), amount=amount, **slots
    )
