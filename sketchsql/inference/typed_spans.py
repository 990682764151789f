"""IRNet's schema linking: the question as typed spans, and a type for each column."""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum, auto
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sketchsql.heads.scene import Scene
from sketchsql.inference.lexicon import Arrays
from sketchsql.linking.concepts import Concepts, term
from sketchsql.linking.links import Candidate, CellMatch, LiteralKind, NameMatch
from sketchsql.query import tree as q

LONGEST_SPAN = 6


class SpanType(IntEnum):
    """Of two spans of one length, the later type wins."""

    NONE = 0
    PART_OF_TABLE = auto()
    PART_OF_COLUMN = auto()
    NUMBER = auto()
    VALUE = auto()
    TABLE = auto()
    COLUMN = auto()


class Match(IntEnum):
    """From a schema item to a token."""

    NONE = 0
    OVERLAPPED = auto()
    """By a name, in an n-gram that lost to another."""
    VALUE_PARTIAL = auto()
    PARTIAL = auto()
    VALUE_EXACT = auto()
    EXACT = auto()


MATCH_TRAITS = 4 * len(Match) + 2


class Span(NamedTuple):
    start: int
    end: int
    type: SpanType


def typed_spans(scene: Scene, values: NDArray[np.int64]) -> list[Span]:
    """Spans that cover the question: quotations, then the longest n-grams, dropping any that overlap."""
    free = [True] * len(scene.linking.tokens)
    quoted = [Span(c.start, c.end, SpanType.VALUE) for c in scene.literals if c.kind == LiteralKind.QUOTED]
    ngrams = {span for span in _ngrams(scene, values) if span.end - span.start <= LONGEST_SPAN}
    spans = []
    for span in (*quoted, *sorted(ngrams, key=lambda span: (span.start - span.end, -span.type, span.start))):
        if all(free[span.start : span.end]):
            free[span.start : span.end] = [False] * (span.end - span.start)
            spans.append(span)
    return sorted(spans + [Span(at, at + 1, SpanType.NONE) for at, is_free in enumerate(free) if is_free])


def _ngrams(scene: Scene, values: NDArray[np.int64]) -> Iterator[Span]:
    for link in scene.linking.names:
        if link.target in scene.positions:
            is_table = isinstance(link.target, q.Rows)
            if link.match == NameMatch.EXACT:
                yield Span(link.start, link.end, SpanType.TABLE if is_table else SpanType.COLUMN)
            else:
                yield Span(
                    link.start, link.end, SpanType.PART_OF_TABLE if is_table else SpanType.PART_OF_COLUMN
                )
    for literal, best in zip(scene.literals, values.max(0).tolist(), strict=True):
        if literal.kind in (LiteralKind.NUMBER, LiteralKind.PERIOD):
            yield Span(literal.start, literal.end, SpanType.NUMBER)
        elif best == Match.VALUE_EXACT:
            yield Span(literal.start, literal.end, SpanType.VALUE)


def value_matches(scene: Scene, concepts: Concepts | None) -> NDArray[np.int64]:
    """[item, literal]: through ConceptNet if it is given, and otherwise through the columns' cells."""
    if concepts is None:
        is_text = np.array([isinstance(literal.value, q.Text) for literal in scene.literals])
        exact = (scene.cell_matches > CellMatch.PARTIAL) & is_text
        return np.where(exact, Match.VALUE_EXACT, (scene.cell_matches > 0) * Match.VALUE_PARTIAL)
    matches = np.zeros_like(scene.cell_matches)
    names = {column: term(scene.context.linker.words(scene.items[column])) for column in scene.columns}
    for index, literal in enumerate(scene.literals):
        if isinstance(literal.value, q.Text) and _is_marked(literal, scene):
            neighbours = concepts.of(literal.value.value)
            for column, name in names.items():
                if name in neighbours:
                    matches[column, index] = Match.VALUE_EXACT
                elif neighbours.intersection(name.split()):
                    matches[column, index] = Match.VALUE_PARTIAL
    return matches


def _is_marked(literal: Candidate, scene: Scene) -> bool:
    """Nearly every word has neighbours, so only what quotation marks or a capital set apart is looked up."""
    is_name = literal.start > 0 and scene.linking.tokens[literal.start].text[0].isupper()
    return is_name or literal.kind == LiteralKind.QUOTED


def span_arrays(scene: Scene, concepts: Concepts | None, linking: bool) -> Arrays:
    """With no linking, each token is a span of its own, and nothing has a type."""
    tokens = len(scene.linking.tokens)
    if not linking:
        return {"token_spans": np.arange(tokens), "item_tables": scene.table_of}
    values = value_matches(scene, concepts)
    spans = typed_spans(scene, values)
    token_spans = np.repeat(np.arange(len(spans)), [span.end - span.start for span in spans])
    matches = _matches(scene, spans, values)
    return {
        "token_spans": token_spans,
        "item_tables": scene.table_of,
        "token_types": np.array([span.type for span in spans])[token_spans],
        "matches": matches,
        "match_traits": _match_traits(scene, matches),
    }


def _matches(scene: Scene, spans: list[Span], values: NDArray[np.int64]) -> NDArray[np.int64]:
    """[item, token]."""
    matches = np.zeros((len(scene.items), len(scene.linking.tokens)), dtype=np.int64)
    kept = {(span.start, span.end) for span in spans}
    found = [
        (item, scene.literals[index], values[item, index]) for item, index in np.argwhere(values).tolist()
    ]
    stretches = [(item, literal.start, literal.end, match) for item, literal, match in found]
    for link in scene.linking.names:
        if (item := scene.positions.get(link.target)) is not None:
            match = Match.EXACT if link.match == NameMatch.EXACT else Match.PARTIAL
            stretches.append(
                (item, link.start, link.end, match if (link.start, link.end) in kept else Match.OVERLAPPED)
            )
    for item, start, end, match in sorted(stretches, key=lambda stretch: stretch[3]):
        matches[item, start:end] = match
    return matches


def _match_traits(scene: Scene, matches: NDArray[np.int64]) -> NDArray[np.float32]:
    """An item's types, its table's, its fellow columns' and its neighbours'.

    Then how much of its name is said, and how few rivals it has for those words.
    """
    own = (matches[:, :, None] == np.arange(len(Match))).any(1).astype(np.float32)
    same_table = scene.table_of == scene.table_of[:, None]
    named = scene.name_matches > 0
    lengths = np.array([len(scene.context.linker.words(item)) for item in scene.items])
    said = np.minimum(named.sum(1) / lengths, 1)
    is_best = (matches > 0) & (matches == matches.max(0))
    alone = (is_best / np.maximum(is_best.sum(0), 1)).max(1)
    around = [np.minimum(near.astype(np.float32) @ own, 2) / 2 for near in (same_table, scene.joins)]
    return np.column_stack([own, own[scene.table_of], *around, said, alone]).astype(np.float32)
