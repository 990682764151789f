"""One SELECT, clause by clause."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from sqlglot import exp

from sketchsql.query import tree as q
from sketchsql.query.writer.aggregates import stage_aggregates
from sketchsql.query.writer.conditions import write_condition
from sketchsql.query.writer.expressions import write_expression
from sketchsql.query.writer.having import with_columns_aggregated
from sketchsql.query.writer.joins import key_columns
from sketchsql.query.writer.labels import column_names
from sketchsql.query.writer.plan import Plan
from sketchsql.query.writer.sources import ROW_NUMBER, Source, Stage, Tables
from sketchsql.query.writer.syntax import Sql, add_filter, binary, literal, window

if TYPE_CHECKING:
    from sketchsql.query.writer.statement import Statement


class Block:
    def __init__(self, plan: Plan, statement: Statement) -> None:
        self.plan, self.statement, self.setting = plan, statement, statement.setting
        self.tables = Tables(plan, statement)
        self.source: Source = self.tables
        self.prepared: dict[q.Aggregate, Sql] = {}
        """Aggregates whose SQL rests on a derived table."""
        self.once: dict[q.Aggregate, Sql] = {}
        """For an aggregate that meets a row several times, a test that holds for one of them."""

    def write(self, node: q.Expression | q.Condition) -> Sql:
        if isinstance(node, q.Condition):
            condition = self.setting.rewritten(node)
            return self._rewritten(condition, write_condition(condition, self))
        return self._rewritten(node, write_expression(node, self))

    def _rewritten(self, node: q.Node, sql: Sql) -> Sql:
        for rewrite in self.setting.sql_rewrites:
            sql = rewrite(node, sql, self)
        return sql

    def row_keys(self, tables: Sequence[str]) -> list[Sql]:
        """Values that differ for each combination of these tables' rows."""
        keys = (self.setting.identity(table) or (q.Column(table, ROW_NUMBER),) for table in tables)
        return [self.source.column(column) for key in keys for column in key]

    def row_marker(self, table: str) -> Sql | None:
        """For a table that a LEFT JOIN may leave out, a column that is NULL just where it does."""
        for step in reversed(self.plan.joins.steps):
            if step.table == table:
                if table in self.plan.outer:
                    return self.source.column(key_columns(step)[1][0])
                table = step.parent
        return None

    def write_select(self, names: Sequence[str] | None) -> Sql:
        block, plan = self.plan.select, self.plan
        if not plan.reads_rows:
            return exp.Select(expressions=self._items(names))
        select = self.tables.select_from(self.write)
        if block.where:
            add_filter(select, self.write(block.where))
        select = stage_aggregates(self, select)
        if keys := [*self.row_keys(plan.once_per), *map(self._output, block.group_by)]:
            select.set("group", exp.Group(expressions=keys))
        if block.having:
            test = self.write(block.having)
            test = with_columns_aggregated(test) if self.setting.dialect == "mysql" else test
            select.set("having", exp.Having(this=test))

        if block.limit and (block.limit.per or plan.keep_ties):
            return self._first_by_rank(select, block.limit, names)
        if block.distinct and (self._having_must_stand_alone() or self._sorts_by_hidden_values()):
            select = self._distinct_by_first_place(select, names)
        else:
            select.set("expressions", self._items(names))
            select.set("distinct", exp.Distinct() if block.distinct else None)
            select.set("order", exp.Order(expressions=self._sort_keys()) if block.order_by else None)
        if block.limit:
            select.set("limit", exp.Limit(expression=literal(block.limit.count)))
        return select

    def _output(self, item: q.Expression) -> Sql:
        if isinstance(item, q.Column) and (item in self.plan.link or item in self.plan.as_stored):
            return self.source.column(item)
        return self.write(item)

    def _named_items(self, names: Sequence[str] | None) -> list[tuple[Sql, str]]:
        # `*` is spelled out, because it would also bring the columns that the hints hide.
        items = map(self._output, self.setting.spelled_out(self.plan.select.items))
        return list(zip(items, names or column_names(self.plan.select, self.setting), strict=True))

    def _items(self, names: Sequence[str] | None) -> list[Sql]:
        items, tables = self.plan.select.items, self.plan.joins.tables
        if names or not self.setting.spider_form or self.source is not self.tables:
            return [self.statement.named(value, name) for value, name in self._named_items(names)]
        if len(tables) > 1 and items == tuple(map(q.Rows, tables)):
            return [exp.Star()]
        return [
            (self.tables.star(item.table) if len(tables) > 1 else exp.Star())
            if isinstance(item, q.Rows)
            else self.write(item)
            for item in items
        ]

    def _sort_keys(self) -> list[Sql]:
        return [
            self._rewritten(key, self.statement.ordered(self.write(key.expression), key.descending))
            for key in self.plan.select.order_by
        ]

    def _sorts_by_hidden_values(self) -> bool:
        shown = self.setting.spelled_out(self.plan.select.items)
        keys = self.plan.select.order_by
        return not self.setting.spider_form and any(key.expression not in shown for key in keys)

    def _having_must_stand_alone(self) -> bool:
        """MariaDB gets HAVING wrong in a SELECT that also has DISTINCT or a window function."""
        return self.setting.dialect == "mysql" and self.plan.select.having is not None

    def _numbered(
        self, select: Sql, names: Sequence[str] | None, function: Sql, partition: list[Sql]
    ) -> tuple[Stage, Sql]:
        """The block as a derived table in which a window function numbers the rows, and that number.

        On return, `partition` is in terms that the derived table can use.
        """
        stage, items = Stage(self.source, select, self.statement), self._named_items(names)
        order = self._sort_keys() or [self.statement.ordered(key.copy()) for key in partition]
        if self._having_must_stand_alone():
            items = [(stage.add(value, name), name) for value, name in items]
            partition[:] = [stage.add(key, "part") for key in partition]
            for key in order:
                key.set("this", stage.add(key.this, "sort_key"))
            stage = Stage(stage, stage.outer, self.statement)
        stage.outer.set("expressions", [stage.add(value, name) for value, name in items])
        return stage, stage.add(window(function, partition, order), "place")

    def _distinct_by_first_place(self, select: Sql, names: Sequence[str] | None) -> Sql:
        stage, place = self._numbered(select, names, exp.RowNumber(), [])
        stage.outer.set("group", exp.Group(expressions=[item.copy() for item in stage.outer.expressions]))
        stage.outer.set("order", exp.Order(expressions=[self.statement.ordered(exp.Min(this=place))]))
        return stage.outer

    def _first_by_rank(self, select: Sql, limit: q.Limit, names: Sequence[str] | None) -> Sql:
        """This is how to keep ties, or some rows of each group."""
        block, partition = self.plan.select, [self.write(limit.per)] if limit.per else []
        function = exp.Rank() if self.plan.keep_ties else exp.RowNumber()
        stage, place = self._numbered(select, names, function, partition)
        outer, items = stage.outer, self.setting.spelled_out(block.items)
        add_filter(outer, binary(exp.EQ if limit.count == 1 else exp.LTE, place, limit.count))
        outer.set("distinct", exp.Distinct() if block.distinct else None)
        if limit.per and (limit.per in items or not block.distinct):
            shown = outer.expressions[items.index(limit.per)].copy() if limit.per in items else None
            keys = [shown or stage.add(partition[0].copy(), "part")]
            keys += [] if block.distinct or limit.count == 1 else [place.copy()]
            outer.set("order", exp.Order(expressions=[self.statement.ordered(key) for key in keys]))
        return outer
