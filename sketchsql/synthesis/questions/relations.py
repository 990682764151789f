"""Questions about how the rows of one table relate to others."""

from __future__ import annotations

from sketchsql.query import tree as q
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import Filter, by_category, categories, one_named
from sketchsql.synthesis.lexicon import plural
from sketchsql.synthesis.questions.draft import Draft, draft
from sketchsql.synthesis.questions.rows import column_slots, list_or_count, some_columns
from sketchsql.synthesis.scopes import (
    FEW,
    NONE,
    by_descendants,
    columns_of,
    descendant_scope,
    noun_phrase,
    related,
    some_filter,
    some_scope,
)


def with_or_without(author: Author) -> Draft:
    thing = author.subject(lambda t: t.descendants)
    given = [by_descendants(author, thing)]
    scope = some_scope(author, thing, {0: 5, 1: 1}, period=0, simple=True, given=given)
    if thing.name_fields and author.chance(0.12):
        items, names = some_columns(author, thing, 1, named=author.chance(0.5))
        return draft(
            author, author.say("ask.columns", **scope.slots, **column_slots(names)), scope, q.Select(items)
        )
    return list_or_count(author, scope, count=author.chance(0.3))


def one_but_not_another(author: Author) -> Draft:
    """ "Customers with orders in 2023 but none in 2024"."""
    thing = author.subject(lambda t: t.descendants and t.name_fields)
    both = author.chance(0.3)
    some, others = (descendant_scope(author, thing, filtered=author.chance(0.8)) for _ in range(2))
    # Having no orders at all rules out having some of a kind.
    require(some.thing is not others.thing or (others.where and others.where != some.where))
    first, second = related(author, thing, True, some), related(author, thing, both, others)
    connector = author.say("and_also" if both else "but")
    joined = Filter(
        q.And((first.condition, second.condition)),
        f"{first.phrase} {connector} {second.phrase}",
        predicate=f"{first.predicate} {connector} {second.predicate}",
    )
    return list_or_count(
        author, some_scope(author, thing, NONE, period=0, given=[joined]), author.chance(0.2)
    )


def through_a_bridge(author: Author) -> Draft:
    """ "Who bought X": the things at one end of a table that links two."""
    link = author.subject(lambda t: sum(bool(a.thing.name_fields) for a in t.ancestors) > 1)
    ends = [a for a in link.ancestors if a.thing.name_fields]
    trading = [a for a in ends if a.thing.is_a("buyer") or a.thing.is_a("goods")]
    wanted, known = author.several(trading if len(trading) > 1 and author.chance(0.7) else ends, 2)
    require(wanted.path[0] is not known.path[0] and not known.thing.table.role_of)
    is_named = not categories(known.thing) or author.chance(0.6)
    if is_named:
        condition, name = one_named(author, known.thing)
    else:
        some = by_category(author, known.thing)
        condition, name = some.condition, noun_phrase(author, plural(author.noun(known.thing)), [some])
    scope = some_scope(author, link, NONE, period=0.25, given=[Filter(condition, "")])
    sold = link.amount is not None or link.quantity is not None
    counted = not link.is_bridge and author.chance(0.25)
    text = author.say(
        "ask.count_bridge" if counted else "ask.bridge",
        wanted=plural(author.noun(wanted.thing)),
        known=author.noun(known.thing) if is_named else None,
        single="" if is_named else None,
        name=name,
        links=None if link.is_bridge else scope.slots["nouns"],
        bridge="" if not link.is_event else None,
        bought="" if sold and wanted.thing.is_a("buyer") and known.thing.is_a("goods") else None,
        buys="" if sold and known.thing.is_a("buyer") and wanted.thing.is_a("goods") else None,
    )
    require(scope.when or scope.where == condition)
    if counted:
        last = (link, *wanted.path)[-2]
        key = author.pick([a.key for a in last.ancestors if a.path == (wanted.thing,)])
        return draft(author, text, scope, q.Select((q.Aggregate(q.Function.COUNT, key, distinct=True),)))
    return draft(author, text, scope, q.Select(wanted.thing.shown, distinct=not link.is_bridge))


def with_their_parent(author: Author) -> Draft:
    """ "Employees and their departments", "products with their supplier's country"."""
    thing = author.subject(lambda t: t.ancestors and not t.is_bridge)
    parent = author.pick(thing.ancestors, lambda a: a.nearness**2).thing
    noun = author.noun(parent)
    if parent.name_fields and author.chance(0.6):
        items, slots = parent.shown, {"parent": noun, "parents": plural(noun)}
    else:
        field = author.pick([f for f in parent.details if f.kind is not Kind.FLAG])
        items, slots = (field.ref,), {"owner": noun, "column": author.name(field, parent)}
    scope = some_scope(author, thing, FEW, period=0.25, simple=True, avoid=columns_of(q.Select(items)))
    text = author.say("ask.with_parent", **scope.slots | slots)
    return draft(author, text, scope, q.Select((*thing.shown, *items)))


def with_their_children(author: Author) -> Draft:
    """ "Authors and their books", "customers and the dates of their orders"."""
    thing = author.subject(lambda t: t.descendants and t.name_fields)
    child, _ = author.pick(thing.descendants, lambda pair: (not pair[0].is_bridge) / len(pair[1].path) ** 2)
    noun = author.noun(child)
    slots = {"child": noun, "children": plural(noun)}
    if child.name_fields and author.chance(0.65):
        items = child.shown
        slots["by_name"] = ""
    else:
        field = author.pick([f for f in child.details if f.kind is not Kind.FLAG and not f.adds_up])
        items = (field.ref,)
        slots["columns"] = plural(author.name(field, child).removeprefix(f"{child.noun} "))
    scope = some_scope(author, thing, {0: 3, 1: 1}, period=0, simple=True)
    # A filter on a table that the children also refer to could be read as theirs.
    theirs = {a.thing.table.name for a in child.ancestors if thing not in a.path}
    require(theirs.isdisjoint(column.table for column in columns_of(scope.where)))
    text = author.say("ask.with_children", **scope.slots | slots)
    return draft(author, text, scope, q.Select((*thing.shown, *items)))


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
    return list_or_count(author, scope, count=author.chance(0.25))
