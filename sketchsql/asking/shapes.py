"""Queries that run but that nobody could mean. A head can write them, since it fills one slot at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from sketchsql.asking.doubts import Doubt, Ground
from sketchsql.data.schema import Schema
from sketchsql.join.keys import is_unique
from sketchsql.query import tree as q
from sketchsql.query.walk import walk, walk_block


def odd_shapes(query: q.Query, schema: Schema) -> Iterator[Doubt]:
    return (Doubt(Ground.ODD_SHAPE, note) for node in walk(query) for note in _oddities(node, schema))


def _oddities(node: q.Node, schema: Schema) -> Iterator[str]:
    match node:
        case q.Select(items) if len(set(items)) < len(items):
            yield "The query shows the same column twice."
        case q.Select(items, group_by=()):
            functions = {part.function for part in walk_block(node) if isinstance(part, q.Aggregate)}
            if functions - {q.Function.MIN, q.Function.MAX} and any(map(_names_a_row, items)):
                yield "The query shows a total beside a single row's value."
        case q.Select():
            yield from _odd_groups(node, schema)
        case q.And():
            yield from _contradictions(node)
        case (
            q.Compound(_, left, right)
            | q.Comparison(left, _, right)
            | q.Arithmetic(q.Operation.SUBTRACT | q.Operation.DIVIDE, left, right)
        ) if left == right:
            yield "The query sets something against itself."


def _odd_groups(block: q.Select, schema: Schema) -> Iterator[str]:
    def one_row_each(table: str) -> bool:
        keys = [key.name for key in block.group_by if isinstance(key, q.Column) and key.table == table]
        return is_unique(schema.table(table), keys)

    periods = [item for item in block.items if isinstance(item, q.DateBucket | q.DatePart)]
    if any(period not in block.group_by and not one_row_each(period.column.table) for period in periods):
        yield "The query shows a period that it does not group by."
    for part in walk_block(block):
        match part:
            case q.Aggregate(_, q.Rows(table), where=None, overall=False) if one_row_each(table):
                yield f"The query counts {table} for each of its own rows, which always gives one."


def _names_a_row(expression: q.Expression) -> bool:
    """Whether it names a column outside every aggregate."""
    if isinstance(expression, q.Arithmetic):
        return _names_a_row(expression.left) or _names_a_row(expression.right)
    return not isinstance(expression, q.Aggregate | q.Literal)


def _contradictions(condition: q.And) -> Iterator[str]:
    equated = Counter(
        test.left
        for test in set(condition.conditions)
        if isinstance(test, q.Comparison)
        and test.comparator is q.Comparator.EQ
        and isinstance(test.right, q.Literal)
    )
    if max(equated.values(), default=0) > 1:
        yield "The query asks one row to hold two values in the same column."
