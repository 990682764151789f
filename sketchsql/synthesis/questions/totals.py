"""Questions whose answer is a measure: whole, broken down, or ranked."""

from __future__ import annotations

import re
from dataclasses import replace

from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.synthesis import groupings, measures
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import listing
from sketchsql.synthesis.groupings import Grouping, GroupingMaker
from sketchsql.synthesis.lexicon import plural
from sketchsql.synthesis.measures import Measure, MeasureMaker
from sketchsql.synthesis.questions.draft import LIMITS, Draft, draft, over, with_period
from sketchsql.synthesis.scopes import FEW, NONE, Scope, columns_of, some_scope

_RARELY = {0: 74, 1: 23, 2: 3}


def broken_down(
    author: Author,
    by: dict[GroupingMaker, float] = groupings.ANY,
    of: dict[MeasureMaker, float] = measures.ANY,
    counts: dict[int, int] = _RARELY,
    ranked: bool = False,
) -> tuple[Measure, Grouping, Scope]:
    measure: Measure = author.first_suited(of)
    grouping = _grouping_for(author, measure, by)
    require(grouping.is_temporal or grouping.columns.isdisjoint(columns_of(measure.aggregate)))
    key = grouping.keys[0]
    long = grouping.is_temporal and not (isinstance(key, q.DateBucket) and key.unit is q.Unit.DAY)
    yearly = isinstance(key, q.DateBucket) and key.unit is q.Unit.YEAR
    period = 0 if yearly else 0.5 if grouping.is_temporal else 0.35
    taken = {*grouping.columns, *columns_of(measure.aggregate)}
    scope = some_scope(author, measure.thing, counts, period=period, long=long, avoid=taken)
    if ranked:
        require(measure.aggregate.function not in (q.Function.MIN, q.Function.MAX))
        if grouping.thing and author.chance(0.2):
            return measure, *_among_some(author, grouping, scope)
    return measure, grouping, scope


def _grouping_for(author: Author, measure: Measure, by: dict[GroupingMaker, float]) -> Grouping:
    """Revenue is summed over lines only where their order cannot answer, so lines seek such a grouping."""
    for _ in range(4):
        grouping: Grouping = author.first_suited(by, measure.thing)
        if not measure.rival or {column.table for column in grouping.columns} - measure.rival.reach:
            break
    return grouping


def _among_some(author: Author, grouping: Grouping, scope: Scope) -> tuple[Grouping, Scope]:
    """With a filter on the things that are ranked: "top 5 customers in Spain by spend"."""
    some = some_scope(author, require(grouping.thing), {1: 1}, period=0, simple=True)
    require(columns_of(some.where).isdisjoint(columns_of(scope.where)))
    slots = grouping.slots | {"group": some.slots["thing"], "groups": some.slots["things"], "whole": None}
    return replace(grouping, slots=slots), replace(scope, where=all_of([some.where, scope.where]))


def grouped_select(grouping: Grouping, *values: q.Expression) -> q.Select:
    return q.Select((*grouping.items, *values), group_by=grouping.keys)


def total(author: Author) -> Draft:
    measure: Measure = author.first_suited(measures.ANY | {measures.counting: 0.01})
    counts = {0: 30, 1: 52, 2: 16, 3: 2}
    scope = some_scope(author, measure.thing, counts, period=0.6, avoid=columns_of(measure.aggregate))
    question = measure.say(author, "question", scope.slots)
    text = author.say("ask.total", measure=measure.say(author, "noun", scope.slots), question=question)
    return draft(author, text, scope, q.Select((measure.aggregate,)), measure)


def several_statistics(author: Author) -> Draft:
    thing = author.subject(lambda t: t.of_kind(Kind.NUMBER))
    field = author.number(thing)
    names = author.pick(
        ["min max", "max min", "avg max", "min max avg", "avg median", "sum avg", "avg min max"]
    )
    functions = [q.Function(name) for name in names.split()]
    require(field.adds_up or q.Function.SUM not in functions)
    values = [q.Aggregate(function, field.ref) for function in functions]
    scope = some_scope(author, thing, _RARELY, period=0.25, avoid=[field.ref])
    words = listing([author.say(f"function.{function}") for function in functions])
    noun = f"{words} {author.name(field, thing)} of {scope.slots['things']}"
    if author.chance(0.6):
        return draft(author, author.say("ask.total", measure=noun), scope, q.Select(tuple(values)))
    grouping = author.first_suited(groupings.NOT_TIME, thing)
    text = author.say("ask.grouped", measure=noun, **grouping.slots)
    return draft(author, text, scope, grouped_select(grouping, *values))


def _ask_grouped(author: Author, measure: Measure, scope: Scope, slots: dict[str, str | None]) -> str:
    forms = {form: measure.say(author, form, scope.slots, slots) for form in ("terse", "question", "each")}
    return author.say(
        "ask.grouped", measure=measure.say(author, "noun", scope.slots, slots), **forms, **slots
    )


def grouped(author: Author, by: dict[GroupingMaker, float] = groupings.NOT_TIME) -> Draft:
    measure, grouping, scope = broken_down(author, by)
    text = _ask_grouped(author, measure, scope, grouping.slots)
    select = grouped_select(grouping, measure.aggregate)
    if not grouping.is_temporal and author.chance(0.12):
        descending = author.chance(0.8)
        order = author.say(f"direction.measure.{'down' if descending else 'up'}")
        select = replace(select, order_by=(q.SortKey(measure.aggregate, descending),))
        return Draft(
            f"{with_period(author, text, scope)}{author.pick([',', ''])} {order}",
            over(author, scope, select, measure),
        )
    return draft(author, text, scope, select, measure)


def series(author: Author) -> Draft:
    return grouped(author, groupings.TIME)


def grouped_twice(author: Author) -> Draft:
    measure, first, scope = broken_down(author, groupings.ANY | {groupings.by_bucket: 12})
    second = author.first_suited(groupings.NOT_TIME if first.is_temporal else groupings.ANY, measure.thing)
    require(
        second.columns.isdisjoint(first.columns | columns_of(scope.where) | columns_of(measure.aggregate))
    )
    text = author.say(
        "ask.grouped_twice",
        measure=measure.say(author, "terse", scope.slots),
        first=first.slots["group"],
        adverb=first.slots.get("adverb"),
        second=second.slots["group"],
    )
    select = q.Select((*first.items, *second.items, measure.aggregate), group_by=first.keys + second.keys)
    return draft(author, text, scope, select, measure)


def two_measures(author: Author) -> Draft:
    first, grouping, scope = broken_down(author, counts=NONE)
    thing = first.thing
    second = (
        measures.of_column(author, thing)
        if first.kind == "count" or author.chance(0.4)
        else measures.row_count(thing)
    )
    require(first.aggregate != second.aggregate and scope.slots["unfiltered"] is not None)
    pair = author.several([first, second], 2)
    both = listing([require(measure.say(author, "noun", scope.slots)) for measure in pair])
    values = tuple(measure.aggregate for measure in pair)
    if author.chance(0.25):
        return draft(author, author.say("ask.total", measure=both), scope, q.Select(values), first)
    text = author.say("ask.grouped", measure=both, **grouping.slots)
    return draft(author, text, scope, grouped_select(grouping, *values), first)


def _ranking(
    author: Author, measure: Measure, grouping: Grouping, scope: Scope
) -> tuple[q.SortKey, dict[str, str | None]]:
    descending = author.chance(0.84)
    end = "most" if descending else "least"
    slots = grouping.slots | {
        "highest": author.say(f"end.{end}"),
        "most": end,
        "many": "most" if descending else author.say("end.fewest"),
        "top": "top" if descending else "bottom",
        "up" if descending else "down": "",
    }
    forms = ("noun", "terse", "did_most", "with_most", "superlative", "nickname", "implied")
    said = {form: measure.say(author, form, scope.slots, slots) for form in forms}
    said["all_did_most"] = re.sub(r"^has\b", "have", said["did_most"] or "") or None
    return q.SortKey(measure.aggregate, descending), slots | said | {"bare": scope.slots["bare"]}


def best_group(author: Author) -> Draft:
    measure, grouping, scope = broken_down(author, ranked=True)
    key, slots = _ranking(author, measure, grouping, scope)
    text = author.say("ask.best", **slots)
    items = grouping.items
    if measure.adds_up and not scope.when and author.chance(0.1):
        text += author.say("ask.and_how_many" if not measure.is_money else "ask.and_how_much")
        items = (*items, measure.aggregate)
    select = q.Select(items, group_by=grouping.keys, order_by=(key,), limit=q.Limit(1))
    return draft(author, text, scope, select, measure)


def top_groups(author: Author) -> Draft:
    by = groupings.ANY | {groupings.by_thing: 24, groupings.by_date_part: 0.3}
    measure, grouping, scope = broken_down(author, by, ranked=True)
    key, slots = _ranking(author, measure, grouping, scope)
    select = replace(grouped_select(grouping, measure.aggregate), order_by=(key,))
    if key.descending and author.chance(0.1):
        return draft(author, author.say("ask.rank", **slots), scope, select, measure)
    count = author.weighted(LIMITS)
    with_measure = author.chance(0.75)
    text = author.say("ask.top_by" if with_measure else "ask.top", n=author.count(count), **slots)
    select = replace(select, items=select.items if with_measure else grouping.items, limit=q.Limit(count))
    return draft(author, text, scope, select, measure)


def top_groups_per_group(author: Author) -> Draft:
    measure, grouping, scope = broken_down(author, groupings.NOT_TIME, measures.ADDITIVE, NONE)
    outer = author.first_suited(groupings.ANY, measure.thing)
    per = outer.keys[0]
    require(len(outer.keys) == 1 and outer.columns.isdisjoint(grouping.columns | columns_of(scope.where)))
    require(not outer.thing or {c.table for c in grouping.columns}.isdisjoint(outer.thing.reach))
    assert isinstance(per, q.Column | q.DateBucket | q.DatePart)
    key, slots = _ranking(author, measure, grouping, scope)
    count = author.weighted({1: 4, 2: 1, 3: 4, 5: 2})
    ranked = author.say("ranked.group" if count == 1 else "ranked.groups", n=author.count(count), **slots)
    select = q.Select(
        (*outer.items, *grouping.items, measure.aggregate),
        group_by=outer.keys + grouping.keys,
        order_by=(key,),
        limit=q.Limit(count, per),
    )
    return draft(author, author.say("ask.per_group", ranked=ranked, **outer.slots), scope, select, measure)


def groups_past_a_threshold(author: Author) -> Draft:
    by = groupings.NOT_TIME | {groupings.by_thing: 20, groupings.by_bucket: 2}
    measure, grouping, scope = broken_down(author, by, measures.ANY | {measures.counting: 50}, ranked=True)
    argument = measure.aggregate.argument
    field = next((f for f in measure.thing.of_kind(Kind.NUMBER) if f.ref == argument), None)
    number: int | float = author.pick([1, 1, 2, 2, 3, 3, 4, 5, 5, 10, 10, 20, 50, 100])
    if measure.aggregate.function is q.Function.SUM:
        number = author.pick([50, 100, 200, 500, 1000, 1500, 2000, 5000, 10000, 25000, 100000])
    elif field and not measure.aggregate.distinct:
        number = author.threshold(field)
    comparator = author.weighted(
        {q.Comparator.GT: 10, q.Comparator.GE: 5, q.Comparator.LT: 3, q.Comparator.EQ: 0.5}
    )
    require(measure.kind == "count" or comparator is not q.Comparator.EQ)
    require(number != 1 or comparator in (q.Comparator.GT, q.Comparator.EQ))
    figure = (
        author.count(number)
        if isinstance(number, int) and number <= 10
        else author.figure(number, measure.is_money)
    )
    slots = grouping.slots | {"amount": author.say(f"compare.{comparator.name.lower()}", n=figure)}
    times = {1: "once", 2: "twice"}.get(int(number), f"{figure} times")
    slots["times"] = (
        author.say(f"compare.{comparator.name.lower()}", n=times)
        if comparator is not q.Comparator.GE
        else f"at least {times}"
    )
    if number == 1 and measure.kind == "count":
        slots["things"] = scope.slots["thing"]
    slots |= {form: measure.say(author, form, scope.slots, slots) for form in ("with_amount", "did_amount")}
    having = q.Comparison(measure.aggregate, comparator, q.Number(number))
    select = over(author, scope, q.Select(grouping.items, group_by=grouping.keys, having=having), measure)
    if author.chance(0.2):
        text = with_period(author, author.say("ask.count_having", **slots), scope)
        return Draft(text, q.Summary((q.Function.COUNT,), select))
    return Draft(with_period(author, author.say("ask.having", **slots), scope), select)


def groups_above_average(author: Author) -> Draft:
    """Groups whose total is above the average of all the groups' totals."""
    measure, grouping, scope = broken_down(author, {groupings.by_thing: 1}, measures.ADDITIVE, NONE)
    require(measure.adds_up and not scope.where)
    totals = over(author, scope, q.Select((measure.aggregate,), group_by=grouping.keys), measure)
    having = q.Comparison(measure.aggregate, q.Comparator.GT, q.Summary((q.Function.AVG,), totals))
    text = author.say(
        "ask.above_average",
        measure=measure.say(author, "noun", scope.slots, grouping.slots),
        things=scope.slots["things"] if measure.kind == "count" else None,
        spent=grouping.slots.get("by_buyer") if measure.kind == "revenue" else None,
        **grouping.slots,
    )
    return draft(
        author, text, scope, q.Select(grouping.items, group_by=grouping.keys, having=having), measure
    )


def duplicates(author: Author) -> Draft:
    thing = author.subject(lambda t: t.of_kind(Kind.TEXT))
    field = author.pick(thing.of_kind(Kind.TEXT))
    having = q.Comparison(measures.row_count(thing).aggregate, q.Comparator.GT, q.Number(1))
    noun = author.noun(thing)
    text = author.say(
        "ask.duplicates", kinds=plural(author.name(field, thing)), noun=noun, nouns=plural(noun)
    )
    return Draft(text, q.Select((field.ref,), group_by=(field.ref,), having=having))


def summary_of_groups(author: Author) -> Draft:
    """ "Average orders per customer", "average monthly revenue"."""
    by: dict[GroupingMaker, float] = {groupings.by_thing: 3, groupings.by_bucket: 2}
    measure, grouping, scope = broken_down(author, by, measures.ADDITIVE, FEW)
    require(measure.adds_up)
    function = author.weighted({q.Function.AVG: 12, q.Function.MEDIAN: 1, q.Function.MAX: 1})
    text = author.say(
        "ask.summary",
        function=author.say(f"function.{function}"),
        avg="" if function is q.Function.AVG else None,
        measure=measure.say(author, "plain", scope.slots, grouping.slots),
        things=scope.slots["things"] if measure.kind == "count" else None,
        **grouping.slots,
    )
    inner = over(author, scope, q.Select((measure.aggregate,), group_by=grouping.keys), measure)
    return Draft(with_period(author, text, scope), q.Summary((function,), inner))
