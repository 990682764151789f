"""One question as a head sees it: its words, the schema items on offer, and the literals."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from sketchsql.context import Context
from sketchsql.data.schema import ColumnType
from sketchsql.linking.links import Candidate, Linking, LiteralKind
from sketchsql.linking.narrow import narrow
from sketchsql.query import tree as q

Item: TypeAlias = q.Column | q.Rows
Selection: TypeAlias = Mapping[str, Sequence[str]]


class Scene:
    """Heads point at `items` and `literals` by position. Each table's `Rows` precedes its columns."""

    def __init__(self, linking: Linking, context: Context, selection: Selection) -> None:
        self.linking = linking
        self.context = context
        items: list[Item] = []
        for table, names in selection.items():
            items.append(q.Rows(table))
            items += (q.Column(table, name) for name in names)
        self.items = tuple(items)
        self.positions = {item: position for position, item in enumerate(self.items)}
        self.literals = _without_redundant_spans(linking.candidates)

    @classmethod
    def narrowed(cls, linking: Linking, context: Context, max_columns: int) -> Scene:
        return cls(linking, context, narrow(linking, context.graph, max_columns))

    def type_of(self, column: q.Column) -> ColumnType:
        return self.context.schema.column(column.table, column.name).type

    @cached_property
    def tables(self) -> list[int]:
        return [position for position, item in enumerate(self.items) if isinstance(item, q.Rows)]

    @cached_property
    def columns(self) -> list[int]:
        return [position for position, item in enumerate(self.items) if isinstance(item, q.Column)]

    @cached_property
    def table_of(self) -> NDArray[np.int64]:
        """For each item, the position of its table's `Rows`."""
        return np.array([self.positions[q.Rows(item.table)] for item in self.items])

    @cached_property
    def components(self) -> list[int]:
        """For each item, its connected part of the key graph."""
        return [self.context.graph.component(item.table) for item in self.items]

    @cached_property
    def is_connected(self) -> bool:
        return len(set(self.components)) == 1

    @cached_property
    def joins(self) -> NDArray[np.bool_]:
        """[item, item]: whether a key links their tables."""
        linked = np.zeros((len(self.items), len(self.items)), dtype=np.bool_)
        for table in self.tables:
            neighbours = self.context.graph.neighbours(self.items[table].table)
            linked[table, self.offered(map(q.Rows, neighbours))] = True
        return linked[self.table_of][:, self.table_of]

    @cached_property
    def name_matches(self) -> NDArray[np.int64]:
        """[item, token]: the best NameMatch, or 0."""
        matches = np.zeros((len(self.items), len(self.linking.tokens)), dtype=np.int64)
        for link in sorted(self.linking.names, key=lambda link: link.match):
            if (position := self.positions.get(link.target)) is not None:
                matches[position, link.start : link.end] = link.match
        return matches

    @cached_property
    def cell_matches(self) -> NDArray[np.int64]:
        """[item, literal]: the CellMatch, or 0."""
        matches = np.zeros((len(self.items), len(self.literals)), dtype=np.int64)
        for index, literal in enumerate(self.literals):
            for column, cell in literal.cells.items():
                if (position := self.positions.get(column)) is not None:
                    matches[position, index] = cell.match
        return matches

    @cached_property
    def literal_spans(self) -> NDArray[np.bool_]:
        """[literal, token]: whether the literal was read from the token."""
        bounds = np.array([(literal.start, literal.end) for literal in self.literals])
        tokens = np.arange(len(self.linking.tokens))
        return (bounds[:, :1] <= tokens) & (tokens < bounds[:, 1:])

    def offered(self, items: Iterable[Item]) -> list[int]:
        return [self.positions[item] for item in items if item in self.positions]


def _without_redundant_spans(candidates: Sequence[Candidate]) -> tuple[Candidate, ...]:
    """A plain span that is also a cell or a quotation would only split that literal's probability."""
    known = {
        (candidate.start, candidate.end)
        for candidate in candidates
        if candidate.kind != LiteralKind.SPAN and isinstance(candidate.value, q.Text)
    }
    return tuple(c for c in candidates if c.kind != LiteralKind.SPAN or (c.start, c.end) not in known)
