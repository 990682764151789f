"""One SELECT, clause by clause."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.aggregates import stage_aggregates
from sketchsql.query.writer.conditions import write_condition
from sketchsql.query.writer.expressions import write_expression
from sketchsql.query.writer.joins import key_columns
from sketchsql.query.writer.labels import column_names
from sketchsql.query.writer.plan import Plan
from sketchsql.query.writer.sources import Source, Stage, Tables
from sketchsql.query.writer.syntax import Sql, add_filter, binary, literal, window

if TYPE_CHECKING:
    from sketchsql.query.writer.statement import Statement


class Block:
    def __init__(self, plan: Plan, statement: Statement, original: Plan | None = None) -> None:
        self.plan, self.original = plan, original or plan
        self.statement, self.setting = statement, statement.setting
        self.tables = Tables(plan.joins, statement)
        self.source: Source = self.tables
        self.prepared: dict[q.Aggregate, Sql] = {}
        """Aggregates whose SQL rests on a derived table."""
        self.once: dict[q.Aggregate, Sql] = {}
        """For an aggregate that meets a row several times, a test that holds for one of them."""

    def write(self, node: q.Expression | q.Condition) -> Sql:
        sql = write_condition(node, self) if isinstance(node, q.Condition) else write_expression(node, self)
        return self._rewritten(node, sql)

    def _rewritten(self, node: q.Node, sql: Sql) -> Sql:
        for rewrite in self.setting.sql_rewrites:
            sql = rewrite(node, sql, self)
        return sql

    def identity(self, table: str) -> tuple[q.Column, ...]:
        return self.setting.identity(table) or self.setting.stored_columns(table)

    def row_marker(self, table: str) -> Sql | None:
        """For a table under a LEFT JOIN, a column that is NULL just where it has no row."""
        if table not in self.plan.outer:
            return None
        step = next(step for step in self.plan.joins.steps if step.table == table)
        return self.source.column(key_columns(step)[1][0])

    def write_select(self, names: Sequence[str] | None) -> Sql:
        block = self.plan.select
        select = self.tables.select_from(self)
        if block.where:
            add_filter(select, self.write(block.where))
        select = stage_aggregates(self, select)
        if block.group_by:
            select.set("group", exp.Group(expressions=[self.write(key) for key in block.group_by]))
        if block.having:
            select.set("having", exp.Having(this=self.write(block.having)))

        if block.limit and (block.limit.per or self.plan.keep_ties):
            select = self._ranked(select, block.limit, names or column_names(block, self.setting))
        else:
            select.set("expressions", self._items(names))
            if block.order_by:
                select.set("order", exp.Order(expressions=self._sort_keys()))
            if block.limit:
                select.set("limit", exp.Limit(expression=literal(block.limit.count)))
        if block.distinct:
            select.set("distinct", exp.Distinct())
        return select

    def _items(self, names: Sequence[str] | None) -> list[Sql]:
        block = self.plan.select
        if self.setting.spider_form and not names and self.source is self.tables:
            return [
                self._star(item) if isinstance(item, q.Rows) else self.write(item) for item in block.items
            ]
        # `*` is spelled out, because it would also bring the columns that the hints hide.
        pairs = zip(
            self.setting.spelled_out(block.items), names or column_names(block, self.setting), strict=True
        )
        return [self.statement.named(self.write(item), name) for item, name in pairs]

    def _star(self, rows: q.Rows) -> Sql:
        return self.tables.star(rows.table) if self.plan.joins.steps else exp.Star()

    def _sort_keys(self) -> list[Sql]:
        return [
            self._rewritten(key, self.statement.ordered(self.write(key.expression), key.descending))
            for key in self.plan.select.order_by
        ]

    def _ranked(self, select: Sql, limit: q.Limit, names: Sequence[str]) -> Sql:
        """The first rows by rank, which is how to keep ties, or some rows of each group."""
        block, statement = self.plan.select, self.statement
        stage = Stage(self.source, select, statement)
        items = self.setting.spelled_out(block.items)
        shown = [stage.add(self.write(item), name) for item, name in zip(items, names, strict=True)]
        partition = [self.write(limit.per)] if limit.per else []
        order = self._sort_keys() or [statement.ordered(key.copy()) for key in partition]
        rank = stage.add(
            window(exp.Rank() if self.plan.keep_ties else exp.RowNumber(), partition, order), "place"
        )
        outer = stage.outer
        outer.set("expressions", shown)
        add_filter(outer, binary(exp.LTE if limit.count != 1 else exp.EQ, rank, limit.count))
        if limit.per and (limit.per in items or not block.distinct):
            group = shown[items.index(limit.per)].copy() if limit.per in items else None
            keys = [group or stage.add(self.write(limit.per), "part")]
            keys += [] if block.distinct or limit.count == 1 else [rank.copy()]
            outer.set("order", exp.Order(expressions=[statement.ordered(key) for key in keys]))
        return outer
