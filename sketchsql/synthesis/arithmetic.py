"""Two numbers of one row combined, where that means something: "price minus cost", "rent per sqft"."""

from __future__ import annotations

import operator
from dataclasses import dataclass
from itertools import permutations

from sketchsql.query import tree as q
from sketchsql.synthesis import lexicon
from sketchsql.synthesis.author import Author, require
from sketchsql.synthesis.fields import Field, Kind
from sketchsql.synthesis.filters import Filter, worded
from sketchsql.synthesis.things import Thing

_OPERATORS = {
    q.Operation.ADD: operator.add,
    q.Operation.SUBTRACT: operator.sub,
    q.Operation.MULTIPLY: operator.mul,
    q.Operation.DIVIDE: operator.truediv,
}


@dataclass(frozen=True)
class Combination:
    operation: q.Operation
    left: Field
    right: Field

    @property
    def expression(self) -> q.Arithmetic:
        return q.Arithmetic(self.operation, self.left.ref, self.right.ref)

    def nicknames(self, thing: Thing) -> list[str]:
        """Words such as "margin" for price minus cost, unless a column has a better claim to them."""
        known = lexicon.COMBINATIONS[self.operation.name.lower()]
        names = (
            name for a in self.left.words for b in self.right.words for name in known.get(f"{a} {b}", ())
        )
        return [name for name in names if not any(f.answers_to(name.split()[-1]) for f in thing.fields)]

    def say(self, author: Author, thing: Thing) -> str:
        if (nicknames := self.nicknames(thing)) and author.chance(0.6):
            return author.pick(nicknames)
        a, b = author.name(self.left, thing), author.name(self.right, thing)
        require(a != b)
        each = lexicon.singular_phrase(b) if b.endswith("s") and " " not in b else None
        return author.say(f"computed.{self.operation.name.lower()}", a=a, b=b, each=each)


def are_alike(left: Field, right: Field) -> bool:
    """Whether the two are in one unit, so that they can be compared, added or subtracted."""
    if left.is_money or right.is_money:
        return left.is_money and right.is_money
    if left.unit and right.unit:
        return left.unit == right.unit
    return (left.is_a("stock") and right.is_a("stock")) or not set(left.words).isdisjoint(right.words)


def _makes_sense(one: Combination) -> bool:
    left, right = one.left, one.right
    if one.operation is q.Operation.MULTIPLY:
        return left.is_a("unit_price") and right.is_a("priced_by") and not right.is_money
    if one.operation is q.Operation.DIVIDE:
        return right.adds_up and (left.is_money or (left.adds_up and not right.is_money))
    return are_alike(left, right)


def some_combination(author: Author, thing: Thing) -> Combination:
    pairs = permutations(thing.of_kind(Kind.NUMBER)[:12], 2)
    options = [Combination(operation, left, right) for left, right in pairs for operation in _OPERATORS]
    return author.pick(options, lambda one: 8 if one.nicknames(thing) else _makes_sense(one))


def by_combination(author: Author, thing: Thing) -> Filter:
    one = some_combination(author, thing)
    left, right = author.threshold(one.left), require(author.threshold(one.right))
    number = require(round(float(f"{abs(_OPERATORS[one.operation](left, right)):.1g}")))
    comparator = author.weighted({q.Comparator.GT: 6, q.Comparator.LT: 3, q.Comparator.GE: 2})
    amount = author.say(f"compare.{comparator.name.lower()}", n=author.figure(number))
    condition = q.Comparison(one.expression, comparator, q.Number(number))
    return worded(author, "number", condition, column=one.say(author, thing), amount=amount)
