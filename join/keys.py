"""Small facts about keys."""

from __future__ import annotations

from collections.abc import Container, Iterable, Iterator, Sequence

from sketchsql.data.schema import Column, ColumnType, ForeignKey, Schema, Table


def is_unique(table: Table, columns: Sequence[str]) -> bool:
    """Whether the schema says that no two rows agree on these columns."""
    covers_primary_key = bool(table.primary_key) and set(table.primary_key) <= set(columns)
    return covers_primary_key or any(table.column(name).unique for name in columns)


def is_mirrored(key: ForeignKey, keys: Container[ForeignKey]) -> bool:
    """Whether one of `keys` equates the same columns from the other side."""
    mirror = (key.target, key.target_columns, key.table, key.columns)
    return ForeignKey(*mirror) in keys or ForeignKey(*mirror, inferred=True) in keys


def may_be_key(column: Column) -> bool:
    return column.type in (ColumnType.TEXT, ColumnType.NUMBER) and column.definition is None


def is_text(column: Column) -> bool:
    return column.type is ColumnType.TEXT or column.stored_as_text


def joined_pairs(keys: Iterable[ForeignKey]) -> set[frozenset[str]]:
    return {frozenset((key.table, key.target)) for key in keys}


def keyless_columns(schema: Schema) -> Iterator[tuple[Table, list[Column]]]:
    """The columns that could hold a foreign key and as yet hold none, table by table."""
    referring = {(key.table, column) for key in schema.foreign_keys for column in key.columns}
    for table in schema.tables:
        if columns := [c for c in table.columns if may_be_key(c) and (table.name, c.name) not in referring]:
            yield table, columns
