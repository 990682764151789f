"""Questions that sort rows, or ask for the first few."""

from __future__ import annotations

from sketchsql.query import tree as q
from sketchsql.synthesis import groupings
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.filters import categories, listing, verb_slots
from sketchsql.synthesis.number_filters import number_slots
from sketchsql.synthesis.questions.draft import LIMITS, Draft, draft
from sketchsql.synthesis.questions.rows import is_listable, some_columns
from sketchsql.synthesis.scopes import (
    FEW,
    NONE,
    some_scope,
)
from sketchsql.synthesis.things import Thing


def _extreme(author: Author, thing: Thing) -> tuple[Field, q.SortKey, dict[str, str | None]]:
    """A column to rank rows by, a direction, and the words for that end of it."""
    field = author.pick(
        thing.of_kind(Kind.NUMBER, Kind.DATE, Kind.YEAR), lambda f: 3 if f.scale or f is thing.own_date else 1
    )
    descending = author.chance(0.68)
    end = "most" if descending else "least"
    if field.kind is Kind.NUMBER:
        slots = number_slots(author, thing, field)
        slots |= {"superlative": slots.get(f"{end}_end"), "highest": author.say(f"end.{end}"), "numeric": ""}
        slots["most"] = "most" if descending else "fewest" if slots["counted"] else "least"
    else:
        sense = "birth" if field.is_a("birth") else "event" if thing.is_event else "thing"
        unsaid = (
            field is thing.own_date or field.is_a("birth") or len(thing.of_kind(Kind.DATE, Kind.YEAR)) == 1
        )
        slots = {"column": author.name(field, thing), "highest": author.say(f"end.date.{end}")}
        slots["superlative"] = (
            author.say(f"end.{sense}.{end}") if unsaid and not field.is_a("deadline") else None
        )
        slots |= verb_slots(author, thing, field) | {"dated": "", "lately": author.say(f"end.verb.{end}")}
    return field, q.SortKey(field.ref, descending), slots | {"top": "top" if descending else "bottom"}


def extreme_rows(author: Author) -> Draft:
    """ "The cheapest product", "5 latest orders", "top 10 employees by salary"."""
    thing = author.subject(is_listable)
    field, key, slots = _extreme(author, thing)
    scope = some_scope(author, thing, FEW, period=0 if field.kind is Kind.DATE else 0.35, avoid=[field.ref])
    count = 1 if author.chance(0.5) else author.weighted(LIMITS)
    slots |= scope.slots | {"n": author.count(count)}
    items = thing.shown
    if slots["superlative"] and author.chance(0.1):
        return draft(
            author, author.say("ask.extreme_first", **slots), scope, q.Select(items, order_by=(key,))
        )
    if count > 1 and field.kind is Kind.NUMBER and author.chance(0.45):
        items = (*items, field.ref) if thing.name_fields else items
        text = author.say("ask.top_rows_by", **slots)
    elif author.chance(0.2):
        items, names = some_columns(author, thing, 1, named=author.chance(0.6))
        require(items != (field.ref,) or slots["superlative"])
        ranked = author.say("ranked.one" if count == 1 else "ranked.several", **slots)
        text = author.say("ask.columns_of", ranked=ranked, column=listing(names))
    else:
        text = author.say("ask.extreme_row" if count == 1 else "ask.extreme_rows", **slots)
    return draft(author, text, scope, q.Select(items, order_by=(key,), limit=q.Limit(count)))


def first_or_last_date(author: Author) -> Draft:
    thing = author.subject(lambda t: t.is_event and t.own_date)
    field = require(thing.own_date)
    last = author.chance(0.65)
    aggregate = q.Aggregate(q.Function.MAX if last else q.Function.MIN, field.ref)
    end = author.say("end.occasion.most" if last else "end.occasion.least")
    if author.chance(0.35):
        grouping = groupings.by_thing(author, thing)
        scope = some_scope(author, thing, NONE, period=0)
        text = author.say("ask.occasion_per", end=end, **scope.slots, **grouping.slots)
        return draft(author, text, scope, q.Select((*grouping.items, aggregate), group_by=grouping.keys))
    scope = some_scope(author, thing, {0: 1, 1: 3}, period=0, simple=True)
    return draft(author, author.say("ask.occasion", end=end, **scope.slots), scope, q.Select((aggregate,)))


def sorted_rows(author: Author) -> Draft:
    thing = author.subject(is_listable)
    fields = [*thing.of_kind(Kind.NUMBER, Kind.DATE, Kind.YEAR), *categories(thing), *thing.name_fields[-1:]]
    keys, orders = [], []
    for field in author.several(fields, author.weighted({1: 7, 2: 3})):
        descending = author.chance(0.55 if field.kind in (Kind.NUMBER, Kind.DATE) else 0.1)
        kind = {Kind.NUMBER: "number", Kind.DATE: "date", Kind.YEAR: "date"}.get(field.kind, "text")
        direction = author.say(f"direction.{kind}.{'down' if descending else 'up'}")
        keys.append(q.SortKey(field.ref, descending))
        orders.append(f"{author.name(field, thing)} {direction}".strip())
    scope = some_scope(author, thing, FEW, period=0.25, inline=True)
    items, things = thing.shown, scope.slots["things"]
    if author.chance(0.3):
        items, names = some_columns(author, thing, 1, named=True)
        things = f"{listing(names)} of {things}"
    # A bare "orders by status" asks for counts.
    by = None if any(f.ref == keys[0].expression for f in categories(thing)) else "by"
    text = author.say("ask.sorted", things=things, by=by, order=f" {author.say('then')} ".join(orders))
    return draft(author, text, scope, q.Select(items, order_by=tuple(keys)))


def top_rows_per_group(author: Author) -> Draft:
    thing = author.subject(is_listable)
    field, key, slots = _extreme(author, thing)
    grouping = author.first_suited(groupings.NOT_TIME, thing)
    per = grouping.keys[0]
    require(len(grouping.keys) == 1 and field.ref != per)
    assert isinstance(per, q.Column)
    count = author.weighted({1: 5, 2: 2, 3: 4, 5: 2})
    scope = some_scope(author, thing, NONE, period=0.15 if field.kind is Kind.NUMBER else 0)
    slots |= scope.slots | {"n": author.count(count)}
    ranked = author.say("ranked.one" if count == 1 else "ranked.several", **slots)
    items = (*grouping.items, *thing.shown, *([field.ref] if thing.name_fields else []))
    select = q.Select(items, order_by=(key,), limit=q.Limit(count, per))
    return draft(author, author.say("ask.per_group", ranked=ranked, **grouping.slots), scope, select)
