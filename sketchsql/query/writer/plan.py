"""What rewrites work on: a block with its joins worked out, and the setting it is written in."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, TypeAlias

from sketchsql.data.schema import Column, ColumnType, Schema
from sketchsql.join import JoinTree, KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.calendar import DEFAULT_CALENDAR, Calendar
from sketchsql.query.walk import children, walk_block

if TYPE_CHECKING:
    from sketchsql.query.writer.block import Block
    from sketchsql.query.writer.syntax import Sql


@dataclass(frozen=True)
class Plan:
    select: q.Select
    joins: JoinTree
    outer: Mapping[str, q.Condition | None] = field(default_factory=dict)
    """The tables under a LEFT JOIN, each with what its ON asks beside the key."""
    keep_ties: bool = False
    grains: Mapping[q.Aggregate, tuple[str, ...]] = field(default_factory=dict)
    """For an aggregate whose rows the joins repeat, the tables whose rows it must take only once."""

    def changed(self, **clauses: object) -> Plan:
        return replace(self, select=replace(self.select, **clauses))  # type: ignore[arg-type]


PlanRewrite: TypeAlias = Callable[[Plan, "Setting"], Plan]
SqlRewrite: TypeAlias = Callable[[q.Node, "Sql", "Block"], "Sql"]


@dataclass(frozen=True)
class Setting:
    graph: KeyGraph
    dialect: str = "sqlite"
    calendar: Calendar = DEFAULT_CALENDAR
    plan_rewrites: tuple[PlanRewrite, ...] = ()
    """Applied in turn to each block before it is written."""
    sql_rewrites: tuple[SqlRewrite, ...] = ()
    """Applied in turn to each expression and condition, and the SQL just written for it."""
    spider_form: bool = False
    """Write for Spider's scorer rather than for people."""

    @property
    def schema(self) -> Schema:
        return self.graph.schema

    def column(self, column: q.Column) -> Column:
        return self.schema.column(column.table, column.name)

    def stored_columns(self, table: str) -> tuple[q.Column, ...]:
        return tuple(q.Column(table, c.name) for c in self.schema.table(table).columns if not c.definition)

    def spelled_out(self, items: tuple[q.Expression, ...]) -> tuple[q.Expression, ...]:
        """The items, with each `*` replaced by its table's columns."""
        return tuple(
            each
            for item in items
            for each in (self.stored_columns(item.table) if isinstance(item, q.Rows) else (item,))
        )

    def identity(self, table: str) -> tuple[q.Column, ...]:
        """Columns that tell a table's rows apart. Empty if it has none."""
        found = self.schema.table(table)
        unique = ((c.name,) for c in found.columns if c.unique and not c.nullable)
        targets = (key.target_columns for key in self.schema.foreign_keys if key.target == table)
        names = found.primary_key or next(unique, None) or next(targets, ())
        return tuple(q.Column(table, name) for name in names)

    def type_of(self, node: q.Node) -> ColumnType:
        return type_of(node, self.schema)


def type_of(node: q.Node, schema: Schema) -> ColumnType:
    match node:
        case q.Column(table, name):
            return schema.column(table, name).type
        case q.Period() | q.DateBucket(q.Unit.DAY | q.Unit.WEEK):
            return ColumnType.DATE
        case q.Text() | q.DateBucket(q.Unit.MONTH | q.Unit.QUARTER):
            return ColumnType.TEXT
        case q.Aggregate(q.Function.MIN | q.Function.MAX, argument):
            return type_of(argument, schema)
        case q.Arithmetic(q.Operation.ADD | q.Operation.SUBTRACT, left, right):
            first, second = type_of(left, schema), type_of(right, schema)
            if first.is_temporal and not second.is_temporal:
                return first
            if second.is_temporal and not first.is_temporal and node.operation is q.Operation.ADD:
                return second
        case q.Select(items) if not isinstance(items[-1], q.Rows):
            return type_of(items[-1], schema)
        case q.Compound(_, left):
            return type_of(left, schema)
        case q.Summary((q.Function.MIN | q.Function.MAX,), source):
            return type_of(source, schema)
    return ColumnType.NUMBER


def aggregates_of(node: q.Node) -> tuple[q.Aggregate, ...]:
    """The aggregates that a block computes over its own groups."""
    found = (part for part in walk_block(node) if isinstance(part, q.Aggregate) and not part.overall)
    return tuple(dict.fromkeys(found))


def row_values(node: q.Node) -> Iterator[q.Column | q.Rows | q.DateBucket | q.DatePart | q.Related]:
    """What an expression or condition reads from single rows, outside any aggregate."""
    if isinstance(node, q.Column | q.Rows | q.DateBucket | q.DatePart | q.Related):
        yield node
    elif not isinstance(node, q.Aggregate):
        for child in children(node):
            if not isinstance(child, q.Query):
                yield from row_values(child)


def conjuncts(condition: q.Condition | None) -> tuple[q.Condition, ...]:
    if isinstance(condition, q.And):
        return tuple(each for part in condition.conditions for each in conjuncts(part))
    return () if condition is None else (condition,)


def all_of(*conditions: q.Condition | None) -> q.Condition | None:
    parts = tuple(dict.fromkeys(each for part in conditions for each in conjuncts(part)))
    return q.And(parts) if len(parts) > 1 else next(iter(parts), None)
