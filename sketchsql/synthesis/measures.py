"""What is counted, added up or averaged, and the words for it."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

from sketchsql.query import tree as q
from sketchsql.synthesis.arithmetic import some_combination
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.date_filters import days_between
from sketchsql.synthesis.fields import Kind
from sketchsql.synthesis.filters import categories
from sketchsql.synthesis.lexicon import plural
from sketchsql.synthesis.number_filters import number_slots
from sketchsql.synthesis.things import Thing

_AVERAGES = {q.Function.AVG: 10, q.Function.MEDIAN: 2, q.Function.MAX: 2.5, q.Function.MIN: 1.5}


@dataclass(frozen=True)
class Measure:
    thing: Thing
    aggregate: q.Aggregate
    kind: str
    """The section of words/measures.toml that speaks of it."""
    slots: dict[str, str | None]
    is_money: bool = False
    rival: Thing | None = None
    """A table whose amount the same words mean, wherever that table can answer the question."""

    def say(self, author: Author, form: str, *given: dict[str, str | None]) -> str | None:
        slots = {name: text for some in (*given, self.slots) for name, text in some.items()}
        slots["measure"] = author.maybe_say(f"measure.{self.kind}.noun", **slots)
        if form == "noun":
            return slots["measure"]
        own = author.maybe_say(f"measure.{self.kind}.{form}", **slots)
        return author.maybe_say(f"measure.any.{form}", **slots) if own is None else own

    @property
    def adds_up(self) -> bool:
        return self.aggregate.function in (q.Function.COUNT, q.Function.SUM) and self.kind not in (
            "variety",
            "named_rate",
        )


def row_count(thing: Thing) -> Measure:
    return Measure(thing, q.Aggregate(q.Function.COUNT, thing.all_rows), "count", {})


def counting(author: Author) -> Measure:
    return row_count(author.subject())


def _earners(author: Author) -> list[Thing]:
    """The tables that "revenue" may mean, the likeliest first. None, if a column goes by that name."""
    for thing in author.things:
        for f in thing.of_kind(Kind.NUMBER, Kind.MEASURE):
            if f.is_revenue and f.ref != thing.amount:
                return []
    earners = [thing for thing in author.things if thing.amount and not thing.is_outlay]
    return sorted(earners, key=_claim_to_revenue, reverse=True)


def _claim_to_revenue(thing: Thing) -> tuple[bool, bool, bool]:
    return any(f.is_revenue for f in thing.fields), not thing.is_a("settlement"), thing.own_date is not None


def revenue(author: Author) -> Measure:
    first, *others = require(_earners(author))
    lines = [thing for thing in others if first.table.name in thing.reach and not thing.own_date]
    thing = max(lines, key=lambda t: t.quantity is not None) if lines and author.chance(0.5) else first
    aggregate = q.Aggregate(q.Function.SUM, require(thing.amount))
    slots = {"customers_pay": "" if any(a.thing.is_a("buyer") for a in thing.ancestors) else None}
    return Measure(thing, aggregate, "revenue", slots, is_money=True, rival=None if thing is first else first)


def amount(author: Author) -> Measure:
    """The money in a table's rows, with the table named and the column unsaid: "average order value"."""
    thing = author.subject(lambda t: t.amount)
    function = author.weighted({q.Function.SUM: 5, q.Function.AVG: 4, q.Function.MEDIAN: 0.8})
    slots: dict[str, str | None] = {
        "function": author.say(f"function.{function}"),
        "outlay" if thing.is_outlay else "income": "",
    }
    kind = "amount" if function is q.Function.SUM else "typical_amount"
    return Measure(thing, q.Aggregate(function, require(thing.amount)), kind, slots, is_money=True)


def units(author: Author) -> Measure:
    thing = author.subject(lambda t: t.quantity and t.amount and not t.is_outlay)
    return Measure(thing, q.Aggregate(q.Function.SUM, require(thing.quantity).ref), "units", {})


def of_column(author: Author, thing: Thing | None = None) -> Measure:
    thing = thing or author.subject(lambda t: t.of_kind(Kind.NUMBER))
    field = author.number(thing)
    function = author.weighted(_AVERAGES | {q.Function.SUM: 12 * field.adds_up})
    slots = number_slots(author, thing, field)
    slots["function"] = author.say(f"function.{function}")
    namesakes = [f for t in author.things for f in t.fields if f.words[-1] == field.words[-1]]
    slots["clear"] = "" if len(namesakes) == 1 or len(field.words) > 1 or field.ref == thing.amount else None
    slots[function.value] = ""
    kind = "sum" if function is q.Function.SUM else "statistic"
    if kind == "sum":
        slots["column"] = str(slots["column"]).removeprefix("total ")
        if "total" in str(slots["column"]).split():
            slots["function"] = "sum of"
    return Measure(thing, q.Aggregate(function, field.ref), kind, slots, field.is_money)


def named(author: Author) -> Measure:
    thing = author.subject(lambda t: t.of_kind(Kind.MEASURE))
    field = author.pick(thing.of_kind(Kind.MEASURE))
    aggregate = q.Aggregate(q.Function.SUM, field.ref)
    shares = q.Select((replace(aggregate, overall=True),))
    kind = "named" if author.can_expand(shares) else "named_rate"
    return Measure(thing, aggregate, kind, {"column": author.name(field, thing)})


def variety(author: Author) -> Measure:
    """How many different values, or different parents, the rows have."""
    thing = author.subject(lambda t: not t.is_bridge)
    parents = [a for a in thing.ancestors if a.is_keyed]
    slots: dict[str, str | None] = {}
    if parents and author.chance(0.7):
        parent = author.pick(parents)
        column, name = parent.key, author.noun(parent.thing)
        slots["buyers"] = "" if parent.thing.is_a("buyer") else None
        slots["products"] = "" if parent.thing.is_a("goods") else None
    else:
        field = author.pick(categories(thing))
        column, name = field.ref, author.name(field, thing)
    aggregate = q.Aggregate(q.Function.COUNT, column, distinct=True)
    return Measure(thing, aggregate, "variety", slots | {"kinds": plural(name)})


def duration(author: Author) -> Measure:
    thing = author.subject(lambda t: len(t.of_kind(Kind.DATE)) > 1)
    days, slots = days_between(author, thing)
    function = author.weighted(_AVERAGES)
    slots |= {"function": author.say(f"function.{function}"), function.value: ""}
    return Measure(thing, q.Aggregate(function, days), "duration", slots)


def of_combination(author: Author) -> Measure:
    thing = author.subject(lambda t: len(t.of_kind(Kind.NUMBER)) > 1)
    one = some_combination(author, thing)
    adds_up = one.operation is q.Operation.MULTIPLY or (
        one.operation is not q.Operation.DIVIDE and one.left.adds_up and one.right.adds_up
    )
    function = author.weighted(_AVERAGES | {q.Function.SUM: 12 * adds_up})
    slots: dict[str, str | None] = {
        "function": author.say(f"function.{function}"),
        "column": one.say(author, thing),
    }
    return Measure(thing, q.Aggregate(function, one.expression), "combination", slots)


def stock_value(author: Author) -> Measure:
    thing = author.subject(lambda t: any("stock" in f.words for f in t.of_kind(Kind.NUMBER)))
    stock = next(f for f in thing.of_kind(Kind.NUMBER) if "stock" in f.words)
    price = require(next((f for f in thing.fields if f.is_money and "price" in f.words), None))
    worth = q.Arithmetic(q.Operation.MULTIPLY, stock.ref, price.ref)
    return Measure(thing, q.Aggregate(q.Function.SUM, worth), "stock_value", {}, is_money=True)


MeasureMaker = Callable[..., Measure]
ADDITIVE: dict[MeasureMaker, float] = {counting: 26, revenue: 24, named: 14, units: 6}
ANY = ADDITIVE | {of_column: 26, amount: 12, variety: 3, duration: 3, stock_value: 1, of_combination: 5}
