"""Cutting a wide schema down to what a question may need."""

from __future__ import annotations

from sketchsql.join import KeyGraph
from sketchsql.linking.links import Linking


def narrow(linking: Linking, graph: KeyGraph, max_columns: int) -> dict[str, tuple[str, ...]]:
    scores = dict.fromkeys((table.name for table in graph.schema.tables), 0)
    for link in linking.names:
        scores[link.target.table] += link.match
    kept: set[str] = set()
    room = max_columns
    for table in sorted(graph.schema.tables, key=lambda table: -scores[table.name]):
        if len(table.columns) <= room or not kept:
            kept.add(table.name)
            room -= len(table.columns)
    return {
        t.name: tuple(c.name for c in t.columns[:max_columns]) for t in graph.schema.tables if t.name in kept
    }
