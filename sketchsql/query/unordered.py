"""One form for queries that say the same in another order."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

from sketchsql.query import tree as q
from sketchsql.query.walk import transform


def unordered(query: q.Query) -> q.Query:
    """The same for queries that differ only in the order of their columns, groups, tests or values."""

    def settled(node: q.Node) -> q.Node:
        match node:
            case q.Select():
                return replace(node, items=_sorted(node.items), group_by=_sorted(node.group_by))
            case q.And() | q.Or():
                return replace(node, conditions=_sorted(node.conditions))
            case q.InList():
                return replace(node, values=_sorted(node.values))
        return node

    return transform(query, settled)


def _sorted(parts: tuple[Any, ...]) -> tuple[Any, ...]:
    return tuple(sorted(parts, key=repr)) if len(parts) > 1 else parts
