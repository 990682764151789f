"""The linker: from a question to the names and literals in it."""

from __future__ import annotations

from collections.abc import Iterator
from datetime import date
from typing import TYPE_CHECKING

from sketchsql.data.database import Database
from sketchsql.data.errors import InputError
from sketchsql.data.hints import Hints
from sketchsql.data.schema import Schema
from sketchsql.data.values import ValueIndex
from sketchsql.data.values_snapshot import Snapshot
from sketchsql.data.values_text import squash
from sketchsql.join import KeyGraph
from sketchsql.linking.cells import CellFinder
from sketchsql.linking.ground import Grounder, Grounding
from sketchsql.linking.links import Candidate, CellMatch, Linking, LiteralKind, covered
from sketchsql.linking.metres import as_meant
from sketchsql.linking.names import NameIndex
from sketchsql.linking.numbers import Amount, find_numbers
from sketchsql.linking.period_phrases import Now
from sketchsql.linking.periods import find_calendar_numbers, find_periods
from sketchsql.linking.spans import is_fragment, short_spans
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q

if TYPE_CHECKING:
    from sketchsql.linking.focus import Focus

MAX_QUESTION_CHARACTERS = 1_000
MAX_TABLES = 10_000
MAX_COLUMNS = 200_000
WIDE_COLUMNS = 600
"""In a wider schema, a question is linked only against the tables that it seems to be about."""
_CONSTANTS = (q.Number(0), q.Number(1), q.Number(100), q.Flag(True), q.Flag(False))


def check_schema_size(schema: Schema) -> None:
    tables, columns = len(schema.tables), sum(len(table.columns) for table in schema.tables)
    if tables > MAX_TABLES or columns > MAX_COLUMNS:
        raise InputError(
            f"{schema.name} has {tables:,} tables and {columns:,} columns; the limits are {MAX_TABLES:,} and "
            f"{MAX_COLUMNS:,}. Connect to fewer schemas, or hide tables in a hints file."
        )


def check_question_length(question: str) -> None:
    if len(question) > MAX_QUESTION_CHARACTERS:
        raise InputError(
            f"The question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}."
        )


class Linker:
    """Links questions to one database. Safe to share between threads."""

    def __init__(
        self, database: Database, graph: KeyGraph, hints: Hints, *, use_labels: bool = False
    ) -> None:
        schema = graph.schema
        self._database = database
        self._graph = graph
        self._week_start = hints.week_start
        self._names = NameIndex(schema, use_labels=use_labels)
        self._cells = CellFinder(schema, hints, self._names.words)
        self._focus: Focus | None = None
        groups = [list(schema.tables)]
        if sum(len(table.columns) for table in schema.tables) > WIDE_COLUMNS:
            from sketchsql.linking import focus  # needs numpy

            hinted = {
                key: [column.table for _, column, _ in found] for key, found in self._cells.synonyms.items()
            }
            self._focus = focus.Focus(graph, self._names, hinted)
            groups = self._focus.groups()
        self._index = ValueIndex(
            database, [[table for table in group if not table.role_of] for group in groups]
        )
        if self._focus:
            self._index.outline()
        else:
            self._index.snapshots()

    def words(self, item: q.Column | q.Rows) -> tuple[str, ...]:
        """The words that a model should read for a column or a table. Never empty."""
        return self._names.words[item]

    def values_starting_with(self, prefix: str, most: int) -> list[str]:
        """Text cells that complete what was typed, whatever their case, accents and punctuation."""

        def search() -> list[str]:
            snapshots = [self._index.outline()] if self._focus else self._index.snapshots()
            return [
                cell for snapshot in snapshots for cell in snapshot.texts_starting_with(squash(prefix), most)
            ]

        return self._index.mending(search) if squash(prefix) else []

    def link(self, question: str, today: date) -> Linking:
        """Raises InputError for a question past the limit."""
        check_question_length(question)
        return self._index.mending(lambda: self._link(Sentence(question), today))

    def ground(self, query: q.Query, linking: Linking) -> Grounding:
        """The query with its text values as the database stores them, and what could not be found."""
        if not self._database.has_rows:
            return Grounding(query)
        sources = self._database, self._graph.schema, self._index
        return self._index.mending(lambda: Grounder(*sources, linking, self._cells.synonyms).ground(query))

    def _link(self, sentence: Sentence, today: date) -> Linking:
        tables = self._focus.tables(sentence, self._index.outline()) if self._focus else None
        snapshots = self._index.snapshots(tables)
        amounts = list(find_numbers(sentence))
        periods = find_periods(sentence, amounts, Now(today, self._week_start))
        # The "last" of "last month" is no part of last_name.
        taken = {(p.start, p.start + 1) for p in periods if sentence.lower[p.start] in ("first", "last")}
        names = [link for link in self._names.link(sentence, tables) if (link.start, link.end) not in taken]
        named = covered(names)
        amounts = [as_meant(amount, sentence, names, self._graph.schema) for amount in amounts]
        found = [
            *self._texts(sentence, named, amounts, snapshots),
            *self._numbers(sentence, amounts, snapshots),
            *periods,
            *find_calendar_numbers(sentence),
        ]
        found.sort(key=lambda candidate: (candidate.start, candidate.end, candidate.kind))
        constants = (
            Candidate(0, 0, LiteralKind.CONSTANT, value) for value in (*_CONSTANTS, q.Period(today, today))
        )
        return Linking(sentence.question, sentence.tokens, tuple(names), (*constants, *found))

    def _numbers(
        self, sentence: Sentence, amounts: list[Amount], snapshots: list[Snapshot]
    ) -> Iterator[Candidate]:
        for amount in amounts:
            cells = self._cells.for_number(amount, sentence.text(amount.start, amount.end), snapshots)
            yield Candidate(amount.start, amount.end, LiteralKind.NUMBER, q.Number(amount.value), cells)

    def _texts(
        self, sentence: Sentence, named: set[int], amounts: list[Amount], snapshots: list[Snapshot]
    ) -> Iterator[Candidate]:
        """One text candidate for each span: quoted, else a cell, else a plain span."""
        cells = self._cells.for_text(sentence, named, snapshots)
        for start, end, *_ in amounts:
            if sentence.text(start, end).isdigit():
                cells.pop((start, end), None)  # the number's own candidate carries these
        texts = {span: (LiteralKind.SPAN, sentence.text(*span)) for span in short_spans(sentence)}
        texts |= {span: (LiteralKind.CELL, sentence.text(*span)) for span in cells}
        texts |= {(start, end): (LiteralKind.QUOTED, text) for start, end, text in sentence.quotes}
        for span, (kind, text) in texts.items():
            found = cells.get(span, {})
            is_whole = kind is LiteralKind.QUOTED or any(c.match is CellMatch.EXACT for c in found.values())
            if is_whole or not is_fragment(sentence, *span):
                yield Candidate(*span, kind, q.Text(text), found)
