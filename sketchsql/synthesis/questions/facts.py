"""Questions about one row, which they name."""

from __future__ import annotations

from sketchsql.data.schema import ColumnType
from sketchsql.query import tree as q
from sketchsql.synthesis.author import Author
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import listing, one_named, verb_slots
from sketchsql.synthesis.number_filters import number_slots
from sketchsql.synthesis.questions.draft import Draft
from sketchsql.synthesis.questions.rows import is_listable, some_columns
from sketchsql.synthesis.scopes import (
    sort_of,
)
from sketchsql.synthesis.things import Thing


def _one_row(author: Author, thing: Thing) -> tuple[q.Condition, str]:
    if thing.name_fields and author.chance(0.9):
        condition, name = one_named(author, thing)
        return condition, author.say("one.named", name=name, noun=author.noun(thing))
    field = author.pick(
        [f for f in thing.fields if (f.ref,) == thing.key and f.column.type is ColumnType.NUMBER]
    )
    number = int(author.pick(field.numbers or range(2, 500)))
    text = author.say("one.numbered", noun=author.noun(thing), n=str(number))
    return q.Comparison(field.ref, q.Comparator.EQ, q.Number(number)), text


def look_up(author: Author) -> Draft:
    """A fact about one row: "Acme's phone number", "who is Ana's manager", "when did Ana join"."""
    thing = author.pick([t for t in author.things if is_listable(t)], lambda t: 3 if t.name_fields else 1)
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
        items, names = some_columns(author, thing, author.weighted({1: 4, 2: 1}), named=False)
        return Draft(author.say("ask.fact", one=one, column=listing(names)), q.Select(items, condition))
    field = author.pick(
        [f for f in thing.details if f.kind in (Kind.DATE, Kind.NUMBER, Kind.FLAG) or f.is_place]
    )
    slots: dict[str, str | None] = {"column": author.name(field, thing)}
    if field.kind is Kind.NUMBER:
        slots = number_slots(author, thing, field)
    elif field.kind is Kind.DATE:
        slots |= verb_slots(author, thing, field)
    elif field.kind is Kind.FLAG:
        slots["flag"] = slots["column"] if "has" not in field.words else None
    elif field is next(f for f in thing.details if f.is_place):
        slots["place"] = ""
    return Draft(author.say("ask.special_fact", one=one, **slots), q.Select((field.ref,), condition))
