"""The tables and keys that a query goes through."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sketchsql.data.schema import ForeignKey
from sketchsql.join import KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables, walk


class JoinPath(NamedTuple):
    tables: tuple[str, ...]
    keys: tuple[ForeignKey, ...]

    def notes(self) -> Iterator[str]:
        for key in self.keys:
            if key.inferred:
                columns = ", ".join(key.columns)
                yield f"The join from {key.table} ({columns}) to {key.target} uses a key that was inferred."


def join_path(query: q.Query, graph: KeyGraph) -> JoinPath:
    """Over all the query's blocks. Raises NoJoinPath."""
    trees = [graph.join_tree(tables) for node in walk(query) if (tables := _joined(node))]
    return JoinPath(
        tuple(dict.fromkeys(table for tree in trees for table in tree.tables)),
        tuple(dict.fromkeys(step.key for tree in trees for step in tree.steps)),
    )


def _joined(node: q.Node) -> tuple[str, ...]:
    if isinstance(node, q.Related):
        return (node.owner, node.table, *(named_tables(node.where) if node.where else ()))
    return named_tables(node) if isinstance(node, q.Select) else ()
