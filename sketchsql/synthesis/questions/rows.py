"""Questions whose answer is some of a table's rows."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.query.walk import walk
from sketchsql.synthesis import groupings
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.date_filters import days_between
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.filters import Filter, all_of, categories, listing, number_slots, one_named, verb_slots
from sketchsql.synthesis.lexicon import BASE_FORMS, plural
from sketchsql.synthesis.periods import some_period
from sketchsql.synthesis.measures import row_count
from sketchsql.synthesis.questions.draft import LIMITS, Draft, draft
from sketchsql.synthesis.scopes import (
    FEW,
    NONE,
    SOME,
    Scope,
    by_descendants,
    columns_of,
    descendant_scope,
    related,
    some_filter,
    some_scope,
    sort_of,
)
from sketchsql.synthesis.things import Thing


def _listable(thing: Thing) -> bool:
    return not thing.is_bridge


def _columns(author: Author, thing: Thing, count: int, named: bool) -> tuple[tuple[q.Expression, ...], list[str]]:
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
        items.append(field.ref)
    require(len(set(items)) == len(items) and len(set(names)) == len(names))
    return tuple(items), names


def _column_slots(names: list[str]) -> dict[str, str | None]:
    return {"column": listing(names), "columns": listing([plural(name) for name in names]), "commas": ", ".join(names)}


def _list_or_count(author: Author, scope: Scope, count: bool) -> Draft:
    if count:
        text = author.say("ask.count", **scope.slots)
        return draft(author, text, scope, q.Select((row_count(scope.thing).aggregate,)))
    if author.chance(0.07):
        return draft(author, author.say("ask.details", **scope.slots), scope, q.Select((scope.thing.all_rows,)))
    text = author.say("ask.list", **scope.slots, is_named="" if scope.thing.name_fields else None)
    return draft(author, text, scope, q.Select(scope.thing.shown))


def list_things(author: Author) -> Draft:
    scope = some_scope(author, author.subject(_listable), {0: 4} | SOME, listed=True)
    return _list_or_count(author, scope, count=False)


def count_things(author: Author) -> Draft:
    return _list_or_count(author, some_scope(author, author.subject(), {0: 9} | SOME, listed=True), count=True)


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


def with_or_without(author: Author) -> Draft:
    thing = author.subject(lambda t: t.descendants)
    given = [by_descendants(author, thing)]
    scope = some_scope(author, thing, {0: 5, 1: 1}, period=0, simple=True, given=given)
    if thing.name_fields and author.chance(0.12):
        items, names = _columns(author, thing, 1, named=author.chance(0.5))
        return draft(author, author.say("ask.columns", **scope.slots, **_column_slots(names)), scope, q.Select(items))
    return _list_or_count(author, scope, count=author.chance(0.3))


def one_but_not_another(author: Author) -> Draft:
    """ "Customers with orders in 2023 but none in 2024"."""
    thing = author.subject(lambda t: t.descendants and t.name_fields)
    both = author.chance(0.3)
    first, second = (
        related(author, thing, has, descendant_scope(author, thing, filtered=author.chance(0.8)))
        for has in (True, both)
    )
    require(first.condition not in walk(second.condition))
    connector = author.say("and_also" if both else "but")
    joined = Filter(
        q.And((first.condition, second.condition)),
        f"{first.phrase} {connector} {second.phrase}",
        predicate=f"{first.predicate} {connector} {second.predicate}",
    )
    return _list_or_count(author, some_scope(author, thing, NONE, period=0, given=[joined]), author.chance(0.2))


def through_a_bridge(author: Author) -> Draft:
    """ "Who bought X": the things at one end of a table that links two."""
    link = author.subject(lambda t: sum(bool(a.thing.name_fields) for a in t.ancestors) > 1)
    wanted, known = author.several([a for a in link.ancestors if a.thing.name_fields], 2)
    require(wanted.path[0] is not known.path[0] and not known.thing.table.role_of)
    condition, name = one_named(author, known.thing)
    scope = some_scope(author, link, NONE, period=0.25, given=[Filter(condition, "")])
    sold = link.amount is not None or link.quantity is not None
    text = author.say(
        "ask.bridge",
        wanted=plural(author.noun(wanted.thing)),
        known=author.noun(known.thing),
        name=name,
        links=None if link.is_bridge else scope.slots["nouns"],
        bridge="" if not link.is_event else None,
        bought="" if sold and wanted.thing.is_a("buyer") and known.thing.is_a("goods") else None,
        buys="" if sold and known.thing.is_a("buyer") and wanted.thing.is_a("goods") else None,
    )
    require(scope.when or scope.where == condition)
    return draft(author, text, scope, q.Select(wanted.thing.shown, distinct=not link.is_bridge))


def list_columns(author: Author) -> Draft:
    thing = author.subject(_listable)
    scope = some_scope(author, thing, {0: 25} | SOME, listed=True)
    if thing.name_fields and author.chance(0.35):
        items, names = _columns(author, thing, author.weighted({1: 3, 2: 1}), named=True)
        text = author.say("ask.things_with", **scope.slots, **_column_slots(names[1:]))
    else:
        items, names = _columns(author, thing, author.weighted({1: 6, 2: 3, 3: 1}), named=author.chance(0.5))
        text = author.say("ask.columns", **scope.slots, **_column_slots(names))
    return draft(author, text, scope, q.Select(items))


def _one_row(author: Author, thing: Thing) -> tuple[q.Condition, str]:
    if thing.name_fields and author.chance(0.9):
        condition, name = one_named(author, thing)
        return condition, author.say("one.named", name=name, noun=author.noun(thing))
    field = author.pick([f for f in thing.fields if (f.ref,) == thing.key and f.column.type is ColumnType.NUMBER])
    number = int(author.pick(field.numbers or range(2, 500)))
    text = author.say("one.numbered", noun=author.noun(thing), n=str(number))
    return q.Comparison(field.ref, q.Comparator.EQ, q.Number(number)), text


def look_up(author: Author) -> Draft:
    """A fact about one row: "Acme's phone number", "who is Ana's manager", "when did Ana join"."""
    thing = author.pick([t for t in author.things if _listable(t)], lambda t: 3 if t.name_fields else 1)
    condition, one = _one_row(author, thing)
    parents = [a.thing for a in thing.ancestors if len(a.path) == 1 and a.thing.name_fields]
    if parents and author.chance(0.3):
        parent = author.pick(parents, lambda p: 3 if p.table.role_of else 1)
        boss = "" if parent.is_a("superior") and thing.is_a("person") else None
        text = author.say("ask.parent", one=one, parent=author.noun(parent), boss=boss, **sort_of(parent))
        return Draft(text, q.Select(parent.shown, condition))
    if author.chance(0.12):
        return Draft(author.say("ask.about", one=one), q.Select((thing.all_rows,), condition))
    if author.chance(0.5):
        items, names = _columns(author, thing, author.weighted({1: 4, 2: 1}), named=False)
        return Draft(author.say("ask.fact", one=one, column=listing(names)), q.Select(items, condition))
    field = author.pick([f for f in thing.details if f.kind in (Kind.DATE, Kind.NUMBER, Kind.FLAG) or f.is_place])
    slots: dict[str, str | None] = {"column": author.name(field, thing)}
    if field.kind is Kind.NUMBER:
        slots = number_slots(author, thing, field)
    elif field.kind is Kind.DATE:
        slots |= verb_slots(author, thing, field)
        slots["do"] = BASE_FORMS.get(slots.get("did") or "")
    elif field.kind is Kind.FLAG:
        slots["flag"] = slots["column"] if "has" not in field.words else None
    elif field is next(f for f in thing.details if f.is_place):
        slots["place"] = ""
    return Draft(author.say("ask.special_fact", one=one, **slots), q.Select((field.ref,), condition))


def _extreme(author: Author, thing: Thing) -> tuple[Field, q.SortKey, dict[str, str | None]]:
    """A column to rank rows by, a direction, and the words for that end of it."""
    field = author.pick(
        thing.of_kind(Kind.NUMBER, Kind.DATE, Kind.YEAR), lambda f: 3 if f.scale or f is thing.own_date else 1
    )
    descending = author.chance(0.68)
    end = "most" if descending else "least"
    if field.kind is Kind.NUMBER:
        slots = number_slots(author, thing, field)
        slots |= {"superlative": slots.get(end), "highest": author.say(f"end.{end}"), "numeric": ""}
        slots["most"] = "most" if descending else "fewest" if slots["counted"] else "least"
    else:
        sense = "birth" if field.is_a("birth") else "event" if thing.is_event else "thing"
        unsaid = field is thing.own_date or field.is_a("birth") or len(thing.of_kind(Kind.DATE, Kind.YEAR)) == 1
        slots = {"column": author.name(field, thing), "highest": author.say(f"end.date.{end}")}
        slots["superlative"] = author.say(f"end.{sense}.{end}") if unsaid and not field.is_a("deadline") else None
        slots |= verb_slots(author, thing, field) | {"lately": author.say(f"end.verb.{end}")}
    return field, q.SortKey(field.ref, descending), slots | {"top": "top" if descending else "bottom"}


def extreme_rows(author: Author) -> Draft:
    """ "The cheapest product", "5 latest orders", "top 10 employees by salary"."""
    thing = author.subject(_listable)
    field, key, slots = _extreme(author, thing)
    scope = some_scope(author, thing, FEW, period=0 if field.kind is Kind.DATE else 0.35, avoid=[field.ref])
    count = 1 if author.chance(0.5) else author.weighted(LIMITS)
    slots |= scope.slots | {"n": author.count(count)}
    items = thing.shown
    if count > 1 and field.kind is Kind.NUMBER and author.chance(0.45):
        items = (*items, field.ref) if thing.name_fields else items
        text = author.say("ask.top_rows_by", **slots)
    elif author.chance(0.2):
        items, names = _columns(author, thing, 1, named=author.chance(0.6))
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
    thing = author.subject(_listable)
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
        items, names = _columns(author, thing, 1, named=True)
        things = f"{listing(names)} of {things}"
    text = author.say("ask.sorted", things=things, order=f" {author.say('then')} ".join(orders))
    return draft(author, text, scope, q.Select(items, order_by=tuple(keys)))


def top_rows_per_group(author: Author) -> Draft:
    thing = author.subject(_listable)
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
    thing = author.subject(lambda t: _listable(t) and (t.name_fields or len(t.key) == 1))
    expression: q.Expression
    if author.chance(0.25):
        expression, slots = days_between(author, thing)
        value = author.say("computed.days", **slots)
    elif author.chance(0.2):
        field = author.pick([f for f in thing.of_kind(Kind.DATE) if not f.is_a("deadline")])
        expression = q.Arithmetic(q.Operation.SUBTRACT, q.Period(author.today, author.today), field.ref)
        value = author.say("computed.since", column=author.name(field, thing))
    else:
        left, right = author.several(thing.of_kind(Kind.NUMBER), 2)
        alike = left.is_money == right.is_money
        operations = [q.Operation.SUBTRACT, q.Operation.ADD] if alike else [q.Operation.MULTIPLY, q.Operation.DIVIDE]
        operation = author.pick(operations)
        expression = q.Arithmetic(operation, left.ref, right.ref)
        value = author.say(f"computed.{operation.name.lower()}", a=author.name(left, thing), b=author.name(right, thing))
    scope = some_scope(author, thing, FEW, period=0.2, simple=True)
    shown = thing.shown if thing.name_fields else thing.key
    if author.chance(0.3):
        select = q.Select(thing.shown, order_by=(q.SortKey(expression, descending=True),), limit=q.Limit(1))
        return draft(author, author.say("ask.computed_most", value=value, **scope.slots), scope, select)
    return draft(author, author.say("ask.computed", value=value, **scope.slots), scope, q.Select((*shown, expression)))


def set_operation(author: Author) -> Draft:
    """Values of one column that occur under both of two filters, under either, or under one alone."""
    thing = author.subject(categories)
    field = author.pick(categories(thing))
    scopes = [some_scope(author, thing, NONE, period=0, given=[some_filter(author, thing)]) for _ in range(2)]
    require(scopes[0].where != scopes[1].where and not any(field.ref in columns_of(s.where) for s in scopes))
    operator = author.weighted({q.SetOperator.INTERSECT: 3, q.SetOperator.EXCEPT: 3, q.SetOperator.UNION: 1})
    first, second = (scope.slots["things"] for scope in scopes)
    text = author.say(f"ask.{operator}", kinds=plural(author.name(field, thing)), first=first, second=second)
    left, right = (q.Select((field.ref,), scope.where) for scope in scopes)
    return Draft(text, q.Compound(operator, left, right))


def shared_values(author: Author) -> Draft:
    """Membership that follows no key: "customers in a city that has a store"."""
    thing, other = author.several([t for t in author.things if categories(t)], 2)
    field, match = author.pick(
        [(a, b) for a in categories(thing) for b in categories(other) if a.is_place and a.words == b.words]
    )
    test = q.InQuery(field.ref, q.Select((match.ref,)))
    inside = author.chance(0.5)
    slots = {"column": author.name(field, thing), "other": author.noun(other)}
    phrase = author.say("shared.inside" if inside else "shared.outside", **slots)
    scope = some_scope(author, thing, NONE, period=0, given=[Filter(test if inside else q.Not(test), phrase)])
    return _list_or_count(author, scope, count=author.chance(0.25))
