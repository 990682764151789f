"""Where a block's rows come from: joined tables, or a derived table over them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Protocol

from sqlglot import exp

from sketchsql.data.schema import Table
from sketchsql.join import JoinStep
from sketchsql.query import tree as q
from sketchsql.query.walk import stored_columns
from sketchsql.query.writer.facts import tables_of
from sketchsql.query.writer.joins import key_columns, spanning
from sketchsql.query.writer.names import unused
from sketchsql.query.writer.plan import Plan
from sketchsql.query.writer.syntax import Sql, add_filter, binary, cast, chain, row_of, window

if TYPE_CHECKING:
    from sketchsql.query.writer.statement import Statement

ROW_NUMBER = "row number"
"""The column added to a table that has no key, when its rows must be told apart."""


class Source(Protocol):
    def column(self, column: q.Column) -> Sql:
        """The cell as it is stored."""


class Tables:
    """A FROM clause. A lone table goes by its own name."""

    def __init__(self, plan: Plan, statement: Statement) -> None:
        self.plan, self.statement, self.setting = plan, statement, statement.setting
        aliased = plan.joins.tables if plan.joins.steps and plan.reads_rows else ()
        self.aliases = {table: statement.alias(table) for table in aliased}

    def column(self, column: q.Column) -> Sql:
        return self.statement.column(column.name, self.aliases.get(column.table))

    def star(self, table: str) -> Sql:
        return exp.Column(this=exp.Star(), table=self.statement.name(self.aliases[table]))

    def stored(self, name: str) -> Table:
        table = self.setting.schema.table(name)
        return self.setting.schema.find(table.role_of) or table if table.role_of else table

    def select_from(self, write: Callable[[q.Condition], Sql]) -> Sql:
        """A SELECT that has this FROM, its branches' filters, and nothing else yet."""
        plan, root = self.plan, self.plan.joins.root
        # A LEFT JOIN takes into its parentheses the inner joins beneath it, and whatever its ON asks about.
        head_of = {root: root}
        inner: dict[str, list[Sql]] = {root: []}
        for step in plan.joins.steps:
            head = head_of[step.parent]
            is_outer = step.table in plan.outer
            if is_outer and step.table not in spanning(plan.joins, tables_of([plan.outer.get(head)])):
                head_of[step.table], inner[step.table] = step.table, []
            else:
                head_of[step.table], on = head, chain(exp.And, self._on(step))
                inner[head].append(
                    exp.Join(this=self._table(step.table), side="LEFT" if is_outer else None, on=on)
                )
        filters: dict[str, list[Sql]] = {table: [] for table in inner}
        for step, branch in plan.filters.items():
            keys = row_of([self.column(column) for column in key_columns(step)[0]])
            members = exp.Subquery(this=self.statement.write_plan(branch))
            filters[head_of[step.parent]].append(exp.In(this=keys, query=members))

        select = exp.Select(from_=exp.From(this=self._table(root)), joins=inner[root])
        for step in (step for step in plan.joins.steps if step.table in inner):
            table, asked = self._table(step.table), plan.outer[step.table]
            if inner[step.table]:
                table.set("joins", inner[step.table])
                table = exp.Subquery(this=table)
            tests = [*self._on(step), *([write(asked)] if asked else []), *filters[step.table]]
            select.append("joins", exp.Join(this=table, side="LEFT", on=chain(exp.And, tests)))
        for test in filters[root]:
            add_filter(select, test)
        return select

    def _on(self, step: JoinStep) -> list[Sql]:
        tests = []
        for pair in zip(*key_columns(step), strict=True):
            sides = [self.column(column) for column in pair]
            if self.setting.dialect == "postgres" and len(set(map(self.setting.type_of, pair))) > 1:
                sides = [cast(side, "TEXT") for side in sides]  # the others convert by themselves
            tests.append(binary(exp.EQ, *sides))
        return tests

    def _table(self, name: str) -> Sql:
        plan, statement, stored = self.plan, self.statement, self.stored(name)
        if name in plan.rollups:
            return statement.derived(statement.write_rollup(plan.rollups[name].plan), self.aliases[name])
        table = exp.Table(
            this=statement.name(stored.stored_name or stored.name),
            db=statement.name(stored.namespace) if stored.namespace else None,
        )
        told_apart = any(name in tables for tables in (plan.once_per, *plan.grains.values()))
        if told_apart and not self.setting.identity(name):
            columns = [
                statement.column(column.name) for column in stored_columns(self.setting.schema.table(name))
            ]
            columns.append(statement.named(window(exp.RowNumber(), []), ROW_NUMBER))
            return statement.derived(
                exp.Select(expressions=columns, from_=exp.From(this=table)), self.aliases[name]
            )
        if name in self.aliases:
            table.set("alias", exp.TableAlias(this=statement.name(self.aliases[name])))
        return table


class Stage:
    """A derived table over another source, for values that take a window function.

    It passes a column through when that is first asked for.
    """

    def __init__(self, below: Source, select: Sql, statement: Statement) -> None:
        self.below, self.inner, self.statement = below, select, statement
        self.alias = statement.alias("rows")
        self.outer: Sql = exp.Select(from_=exp.From(this=statement.derived(select, self.alias)))
        self._passed: dict[q.Column, str] = {}
        self._taken = {"true", "false"}  # SQLite drops these names in a derived table

    def column(self, column: q.Column) -> Sql:
        if column not in self._passed:
            self._passed[column] = self._project(self.below.column(column), column.name)
        return self.statement.column(self._passed[column], self.alias)

    def add(self, value: Sql, name: str) -> Sql:
        """Compute a value within the stage, and refer to it from outside."""
        return self.statement.column(self._project(value, name), self.alias)

    def _project(self, value: Sql, name: str) -> str:
        name = unused(name, self._taken)
        self._taken.add(name.lower())
        self.inner.append("expressions", self.statement.named(value, name))
        return name
