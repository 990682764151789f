"""Checking the text values that a model chose against the columns that it chose for them."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from rapidfuzz.distance import OSA

from sketchsql.data.database import Database
from sketchsql.data.names import split_identifier
from sketchsql.data.schema import ColumnType, Schema, Table
from sketchsql.data.values import ValueIndex
from sketchsql.data.values_lookup import ColumnSearch
from sketchsql.data.values_text import holds, same_stems, same_value, signs, squash, words_of
from sketchsql.linking.forms import equivalents
from sketchsql.linking.full_names import name_columns, share_a_row, splits
from sketchsql.linking.links import Candidate, Cell, CellMatch, Linking
from sketchsql.query import tree as q
from sketchsql.query.logic import any_of, every, negate
from sketchsql.query.walk import transform, walk

_MOST_LISTED = 20
_MOST_VALUES_FOR_SURE_TYPOS = 10_000
_REVERSING_WORDS = frozenset({"not", "non", "no", "never", "un", "ex", "former", "partially", "partly"})


@dataclass(frozen=True)
class AbsentValue:
    column: q.Column
    value: str
    nearest: tuple[str, ...] = ()
    elsewhere: tuple[q.Column, ...] = ()
    """Other columns that do hold it."""
    verified: bool = True
    """False if the database could not be searched to the end in time."""


@dataclass(frozen=True)
class Substitution:
    """The question said one thing, and the query has another that the column holds."""

    column: q.Column
    said: str
    stored: str
    certain: bool


@dataclass(frozen=True)
class Grounding:
    query: q.Query
    absent: tuple[AbsentValue, ...] = ()
    """Their conditions stay in the query, where they match nothing."""
    substitutions: tuple[Substitution, ...] = ()


class Grounder:
    """Grounds one query."""

    def __init__(
        self,
        database: Database,
        schema: Schema,
        index: ValueIndex,
        linking: Linking,
        synonyms: Mapping[str, Sequence[tuple[str, q.Column, Cell]]],
    ) -> None:
        self._database = database
        self._schema = schema
        self._index = index
        self._linking = linking
        self._synonyms = synonyms
        self._searches: dict[q.Column, ColumnSearch] = {}
        self._tested: set[q.Column] = set()
        self._absent: list[AbsentValue] = []
        self._substitutions: list[Substitution] = []

    def ground(self, query: q.Query) -> Grounding:
        tests = (node for node in walk(query) if isinstance(node, q.Comparison | q.InList | q.TextMatch))
        self._tested = {test.left for test in tests if isinstance(test.left, q.Column)}
        grounded = transform(query, self._grounded)
        return Grounding(
            grounded, tuple(dict.fromkeys(self._absent)), tuple(dict.fromkeys(self._substitutions))
        )

    def _grounded(self, node: q.Node) -> q.Node:
        match node:
            case q.Comparison(q.Column() as column, q.Comparator.EQ | q.Comparator.NE, q.Text() as text):
                condition = self._equal_to(column, text)
                return condition if node.comparator is q.Comparator.EQ else negate(condition)
            case q.InList(q.Column() as column, values) if all(isinstance(value, q.Text) for value in values):
                return any_of([self._equal_to(column, v) for v in values if isinstance(v, q.Text)])
            case q.TextMatch(q.Column() as column, _, text) if self._is_stored(column):
                return replace(node, text=q.Text(self._fragment(column, text.value)))
            case q.Not(condition):
                return negate(condition)  # what it held may have become several tests
            case q.And(conditions) | q.Or(conditions) if any(type(part) is type(node) for part in conditions):
                return every(conditions) if isinstance(node, q.And) else any_of(conditions)
        return node

    def _equal_to(self, column: q.Column, text: q.Text) -> q.Condition:
        unchanged = q.Comparison(column, q.Comparator.EQ, text)
        if not self._is_stored(column):
            return unchanged
        candidate = self._source_of(column, text)
        said = (
            str(candidate.value.value)
            if candidate and not isinstance(candidate.value, q.Period)
            else text.value
        )
        cell = candidate.cells.get(column) if candidate else None
        # An index that is capped or stale may offer a near miss for a value that does exist.
        first_choice = said if cell and cell.match is not CellMatch.EXACT else text.value
        stored = self._spellings(column, first_choice, said)
        if not stored and cell and cell.match is CellMatch.PARTIAL:
            return self._part_of_cells(column, said, text.value) or self._missing(column, said)
        if (
            not stored
            and first_choice != text.value
            and (stored := self._spellings(column, text.value, said))
        ):
            self._substitutions.append(
                Substitution(column, said, stored[0], self._is_sure(column, said, stored[0]))
            )
        if not stored:
            return self._full_name(column, said) or self._missing(column, said)
        if not set(signs(stored[0])) <= set(signs(self._linking.question)):  # "18" may be "<18" or ">18"
            self._substitutions.append(Substitution(column, said, stored[0], certain=False))
        return (candidate and self._with_rest_of_name(column, candidate)) or _equals(column, stored)

    def _source_of(self, column: q.Column, text: q.Text) -> Candidate | None:
        """The candidate that gave this value: the best match, and of those the longest."""
        sources = [c for c in self._linking.candidates if c.value_for(column) == text]
        return max(
            sources,
            key=lambda c: (c.cells[column].match if column in c.cells else 0, c.end - c.start),
            default=None,
        )

    def _spellings(self, column: q.Column, value: str, said: str) -> list[str]:
        search = self._search(column)
        if not (found := search.spellings(value)):
            return []
        words = split_identifier(column.name)
        if value in found and words[-1] in ("id", "key", "hash", "slug"):  # there, "aB" is not "Ab"
            return [value]
        hinted = [
            synonym
            for entries in self._synonyms.values()
            for synonym, target, cell in entries
            if target == column and same_value(str(cell.value.value), value)
        ]
        subject = (*words, *split_identifier(column.table)) if words[-1] in ("name", "code") else words
        for other in (*hinted, *equivalents(value, subject), *equivalents(said, subject)):
            found += search.indexed_spellings(other)
        return sorted(
            set(found), key=lambda spelling: (spelling != value, not same_value(spelling, value), spelling)
        )

    def _is_sure(self, column: q.Column, said: str, stored: str) -> bool:
        """A typo in a short word, or among very many values, may well be another value that is absent."""
        typed, cell = squash(said), squash(stored)
        is_typo = not same_stems(words_of(said), words_of(stored)) and OSA.distance(typed, cell) <= 2
        is_plain = len(typed) >= 6 or sorted(typed) == sorted(cell) or len(typed) != len(cell)
        return not is_typo or (is_plain and self._search(column).size <= _MOST_VALUES_FOR_SURE_TYPOS)

    def _part_of_cells(self, column: q.Column, said: str, offered: str) -> q.Condition | None:
        """The cells of which the question gave some words: "Beatles" for "The Beatles"."""
        search = self._search(column)
        for part in [said] if holds(words_of(offered), words_of(said)) else [said, offered]:
            words = words_of(part)
            reversing = _REVERSING_WORDS.difference(words)
            cells = [
                c
                for c in search.containing(part)
                if holds(w := words_of(c), words) and reversing.isdisjoint(w)
            ]
            if len(cells) > _MOST_LISTED:
                self._substitutions.append(
                    Substitution(column, said, f"anything that contains {part}", False)
                )
                return q.TextMatch(column, q.Position.CONTAINS, q.Text(part))
            if cells:
                is_one = all(same_value(cell, cells[0]) for cell in cells)
                stored = cells[0] if is_one else ", ".join(cells)
                self._substitutions.append(Substitution(column, said, stored, is_one and part == said))
                return _equals(column, cells) if is_one else q.InList(column, tuple(map(q.Text, cells)))
        return None

    def _fragment(self, column: q.Column, text: str) -> str:
        """The text to search for: as given if a cell has it, else with a cell's accents or ending."""
        candidate = self._source_of(column, q.Text(text)) or next(
            (c for c in self._linking.candidates if c.value == q.Text(text)), None
        )
        cell = candidate.cells.get(column) if candidate else None
        offered = str(cell.value.value) if cell else text
        if cell and offered != text and text.lower() in offered.lower():
            return text
        cells = self._search(column).containing(text)
        if any(text.lower() in cell.lower() for cell in cells):
            return text
        words = words_of(text)
        for holder in cells:
            spans = [match.span() for match in re.finditer(r"[^\W_]+(?:['’]\w+)?", holder)]
            for (start, _), (_, end) in zip(spans, spans[max(0, len(words) - 1) :], strict=False):
                if same_stems(words_of(holder[start:end]), words):
                    self._substitutions.append(Substitution(column, text, holder[start:end], True))
                    return holder[start:end]
        if cell and offered != text:
            self._substitutions.append(
                Substitution(column, text, offered, self._is_sure(column, text, offered))
            )
        else:
            self._missing(column, text)
        return offered

    def _with_rest_of_name(self, column: q.Column, candidate: Candidate) -> q.Condition | None:
        """Both halves of "Ann Lee", where the query tests only one and the other stands next to it."""
        pair = name_columns(self._table(column), column.name)
        other = pair and q.Column(column.table, pair[pair[0] == column.name])
        if not other or other in self._tested:
            return None
        tokens = self._linking.tokens
        for near in self._linking.candidates:
            is_next = (
                near.start == candidate.end if pair and other.name == pair[1] else near.end == candidate.start
            )
            if is_next and other in near.cells and near.cells[other].match is not CellMatch.PARTIAL:
                first, last = (
                    tokens[min(near.start, candidate.start)],
                    tokens[max(near.end, candidate.end) - 1],
                )
                name = self._linking.question[first.start : last.end]
                return self._full_name(column, name) or self._missing(column, name)
        return None

    def _full_name(self, column: q.Column, name: str) -> q.Condition | None:
        table = self._table(column)
        if not (pair := name_columns(table, column.name)):
            return None
        columns = [q.Column(column.table, half) for half in pair]
        for halves in splits(name):
            values = [self._half_of_name(*half) for half in zip(columns, halves, strict=True)]
            if all(values) and share_a_row(self._database, table, dict(zip(pair, values, strict=True))):
                for half, said, stored in zip(columns, halves, values, strict=True):
                    if not same_value(said, stored[0]):
                        self._substitutions.append(
                            Substitution(half, said, stored[0], self._is_sure(half, said, stored[0]))
                        )
                return q.And(tuple(map(_equals, columns, values)))
        return None

    def _half_of_name(self, column: q.Column, said: str) -> list[str]:
        search = self._search(column)
        near = (c.cells.get(column) for c in self._linking.candidates if c.value == q.Text(said))
        mended = (str(cell.value.value) for cell in near if cell and cell.match is CellMatch.FUZZY)
        return next(filter(None, map(search.spellings, (said, *mended))), [])

    def _missing(self, column: q.Column, value: str) -> q.Condition:
        """Records the value as absent, and returns its test."""
        search = self._search(column)
        elsewhere = tuple(q.Column(table, name) for table, name in search.other_holders(value)[:5])
        self._absent.append(AbsentValue(column, value, search.nearest(value), elsewhere, search.is_thorough))
        return q.Comparison(column, q.Comparator.EQ, q.Text(value))

    def _is_stored(self, column: q.Column) -> bool:
        described = self._schema.column(column.table, column.name)
        return described.definition is None and described.type in (ColumnType.TEXT, ColumnType.NUMBER)

    def _table(self, column: q.Column) -> Table:
        table = self._schema.table(column.table)
        return self._schema.table(table.role_of) if table.role_of else table

    def _search(self, column: q.Column) -> ColumnSearch:
        if column not in self._searches:
            self._searches[column] = ColumnSearch(
                self._database, self._index, self._table(column), column.name
            )
        return self._searches[column]


def _equals(column: q.Column, spellings: Sequence[str]) -> q.Comparison:
    return q.Comparison(column, q.Comparator.EQ, q.Text(spellings[0], tuple(spellings[1:])))
