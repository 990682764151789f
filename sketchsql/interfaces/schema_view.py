"""What was understood of a source, as JSON and as text. It shows no cell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Container, Iterator, Sequence
from typing import Any

from sketchsql.data.names import split_identifier
from sketchsql.data.schema import Column, ColumnType, ForeignKey, Schema, Table
from sketchsql.interfaces.printable import printable


def schema_json(schema: Schema, notes: Sequence[str] = ()) -> dict[str, Any]:
    """A completed schema in the form that `sketchsql schema --json` prints."""
    keys_to = _keys_by_target(schema)
    return {
        "name": schema.name,
        "tables": [_table_json(table) for table in schema.tables if not table.role_of],
        "foreign_keys": [
            key.to_json() for key in schema.foreign_keys if not schema.table(key.target).role_of
        ],
        "roles": [
            {
                "name": role.name,
                "table": role.role_of,
                "synonyms": list(role.synonyms),
                "keys": [key.to_json() for key in keys_to[role.name]],
            }
            for role in schema.tables
            if role.role_of
        ],
        "notes": list(notes),
    }


def schema_text(schema: Schema, only: Container[str] | None = None) -> str:
    """A paragraph for each table, then one for the roles. Safe to print on a terminal."""
    keys_from: dict[str, list[ForeignKey]] = defaultdict(list)
    for key in schema.foreign_keys:
        if not schema.table(key.target).role_of:
            keys_from[key.table].append(key)
    shown = [table for table in schema.tables if only is None or (table.role_of or table.name) in only]
    paragraphs = [[*_table_lines(table, keys_from[table.name])] for table in shown if not table.role_of]
    keys_to = _keys_by_target(schema)
    roles = [
        (role.name, f"a copy of {role.role_of}", _role_remarks(role, keys_to[role.name]))
        for role in shown
        if role.role_of
    ]
    if roles:
        paragraphs.append(["Roles", *_aligned(roles)])
    return "\n\n".join("\n".join(map(printable, lines)) for lines in paragraphs)


def _keys_by_target(schema: Schema) -> dict[str, list[ForeignKey]]:
    keys = defaultdict(list)
    for key in schema.foreign_keys:
        keys[key.target].append(key)
    return keys


def _table_json(table: Table) -> dict[str, Any]:
    return {
        "name": table.name,
        "words": _words(table.name),
        "namespace": table.namespace,
        "is_view": table.is_view,
        "synonyms": list(table.synonyms),
        "primary_key": list(table.primary_key),
        "primary_key_inferred": table.primary_key_inferred,
        "columns": [
            {
                "name": column.name,
                "words": _words(column.name),
                "type": column.type.value,
                "declared_type": column.declared_type,
                "stored_as_text": column.stored_as_text,
                "date_format": column.date_format,
                "nullable": column.nullable,
                "synonyms": list(column.synonyms),
                "definition": column.definition,
            }
            for column in table.columns
        ],
    }


def _table_lines(table: Table, keys: list[ForeignKey]) -> Iterator[str]:
    remarks = "; ".join(["view"] * table.is_view + _naming_remarks(table))
    yield f"{table.name} ({remarks})" if remarks else table.name
    yield from _aligned([(c.name, _kind(c), "; ".join(_remarks(table, c, keys))) for c in table.columns])
    if len(table.primary_key) > 1:
        yield f"  primary key ({', '.join(table.primary_key)})"
    yield from (f"  ({', '.join(key.columns)}) {_reference(key)}" for key in keys if len(key.columns) > 1)


def _kind(column: Column) -> str:
    if column.definition is None:
        return column.type.value
    return "filter" if column.type is ColumnType.BOOLEAN else "measure"


def _remarks(table: Table, column: Column, keys: list[ForeignKey]) -> Iterator[str]:
    if column.definition:
        yield " ".join(column.definition.split())
    if table.primary_key == (column.name,):
        yield "primary key" + " (inferred)" * table.primary_key_inferred
    yield from (_reference(key) for key in keys if key.columns == (column.name,))
    if column.date_format:
        yield f"stored as {'Unix time' if column.date_format == 'unix' else column.date_format}"
    elif column.stored_as_text:
        yield "stored as text"
    yield from _naming_remarks(column)


def _naming_remarks(item: Table | Column) -> list[str]:
    """The reading of a name is shown only where it is more than the name with spaces put in."""
    words = _words(item.name)
    is_expanded = words.replace(" ", "") != "".join(filter(str.isalnum, item.name.lower()))
    return [f'read as "{words}"'] * is_expanded + [f"also {', '.join(item.synonyms)}"] * bool(item.synonyms)


def _role_remarks(role: Table, keys: list[ForeignKey]) -> str:
    through = ", ".join(_columns(key.table, key.columns) for key in keys)
    return "; ".join([f"through {through}", *_naming_remarks(role)])


def _reference(key: ForeignKey) -> str:
    return f"-> {_columns(key.target, key.target_columns)}" + " (inferred)" * key.inferred


def _columns(table: str, columns: tuple[str, ...]) -> str:
    return f"{table}.{columns[0]}" if len(columns) == 1 else f"{table} ({', '.join(columns)})"


def _words(name: str) -> str:
    return " ".join(split_identifier(name))


def _aligned(rows: list[tuple[str, str, str]]) -> list[str]:
    # Plain padding: a table from rich takes seconds over 20,000 columns.
    first, second = (max((len(row[i]) for row in rows), default=0) for i in (0, 1))
    return [f"  {name:{first}}  {kind:{second}}  {remarks}".rstrip() for name, kind, remarks in rows]
