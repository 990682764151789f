"""The linker: from a question to the names and literals in it."""

from __future__ import annotations

from datetime import date

from sketchsql.data.database import Database
from sketchsql.data.errors import InputError
from sketchsql.data.hints import Hints
from sketchsql.data.values import ValueIndex
from sketchsql.join import KeyGraph
from sketchsql.linking.cells import CellFinder
from sketchsql.linking.links import Candidate, Linking, LiteralKind
from sketchsql.linking.names import NameIndex
from sketchsql.linking.numbers import find_numbers
from sketchsql.linking.period_phrases import Now
from sketchsql.linking.periods import find_calendar_numbers, find_periods
from sketchsql.linking.spans import short_spans
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q

MAX_QUESTION_CHARACTERS = 1_000
MAX_COLUMNS = 200_000


class Linker:
    """Links questions to one database. Safe to share between threads."""

    def __init__(
        self, database: Database, graph: KeyGraph, hints: Hints, *, use_labels: bool = False
    ) -> None:
        self._database = database
        self._schema = schema = graph.schema
        self._week_start = hints.week_start
        self._names = NameIndex(schema, use_labels=use_labels)
        self._index = ValueIndex(database, [table for table in schema.tables if table.role_of is None])
        self._cells = CellFinder(schema, self._index, hints, self._names.words)

    def words(self, item: q.Column | q.Rows) -> tuple[str, ...]:
        """The words that a model should read for a column or a table. Never empty."""
        return self._names.words[item]

    def link(self, question: str, today: date) -> Linking:
        if len(question) > MAX_QUESTION_CHARACTERS:
            raise InputError(
                f"The question has {len(question):,} characters; the limit is {MAX_QUESTION_CHARACTERS:,}."
            )
        sentence = Sentence(question)
        amounts = list(find_numbers(sentence))
        periods = find_periods(sentence, amounts, Now(today, self._week_start))
        # The "last" of "last month" is no part of last_name.
        in_periods = {period.start for period in periods if sentence.lower[period.start] in ("first", "last")}
        names = tuple(
            link
            for link in self._names.link(sentence)
            if link.start not in in_periods or link.end > link.start + 1
        )
        named = {position for link in names for position in range(link.start, link.end)}
        found = [
            *self._texts(sentence, named, {(amount.start, amount.end) for amount in amounts}),
            *periods,
            *find_calendar_numbers(sentence),
        ]
        for amount in amounts:
            cells = self._cells.for_number(amount, sentence.text(amount.start, amount.end))
            found.append(
                Candidate(amount.start, amount.end, LiteralKind.NUMBER, q.Number(amount.value), cells)
            )
        found.sort(key=lambda candidate: (candidate.start, candidate.end, candidate.kind))
        constants = (
            q.Number(0),
            q.Number(1),
            q.Number(100),
            q.Flag(True),
            q.Flag(False),
            q.Period(today, today),
        )
        candidates = (*(Candidate(0, 0, LiteralKind.CONSTANT, value) for value in constants), *found)
        return Linking(question, sentence.tokens, names, candidates)

    def _texts(self, sentence: Sentence, named: set[int], numbers: set[tuple[int, int]]) -> list[Candidate]:
        """One text candidate for each span: quoted, else a cell, else a plain span."""
        cells = self._cells.for_text(sentence, named)
        texts = {span: (LiteralKind.SPAN, sentence.text(*span)) for span in short_spans(sentence)}
        for span in cells:
            if span in numbers and sentence.squashed[span[0]].isdigit() and sentence.text(*span).isdigit():
                cells[span] = {}  # the number's own candidate carries these
            else:
                texts[span] = LiteralKind.CELL, sentence.text(*span)
        for start, end, text in sentence.quotes:
            texts[start, end] = LiteralKind.QUOTED, text
        return [
            Candidate(*span, kind, q.Text(text), cells.get(span, {})) for span, (kind, text) in texts.items()
        ]
