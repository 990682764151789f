"""What rewrites work on: a block with its joins worked out, and the setting it is written in."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from itertools import chain
from typing import TYPE_CHECKING, Any, TypeAlias

from sketchsql.data.schema import Column, ColumnType, Schema
from sketchsql.join import JoinStep, JoinTree, KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.calendar import DEFAULT_CALENDAR, Calendar
from sketchsql.query.walk import stored_columns
from sketchsql.query.writer.facts import type_of

if TYPE_CHECKING:
    from sketchsql.query.writer.block import Block
    from sketchsql.query.writer.syntax import Sql


@dataclass(frozen=True)
class Plan:
    select: q.Select
    joins: JoinTree
    link: tuple[q.Column, ...] = ()
    """In a subquery, the key columns that tie it to the block around it. They are compared as stored."""
    outer: Mapping[str, q.Condition | None] = field(default_factory=dict)
    """The tables under a LEFT JOIN, each with what its ON asks beside the key."""
    filters: Mapping[JoinStep, Plan] = field(default_factory=dict)
    """Branches that are not joined: the step's parent only has to have a row in them."""
    rollups: Mapping[str, Rollup] = field(default_factory=dict)
    """Tables that stand for a whole branch, aggregated to one row for each row of their parent."""
    apart: Mapping[q.Aggregate, Plan] = field(default_factory=dict)
    """Aggregates that a scalar subquery computes."""
    reads_rows: bool = True
    """False when those subqueries are all there is, so the block needs no FROM."""
    grains: Mapping[q.Aggregate, tuple[str, ...]] = field(default_factory=dict)
    """For an aggregate whose rows the joins repeat, the tables whose rows it takes only once."""
    counted_by: Mapping[q.Aggregate, q.Column] = field(default_factory=dict)
    """The same for a count of rows that one key column tells apart."""
    once_per: tuple[str, ...] = ()
    """The same for a listing."""
    keep_ties: bool = False
    is_result: bool = False
    """The block's rows go to the user, not into another block."""
    as_stored: tuple[q.Column, ...] = ()
    """Items that are shown without conversion."""

    def changed(self, **clauses: Any) -> Plan:
        return replace(self, select=replace(self.select, **clauses))


@dataclass(frozen=True)
class Rollup:
    plan: Plan
    parts: Mapping[q.Aggregate, tuple[q.Aggregate, ...]]
    """For each aggregate of the outer block, the items of `plan` that it is put together from."""


NodeRewrite: TypeAlias = Callable[[q.Node, "Setting"], q.Node]
PlanRewrite: TypeAlias = Callable[[Plan, "Setting"], Plan]
SqlRewrite: TypeAlias = Callable[[q.Node, "Sql", "Block"], "Sql"]


@dataclass(frozen=True)
class Setting:
    graph: KeyGraph
    dialect: str = "sqlite"
    calendar: Calendar = DEFAULT_CALENDAR
    node_rewrites: tuple[NodeRewrite, ...] = ()
    """Applied in turn to each condition and query, before it is written."""
    plan_rewrites: tuple[PlanRewrite, ...] = ()
    """Applied in turn to each block, before it is written."""
    sql_rewrites: tuple[SqlRewrite, ...] = ()
    """Applied in turn to each expression, condition and sort key, with the SQL just written for it."""
    spider_form: bool = False
    """Write for Spider's scorer rather than for people."""

    @property
    def schema(self) -> Schema:
        return self.graph.schema

    def rewritten(self, node: Any) -> Any:
        for rewrite in self.node_rewrites:
            node = rewrite(node, self)
        return node

    def column(self, column: q.Column) -> Column:
        return self.schema.column(column.table, column.name)

    def is_nullable(self, column: q.Column) -> bool:
        return self.column(column).nullable and (column.name,) != self.schema.table(column.table).primary_key

    def spelled_out(self, items: tuple[q.Expression, ...]) -> tuple[q.Expression, ...]:
        """The items, with each `*` replaced by its table's columns."""
        return tuple(
            each
            for item in items
            for each in (
                stored_columns(self.schema.table(item.table)) if isinstance(item, q.Rows) else (item,)
            )
        )

    def identity(self, table: str) -> tuple[q.Column, ...]:
        """Columns that tell a table's rows apart. Empty if it has none."""
        found = self.schema.table(table)
        unique = ((c.name,) for c in found.columns if c.unique and not c.nullable)
        targets = (
            key.target_columns
            for key in self.schema.foreign_keys
            if key.target == table and not key.target_repeats
        )
        names = found.primary_key or next(chain(unique, targets), ())
        return tuple(q.Column(table, name) for name in names)

    def type_of(self, node: q.Node) -> ColumnType:
        return type_of(node, self.schema)
