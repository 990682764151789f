"""Choosing, among very many tables, the few that a question is linked against."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Mapping
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from sketchsql.data.schema import Table
from sketchsql.data.values_snapshot import Snapshot
from sketchsql.data.values_text import index_key
from sketchsql.join import KeyGraph
from sketchsql.linking.links import CellMatch, NameMatch
from sketchsql.linking.names import NameIndex
from sketchsql.linking.narrow import CELL_WEIGHTS, name_weight
from sketchsql.linking.probes import value_spans
from sketchsql.linking.tokens import Sentence

Weights = tuple[NDArray[np.intp], NDArray[np.float32] | float]
"""Some tables, by position, and how well each explains a span."""

_LARGEST_WHOLE_PART = 400
"""Columns."""
_MOST_COLUMNS = 240
_MOST_TABLES_WITH_A_VALUE = 40
_LONGEST_VALUE = 5
_HOPS = 3
_KEPT_PER_HOP = 0.9
_RIVAL_SHARE = 0.9


class Focus:
    """Scores each table by how much of the question it and the tables around it explain.

    A connected part of the key graph is taken whole if it is small enough, so that questions about it are
    linked just as if the other tables were not there.
    """

    def __init__(self, graph: KeyGraph, names: NameIndex, hinted: Mapping[str, list[str]]) -> None:
        """`hinted` has the tables of each value synonym, by index key."""
        self._names = names
        self._hinted = hinted
        self._tables = tables = graph.schema.tables
        self._position = {table.name: position for position, table in enumerate(tables)}
        self._neighbours = [
            [self._position[name] for name in graph.neighbours(table.name)] for table in tables
        ]
        edges = [(at, near) for at, nears in enumerate(self._neighbours) for near in nears]
        self._sources, self._targets = np.array(edges, np.intp).reshape(-1, 2).T
        self._part = [graph.component(table.name) for table in tables]
        self._members: defaultdict[int, list[int]] = defaultdict(list)
        self._widths: defaultdict[int, int] = defaultdict(int)
        for position, part in enumerate(self._part):
            self._members[part].append(position)
            self._widths[part] += len(tables[position].columns)
        self._phrase_weights = lru_cache(maxsize=4096)(self._weigh_phrase)

    def groups(self) -> list[list[Table]]:
        """The sets of tables that are chosen together or not at all."""
        firsts = sorted({self._group(position)[0] for position in range(len(self._tables))})
        return [[self._tables[position] for position in self._group(first)] for first in firsts]

    def _group(self, position: int) -> list[int]:
        part = self._part[position]
        return self._members[part] if self._widths[part] <= _LARGEST_WHOLE_PART else [position]

    def tables(self, sentence: Sentence, outline: Snapshot) -> tuple[str, ...]:
        """In schema order, with the original of every role."""
        scores = self._scores(sentence, outline)
        ranked = np.argsort(-scores, kind="stable")[:_MOST_COLUMNS].tolist()
        best = ranked[0]
        chosen: set[int] = set()
        room = _MOST_COLUMNS
        is_large = self._widths[self._part[best]] > _LARGEST_WHOLE_PART
        for position in [best, *(self._neighbours[best][:8] if is_large else ()), *ranked]:
            part = self._part[position]
            if room <= 0 or (scores[position] < _RIVAL_SHARE * scores[best] and not is_large):
                break
            is_wanted = part == self._part[best] or scores[position] > _RIVAL_SHARE * scores[best]
            if is_wanted and position not in chosen:
                added = self._group(position)
                chosen.update(added)
                room -= sum(len(self._tables[at].columns) for at in added)
        chosen.update([self._position[name] for at in chosen if (name := self._tables[at].role_of)])
        return tuple(self._tables[position].name for position in sorted(chosen))

    def _scores(self, sentence: Sentence, outline: Snapshot) -> NDArray[np.float32]:
        by_token: defaultdict[int, NDArray[np.float32]] = defaultdict(
            lambda: np.zeros(len(self._tables), np.float32)
        )
        for start, end, (tables, weights) in self._evidence(sentence, outline):
            for position in {start, end - 1}:
                by_token[position][tables] = np.maximum(by_token[position][tables], weights)
        explained = np.concatenate(list(by_token.values()) or [by_token[0]])
        offsets = np.arange(0, len(explained), len(self._tables))[:, None]
        sources, targets = (offsets + self._sources).ravel(), (offsets + self._targets).ravel()
        for _ in range(_HOPS):
            np.maximum.at(explained, targets, explained[sources] * np.float32(_KEPT_PER_HOP))
        return np.asarray(explained.reshape(len(offsets), -1).sum(axis=0))

    def _evidence(self, sentence: Sentence, outline: Snapshot) -> Iterator[tuple[int, int, Weights]]:
        for start, end, phrase, at_best in self._names.phrases_in(sentence):
            yield start, end, self._phrase_weights(phrase, at_best)
        spans = {index_key(text): (start, end) for start, end, text in value_spans(sentence, _LONGEST_VALUE)}
        found = outline.tables_holding((key for key in spans if not key.isdigit()), _MOST_TABLES_WITH_A_VALUE)
        for key, tables in [
            *found.items(),
            *((key, self._hinted[key]) for key in spans if key in self._hinted),
        ]:
            start, end = spans[key]
            match = CellMatch.EXACT if sentence.marked[start] or end - start > 1 else CellMatch.FUZZY
            yield start, end, (np.array([self._position[table] for table in tables]), CELL_WEIGHTS[match])

    def _weigh_phrase(self, phrase: str, at_best: NameMatch) -> Weights:
        by_table = self._names.phrases[phrase]
        weights = [
            max(
                name_weight(self._names.items[number], min(match, at_best))
                for number, match in matches.items()
            )
            for matches in by_table.values()
        ]
        return np.array([self._position[table] for table in by_table]), np.array(weights, np.float32)
