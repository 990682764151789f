"""Questions that set one part of a measure against another, or against the whole."""

from __future__ import annotations

from dataclasses import dataclass, replace

from sketchsql.query import tree as q
from sketchsql.synthesis import groupings, measures
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import Filter, categories, category_filter, distinct_cells, flag_filter
from sketchsql.synthesis.lexicon import RATES
from sketchsql.synthesis.measures import Measure
from sketchsql.synthesis.periods import two_periods
from sketchsql.synthesis.questions.draft import Draft, draft
from sketchsql.synthesis.questions.totals import broken_down, grouped_select
from sketchsql.synthesis.scopes import NONE, Scope, columns_of, named_ancestor, some_filter, some_scope
from sketchsql.synthesis.things import Thing


@dataclass(frozen=True)
class Contrast:
    measure: Measure
    scope: Scope
    first: q.Aggregate
    second: q.Aggregate
    slots: dict[str, str | None]


def _two_values(author: Author, thing: Thing) -> list[Filter]:
    owners = [thing, thing, *(a.thing for a in thing.ancestors if not a.thing.table.role_of)]
    owner, field = author.pick([(owner, f) for owner in owners for f in categories(owner)])
    return [category_filter(author, owner, field, [cell], thing) for cell in distinct_cells(author, field, 2)]


def _two_names(author: Author, thing: Thing) -> list[Filter]:
    ancestor = author.pick([a for a in thing.ancestors if len(a.thing.name_fields) == 1])
    return [named_ancestor(author, thing, ancestor) for _ in range(2)]


def _yes_and_no(author: Author, thing: Thing) -> list[Filter]:
    field = author.pick(thing.of_kind(Kind.FLAG))
    return [flag_filter(author, thing, field, holds) for holds in (True, False)]


def _two_periods(author: Author, thing: Thing) -> list[Filter]:
    column = require(thing.date if thing.is_event else None).ref
    return [Filter(w.condition, w.text, loose=w.text, value=w.bare) for w in two_periods(author, column)]


def _contrast(author: Author) -> Contrast:
    measure: Measure = author.first_suited(measures.ADDITIVE | {measures.of_column: 12, measures.amount: 4})
    thing = measure.thing
    a, b = author.first_suited({_two_values: 4, _two_periods: 5, _two_names: 2, _yes_and_no: 1}, thing)
    require(a.condition != b.condition)
    dated = isinstance(a.condition, q.Within)
    scope = some_scope(author, thing, NONE, period=0 if dated else 0.25)
    require(scope.slots["unfiltered"] is not None)
    sides = [some_scope(author, thing, NONE, period=0, given=[side]) for side in (a, b)]
    slots = {
        "measure": measure.say(author, "terse", scope.slots),
        "measure_a": measure.say(author, "noun", sides[0].slots),
        "measure_b": measure.say(author, "noun", sides[1].slots),
        "nouns": scope.slots["nouns"] if measure.kind == "count" else None,
        "summed": None if measure.kind == "count" else "",
    }
    for letter, side in (("a", a), ("b", b)):
        slots |= {letter: side.value, f"in_{letter}": side.loose, f"adjective_{letter}": side.adjective}
    first, second = (replace(measure.aggregate, where=side.condition) for side in (a, b))
    return Contrast(measure, scope, first, second, slots)


def against(author: Author) -> Draft:
    c = _contrast(author)
    text = author.say("ask.against", **c.slots)
    if author.chance(0.8):
        return draft(author, text, c.scope, q.Select((c.first, c.second)), c.measure)
    grouping = author.first_suited(groupings.NOT_TIME, c.measure.thing)
    require(grouping.columns.isdisjoint(columns_of(c.first)))
    text += " " + author.say("per", **grouping.slots)
    return draft(author, text, c.scope, grouped_select(grouping, c.first, c.second), c.measure)


def difference(author: Author) -> Draft:
    c = _contrast(author)
    select = q.Select((q.Arithmetic(q.Operation.SUBTRACT, c.first, c.second),))
    return draft(author, author.say("ask.difference", **c.slots), c.scope, select, c.measure)


def ratio(author: Author) -> Draft:
    if author.chance(0.5):
        c = _contrast(author)
        select = q.Select((q.Arithmetic(q.Operation.DIVIDE, c.first, c.second),))
        return draft(author, author.say("ask.ratio", **c.slots), c.scope, select, c.measure)
    thing = author.subject(lambda t: len(t.of_kind(Kind.NUMBER)) > 1)
    fields = author.several([f for f in thing.of_kind(Kind.NUMBER) if f.adds_up], 2)
    top, bottom = (q.Aggregate(q.Function.SUM, f.ref) for f in fields)
    a, b = (author.name(f, thing).removeprefix("total ") for f in fields)
    operation = (
        q.Operation.SUBTRACT if all(f.is_money for f in fields) and author.chance(0.5) else q.Operation.DIVIDE
    )
    value, words = (
        q.Arithmetic(operation, top, bottom),
        author.say(f"of_totals.{operation.name.lower()}", a=a, b=b),
    )
    scope = some_scope(author, thing, NONE, period=0.3)
    require(scope.slots["unfiltered"] is not None)
    if author.chance(0.5):
        return draft(author, author.say("ask.total", measure=words), scope, q.Select((value,)))
    grouping = author.first_suited(groupings.ANY, thing)
    text = author.say("ask.grouped", measure=words, **grouping.slots)
    return draft(author, text, scope, grouped_select(grouping, value))


def _percentage(part: q.Aggregate, whole: q.Aggregate) -> q.Arithmetic:
    return q.Arithmetic(q.Operation.DIVIDE, q.Arithmetic(q.Operation.MULTIPLY, q.Number(100), part), whole)


def share(author: Author) -> Draft:
    """The part of a measure that meets a condition, overall or within each group."""
    measure: Measure = author.first_suited(measures.ADDITIVE | {measures.counting: 60})
    require(measure.adds_up)
    thing = measure.thing
    part = some_filter(author, thing)
    scope = some_scope(author, thing, {0: 6, 1: 1}, period=0.3, simple=True, avoid=columns_of(part.condition))
    require(columns_of(scope.where).isdisjoint(columns_of(part.condition)))
    value = _percentage(replace(measure.aggregate, where=part.condition), measure.aggregate)
    parts = some_scope(author, thing, NONE, period=0, given=[part]).slots["things"]
    slots = {"predicate": part.predicate, "parts": parts, "value": part.value, "loose": part.loose}
    if measure.kind == "count":
        rate = RATES.get((part.adjective or "").lower())
        text = author.say("ask.share.count", **(scope.slots | slots), rate=rate)
    else:
        text = author.say("ask.share.sum", measure=measure.say(author, "plain", scope.slots), **slots)
    if author.chance(0.72):
        return draft(author, text, scope, q.Select((value,)), measure)
    grouping = author.first_suited(groupings.ANY, thing)
    require(grouping.columns.isdisjoint(columns_of(part.condition)))
    text += " " + author.say("per", **grouping.slots)
    return draft(author, text, scope, grouped_select(grouping, value), measure)


def share_by_group(author: Author) -> Draft:
    measure, grouping, scope = broken_down(author, of=measures.ADDITIVE)
    require(measure.adds_up)
    value = _percentage(measure.aggregate, replace(measure.aggregate, overall=True))
    whole = scope.slots["things"] if measure.kind == "count" else measure.say(author, "plain", scope.slots)
    text = author.say("ask.share.groups", measure=whole, **grouping.slots)
    return draft(author, text, scope, grouped_select(grouping, value), measure)
