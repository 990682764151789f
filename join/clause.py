"""A join tree as SQL."""

from __future__ import annotations

from sketchsql.data.quoting import quote, quote_table
from sketchsql.data.schema import Schema
from sketchsql.join.tree import JoinTree


def from_clause(tree: JoinTree, schema: Schema, dialect: str = "sqlite") -> str:
    """The FROM clause, a table a line. Every name is quoted, and a role goes by its own name."""

    def source(name: str) -> str:
        table = schema.table(name)
        alias = f" AS {quote(name, dialect)}" if table.stored_name not in (None, name) else ""
        return quote_table(table, dialect) + alias

    def column(table: str, name: str) -> str:
        return f"{quote(table, dialect)}.{quote(name, dialect)}"

    lines = [f"FROM {source(tree.root)}"]
    for step in tree.steps:
        tests = (f"{column(step.parent, old)} = {column(step.table, new)}" for old, new in step.column_pairs)
        lines.append(f"JOIN {source(step.table)} ON {' AND '.join(tests)}")
    return "\n".join(lines)
