"""Columns that must never be read, and the views and generated columns that would give them away."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator, Mapping

from sketchsql.data.errors import InputError
from sketchsql.data.lineage import Definitions, mentions, reads_unnamed_columns
from sketchsql.data.schema import Schema, Table
from sketchsql.data.structure import Hidden, without_hidden
from sketchsql.data.suggest import did_you_mean

Place = tuple[str | None, str]
"""A namespace (None for the default one), and a name as the database stores it."""


def hide(
    schema: Schema, hidden: Hidden, read_definitions: Callable[[], Definitions] = Definitions
) -> tuple[Schema, tuple[str, ...]]:
    """The schema without what is hidden, and a note on each view or column that had to go with it."""
    if not hidden:
        return schema, ()
    check_hidden_names({table.name: [c.name for c in table.columns] for table in schema.tables}, hidden)
    definitions = read_definitions()
    columns = sorted(_generated_from(schema, hidden, definitions))
    views = _revealing_views(schema, hidden.union(columns), definitions)
    notes = (
        *(
            f"The column {table}.{name} was left out: it is computed from a hidden one."
            for table, name in columns
            if schema.table(table).find(name)
        ),
        *(f"The view {view} was left out: it may show hidden columns." for view in views),
    )
    return without_hidden(schema, hidden.union(columns, ((view, "*") for view in views))), notes


def check_hidden_names(tables: Mapping[str, Collection[str]], hidden: Hidden) -> None:
    """A mistyped name would leave the real column in plain sight."""
    lowered = {name.lower(): columns for name, columns in tables.items()}
    for table, column in sorted(hidden):
        if (columns := lowered.get(table.lower())) is None:
            raise InputError(
                f'The hints hide part of "{table}", which is no table.{did_you_mean(table, tables)}'
            )
        if column != "*" and column.lower() not in map(str.lower, columns):
            raise InputError(
                f'The hints hide "{column}", which is no column of {table}.{did_you_mean(column, columns)}'
            )


def _place(table: Table) -> Place:
    return table.namespace, table.stored_name or table.name


def _generated_from(schema: Schema, hidden: Hidden, definitions: Definitions) -> Iterator[tuple[str, str]]:
    """The columns that are computed from hidden ones, directly or through each other."""
    for table in {schema.table(name) for name, _ in hidden}:
        secrets = [column.lower() for name, column in hidden if schema.table(name) is table]
        if "*" in secrets:
            continue
        own = {name: sql for *place, name, sql in definitions.generated if tuple(place) == _place(table)}
        for secret in secrets:
            for name, sql in own.items():
                if name.lower() not in secrets and mentions(sql, secret):
                    secrets.append(name.lower())
                    yield table.name, name


def _revealing_views(schema: Schema, hidden: Hidden, definitions: Definitions) -> list[str]:
    """The views that may read a hidden column, also by way of routines and of views outside the schema.

    It errs towards hiding: whatever has SQL that is unknown counts too.
    """
    views: dict[Place, str | None] = {_place(table): None for table in schema.tables if table.is_view}
    views |= {(namespace, name): sql for namespace, name, sql in definitions.views}
    unsuspected: list[tuple[Place | None, str, str | None]] = [
        *((place, place[1], sql) for place, sql in views.items()),
        *((None, name, body) for name, body in definitions.routines),
    ]
    secrets, found = [(_place(schema.table(name)), column) for name, column in hidden], set()
    for owner, column in secrets:
        for reader in unsuspected[:]:
            place, name, sql = reader
            if not sql or (place != owner and _reveals(sql, owner[1], column, definitions.dialect)):
                unsuspected.remove(reader)
                found.add(place)
                secrets.append((place or ("", name), "*"))
    return [table.name for table in schema.tables if _place(table) in found]


def _reveals(sql: str, table: str, column: str, dialect: str) -> bool:
    return mentions(sql, table) and (
        column == "*" or mentions(sql, column) or reads_unnamed_columns(sql, dialect)
    )
