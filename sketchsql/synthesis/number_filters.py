"""Conditions on a thing's numbers."""

from __future__ import annotations

import re

from sketchsql.query import tree as q
from sketchsql.query.logic import negate
from sketchsql.synthesis import lexicon
from sketchsql.synthesis.arithmetic import are_alike
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.filters import Filter, one_named, worded
from sketchsql.synthesis.lexicon import plural
from sketchsql.synthesis.things import Thing

_COMPARATORS = {
    q.Comparator.GT: 10,
    q.Comparator.LT: 6,
    q.Comparator.GE: 3,
    q.Comparator.LE: 1.5,
    q.Comparator.EQ: 1,
}


def _scale_slots(author: Author, scale: lexicon.Scale) -> dict[str, str | None]:
    forms = {"more": scale.more, "less": scale.less, "how": scale.how}
    forms |= {"most_end": scale.most, "least_end": scale.least}
    slots: dict[str, str | None] = {form: author.pick(words) for form, words in forms.items() if words}
    if scale.verbs:
        verb = author.pick(scale.verbs).split("/")
        slots |= {
            form: word or None for form, word in zip(("weigh", "weighs", "weighing"), verb, strict=True)
        }
    return slots


def number_slots(author: Author, thing: Thing, field: Field) -> dict[str, str | None]:
    """The column's name, and a slot that is present for each special way in which it can be spoken of."""
    name = author.name(field, thing)
    scaled = field in thing.graded
    has_other_cost = any("cost" in f.words for f in thing.fields if f is not field)
    meanings = {
        "cost": scaled and field.scale == lexicon.SCALES["price"] and not has_other_cost,
        "earn": scaled and field.scale == lexicon.SCALES["salary"],
        "age": field.words[-1] == "age",
        "worth": thing.amount == field.ref,
        "rated": scaled and field.words[-1] in ("rating", "stars"),
        "stocked": field.is_a("on_hand"),
    }
    counted = re.sub(r"^(number|num|no|count)( of)? ", "", name)
    if name.endswith(" count"):
        counted = plural(name.removesuffix(" count"))
    is_count = not field.is_money and re.search(r"[^su]s$", counted) is not None
    slots: dict[str, str | None] = {meaning: "" for meaning, holds in meanings.items() if holds}
    if scaled and field.scale:
        slots |= _scale_slots(author, field.scale)
    return slots | {"column": name, "counted": counted if is_count else None}


def by_number(author: Author, thing: Thing) -> Filter:
    field = author.number(thing)
    slots = number_slots(author, thing, field)
    number = author.threshold(field)
    figure = author.figure(number, field.is_money)
    if field.unit and not slots["counted"]:
        figure += " " + author.pick(field.unit)
    elif field.is_a("percentage") and not field.is_money and field.numbers and field.numbers[-1] <= 100:
        is_fraction = field.numbers[-1] <= 1
        if is_fraction or {"percent", "percentage", "probability"} & set(field.words):
            figure = f"{number * 100 if is_fraction else number:g}{author.pick(['%', '%', ' percent'])}"
    condition: q.Condition
    if author.chance(0.12):
        low, high = sorted([number, author.threshold(field)])
        require(low < high)
        condition = q.Between(field.ref, q.Number(low), q.Number(high))
        amount = author.say("compare.between", low=author.figure(low), high=author.figure(high))
        if author.chance(0.15):
            return worded(author, "not_number", q.Not(condition), amount=amount, **slots)
        return worded(author, "number", condition, amount=amount, **slots)
    comparator = author.weighted(_COMPARATORS)
    amount = author.say(f"compare.{comparator.name.lower()}", n=figure)
    # "More popular than 300" means nothing, where "heavier than 300" does.
    is_measured = slots.get("how") or slots.get("weigh")
    comparative = slots.get({q.Comparator.GT: "more", q.Comparator.LT: "less"}.get(comparator, ""))
    comparative = comparative if is_measured else None
    condition = q.Comparison(field.ref, comparator, q.Number(number))
    if comparator in (q.Comparator.GT, q.Comparator.LT) and author.chance(0.07):
        slots |= {"amount": amount, "comparative": comparative, "n": figure}
        return worded(author, "not_number", negate(condition), **slots)
    symbol = f"{comparator} {number}"
    return worded(
        author, "number", condition, amount=amount, comparative=comparative, n=figure, symbol=symbol, **slots
    )


def by_stock(author: Author, thing: Thing) -> Filter:
    field = author.pick([f for f in thing.of_kind(Kind.NUMBER) if f.is_a("on_hand")][:1])
    if author.chance(0.7):
        return worded(author, "no_stock", q.Comparison(field.ref, q.Comparator.EQ, q.Number(0)))
    return worded(author, "some_stock", q.Comparison(field.ref, q.Comparator.GT, q.Number(0)))


def against_average(author: Author, thing: Thing) -> Filter:
    field = author.number(thing)
    slots = number_slots(author, thing, field)
    above = author.chance(0.7)
    average = q.Select((q.Aggregate(q.Function.AVG, field.ref),))
    condition = q.Comparison(field.ref, q.Comparator.GT if above else q.Comparator.LT, average)
    side, than = ("above", "more") if above else ("below", "less")
    return worded(author, "average", condition, side=side, than=than, comparative=slots.get(than), **slots)


def against_row(author: Author, thing: Thing) -> Filter:
    """Compared with another row, which is named: "paid more than Ana Silva"."""
    field = author.number(thing)
    slots = number_slots(author, thing, field)
    row, name = one_named(author, thing)
    than, comparator = author.pick([("more", q.Comparator.GT), ("less", q.Comparator.LT)])
    condition = q.Comparison(field.ref, comparator, q.Select((field.ref,), row))
    higher = "higher" if than == "more" else "lower"
    return worded(
        author, "row", condition, name=name, than=than, higher=higher, comparative=slots.get(than), **slots
    )


def against_column(author: Author, thing: Thing) -> Filter:
    left, right = author.several(thing.of_kind(Kind.NUMBER), 2)
    require(are_alike(left, right))
    comparator = author.weighted({q.Comparator.GT: 4, q.Comparator.LT: 4, q.Comparator.EQ: 1})
    relation = author.say(f"compare.column.{comparator.name.lower()}")
    names = {"column": author.name(left, thing), "other": author.name(right, thing)}
    return worded(
        author, "columns", q.Comparison(left.ref, comparator, right.ref), relation=relation, **names
    )
