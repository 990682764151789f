"""Queries that run but that nobody could mean. A head can write them, since it fills one slot at a time."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator

from sketchsql.asking.doubts import Doubt, Ground
from sketchsql.data.schema import ColumnType
from sketchsql.join import KeyGraph
from sketchsql.join.keys import is_unique
from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables, walk, walk_block
from sketchsql.query.writer.joins import fixed_by


def odd_shapes(query: q.Query, graph: KeyGraph) -> Iterator[Doubt]:
    return (Doubt(Ground.ODD_SHAPE, note) for node in walk(query) for note in _oddities(node, graph))


def _oddities(node: q.Node, graph: KeyGraph) -> Iterator[str]:
    match node:
        case q.Select(items) if len(set(items)) < len(items):
            yield "The query shows the same column twice."
        case q.Select(items, group_by=(), order_by=keys):
            functions = {part.function for part in walk_block(node) if isinstance(part, q.Aggregate)}
            if functions - {q.Function.MIN, q.Function.MAX} and any(map(_names_a_row, items)):
                yield "The query shows a total beside a single row's value."
            elif keys and not any(map(_names_a_row, items)):
                yield "The query sorts a result that has only one row."
        case q.Select():
            yield from _odd_groups(node, graph)
        case q.Aggregate(q.Function.SUM, q.Column() as column) if is_date(column, graph):
            yield "The query adds up dates."
        case q.Arithmetic(q.Operation.MULTIPLY | q.Operation.DIVIDE, left, right) if any(
            is_date(side, graph) for side in (left, right)
        ):
            yield "The query multiplies or divides a date."
        case q.Between(_, q.Number(low), q.Number(high)) if low > high:
            yield "The query asks for a range that ends before it starts."
        case q.Missing(q.Column(table, name)) if graph.schema.table(table).primary_key == (name,):
            yield "The query looks for rows that lack their own key."
        case q.And():
            yield from _contradictions(node)
        case (
            q.Compound(_, left, right)
            | q.Comparison(left, _, right)
            | q.Arithmetic(q.Operation.SUBTRACT | q.Operation.DIVIDE, left, right)
        ) if left == right:
            yield "The query sets something against itself."


def _odd_groups(block: q.Select, graph: KeyGraph) -> Iterator[str]:
    def one_row_each(table: str) -> bool:
        keys = [key.name for key in block.group_by if isinstance(key, q.Column) and key.table == table]
        return is_unique(graph.schema.table(table), keys)

    periods = [item for item in block.items if isinstance(item, q.DateBucket | q.DatePart)]
    if any(period not in block.group_by and not one_row_each(period.column.table) for period in periods):
        yield "The query shows a period that it does not group by."
    fixed = _fixed_tables(block, graph)
    if any(isinstance(item, q.Column) and item.table not in fixed for item in block.items):
        yield "The query shows a value that differs from row to row within a group."
    for part in walk_block(block):
        match part:
            case q.Aggregate(_, q.Rows(table), where=None, overall=False) if one_row_each(table):
                yield f"The query counts {table} for each of its own rows, which always gives one."
            case q.Aggregate(function, q.Column() as column, distinct) if column in block.group_by and (
                function is not q.Function.COUNT or distinct
            ):
                yield f"The query summarises {column.name} within groups that share one {column.name}."
            case q.Aggregate(q.Function.SUM, q.Column(table, name)) if lines := _lines_between(
                table, block, graph
            ):
                yield f"A row of {table} falls in several groups through {lines}; its {name} counts in each."


def _fixed_tables(block: q.Select, graph: KeyGraph) -> set[str]:
    """The tables that a group may have just one row of: the keys' own, and those that they refer to."""
    tree, fixed = graph.join_tree(named_tables(block)), set()
    for table in {name for key in block.group_by for name in named_tables(key)}:
        keys = {key.name for key in block.group_by if isinstance(key, q.Column) and key.table == table}
        references = {name for key in graph.schema.foreign_keys if key.table == table for name in key.columns}
        only_refers = bool(keys) and keys <= references and not is_unique(graph.schema.table(table), [*keys])
        for other in fixed_by(tree, [table]):
            path = tree.path(table, other)
            if not (only_refers and path and keys.isdisjoint(path[0].key.columns)):
                fixed.add(other)
    return fixed


def _lines_between(table: str, block: q.Select, graph: KeyGraph) -> str | None:
    """A table with amounts of its own that spreads `table` over the groups, as an order's lines do."""
    tree = graph.join_tree(named_tables(block))
    keys = {(key.table, name) for key in graph.schema.foreign_keys for name in key.columns}
    for grouped in {name for key in block.group_by for name in named_tables(key)}:
        for step in tree.path(table, grouped):
            lines = graph.schema.table(step.table)
            numbers = {column.name for column in lines.columns if column.type is ColumnType.NUMBER}
            if step.to_many and any(
                (lines.name, name) not in keys for name in numbers - {*lines.primary_key}
            ):
                return lines.name
    return None


def is_date(expression: q.Expression, graph: KeyGraph) -> bool:
    return (
        isinstance(expression, q.Column)
        and graph.schema.column(expression.table, expression.name).type.is_temporal
    )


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
