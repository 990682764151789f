"""Small facts about keys."""

from __future__ import annotations

from collections.abc import Container, Sequence

from sketchsql.data.schema import ForeignKey, Table


def is_unique(table: Table, columns: Sequence[str]) -> bool:
    """Whether the schema says that no two rows agree on these columns."""
    covers_primary_key = bool(table.primary_key) and set(table.primary_key) <= set(columns)
    return covers_primary_key or any(table.column(name).unique for name in columns)


def is_mirrored(key: ForeignKey, keys: Container[ForeignKey]) -> bool:
    """Whether one of `keys` equates the same columns from the other side."""
    mirror = (key.target, key.target_columns, key.table, key.columns)
    return ForeignKey(*mirror) in keys or ForeignKey(*mirror, inferred=True) in keys
