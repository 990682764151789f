"""In "the manager of Ann" and "Ann's manager", the manager is what is shown, and Ann is not one."""

from __future__ import annotations

import re
from dataclasses import replace

from sketchsql.context import Context
from sketchsql.linking.links import Linking, NameMatch
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.walk import named_tables, transform, walk

_ROLE_OF_VALUE = re.compile(r"ROLE (?:THING )*of (?:the |THING )*VALUE|VALUE 's ROLE")


def with_role_on_its_side(query: q.Query, sentence: Sentence, linking: Linking, context: Context) -> q.Query:
    if not isinstance(query, q.Select) or not query.where or len(tables := named_tables(query)) != 2:
        return query
    thing, role = tables
    is_turned_round = (
        context.schema.table(role).role_of == thing
        and named_tables(q.Select(query.items)) == (thing,)
        and named_tables(query.where) == (role,)
        and all(_is_plain(node, context) for node in walk(query) if node is not query)
        and any((key.table, key.target) == (thing, role) for key in context.schema.foreign_keys)
    )
    if not (is_turned_round and _ROLE_OF_VALUE.search(_outline(query, thing, role, sentence, linking))):
        return query
    other = {thing: role, role: thing}

    def swapped(node: q.Node) -> q.Node:
        return replace(node, table=other[node.table]) if isinstance(node, q.Column | q.Rows) else node

    return transform(query, swapped)


def _is_plain(node: q.Node, context: Context) -> bool:
    """A role has no named measures, and anything nested or summed up may mean something else."""
    if isinstance(node, q.Column):
        return context.schema.column(node.table, node.name).definition is None
    return isinstance(node, q.Rows | q.Text | q.Comparison | q.And)


def _outline(query: q.Select, thing: str, role: str, sentence: Sentence, linking: Linking) -> str:
    words = list(sentence.lower)
    for table, label in ((role, "ROLE"), (thing, "THING")):
        for link in linking.names:
            if link.target == q.Rows(table) and (table == role or link.match is NameMatch.EXACT):
                words[link.start : link.end] = [label] * (link.end - link.start)
    values = {node for node in walk(query) if isinstance(node, q.Text)}
    for candidate in linking.candidates:
        if not values.isdisjoint((candidate.value, *(cell.value for cell in candidate.cells.values()))):
            end = candidate.end - (sentence.word(candidate.end - 1) == "'s")
            words[candidate.start : end] = ["VALUE"] * (end - candidate.start)
    return " ".join(words)
