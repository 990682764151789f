"""Finding the hints' measures and filters in a query that spells them out."""

from __future__ import annotations

from contextlib import suppress
from datetime import date

from sketchsql.join import KeyGraph
from sketchsql.query import tree as q
from sketchsql.query.logic import all_of
from sketchsql.query.named import MisusedName, expand, meanings
from sketchsql.query.unordered import unordered
from sketchsql.query.walk import transform


def with_names(query: q.Query, graph: KeyGraph, today: date, dialect: str) -> q.Query:
    """The query with each definition replaced by its name, wherever expanding that gives the query back."""
    defined = meanings(graph, today, dialect)
    if not defined:
        return query
    whole = expand(query, graph, today, dialect)
    # One definition may hold another, so the largest goes first.
    for name, meaning in sorted(defined.items(), key=lambda pair: -len(repr(pair[1]))):
        named = _replaced(query, meaning, name)
        with suppress(MisusedName):
            if named != query and unordered(expand(named, graph, today, dialect)) == unordered(whole):
                query = named
    return query


def _replaced(query: q.Query, meaning: q.Node, name: q.Node) -> q.Query:
    wanted = meaning.conditions if isinstance(meaning, q.And) else ()

    def change(node: q.Node) -> q.Node | None:
        if (
            wanted
            and isinstance(node, q.And)
            and isinstance(name, q.Condition)
            and {*wanted} <= {*node.conditions}
        ):
            return all_of(
                name if part == wanted[0] else part for part in node.conditions if part not in wanted[1:]
            )
        return name if node == meaning else node

    return transform(query, change)
