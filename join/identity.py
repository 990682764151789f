"""Finding the column that identifies a table's rows, where no primary key is declared."""

from __future__ import annotations

from dataclasses import replace

from sketchsql.data.schema import Column, ColumnType, Schema, Table
from sketchsql.join.evidence import Evidence
from sketchsql.join.naming import column_stems, subject, table_stems

_NATURAL_KEYS = frozenset({"sku", "isbn", "ssn", "vin", "upc", "ean", "iata", "ticker", "username", "slug"})


def with_identities(schema: Schema, evidence: Evidence) -> Schema:
    things = {table_stems(table) for table in schema.tables if not table.is_view}
    referring = {(key.table, column) for key in schema.foreign_keys for column in key.columns}

    def identified(table: Table) -> Table:
        if table.primary_key:
            return table
        own = table_stems(table)
        named, plausible = [], []
        for position, (name, words) in enumerate(column_stems(table).items()):
            about, marker = subject(words)
            column = table.column(name)
            if not may_be_key(column) or (table.name, name) in referring:
                continue
            if about == own or things.isdisjoint(about[start:] for start in range(len(about))):
                is_own = about in (own, own[-1:], ())
                if marker and is_own:
                    says_id = marker == "id" or (position == 0 and about != ())
                    (named if says_id else plausible).append(column)
                elif column.unique or _NATURAL_KEYS.issuperset(words):
                    plausible.append(column)
                elif position == 0 and (marker or column.type is ColumnType.TEXT):
                    plausible.append(column)
        for column in (*named, *plausible):
            unique = column.unique or evidence.is_unique(table, (column.name,))
            if (unique is None and column in named) or (
                unique and not evidence.has_missing(table, column.name)
            ):
                columns = tuple(replace(c, unique=True) if c is column else c for c in table.columns)
                return replace(table, columns=columns, primary_key=(column.name,), primary_key_inferred=True)
        return table

    return replace(schema, tables=tuple(map(identified, schema.tables)))


def may_be_key(column: Column) -> bool:
    return column.type in (ColumnType.TEXT, ColumnType.NUMBER) and column.definition is None
