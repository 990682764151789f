"""Names inside the few plain queries with which this package looks at cells."""

from __future__ import annotations

from sketchsql.data.schema import Table


def quote(name: str, dialect: str) -> str:
    mark = "`" if dialect == "mysql" else '"'
    return mark + name.replace(mark, mark * 2) + mark


def quote_table(table: Table, dialect: str) -> str:
    parts = (table.namespace, table.stored_name or table.name)
    return ".".join(quote(part, dialect) for part in parts if part is not None)


def quote_text(text: str) -> str:
    """A string literal, for the engines in which a backslash is only a backslash: not for MySQL."""
    return "'" + text.replace("'", "''") + "'"
