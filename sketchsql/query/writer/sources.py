"""Where a block's rows come from: joined tables, or a derived table over them."""

from __future__ import annotations

from typing import TYPE_CHECKING, Protocol

from sqlglot import exp

from sketchsql.join import JoinTree
from sketchsql.query import tree as q
from sketchsql.query.writer.joins import key_columns
from sketchsql.query.writer.names import unused
from sketchsql.query.writer.syntax import Sql, binary, chain

if TYPE_CHECKING:
    from sketchsql.query.writer.block import Block
    from sketchsql.query.writer.statement import Statement


class Source(Protocol):
    def column(self, column: q.Column) -> Sql:
        """The cell as it is stored."""


class Tables:
    """A FROM clause. A lone table goes by its own name."""

    def __init__(self, joins: JoinTree, statement: Statement, always_alias: bool = False) -> None:
        self.joins, self.statement = joins, statement
        aliased = joins.tables if joins.steps or always_alias else ()
        self.aliases = {table: statement.alias(table) for table in aliased}

    def column(self, column: q.Column) -> Sql:
        return self.statement.column(column.name, self.aliases.get(column.table))

    def star(self, table: str) -> Sql:
        return exp.Column(this=exp.Star(), table=self.statement.name(self.aliases[table]))

    def select_from(self, block: Block) -> Sql:
        """A SELECT that has this FROM and nothing else yet."""
        joins = []
        for step in self.joins.steps:
            tests = [
                binary(exp.EQ, self.column(a), self.column(b))
                for a, b in zip(*key_columns(step), strict=True)
            ]
            tests += [block.write(asked)] if (asked := block.plan.outer.get(step.table)) else []
            side = "LEFT" if step.table in block.plan.outer else None
            joins.append(exp.Join(this=self._table(step.table), side=side, on=chain(exp.And, tests)))
        return exp.Select(from_=exp.From(this=self._table(self.joins.root)), joins=joins)

    def _table(self, name: str) -> Sql:
        statement, schema = self.statement, self.statement.setting.schema
        table = schema.table(name)
        stored = schema.find(table.role_of) or table if table.role_of else table
        alias = self.aliases.get(name)
        return exp.Table(
            this=statement.name(stored.stored_name or stored.name),
            db=statement.name(stored.namespace) if stored.namespace else None,
            alias=exp.TableAlias(this=statement.name(alias)) if alias else None,
        )


class Stage:
    """A derived table over another source, for values that take a window function.

    It passes a column through when that is first asked for.
    """

    def __init__(self, below: Source, select: Sql, statement: Statement) -> None:
        self.below, self.inner, self.statement = below, select, statement
        self.alias = statement.alias("rows")
        self.outer: Sql = exp.Select(from_=exp.From(this=statement.derived(select, self.alias)))
        self._passed: dict[q.Column, str] = {}
        self._taken: set[str] = set()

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
