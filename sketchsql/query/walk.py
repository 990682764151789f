"""Visiting and rebuilding Query trees."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, TypeVar, cast, get_args

from sketchsql.data.schema import Table
from sketchsql.query import tree as q

N = TypeVar("N", bound=q.Node)
_NODE_TYPES = frozenset(get_args(q.Node))


def children(node: q.Node) -> Iterator[q.Node]:
    for name in node.__slots__:
        value = getattr(node, name)
        for child in value if isinstance(value, tuple) else (value,):
            if type(child) in _NODE_TYPES:
                yield child


def walk(node: q.Node) -> Iterator[q.Node]:
    """The node and everything below it, parents first."""
    yield node
    for child in children(node):
        yield from walk(child)


def walk_block(node: q.Node) -> Iterator[q.Node]:
    """Like `walk`, but stays in one FROM: it enters neither subqueries nor `Related`."""
    yield node
    if not isinstance(node, q.Related):
        for child in children(node):
            if not isinstance(child, q.Query):
                yield from walk_block(child)


def transform(node: N, change: Callable[[Any], Any]) -> N:
    """Rebuild the tree from its leaves up, passing every node through `change`."""

    def rebuilt(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(rebuilt, value))
        return transform(value, change) if type(value) in _NODE_TYPES else value

    fields = {name: rebuilt(getattr(node, name)) for name in node.__slots__}
    return cast(N, change(replace(cast(Any, node), **fields)))


def transform_block(node: N, change: Callable[[Any], Any]) -> N:
    """Like `transform`, but stays in one FROM: it enters neither subqueries nor `Related`."""

    def rebuilt(value: Any) -> Any:
        if isinstance(value, tuple):
            return tuple(map(rebuilt, value))
        inside = type(value) in _NODE_TYPES and not isinstance(value, q.Query)
        return transform_block(value, change) if inside else value

    fields = (
        {} if isinstance(node, q.Related) else {name: rebuilt(getattr(node, name)) for name in node.__slots__}
    )
    return cast(N, change(replace(cast(Any, node), **fields)))


def named_tables(node: q.Node) -> tuple[str, ...]:
    """The tables that must be in the FROM that `node` belongs to, in order of first mention."""
    names = [
        part.owner if isinstance(part, q.Related) else part.table
        for part in walk_block(node)
        if isinstance(part, q.Column | q.Rows | q.Related)
    ]
    return tuple(dict.fromkeys([*names, *(node.tables if isinstance(node, q.Select) else ())]))


def stored_columns(table: Table) -> tuple[q.Column, ...]:
    """What `Rows` stands for when it is selected."""
    return tuple(q.Column(table.name, column.name) for column in table.columns if not column.definition)


def has_aggregate(node: q.Node) -> bool:
    return any(isinstance(part, q.Aggregate) for part in walk_block(node))
