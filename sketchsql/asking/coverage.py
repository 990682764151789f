"""Which of a question's words a query accounts for, and which it leaves out."""

from __future__ import annotations

import re
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

from sketchsql.asking.answer import Match
from sketchsql.asking.doubts import Doubt, Ground
from sketchsql.asking.join_path import JoinPath
from sketchsql.asking.nearest import column_name, nearest_things
from sketchsql.asking.vocabulary import is_general, meanings
from sketchsql.context import Context
from sketchsql.data.values_text import squash, stem
from sketchsql.linking.ground import Grounding
from sketchsql.linking.links import Candidate, CellMatch, Linking, LiteralKind, NameMatch, covered
from sketchsql.linking.spans import is_title
from sketchsql.linking.tokens import Sentence
from sketchsql.linking.vocabulary import STOP_WORDS
from sketchsql.query import tree as q
from sketchsql.query.walk import children, walk

_BEFORE_A_VERB = frozenset(
    {"who", "that", "to", "not", "n't", "never", "ever", "they", "we", "it", "he", "she"}
)
_ASKS_WITH_A_VERB = frozenset({"do", "does", "did"})
_IDIOMATIC_NUMBERS = frozenset(
    {"one", "1", "0", "zero", "once", "single", "first", "half", "second", "double"}
)


class _Use(NamedTuple):
    item: q.Column | q.Rows | None = None
    value: str | None = None


class Coverage:
    def __init__(
        self,
        sentence: Sentence,
        linking: Linking,
        context: Context,
        grounding: Grounding,
        pointed: tuple[Candidate, ...],
        path: JoinPath,
    ) -> None:
        self._sentence, self._linking, self._context, self._path = sentence, linking, context, path
        nodes = list(walk(grounding.query))
        self._items: dict[q.Column | q.Rows, None] = dict.fromkeys(
            [*(node for node in nodes if isinstance(node, q.Column)), *map(q.Rows, path.tables)]
        )
        self._shows_all_of = {
            item.table
            for n in nodes
            if isinstance(n, q.Select)
            for item in n.items
            if isinstance(item, q.Rows)
        }
        self._uses: dict[int, _Use] = {}
        self._mark_values(nodes, grounding, pointed)
        self._mark_names()
        self._left_out = {
            at: ground for at in range(len(sentence)) if at not in self._uses and (ground := self._ground(at))
        }
        self._absent = {squash(value.value) for value in grounding.absent}

    def is_used(self, position: int) -> bool:
        return position in self._uses

    @property
    def touches_schema(self) -> bool:
        """Whether any word of substance names something in the database, used or not."""
        linked = covered(self._linking.names)
        linked |= covered(c for c in self._linking.candidates if c.cells)
        named = {at for at, use in self._uses.items() if use.value is None}
        words = self._sentence.lower
        return (
            any(not words[at][0].isdigit() and not is_general(words[at]) for at in linked | named)
            or any(isinstance(k.target, q.Rows) or k.end - k.start > 1 for k in self._linking.names)
            or self._may_mean_a_table()
        )

    def _may_mean_a_table(self) -> bool:
        stems = {one for word in self._sentence.squashed if not is_general(word) for one in meanings(word)}
        tables = self._context.schema.tables if stems else ()
        return any(stem(self._context.linker.words(q.Rows(table.name))[-1]) in stems for table in tables)

    @property
    def is_anchored(self) -> bool:
        """Whether any word led to any part of the query."""
        return bool(self._uses)

    @property
    def unnamed_columns(self) -> int:
        """How many of the query's columns no word led to."""
        found = {link.target for link in self._linking.names} | {use.item for use in self._uses.values()}
        return sum(isinstance(item, q.Column) and item not in found for item in self._items)

    def grounds(self) -> list[Ground]:
        return [ground for _, _, ground in self._runs()]

    def doubts(self) -> Iterator[Doubt]:
        for start, end, ground in self._runs():
            yield Doubt(ground, self._note(start, end, ground))

    def matches(self) -> tuple[Match, ...]:
        labels = self._uses | dict.fromkeys(self._left_out, _Use())
        found = []
        for use, run in groupby(range(len(self._sentence)), labels.get):
            if use is not None:
                places = list(run)
                start, end = self._sentence.tokens[places[0]].start, self._sentence.tokens[places[-1]].end
                found.append(self._match(start, end, use))
        return tuple(found)

    def _match(self, start: int, end: int, use: _Use) -> Match:
        text = self._sentence.question[start:end]
        if use == _Use() or (use.value is not None and squash(text) in self._absent):
            return Match(start, end, text, "nothing")
        table = use.item.table if use.item else None
        column = use.item.name if isinstance(use.item, q.Column) else None
        if use.value is not None:
            return Match(start, end, text, "value", table, column, use.value)
        return Match(start, end, text, "column" if column else "table", table, column)

    def _mark(self, start: int, end: int, use: _Use) -> None:
        for position in range(start, end):
            self._uses.setdefault(position, use)

    def _mark_values(self, nodes: list[q.Node], grounding: Grounding, pointed: tuple[Candidate, ...]) -> None:
        held: dict[object, _Use] = {}
        for node in nodes:
            tested = getattr(node, "left", None)
            column = tested if isinstance(tested, q.Column) and not isinstance(node, q.Arithmetic) else None
            for child in (q.Number(node.count),) if isinstance(node, q.Limit) else children(node):
                if isinstance(child, q.Text | q.Number | q.Period):
                    held.setdefault(_key(child), _Use(column, _shown(child)))
        for change in grounding.substitutions:
            held.setdefault(squash(change.said), _Use(change.column, change.stored))
        for absent in grounding.absent:
            held.setdefault(squash(absent.value), _Use(absent.column, absent.value))
        candidates = sorted(self._linking.candidates, key=lambda c: (c not in pointed, c.start - c.end))
        for candidate in candidates:
            cells = (cell.value for column, cell in candidate.cells.items() if column in self._items)
            use = next((held[key] for key in map(_key, (candidate.value, *cells)) if key in held), None)
            if use or candidate in pointed:
                self._mark(candidate.start, candidate.end, use or _Use(None, _shown(candidate.value)))

    def _mark_names(self) -> None:
        links = sorted(
            self._linking.names,
            key=lambda link: (link.start - link.end, -link.match, isinstance(link.target, q.Column)),
        )
        keys = {q.Column(key.table, name) for key in self._path.keys for name in key.columns}
        originals = {q.Rows(self._context.schema.table(t).role_of or t) for t in self._path.tables}
        for link in links:
            if link.target in self._items:
                self._mark(link.start, link.end, _Use(link.target))
        for link in links:
            is_shown = link.target.table in self._shows_all_of and self._is_asked_to_show(link.start)
            if link.target in keys or link.target in originals or is_shown:
                self._mark(link.start, link.end, _Use(link.target))
        for position, word in enumerate(self._sentence.squashed):
            if position not in self._uses and (stems := meanings(word)) and not self._is_cell(position):
                for item in self._items:
                    if not stems.isdisjoint(map(stem, self._context.linker.words(item))):
                        self._mark(position, position + 1, _Use(item))

    def _is_asked_to_show(self, position: int) -> bool:
        """`*` shows a column, which accounts for "their email" but not for "with an email"."""
        before = self._sentence.word(position - 1)
        return before in ("their", "its", "and", ",", "the", "'s", "'")

    def _covering(self, position: int) -> list[Candidate]:
        return [c for c in self._linking.candidates if c.start <= position < c.end]

    def _is_cell(self, position: int) -> bool:
        return any(
            cell.match is CellMatch.EXACT and c.kind is LiteralKind.CELL and self._is_near(column.table)
            for c in self._covering(position)
            for column, cell in c.cells.items()
        )

    def _is_near(self, table: str) -> bool:
        graph = self._context.graph
        return table in self._path.tables or any(table in graph.neighbours(t) for t in self._path.tables)

    def _ground(self, position: int) -> Ground | None:
        """Why an unused token matters, if it does."""
        sentence, word = self._sentence, self._sentence.lower[position]
        covering = self._covering(position)
        kinds = {candidate.kind for candidate in covering}
        if LiteralKind.QUOTED in kinds or (LiteralKind.PERIOD in kinds and sentence.is_content[position]):
            return Ground.UNUSED_VALUE
        if kinds & {LiteralKind.NUMBER, LiteralKind.CALENDAR_NUMBER}:
            is_idiom = word in _IDIOMATIC_NUMBERS or word == "weekday"
            return None if is_idiom and not self._follows_a_name(position) else Ground.UNUSED_VALUE
        if not sentence.is_content[position] or (word in STOP_WORDS and not self._is_cell(position)):
            return None
        if is_title(sentence, position) and not self._is_cell(position):
            return None
        links = [link for link in self._linking.names if link.start <= position < link.end]
        is_ordinary = is_general(sentence.squashed[position])
        if self._is_cell(position) and not links and (sentence.marked[position] or not is_ordinary):
            return Ground.UNUSED_VALUE
        if is_ordinary:
            return Ground.UNUSED_VALUE if self._is_cell(position) and self._describes(position) else None
        if any(link.match is NameMatch.EXACT for link in links):
            return (
                Ground.LOOSE_WORD
                if any(self._is_referred_to(k.target) for k in links)
                else Ground.UNUSED_NAME
            )
        if not links and (sentence.marked[position] or any(_has_whole_cell(c) for c in covering)):
            return Ground.UNUSED_VALUE
        return Ground.LOOSE_WORD if self._connects(position) else Ground.UNKNOWN_WORD

    def _follows_a_name(self, position: int) -> bool:
        """The 1 of "order 1" is a value, where that of "at least 1" or "top 1" need not be."""
        use = self._uses.get(position - 1)
        return use is not None and use.value is None and self._sentence.lower[position].isdigit()

    def _describes(self, position: int) -> bool:
        """Whether it stands before a table's name, as in "large orders"."""
        use = self._uses.get(position + 1)
        return use is not None and isinstance(use.item, q.Rows)

    def _is_referred_to(self, item: q.Column | q.Rows) -> bool:
        """A table need not be joined to be counted or listed by its key."""
        return isinstance(item, q.Rows) and any(
            step.follows_key
            for table in self._path.tables
            for step in self._context.graph.steps_between(table, item.table)
        )

    def _connects(self, position: int) -> bool:
        """Whether it reads as a verb between two used things: "singers who performed in concerts"."""
        sentence = self._sentence
        earlier = [at for at in self._uses if at < position]
        later = next((at for at in range(position + 1, len(sentence)) if sentence.is_content[at]), None)
        if not _ASKS_WITH_A_VERB.isdisjoint(sentence.lower[:position]) and position - 1 in self._uses:
            return True
        is_verb = re.search(r"..(ed|ing)$", sentence.lower[position]) or (
            sentence.word(position - 1) in _BEFORE_A_VERB
        )
        while later is not None and later not in self._uses and later + 1 < len(sentence):
            if sentence.is_content[later] and not is_general(sentence.squashed[later]):
                break
            later += 1
        if not (is_verb and earlier and later in self._uses):
            return False
        is_adjective = later == position + 1 and sentence.word(position - 1) in (
            "the",
            "of",
            "all",
            "with",
            "for",
        )
        return not is_adjective and not any(c.kind is LiteralKind.PERIOD for c in self._covering(later))

    def _runs(self) -> Iterator[tuple[int, int, Ground]]:
        for ground, run in groupby(range(len(self._sentence)), self._left_out.get):
            if ground:
                places = list(run)
                yield places[0], places[-1] + 1, ground

    def _note(self, start: int, end: int, ground: Ground) -> str:
        said = self._sentence.text(start, end)
        inside = [c for c in self._linking.candidates if c.start < end and start < c.end]
        if ground is Ground.UNUSED_NAME:
            links = (k for k in self._linking.names if k.start < end and start < k.end)
            named = max(links, key=lambda link: link.match).target
            return f'"{said}" names {column_name(named)}, which the query does not use.'
        if ground is Ground.LOOSE_WORD:
            return f'The query makes no use of "{said}".'
        if any(c.kind >= LiteralKind.NUMBER for c in inside):
            return f'The query leaves out "{said}".'
        if holder := next((column for c in inside if _has_whole_cell(c) for column in c.cells), None):
            return f'The query leaves out "{said}", which is a value of {column_name(holder)}.'
        by_distance = sorted(self._uses, key=lambda position: abs(position - start))
        subject = next((item.table for at in by_distance if (item := self._uses[at].item)), None)
        nearest = nearest_things(said, self._context, self._path.tables, subject)
        return f'"{said}" matches no table, column or value.{nearest}'


def _has_whole_cell(candidate: Candidate) -> bool:
    return any(cell.match is not CellMatch.PARTIAL for cell in candidate.cells.values())


def _key(literal: q.Literal) -> object:
    """Equal for the spellings of one value, be it held as a number or as text."""
    if isinstance(literal, q.Text | q.Number):
        return squash(str(literal.value)) or literal.value
    return literal


def _shown(literal: q.Literal) -> str:
    if isinstance(literal, q.Period):
        return str(literal.first) if literal.first == literal.last else f"{literal.first} to {literal.last}"
    return str(literal.value)
