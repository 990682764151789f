"""Columns that must never be read, and the views that would give them away."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Mapping

from sketchsql.data.errors import InputError
from sketchsql.data.schema import Schema
from sketchsql.data.structure import Hidden, without_hidden
from sketchsql.data.suggest import did_you_mean

ViewDefinitions = Mapping[tuple[str | None, str], str]
"""The SQL of each view, by its namespace (None for the default one) and name."""


def hide(
    schema: Schema, hidden: Hidden, definitions: Callable[[], ViewDefinitions] = dict
) -> tuple[Schema, tuple[str, ...]]:
    """The schema without what is hidden, and a note on each view that had to go with it."""
    if not hidden:
        return schema, ()
    check_hidden_names({table.name: [c.name for c in table.columns] for table in schema.tables}, hidden)
    views = _revealing_views(schema, hidden, definitions())
    notes = tuple(f"The view {view} was left out: it may show hidden columns." for view in views)
    return without_hidden(schema, hidden | {(view, "*") for view in views}), notes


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


def _revealing_views(schema: Schema, hidden: Hidden, definitions: ViewDefinitions) -> list[str]:
    """The views whose SQL names a hidden column and its table, or takes all of that table.

    It errs towards hiding: a view whose SQL is unknown counts too.
    """
    views = {
        t.name: definitions.get((t.namespace, t.stored_name or t.name)) for t in schema.tables if t.is_view
    }
    secrets, found = list(hidden), []
    while secrets:
        name, column = secrets.pop()
        table = schema.table(name)
        for view, sql in list(views.items()):
            if not sql or _reveals(sql, table.stored_name or table.name, column):
                del views[view]
                found.append(view)
                secrets.append((view, "*"))
    return found


def _reveals(sql: str, table: str, column: str) -> bool:
    def names(name: str) -> bool:
        return bool(re.search(rf"(?<!\w){re.escape(name)}(?!\w)", sql, re.IGNORECASE))

    takes_all = re.search(r"(?i)(select|distinct|[.,])\s*\*|\bcolumns\s*\(", sql)
    return names(table) and (column == "*" or names(column) or bool(takes_all))
