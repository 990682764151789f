"""Finding the column that identifies a table's rows, where no primary key is declared."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

from sketchsql.data.schema import Column, ColumnType, Schema, Table
from sketchsql.join.evidence import Evidence
from sketchsql.join.keys import may_be_key
from sketchsql.join.naming import ID_WORDS, Stems, column_stems, subject, table_stems

_NATURAL_KEYS = frozenset({"sku", "isbn", "ssn", "vin", "upc", "ean", "iata", "ticker", "username", "slug"})


def with_identities(schema: Schema, evidence: Evidence) -> Schema:
    """Give each table without a primary key the likeliest column that has no repeats and no gaps.

    With no rows to check, only a name such as "id" or "customer_id" in "customers" is believed.
    """
    things = {table_stems(table) for table in schema.tables if not table.is_view}
    things |= {name[-1:] for name in things}
    referring = {(key.table, column) for key in schema.foreign_keys for column in key.columns}

    def identified(table: Table) -> Table:
        for column, by_name in () if table.primary_key else _options(table, things):
            if (table.name, column.name) in referring:
                continue
            unique = column.unique or evidence.is_unique(table, (column.name,))
            if (by_name if unique is None else unique) and not evidence.has_missing(table, (column.name,)):
                table = _with_unique(table, column)
                return replace(table, primary_key=(column.name,), primary_key_inferred=True)
        return table

    tables = (_with_natural_keys(identified(table), evidence) for table in schema.tables)
    return replace(schema, tables=tuple(tables))


def _with_natural_keys(table: Table, evidence: Evidence) -> Table:
    """Mark a column such as "sku" as unique where it is, so that other tables may refer to it."""
    natural = [c for c in table.columns if c.name.lower() in _NATURAL_KEYS and may_be_key(c) and not c.unique]
    for column in natural:
        if not table.is_view and evidence.is_unique(table, (column.name,)):
            table = _with_unique(table, column)
    return table


def _with_unique(table: Table, column: Column) -> Table:
    return replace(table, columns=tuple(replace(c, unique=True) if c is column else c for c in table.columns))


def _options(table: Table, things: Collection[Stems]) -> list[tuple[Column, bool]]:
    """The columns that may identify the rows, likeliest first, and whether the name says so outright."""
    own = table_stems(table)
    initials = "".join(word[:1] for word in own)
    options = []
    for position, (name, words) in enumerate(column_stems(table).items()):
        column, (about, marker) = table.column(name), subject(words)
        is_own = about in (own, (initials,), ()) or (about == own[-1:] and position == 0)
        names_another = not is_own and any(about[start:] in things for start in range(len(about)))
        if not may_be_key(column) or names_another:
            continue
        leads = position == 0 and (marker or column.type is ColumnType.TEXT)
        if (is_own and marker in ID_WORDS) or (position == 0 and name.lower() == f"{initials}id"):
            options.append((column, True))
        elif is_own and marker:
            options.append((column, position == 0 and bool(about)))
        elif column.unique or leads or _NATURAL_KEYS.issuperset(words):
            options.append((column, False))
    return sorted(options, key=lambda option: not option[1])
