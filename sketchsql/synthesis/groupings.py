"""What a measure is broken down by."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import categories
from sketchsql.synthesis.lexicon import plural
from sketchsql.synthesis.scopes import columns_of, sort_of
from sketchsql.synthesis.things import Thing

_UNITS = {q.Unit.MONTH: 10, q.Unit.YEAR: 5, q.Unit.WEEK: 3, q.Unit.DAY: 3, q.Unit.QUARTER: 3}


@dataclass(frozen=True)
class Grouping:
    items: tuple[q.Expression, ...]
    keys: tuple[q.Expression, ...]
    slots: dict[str, str | None]
    """`group` and `groups`, and what else is known: `adverb` ("monthly"), or the sort of thing it is."""
    thing: Thing | None = None

    @property
    def columns(self) -> set[q.Column]:
        return set().union(*map(columns_of, self.items + self.keys))

    @property
    def is_temporal(self) -> bool:
        return isinstance(self.keys[0], q.DateBucket | q.DatePart)


def _by(expression: q.Expression, name: str, **slots: str | None) -> Grouping:
    return Grouping((expression,), (expression,), {"group": name, "groups": plural(name), **slots})


def by_thing(author: Author, subject: Thing) -> Grouping:
    ancestor = author.pick(
        [a for a in subject.ancestors if a.thing.name_fields or a.is_keyed],
        lambda a: (1 if a.thing.name_fields else 0.25) * a.nearness,
    )
    thing = ancestor.thing
    noun = author.noun(thing)
    sort = {f"by_{name}": value for name, value in sort_of(thing).items()}
    sort["by_earner"] = None if thing.is_a("buyer") else ""
    slots = {"group": noun, "groups": plural(noun), "by_thing": "", "whole": "", **sort}
    if not thing.name_fields:
        return Grouping((ancestor.key,), (ancestor.key,), slots, thing)
    return Grouping(thing.shown, thing.key or thing.shown, slots, thing)


def by_own_category(author: Author, subject: Thing) -> Grouping:
    fields = categories(subject) + subject.of_kind(Kind.YEAR)
    fields += [f for f in subject.of_kind(Kind.NUMBER) if len(f.numbers) > 20 and len(set(f.numbers)) < 7]
    field = author.pick(fields, lambda f: 0.3 if f.kind is Kind.NUMBER else 1)
    name = author.name(field, subject)
    if field.kind is Kind.NUMBER:
        require(not field.is_money and author.chance(0.5))
        name = f"number of {name}" if name.endswith(("s", "children")) and " " not in name else name
    return _by(field.ref, name, by_value="", by_place="" if field.is_place else None)


def by_flag(author: Author, subject: Thing) -> Grouping:
    field = author.pick([f for f in subject.of_kind(Kind.FLAG) if not f.column.definition])
    return _by(field.ref, author.say("group.flag", flag=author.name(field, subject)))


def by_ancestor_category(author: Author, subject: Thing) -> Grouping:
    options = [(a, f) for a in subject.ancestors for f in categories(a.thing)]
    ancestor, field = author.pick(
        options, lambda pair: (0.2 if pair[0].thing.table.role_of else 1) / len(pair[0].path)
    )
    name = author.name_from(subject, field, ancestor.thing)
    return _by(field.ref, name, by_value="", by_place="" if field.is_place else None)


def by_bucket(author: Author, subject: Thing) -> Grouping:
    unit = author.weighted(_UNITS)
    others = [f for f in subject.of_kind(Kind.DATE) if f is not subject.date or not subject.is_event]
    if others and (not subject.is_event or author.chance(0.12)):
        field = author.pick(others, lambda f: 4 if f is subject.date else 1)
        require(unit in (q.Unit.YEAR, q.Unit.MONTH) or (subject.is_event and not field.is_a("birth")))
        name = author.name(field, subject)
        stem = name.removesuffix(" date") if name.endswith(" date") else None
        verb = author.pick(field.verbs) if field.verbs else None
        group = author.say("group.dated", unit=unit.value, column=name, stem=stem, verb=verb)
        return _by(q.DateBucket(unit, field.ref), group, by_time="")
    bucket = q.DateBucket(unit, require(subject.date).ref)
    return _by(bucket, unit.value, adverb=author.say(f"group.{unit}"), by_time="", **{f"by_{unit}": ""})


def by_date_part(author: Author, subject: Thing) -> Grouping:
    field = require(subject.date if subject.is_event else None)
    has_time = field.column.type is ColumnType.TIMESTAMP
    part = author.weighted({q.Part.WEEKDAY: 4, q.Part.MONTH: 1, q.Part.HOUR: 5 * has_time})
    adverb = "hourly" if part is q.Part.HOUR and author.chance(0.4) else None
    return _by(q.DatePart(part, field.ref), author.say(f"group.part.{part}"), by_time="", adverb=adverb)


GroupingMaker = Callable[..., Grouping]
NOT_TIME: dict[GroupingMaker, float] = {
    by_thing: 10,
    by_own_category: 8,
    by_ancestor_category: 5,
    by_flag: 0.5,
}
TIME: dict[GroupingMaker, float] = {by_bucket: 8, by_date_part: 2}
ANY = NOT_TIME | {by_bucket: 3.5, by_date_part: 1.5}
