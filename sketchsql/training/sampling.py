"""A fresh, small part of the schema for each example and epoch. It makes training cheap, and varied."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import replace
from random import Random
from typing import TypeVar

from sketchsql.heads.scene import Scene, Selection
from sketchsql.inference.settings import Settings
from sketchsql.linking.links import Linking, LiteralKind
from sketchsql.linking.narrow import narrow
from sketchsql.query import tree as q
from sketchsql.training.lessons import Lesson

K = TypeVar("K", bound=Hashable)

OTHER_TABLES = (1, 3)
OTHER_COLUMNS = (10, 22)
WHOLE_SCHEMA_SHARE = 0.1
"""In use the model sees far more than a sample, so it sometimes does in training too."""


def sampled_scene(lesson: Lesson, settings: Settings, rng: Random) -> Scene:
    linking, context = lesson.linking, lesson.context
    if rng.random() < settings.hide_cells:
        linking = _without_cells(linking)
    if settings.sample_schemas and rng.random() > WHOLE_SCHEMA_SHARE:
        others = _distractors(lesson, rng)
    else:
        others = narrow(linking, context.graph, settings.max_columns)
    needed, selection = lesson.needed, {}
    for table in context.schema.tables:
        if table.name in needed or table.name in others:
            kept = {*needed.get(table.name, ()), *others.get(table.name, ())}
            selection[table.name] = [column.name for column in table.columns if column.name in kept]
    return Scene(linking, context, selection)


def _distractors(lesson: Lesson, rng: Random) -> Selection:
    """Other tables and columns, favouring those that the question could be taken to mean."""
    schema, needed = lesson.context.schema, lesson.needed
    pull: Counter[q.Column | q.Rows] = Counter()
    for link in lesson.linking.names:
        pull[link.target] = max(pull[link.target], 6 * link.match**2)
    for candidate in lesson.linking.candidates:
        for column, cell in candidate.cells.items():
            pull[column] = max(pull[column], 3 if isinstance(cell.value, q.Number) else 2 * cell.match**2)
    table_pull: Counter[str] = Counter()
    for item, weight in pull.items():
        table_pull[item.table] = max(table_pull[item.table], weight)
    table_pull.update(2 * [other for table in needed for other in lesson.context.graph.neighbours(table)])
    weights = {table.name: 1 + table_pull[table.name] for table in schema.tables if table.name not in needed}
    tables = _drawn(weights, rng.randint(*OTHER_TABLES) + (not needed), rng)
    columns = {
        (table, column.name): (1 + pull[q.Column(table, column.name)]) * (2 if table in needed else 1)
        for table in (*needed, *tables)
        for column in schema.table(table).columns
        if column.name not in needed.get(table, ())
    }
    selection: dict[str, list[str]] = {table: [] for table in (*needed, *tables)}
    for table, name in _drawn(columns, rng.randint(*OTHER_COLUMNS), rng):
        selection[table].append(name)
    return selection


def _drawn(weights: Mapping[K, int], count: int, rng: Random) -> list[K]:
    """Weighted sampling without replacement."""
    return sorted(weights, key=lambda key: rng.expovariate(weights[key]))[:count]


def _without_cells(linking: Linking) -> Linking:
    candidates = tuple(
        replace(c, cells={}, kind=LiteralKind.SPAN if c.kind == LiteralKind.CELL else c.kind)
        if c.cells
        else c
        for c in linking.candidates
    )
    return replace(linking, candidates=candidates)
