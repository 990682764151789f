"""What a query does with each table and column on offer."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum

import numpy as np
from numpy.typing import NDArray

from sketchsql.heads.scene import Item, Scene
from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables, walk, walk_block


class Use(IntEnum):
    ANY = 0
    SHOWN = 1
    TESTED = 2
    GROUPED = 3
    SORTED = 4


def uses(query: q.Query, scene: Scene) -> NDArray[np.bool_]:
    """[item, Use]. A table has the uses of its columns too."""
    found = np.zeros((len(scene.items), len(Use)), dtype=np.bool_)
    for item, use in _uses(query):
        for position in scene.offered((item, q.Rows(item.table))):
            found[position, [Use.ANY, use]] = True
    return found


def _uses(query: q.Query) -> Iterator[tuple[Item, Use]]:
    for node in walk(query):
        clauses: dict[Use, tuple[q.Node | None, ...]] = {}
        if isinstance(node, q.Related):
            clauses = {Use.TESTED: (q.Rows(node.table), node.where)}
        elif isinstance(node, q.Select):
            yield from ((q.Rows(table), Use.ANY) for table in named_tables(node))
            clauses = {
                Use.SHOWN: node.items,
                Use.TESTED: (node.where, node.having),
                Use.GROUPED: node.group_by,
                Use.SORTED: node.order_by,
            }
        for use, parts in clauses.items():
            for part in filter(None, parts):
                yield from ((item, use) for item in walk_block(part) if isinstance(item, q.Column | q.Rows))
