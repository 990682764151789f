"""From a question to one query, and how far to trust it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property

from sketchsql.asking.answer import Match, Status
from sketchsql.asking.confidence import Calibration, Signals, measure
from sketchsql.asking.coverage import Coverage
from sketchsql.asking.directions import as_directed
from sketchsql.asking.doubts import Doubt, Ground
from sketchsql.asking.join_path import guessed_keys, join_path
from sketchsql.asking.nameless import with_nameless_rows_whole
from sketchsql.asking.nearest import list_of_tables, value_doubts, value_notes
from sketchsql.asking.requests import unmet_requests, wrong_types
from sketchsql.asking.self_references import with_role_on_its_side
from sketchsql.asking.shapes import odd_shapes
from sketchsql.asking.sort_keys import with_sort_key_as_said
from sketchsql.asking.units import in_stored_units
from sketchsql.asking.vocabulary import is_request
from sketchsql.asking.wording import objections
from sketchsql.asking.zero_counts import without_unwanted_zeros
from sketchsql.context import Context
from sketchsql.inference.parse import Parser, ScoredQuery
from sketchsql.inference.pooling import merged
from sketchsql.join import NoJoinPath
from sketchsql.linking.links import Linking
from sketchsql.linking.tokens import Sentence
from sketchsql.query import tree as q
from sketchsql.query.named import MisusedName
from sketchsql.query.unordered import unordered

CORRECTIONS = (
    with_sort_key_as_said,
    as_directed,
    in_stored_units,
    with_role_on_its_side,
    without_unwanted_zeros,
    with_nameless_rows_whole,
)
"""What the question's words settle, whatever the model made of them."""
MOST_CANDIDATES = 6
PENALTIES = {
    Ground.UNUSED_VALUE: 2.0,
    Ground.MISPLACED_VALUE: 2.0,
    Ground.UNMET_REQUEST: 2.0,
    Ground.WRONG_TYPE: 2.0,
    Ground.ODD_SHAPE: 3.0,
    Ground.UNUSED_NAME: 1.0,
    Ground.GUESSED_KEY: 1.0,
    Ground.UNMET_HINT: 1.0,
}
"""In log probability. A value that the database lacks costs nothing: "none" may be the true answer."""
CERTAIN = 0.95
DOUBTFUL = 0.5
HOPELESS = 0.1
"""Levels of the model's own belief that the question can be answered. Alone, none refuses."""


class Reading:
    """One of the model's candidates, checked against the question and the database."""

    def __init__(
        self, scored: ScoredQuery, sentence: Sentence, linking: Linking, context: Context, today: date
    ) -> None:
        self.scored = scored
        query = scored.query
        for correct in CORRECTIONS:
            query = correct(query, sentence, linking, context)
        self._grounding = context.linker.ground(query, linking)
        self.query = meant = self._grounding.query
        self.fault: str | None = None
        """Why it has no SQL."""
        try:
            meant = context.expanded(self.query, today)
        except MisusedName as error:
            self.fault = str(error)
        self.path = join_path(meant, context.graph)
        self._expanded, self._sentence, self._linking, self._context = meant, sentence, linking, context

    @cached_property
    def coverage(self) -> Coverage:
        pointed = self.scored.literals
        return Coverage(self._sentence, self._linking, self._context, self._grounding, pointed, self.path)

    @cached_property
    def _odd_shapes(self) -> list[Doubt]:
        return list(odd_shapes(self._expanded, self._context.graph))

    @cached_property
    def _doubts(self) -> list[Doubt]:
        return [
            *value_doubts(self._grounding),
            *unmet_requests(self._sentence, self.coverage.is_used, self._expanded, self._context),
            *wrong_types(self._expanded, self._context),
            *self._odd_shapes,
            *guessed_keys(self.path, self._expanded, self._linking, self._context.graph),
        ]

    @cached_property
    def grounds(self) -> list[Ground]:
        return [*self.coverage.grounds(), *(doubt.ground for doubt in self._doubts)]

    @property
    def score(self) -> float:
        return self.scored.log_probability - sum(PENALTIES.get(ground, 0.0) for ground in self.grounds)

    @property
    def is_odd(self) -> bool:
        return bool(self._odd_shapes)

    @property
    def is_suspect(self) -> bool:
        return any(ground.is_serious for ground in self.grounds) or not self.coverage.is_anchored

    def notes(self) -> list[str]:
        doubts = sorted(
            [*self._doubts, *self.coverage.doubts()], key=lambda doubt: not doubt.ground.is_serious
        )
        return [*(doubt.note for doubt in doubts if doubt.note), *value_notes(self._grounding)]


@dataclass(frozen=True)
class Verdict:
    status: Status
    confidence: float
    notes: tuple[str, ...]
    """A refusal's reason comes first."""
    reading: Reading
    signals: Signals
    ceiling: Status
    """The best status that the checks allow, whatever the confidence."""

    @property
    def query(self) -> q.Query:
        return self.reading.query

    @property
    def matches(self) -> tuple[Match, ...]:
        return self.reading.coverage.matches()


class Hearing:
    """One question, parsed once."""

    def __init__(
        self, question: str, today: date, context: Context, parser: Parser, calibration: Calibration
    ) -> None:
        self._context, self._today, self._calibration = context, today, calibration
        self._sentence = Sentence(question)
        self._linking = context.linker.link(question, today)
        self._parse = parser.parse(self._linking, context)
        if context.has_definitions:
            self._parse = replace(self._parse, queries=merged(self._parse.queries, self._meaning))
        self._objections = list(objections(self._linking, context))

    @cached_property
    def best(self) -> Reading:
        """The candidate with the best score. Checks only lower a score, so most need no checking."""
        best: Reading | None = None
        for place, scored in enumerate(self._parse.queries[:MOST_CANDIDATES]):
            if best and not best.fault and scored.log_probability <= best.score:
                break
            try:
                reading = self._read(scored)
            except NoJoinPath:
                if best is None and place + 1 == min(MOST_CANDIDATES, len(self._parse.queries)):
                    raise
                continue
            if best is None or (not reading.fault, reading.score) > (not best.fault, best.score):
                best = reading
        assert best is not None
        return best

    def others(self) -> Iterator[Reading]:
        """The candidates that mean something else, the most probable first."""
        seen = {unordered(self.best.query)}
        for scored in self._parse.queries:
            with suppress(NoJoinPath):
                reading = self.best if scored is self.best.scored else self._read(scored)
                if (
                    not (reading.fault or reading.is_odd)
                    and (meaning := unordered(reading.query)) not in seen
                ):
                    seen.add(meaning)
                    yield reading

    def verdict(self, other: Reading | None = None) -> Verdict:
        """On the best reading, or on another, which is always unsure."""
        reading, is_doubtful = other or self.best, self._parse.answerable < DOUBTFUL
        unnamed, tables = reading.coverage.unnamed_columns, len(reading.path.tables)
        signals = measure(reading.scored, self._parse, reading.grounds, unnamed, tables)
        if other is None and (reasons := self._reasons_to_refuse(reading)):
            return Verdict(Status.REFUSED, 0.0, reasons, reading, signals, Status.REFUSED)
        ceiling = Status.UNSURE if self._objections or is_doubtful or reading.is_suspect else Status.ANSWERED
        status, confidence = self._calibration.rate(signals, Status.UNSURE if other else ceiling)
        notes = [*(f"Perhaps {objection.reason}" for objection in self._objections), *reading.notes()]
        if status is Status.REFUSED and not other:
            notes.insert(0, "No reading of this question is likely to be right. Try other words.")
        elif is_doubtful:
            notes.append("This may be a question that the database or sketchsql cannot answer.")
        status = Status.UNSURE if other else status
        return Verdict(status, confidence, tuple(dict.fromkeys(notes)), reading, signals, ceiling)

    def _meaning(self, query: q.Query) -> q.Query:
        """The same for a named measure and for its definition spelled out."""
        with suppress(MisusedName):
            query = self._context.expanded(query, self._today)
        return unordered(query)

    def _read(self, scored: ScoredQuery) -> Reading:
        return Reading(scored, self._sentence, self._linking, self._context, self._today)

    def _reasons_to_refuse(self, reading: Reading) -> tuple[str, ...]:
        answerable = self._parse.answerable
        for objection in self._objections:
            if objection.is_firm or answerable < DOUBTFUL:
                return (objection.reason,)
        if reading.fault:
            return (reading.fault,)
        strangers = ", ".join(f'"{m.text}"' for m in reading.coverage.matches() if m.kind == "nothing")
        # A model that has learned a synonym is sure of it, where one that guesses a table is not.
        is_guess = answerable < CERTAIN or reading.scored.log_probability < math.log(DOUBTFUL)
        is_idle = not reading.coverage.is_anchored and not any(map(is_request, self._sentence.lower))
        is_adrift = answerable < DOUBTFUL or (is_guess and (strangers or is_idle))
        if is_adrift and not reading.coverage.touches_schema:
            subject = f"matches {strangers}" if strangers else "is named in the question"
            return (f"Nothing in this database {subject}. Its tables are {list_of_tables(self._context)}.",)
        if answerable < HOPELESS and Ground.UNKNOWN_WORD in reading.grounds:
            return (
                "The question asks about something that this database does not seem to hold.",
                *reading.notes(),
            )
        return ()
