"""The directed relation between every two of a scene's tokens and items, for relation-aware attention."""

from __future__ import annotations

from enum import IntEnum, auto

import numpy as np
from numpy.typing import NDArray

from sketchsql.heads.scene import Scene
from sketchsql.linking.links import CellMatch, NameMatch
from sketchsql.query import tree as q

MAX_DISTANCE = 3
SIMILAR, VERY_SIMILAR = 0.5, 0.65  # cosines of word vectors


class Structure(IntEnum):
    """From one schema item to another. Each is told apart further by which of the two are tables."""

    NONE = 0
    SAME_NAME = auto()
    TWO_KEYS_AWAY = auto()
    ROLE = auto()
    TABLE_REFERS = auto()
    TABLE_REFERRED = auto()
    SAME_TABLE = auto()
    KEY_REFERS = auto()
    KEY_REFERRED = auto()
    SELF = auto()


class Mention(IntEnum):
    """From a token to a schema item; the strongest counts."""

    NONE = 0
    SIMILAR = auto()
    VERY_SIMILAR = auto()
    PARTIAL_CELL = auto()
    NUMBER_CELL = auto()
    PARTIAL_NAME = auto()
    FUZZY_CELL = auto()
    EXACT_CELL = auto()
    EXACT_NAME = auto()


_DISTANCES = 2 * MAX_DISTANCE + 1
_MENTIONS_FROM = _DISTANCES + 4 * len(Structure)
RELATIONS = _MENTIONS_FROM + 4 * len(Mention)

_NAME_MENTIONS = np.zeros(max(NameMatch) + 1, dtype=np.int64)
_NAME_MENTIONS[list(NameMatch)] = Mention.PARTIAL_NAME, Mention.EXACT_NAME
_CELL_MENTIONS = np.zeros(max(CellMatch) + 1, dtype=np.int64)
_CELL_MENTIONS[list(CellMatch)] = Mention.PARTIAL_CELL, Mention.FUZZY_CELL, Mention.EXACT_CELL


def mentions(scene: Scene, similarity: NDArray[np.float32] | None) -> NDArray[np.int64]:
    """[item, token]."""
    found = _NAME_MENTIONS[scene.name_matches]
    if similarity is not None:
        found = np.maximum(found, (similarity > SIMILAR).astype(np.int64) + (similarity > VERY_SIMILAR))
    for item, index in zip(*scene.cell_matches.nonzero(), strict=True):
        literal = scene.literals[index]
        is_number = isinstance(literal.value, q.Number)
        mention = Mention.NUMBER_CELL if is_number else _CELL_MENTIONS[scene.cell_matches[item, index]]
        span = found[item, literal.start : literal.end]
        np.maximum(span, mention, out=span)
    return found


def relations(
    mentioned: NDArray[np.int64], between_items: NDArray[np.int64], is_table: NDArray[np.bool_]
) -> NDArray[np.int64]:
    """[token or item, token or item], the tokens first."""
    items, tokens = mentioned.shape
    matrix = np.empty((tokens + items, tokens + items), dtype=np.int64)
    positions = np.arange(tokens)
    matrix[:tokens, :tokens] = (positions - positions[:, None]).clip(
        -MAX_DISTANCE, MAX_DISTANCE
    ) + MAX_DISTANCE
    matrix[tokens:, tokens:] = _DISTANCES + 4 * between_items + 2 * is_table[:, None] + is_table
    matrix[tokens:, :tokens] = _MENTIONS_FROM + 4 * mentioned + is_table[:, None]
    matrix[:tokens, tokens:] = matrix[tokens:, :tokens].T + 2
    return matrix


def structure(scene: Scene) -> NDArray[np.int64]:
    """[item, item]. It depends on the items alone, not on the question."""
    graph, table_of, size = scene.context.graph, scene.table_of, len(scene.items)
    tables = np.zeros((size, size), dtype=np.int64)
    keys = np.zeros((size, size), dtype=np.bool_)
    joins = scene.joins[np.ix_(scene.tables, scene.tables)]
    tables[np.ix_(scene.tables, scene.tables)] = (joins @ joins) * Structure.TWO_KEYS_AWAY
    for table in scene.tables:
        name = scene.items[table].table
        roles = scene.offered(map(q.Rows, graph.roles(name)))
        tables[table, roles] = tables[roles, table] = Structure.ROLE
    for table in scene.tables:
        name = scene.items[table].table
        for other in scene.offered(map(q.Rows, graph.neighbours(name))):
            for step in graph.steps_between(name, scene.items[other].table):
                if step.key.table != name:
                    continue
                tables[table, other], tables[other, table] = Structure.TABLE_REFERS, Structure.TABLE_REFERRED
                sources = scene.offered(q.Column(name, column) for column in step.key.columns)
                targets = scene.offered(
                    q.Column(step.key.target, column) for column in step.key.target_columns
                )
                keys[np.ix_(sources, [other, *targets])] = True
    tables[scene.tables, scene.tables] = Structure.SAME_TABLE
    matrix = tables[table_of][:, table_of]
    names: dict[str, int] = {}
    name_ids = np.array(
        [
            names.setdefault(i.name.lower() if isinstance(i, q.Column) else f".{i.table}", len(names))
            for i in scene.items
        ]
    )
    matrix[name_ids == name_ids[:, None]] = Structure.SAME_NAME
    matrix[keys], matrix[keys.T] = Structure.KEY_REFERS, Structure.KEY_REFERRED
    np.fill_diagonal(matrix, Structure.SELF)
    return matrix
