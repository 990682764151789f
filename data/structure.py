"""Tidying of a declared schema: keys that lead nowhere, and hidden columns."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from sketchsql.data.schema import ForeignKey, Schema, Table

Hidden = frozenset[tuple[str, str]]
"""(table, column) pairs, in any letter case. The column "*" hides the whole table."""


def build_schema(name: str, tables: Iterable[Table], keys: Iterable[ForeignKey]) -> Schema:
    """A schema whose keys use the real spelling of each name. Keys that name nothing real are dropped."""
    schema = Schema(name, tuple(tables))
    resolved = (_resolve(key, schema) for key in keys)
    return replace(schema, foreign_keys=tuple(dict.fromkeys(key for key in resolved if key)))


def without_hidden(schema: Schema, hidden: Hidden) -> Schema:
    if not hidden:
        return schema
    lowered = {(table.lower(), column.lower()) for table, column in hidden}
    tables = []
    for table in schema.tables:
        name = table.name.lower()
        columns = tuple(c for c in table.columns if (name, c.name.lower()) not in lowered)
        if columns and (name, "*") not in lowered:
            keeps_key = set(table.primary_key) <= {c.name for c in columns}
            tables.append(replace(table, columns=columns, primary_key=table.primary_key if keeps_key else ()))
    return build_schema(schema.name, tables, schema.foreign_keys)


def _resolve(key: ForeignKey, schema: Schema) -> ForeignKey | None:
    try:
        table, target = schema.table(key.table), schema.table(key.target)
        columns = tuple(table.column(name).name for name in key.columns)
        targets = tuple(target.column(name).name for name in key.target_columns or target.primary_key)
    except KeyError:
        return None
    if len(columns) != len(targets) or (table is target and columns == targets):
        return None
    return ForeignKey(table.name, columns, target.name, targets, key.inferred)
