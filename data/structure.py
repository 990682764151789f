"""Tidying of a declared schema: keys that lead nowhere, and hidden columns."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from typing import NamedTuple

from sketchsql.data.schema import ForeignKey, Schema, Table

Hidden = frozenset[tuple[str, str]]
"""(table, column) pairs, in any letter case. The column "*" hides the whole table."""


class StoredKey(NamedTuple):
    """A foreign key between two tables, each given as (namespace, name)."""

    table: tuple[str | None, str]
    columns: tuple[str, ...]
    target: tuple[str | None, str]
    target_columns: tuple[str, ...]


def build_schema(name: str, tables: Iterable[Table], keys: Iterable[ForeignKey]) -> Schema:
    """A schema whose keys use the real spelling of each name. Keys that name nothing real are dropped."""
    schema = Schema(name, tuple(tables))
    resolved = (_resolve(key, schema) for key in keys)
    return replace(schema, foreign_keys=tuple(dict.fromkeys(key for key in resolved if key)))


def merge_namespaces(
    name: str, tables: list[Table], keys: Iterable[StoredKey], default: str | None
) -> Schema:
    """One schema from several. A table name that two share gets a prefix, except in the default one."""
    uses = Counter(table.name.lower() for table in tables)
    named = {}
    for table in tables:
        place = (table.namespace, table.name)
        if table.namespace == default:
            table = replace(table, namespace=None)
        elif uses[table.name.lower()] > 1:
            table = replace(table, name=f"{table.namespace}.{table.name}", stored_name=table.name)
        named[place] = table
    foreign_keys = (
        ForeignKey(named[key.table].name, key.columns, named[key.target].name, key.target_columns)
        for key in keys
        if key.table in named and key.target in named
    )
    return build_schema(name, named.values(), foreign_keys)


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
