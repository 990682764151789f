"""What can be told from a piece of a Query alone: its type, and what it reads."""

from __future__ import annotations

from collections.abc import Iterable, Iterator

from sketchsql.data.schema import ColumnType, Schema
from sketchsql.query import tree as q
from sketchsql.query.walk import children, named_tables, walk_block


def type_of(node: q.Node, schema: Schema) -> ColumnType:
    match node:
        case q.Column(table, name):
            return schema.column(table, name).type
        case q.Period() | q.DateBucket(q.Unit.DAY | q.Unit.WEEK):
            return ColumnType.DATE
        case q.Text() | q.DateBucket(q.Unit.MONTH | q.Unit.QUARTER):
            return ColumnType.TEXT
        case q.Aggregate(q.Function.MIN | q.Function.MAX, argument):
            return type_of(argument, schema)
        case q.Arithmetic(q.Operation.ADD | q.Operation.SUBTRACT, left, right):
            first, second = type_of(left, schema), type_of(right, schema)
            if first.is_temporal and not second.is_temporal:
                return first
            if second.is_temporal and not first.is_temporal and node.operation is q.Operation.ADD:
                return second
        case q.Select(items) if not isinstance(items[-1], q.Rows):
            return type_of(items[-1], schema)
        case q.Compound(_, left):
            return type_of(left, schema)
        case q.Summary((q.Function.MIN | q.Function.MAX,), source):
            return type_of(source, schema)
    return ColumnType.NUMBER


def aggregates_of(node: q.Node) -> tuple[q.Aggregate, ...]:
    """The aggregates that a block computes over its own groups."""
    parts = outputs(node) if isinstance(node, q.Select) else (node,)
    found = (
        part
        for each in parts
        for part in walk_block(each)
        if isinstance(part, q.Aggregate) and not part.overall
    )
    return tuple(dict.fromkeys(found))


def row_values(node: q.Node) -> Iterator[q.Column | q.Rows | q.DateBucket | q.DatePart | q.Related]:
    """What an expression or condition reads from single rows, outside any aggregate."""
    if isinstance(node, q.Column | q.Rows | q.DateBucket | q.DatePart | q.Related):
        yield node
    elif not isinstance(node, q.Aggregate):
        for child in children(node):
            if not isinstance(child, q.Query):
                yield from row_values(child)


def tables_of(nodes: Iterable[q.Node | None]) -> list[str]:
    return list(dict.fromkeys(table for node in nodes if node for table in named_tables(node)))


def outputs(select: q.Select) -> tuple[q.Node, ...]:
    """Everything that a block works out after WHERE."""
    per = select.limit and select.limit.per
    return tuple(filter(None, (*select.items, *select.group_by, select.having, *select.order_by, per)))


def row_tables(select: q.Select) -> list[str]:
    """The tables whose single rows a block shows, groups or sorts by."""
    return tables_of(value for part in outputs(select) for value in row_values(part))


def is_grouped(select: q.Select) -> bool:
    return bool(select.group_by or aggregates_of(select))
