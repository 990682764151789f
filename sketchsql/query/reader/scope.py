"""What the names in one block refer to."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import date
from typing import TYPE_CHECKING, NamedTuple

from sqlglot import exp

from sketchsql.data.schema import Column, Schema, Table
from sketchsql.query import tree as q
from sketchsql.query.reader.syntax import bare, only_has
from sketchsql.query.reader.unsayable import Cause, Unsayable
from sketchsql.query.walk import stored_columns

if TYPE_CHECKING:
    from sketchsql.join import KeyGraph


_MOST_STEPS = 50_000


@dataclass
class Setting:
    """What holds for a whole statement."""

    graph: KeyGraph
    today: date
    exact_joins: bool
    read_query: Callable[[exp.Expr, Scope], q.Query]
    """Reads a subquery of the given block."""
    steps: int = 0
    """Bounds the work, since an alias is read again at each use."""


@dataclass(eq=False)
class Source:
    """One table in a FROM."""

    alias: str
    table: Table
    """The stored table at first, and then the role that it turns out to play."""


class Reference(NamedTuple):
    source: Source
    name: str

    @property
    def column(self) -> q.Column:
        return q.Column(self.source.table.name, self.name)


@dataclass
class Scope:
    setting: Setting
    outer: Scope | None = None
    sources: list[Source] = field(default_factory=list)
    aliases: dict[str, exp.Expr] = field(default_factory=dict)
    grain: str = ""
    """The table whose rows `count(*)` counts."""
    totals: list[q.Aggregate] = field(default_factory=list)
    """The aggregates that were written as subqueries."""

    @property
    def schema(self) -> Schema:
        return self.setting.graph.schema

    def add(self, node: exp.Expr) -> Source:
        if not isinstance(node, exp.Table) or not isinstance(node.this, exp.Identifier):
            raise Unsayable(Cause.DERIVED_TABLE, node)
        only_has(node, "this", "alias", "db", "catalog")
        if node.alias_column_names:
            raise Unsayable(Cause.CLAUSE, node)
        self.sources.append(Source(node.alias_or_name.lower(), _stored_table(node, self.schema)))
        return self.sources[-1]

    def named(self, qualifier: str) -> list[Source]:
        """The sources that a column with this qualifier, which may be empty, can come from."""
        wanted = qualifier.lower()
        return [source for source in self.sources if wanted in ("", source.alias)]

    def find(self, node: exp.Expr) -> Reference | None:
        """The block's column that the node is. An unqualified name belongs to the first table with it."""
        node = bare(node)
        if isinstance(node, exp.Column):
            for source in self.named(node.table):
                if column := source.table.find(node.name):
                    return Reference(source, column.name)
        return None

    def find_outside(self, node: exp.Expr) -> Reference | None:
        return (self.outer.find(node) or self.outer.find_outside(node)) if self.outer else None

    def resolve(self, node: exp.Expr) -> exp.Expr:
        """The bare node, or what it stands for if it is a select alias or a string in double quotes."""
        self.setting.steps += 1
        if self.setting.steps > _MOST_STEPS:
            raise Unsayable(Cause.TOO_LARGE)
        node = bare(node)
        if not isinstance(node, exp.Column) or node.table or self.find(node):
            return node
        if (aliased := self.aliases.get(node.name.lower())) is not None:
            return aliased
        if node.this.args.get("quoted") and not self.find_outside(node):
            return exp.Literal.string(node.name)
        return node

    def column(self, node: exp.Column) -> q.Column:
        if reference := self.find(node):
            return reference.column
        raise Unsayable(Cause.CORRELATED if self.find_outside(node) else Cause.UNKNOWN_COLUMN, node)

    def definition_of(self, expression: q.Node) -> Column | None:
        """The schema's entry for an expression that is a plain column, or the least or greatest of one."""
        if isinstance(expression, q.Aggregate) and expression.function in (q.Function.MIN, q.Function.MAX):
            expression = expression.argument
        return (
            self.schema.column(expression.table, expression.name)
            if isinstance(expression, q.Column)
            else None
        )

    def width(self, query: q.Query) -> int:
        """How many columns the query gives."""
        if isinstance(query, q.Summary):
            return len(query.functions)
        items = query.items if isinstance(query, q.Select) else query.left.items
        tables = [self.schema.table(item.table) for item in items if isinstance(item, q.Rows)]
        return len(items) + sum(len(stored_columns(table)) - 1 for table in tables)

    def is_date(self, expression: q.Node) -> bool:
        if isinstance(expression, q.Arithmetic):
            moves = expression.operation in (q.Operation.ADD, q.Operation.SUBTRACT)
            return moves and self.is_date(expression.left) != self.is_date(expression.right)
        column = self.definition_of(expression)
        return isinstance(expression, q.Period) or (column is not None and column.type.is_temporal)


def _stored_table(node: exp.Table, schema: Schema) -> Table:
    named = schema.find(node.name)
    if named and not named.role_of and not node.db:
        return named
    matches = [
        table
        for table in schema.tables
        if not table.role_of
        and (table.stored_name or table.name).lower() == node.name.lower()
        and (not node.db or (table.namespace or node.db).lower() == node.db.lower())
    ]
    if not matches:
        raise Unsayable(Cause.UNKNOWN_TABLE, node.name)
    return matches[0]
