"""A query as the metrics see it: clauses of hashable terms, with every name resolved and in lower case."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

AGGREGATES = frozenset({"max", "min", "count", "sum", "avg"})


@dataclass(frozen=True)
class Column:
    table: str
    """Empty for `*`, and for a name that no table in scope has."""
    name: str


@dataclass(frozen=True)
class Value:
    value: str | float | None = None
    """None once blanked."""


@dataclass(frozen=True)
class Call:
    """An aggregate, an arithmetic operator or any other function."""

    name: str
    arguments: tuple[Term, ...]
    distinct: bool = False


@dataclass(frozen=True)
class Condition:
    left: Term
    operator: str
    right: tuple[Term, ...] = ()
    negated: bool = False


@dataclass(frozen=True)
class Filter:
    """Conditions in the order written, and the "and" or "or" between each two."""

    conditions: tuple[Condition, ...] = ()
    connectors: tuple[str, ...] = ()

    def __bool__(self) -> bool:
        return bool(self.conditions)

    def joined(self, connector: str, other: Filter) -> Filter:
        if not (self and other):
            return self or other
        return Filter(self.conditions + other.conditions, (*self.connectors, connector, *other.connectors))

    def mapped(self, change: Callable[[Condition], Condition]) -> Filter:
        return replace(self, conditions=tuple(map(change, self.conditions)))


@dataclass(frozen=True)
class Block:
    """One SELECT. A chain of set operations hangs from its first arm."""

    select: tuple[Term, ...] = ()
    distinct: bool = False
    sources: tuple[str | Block, ...] = ()
    on: Filter = Filter()
    where: Filter = Filter()
    group: tuple[Term, ...] = ()
    having: Filter = Filter()
    order: tuple[Term, ...] = ()
    directions: tuple[str, ...] = ()
    limit: bool = False
    set_operator: str | None = None
    next_arm: Block | None = None

    @property
    def conditions(self) -> tuple[Condition, ...]:
        return self.on.conditions + self.where.conditions + self.having.conditions

    @property
    def connectors(self) -> tuple[str, ...]:
        return self.on.connectors + self.where.connectors + self.having.connectors


Term: TypeAlias = Column | Value | Call | Block
STAR = Column("", "*")


def children(term: Term) -> Iterator[Term]:
    if isinstance(term, Call):
        yield from term.arguments
    elif isinstance(term, Block):
        yield from term.select + term.group + term.order
        yield from (block for block in (*term.sources, term.next_arm) if isinstance(block, Block))
        for condition in term.conditions:
            yield from (condition.left, *condition.right)


def parts(term: Term) -> Iterator[Term]:
    """The term and all its arguments, without entering subqueries."""
    yield term
    if isinstance(term, Call):
        for argument in term.arguments:
            yield from parts(argument)


def rebuilt(term: Term, change: Callable[[Term], Term]) -> Term:
    """The term without DISTINCT, and with each column, value and subquery changed."""
    if isinstance(term, Call):
        return Call(term.name, tuple(rebuilt(argument, change) for argument in term.arguments))
    return change(term)


def is_aggregate(term: Term) -> bool:
    return isinstance(term, Call) and term.name in AGGREGATES
