"""Questions whose answer is some of a table's rows."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.synthesis.arithmetic import some_combination
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.date_filters import days_between
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import categories, listing, verb_slots
from sketchsql.synthesis.lexicon import plural
from sketchsql.synthesis.measures import row_count
from sketchsql.synthesis.periods import some_period
from sketchsql.synthesis.questions.draft import Draft, draft
from sketchsql.synthesis.scopes import (
    FEW,
    SOME,
    Scope,
    some_scope,
)
from sketchsql.synthesis.things import Thing


def is_listable(thing: Thing) -> bool:
    return not thing.is_bridge


def some_columns(
    author: Author, thing: Thing, count: int, named: bool
) -> tuple[tuple[q.Expression, ...], list[str]]:
    """Some columns to show, its own or its ancestors', and their names."""
    items: list[q.Expression] = []
    names = []
    if named and thing.name_fields:
        items += thing.shown
        names.append(author.say("full_name") if len(items) > 1 else author.name(thing.name_fields[0], thing))
    elif len(thing.key) == 1 and author.chance(0.25):
        items += thing.key
        names.append(author.name(next(f for f in thing.fields if f.ref == thing.key[0]), thing))
    for field in author.several([f for f in thing.details if f.ref not in items], count):
        if thing.ancestors and author.chance(0.22):
            parent = author.pick(thing.ancestors, lambda a: 1 / len(a.path) ** 2).thing
            if parent.name_fields and author.chance(0.7):
                items += parent.shown
                names.append(author.say("parent_name", parent=author.noun(parent)))
                continue
            field = author.pick(parent.details)
            names.append(author.name_from(thing, field, parent))
        else:
            names.append(author.name(field, thing))
        if field.kind is Kind.FLAG:
            names[-1] = author.say("group.flag", flag=names[-1])
        items.append(field.ref)
    require(len(set(items)) == len(items) and len(set(names)) == len(names))
    return tuple(items), names


def column_slots(names: list[str]) -> dict[str, str | None]:
    return {
        "column": listing(names),
        "columns": listing([plural(name) for name in names]),
        "commas": ", ".join(names),
    }


def list_or_count(author: Author, scope: Scope, count: bool) -> Draft:
    if count:
        text = author.say("ask.count", **scope.slots)
        return draft(author, text, scope, q.Select((row_count(scope.thing).aggregate,)))
    if author.chance(0.07):
        return draft(
            author, author.say("ask.details", **scope.slots), scope, q.Select((scope.thing.all_rows,))
        )
    text = author.say("ask.list", **scope.slots, is_named="" if scope.thing.name_fields else None)
    return draft(author, text, scope, q.Select(scope.thing.shown))


def list_things(author: Author) -> Draft:
    scope = some_scope(author, author.subject(is_listable), {0: 4} | SOME, listed=True)
    return list_or_count(author, scope, count=False)


def count_things(author: Author) -> Draft:
    return list_or_count(author, some_scope(author, author.subject(), {0: 9} | SOME, listed=True), count=True)


def new_things(author: Author) -> Draft:
    """ "New customers last month": the date on which a thing came to be, unsaid."""
    thing = author.subject(lambda t: t.own_date and not t.is_event)
    field = require(thing.own_date)
    when = some_period(author, field.ref)
    scope = some_scope(author, thing, {0: 4, 1: 1}, simple=True)
    count = row_count(thing).aggregate
    slots = scope.slots | verb_slots(author, thing, field)
    if author.chance(0.45):
        unit = author.weighted({q.Unit.MONTH: 5, q.Unit.YEAR: 3, q.Unit.WEEK: 1, q.Unit.QUARTER: 1})
        bucket = q.DateBucket(unit, field.ref)
        text = author.say("ask.new.series", **slots, group=unit.value, adverb=author.say(f"group.{unit}"))
        select = q.Select((bucket, count), scope.where, (bucket,))
        if author.chance(0.6):
            return Draft(text, select)
        when = some_period(author, field.ref, long=True)
        return Draft(f"{text} {when.text}", replace(select, where=all_of([scope.where, when.condition])))
    counted = author.chance(0.65)
    text = author.say("ask.new.count" if counted else "ask.new.list", **slots, when=when.text)
    return Draft(text, q.Select((count,) if counted else thing.shown, all_of([scope.where, when.condition])))


def list_columns(author: Author) -> Draft:
    thing = author.subject(is_listable)
    scope = some_scope(author, thing, {0: 25} | SOME, listed=True)
    if thing.name_fields and author.chance(0.35):
        items, names = some_columns(author, thing, author.weighted({1: 3, 2: 1}), named=True)
        text = author.say("ask.things_with", **scope.slots, **column_slots(names[1:]))
    else:
        items, names = some_columns(
            author, thing, author.weighted({1: 6, 2: 3, 3: 1}), named=author.chance(0.5)
        )
        text = author.say("ask.columns", **scope.slots, **column_slots(names))
    return draft(author, text, scope, q.Select(items))


def distinct_values(author: Author) -> Draft:
    thing = author.subject(categories)
    field = author.pick(categories(thing))
    scope = some_scope(author, thing, FEW, period=0.15, avoid=[field.ref])
    namesakes = sum(f.words[-1] == field.words[-1] for t in author.things for f in t.fields)
    clear = "" if namesakes == 1 and not scope.where else None
    text = author.say("ask.distinct", **scope.slots, kinds=plural(author.name(field, thing)), clear=clear)
    return draft(author, text, scope, q.Select((field.ref,), distinct=True))


def computed_column(author: Author) -> Draft:
    """Arithmetic within each row: days between two dates or since one, or two numbers combined."""
    thing = author.subject(lambda t: is_listable(t) and (t.name_fields or len(t.key) == 1))
    expression: q.Expression
    if author.chance(0.25):
        expression, slots = days_between(author, thing)
        value = author.say("computed.days", **slots)
    elif author.chance(0.2):
        field = author.pick([f for f in thing.of_kind(Kind.DATE) if not f.is_a("deadline")])
        expression = q.Arithmetic(q.Operation.SUBTRACT, q.Period(author.today, author.today), field.ref)
        value = author.say("computed.since", column=author.name(field, thing))
    else:
        combination = some_combination(author, thing)
        expression, value = combination.expression, combination.say(author, thing)
    scope = some_scope(author, thing, FEW, period=0.2, simple=True)
    shown = thing.shown if thing.name_fields else thing.key
    if author.chance(0.3):
        key = q.SortKey(expression, descending=author.chance(0.7))
        highest = author.say("end.most" if key.descending else "end.least")
        text = author.say("ask.computed_most", value=value, highest=highest, **scope.slots)
        return draft(author, text, scope, q.Select(thing.shown, order_by=(key,), limit=q.Limit(1)))
    return draft(
        author, author.say("ask.computed", value=value, **scope.slots), scope, q.Select((*shown, expression))
    )
