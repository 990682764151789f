"""The tables and keys that a query goes through."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from sketchsql.asking.doubts import Doubt, Ground
from sketchsql.data.schema import ForeignKey
from sketchsql.join import KeyGraph
from sketchsql.join.roles import qualifier
from sketchsql.linking.links import Linking, NameMatch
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


def guessed_keys(path: JoinPath, query: q.Query, linking: Linking, graph: KeyGraph) -> Iterator[Doubt]:
    """A table that is joined as itself, and not in a role, takes the first of its keys."""
    for key in path.keys:
        rivals = [step.key for step in graph.steps_between(key.table, key.target) if step.key != key]
        if not rivals or graph.schema.table(key.target).role_of or not graph.roles(key.target):
            continue
        columns = {q.Column(key.table, name) for name in key.columns}
        is_named = not columns.isdisjoint(walk(query)) or any(
            link.target in columns and link.match is NameMatch.EXACT for link in linking.names
        )
        if qualifier(key) and not is_named:
            used, other = (", ".join(each.columns) for each in (key, rivals[0]))
            note = f"The query joins {key.table} to {key.target} on {used}, but {other} could be meant."
            yield Doubt(Ground.GUESSED_KEY, note)


def _joined(node: q.Node) -> tuple[str, ...]:
    if isinstance(node, q.Related):
        return (node.owner, node.table, *(named_tables(node.where) if node.where else ()))
    return named_tables(node) if isinstance(node, q.Select) else ()
