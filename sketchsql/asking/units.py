"""A number in one unit, compared with a column whose name gives another: 5 minutes are 300 `seconds`."""

from __future__ import annotations

from dataclasses import replace
from decimal import Decimal
from typing import NamedTuple

from sketchsql.context import Context
from sketchsql.data.names import singular
from sketchsql.linking.links import Linking, LiteralKind
from sketchsql.linking.numbers import digits_and_suffix, plain_number
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.walk import transform

_SIZES = {
    "time": {
        "millisecond ms": "0.001", "second sec": "1", "minute": "60", "hour hr": "3600", "day": "86400",
        "week": "604800",
    },
    "calendar": {"month": "1", "year": "12"},
    "length": {
        "millimetre millimeter mm": "0.001", "centimetre centimeter cm": "0.01", "metre meter m": "1",
        "kilometre kilometer km": "1000", "mile": "1609.344", "foot ft": "0.3048", "inch": "0.0254",
    },
    "mass": {"gram g": "0.001", "kilogram kilo kg": "1", "tonne": "1000", "lb": "0.45359237"},
    "volume": {"millilitre milliliter ml": "0.001", "litre liter": "1"},
}  # fmt: skip


class _Unit(NamedTuple):
    dimension: str
    size: Decimal


_UNITS = {
    word: _Unit(dimension, Decimal(size))
    for dimension, sizes in _SIZES.items()
    for words, size in sizes.items()
    for word in words.split()
}
_NO_AMOUNT = frozenset({"per", "of", "start", "end", "birth", "id", "rate", "price", "cost", "fee"})
"""With one of these in its name, a column holds no amount of the unit: `price_per_kg`, `hour_of_day`."""


def in_stored_units(query: q.Query, sentence: Sentence, linking: Linking, context: Context) -> q.Query:
    said = {
        candidate.value: unit
        for candidate in linking.candidates
        if candidate.kind is LiteralKind.NUMBER and (unit := _unit_after(candidate.end - 1, sentence))
    }

    def converted(value: q.Number, unit: _Unit | None, tested: q.Expression) -> q.Number:
        stored = _unit_of(tested, context)
        if not (unit and stored) or unit.dimension != stored.dimension or unit == stored:
            return value
        return q.Number(plain_number(Decimal(f"{Decimal(str(value.value)) * unit.size / stored.size:.6f}")))

    def restated(node: q.Node) -> q.Node:
        match node:
            case q.Comparison(left, _, q.Number() as number):
                return replace(node, right=converted(number, said.get(number), left))
            case q.Between(left, q.Number() as low, q.Number() as high):
                unit = said.get(high)  # "between 2 and 5 minutes" gives it once
                return q.Between(left, converted(low, said.get(low, unit), left), converted(high, unit, left))
        return node

    return transform(query, restated) if said else query


def _unit_after(position: int, sentence: Sentence) -> _Unit | None:
    """Not that of a rate, as in "30 km an hour"."""
    glued = typed[1] if (typed := digits_and_suffix(sentence.lower[position])) else ""
    position += not glued
    word = glued or sentence.word(position)
    if sentence.word(position + 1) in ("per", "/", "a", "an"):
        return None
    return _UNITS.get("minute" if word in ("min", "mins") else word) or _UNITS.get(singular(word))


def _unit_of(tested: q.Expression, context: Context) -> _Unit | None:
    if isinstance(tested, q.Aggregate) and tested.function is not q.Function.COUNT:
        tested = tested.argument
    if not isinstance(tested, q.Column) or not _NO_AMOUNT.isdisjoint(words := context.linker.words(tested)):
        return None
    # A whole word in the singular names a moment or an order, as `year` and `second_name` do.
    units = {
        _UNITS.get(singular(word)) or _UNITS.get(word)
        for word in words
        if singular(word) != word or len(word) <= 2
    } - {None}
    return units.pop() if len(units) == 1 else None
