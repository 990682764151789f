"""IRNet's inference of GROUP BY, for a tree that names no key."""

from __future__ import annotations

from sketchsql.data.schema import Schema
from sketchsql.query import tree as q
from sketchsql.query.walk import has_aggregate, named_tables, walk_block


def inferred_groups(block: q.Select, schema: Schema) -> tuple[q.Expression, ...]:
    """The plain selected columns, or else the key of their table; nothing, if the block needs no groups.

    The key serves when no plain column is selected, and when all that is aggregated lies in other tables.
    """
    plain = [item for item in block.items if not has_aggregate(item)]
    outputs = (*block.items, *block.order_by, *([block.having] if block.having else []))
    aggregates = [part for output in outputs for part in walk_block(output) if isinstance(part, q.Aggregate)]
    sorts_by_aggregate = any(map(has_aggregate, block.order_by))
    if not (block.having or sorts_by_aggregate or (plain and aggregates)):
        return ()
    columns = tuple(dict.fromkeys(item for item in plain if not isinstance(item, q.Rows)))
    table = named_tables((plain or block.items)[0])[0]
    aggregated = {name for aggregate in aggregates for name in named_tables(aggregate)}
    is_one_row = schema.table(table).primary_key and aggregated and table not in aggregated
    if columns and not (is_one_row and all(isinstance(column, q.Column) for column in columns)):
        return columns
    return key_of(table, schema)


def key_of(table: str, schema: Schema) -> tuple[q.Column, ...]:
    """The primary key, or else the first column."""
    found = schema.table(table)
    return tuple(q.Column(table, name) for name in found.primary_key or (found.columns[0].name,))
