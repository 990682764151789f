"""The Python API: a source and a model, ready for questions."""

from __future__ import annotations

import threading
from contextlib import AbstractContextManager, ExitStack
from dataclasses import replace
from datetime import date, datetime
from functools import partial
from os import PathLike, cpu_count
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo

from sketchsql.asking.answer import Alternative, Answer, Status
from sketchsql.asking.confidence import Calibration
from sketchsql.asking.join_path import join_path
from sketchsql.asking.verdict import Hearing, Reading
from sketchsql.context import Context
from sketchsql.data.database import DEFAULT_TIMEOUT, Database, RowStream
from sketchsql.data.errors import InputError
from sketchsql.data.hints import Hints, read_hints
from sketchsql.data.schema import Schema
from sketchsql.data.source import open_source
from sketchsql.inference.parse import Parser
from sketchsql.linking.linker import check_question_length
from sketchsql.query import tree as q
from sketchsql.query.calendar import Calendar
from sketchsql.query.plain import plain_sql
from sketchsql.query.reading import describe
from sketchsql.query.safe import safe_sql

MAX_ROWS_IN_MEMORY = 100_000
DEFAULT_MAX_ROWS = 1_000
"""For an answer that is sent as JSON."""
MOST_ALTERNATIVES = 3
_CUT_SHORT = "The result was cut short"
_NOT_RUN = "The source is a schema alone, so nothing was run."


def connect(
    source: str | Path | Database,
    *,
    model: str | Path | Parser = "default",
    head: str | None = None,
    hints: str | Path | Hints | None = None,
    today: date | str | None = None,
    threads: int = 2,
) -> Connection:
    """Open a database file, a URL, a tabular file, a folder of them, a `.sql` schema or "demo", read-only.

    `today` fixes the day that "last month" counts from, and `threads` the cores that one question may use.
    Raises a SketchSQLError that names what is wrong.
    """
    day = _as_date(today)
    known = hints if hints is None or isinstance(hints, Hints) else read_hints(hints)
    with ExitStack() as on_failure:
        if isinstance(source, Database):
            if known and known.hidden:
                raise InputError(
                    "Hints cannot hide columns of a database that is open already. Give its path."
                )
            database = source
        else:
            database = on_failure.enter_context(open_source(source, known.hidden if known else frozenset()))
        connection = Connection(database, open_model(model, head, threads), known, day)
        on_failure.pop_all()
    return connection


def open_model(model: str | Path | Parser, head: str | None = None, threads: int = 1) -> Parser:
    if not isinstance(model, str | PathLike):
        return model
    from sketchsql.inference.model import load_model

    return load_model(model, head, min(threads, cpu_count() or 1))


class Connection:
    """Answers questions about one source, and never writes to it. Safe to share between threads."""

    def __init__(
        self, database: Database, parser: Parser, hints: Hints | None = None, today: date | None = None
    ) -> None:
        self.database = database
        self.parser = parser
        self.calibration = Calibration.from_record(getattr(parser, "record", {}))
        self.context = Context(database, hints, use_labels=parser.use_labels)
        self.calendar = Calendar(self.context.hints.time_zone, self.context.hints.week_start)
        self._today = today

    @property
    def schema(self) -> Schema:
        """With inferred keys, roles and the hints applied."""
        return self.context.schema

    @property
    def today(self) -> date:
        """The day given to `connect`, or else the present one in the hints' time zone."""
        zone = self.calendar.time_zone
        return self._today or datetime.now(ZoneInfo(zone) if zone else None).date()

    def ask(
        self,
        question: str,
        *,
        max_rows: int | None = MAX_ROWS_IN_MEMORY,
        timeout: float | None = DEFAULT_TIMEOUT,
        cancel: threading.Event | None = None,
    ) -> Answer:
        """Translate the question and run it. A refusal is an Answer too.

        Raises InputError for an empty or overlong question, QueryTimeout once `timeout` seconds have
        passed or `cancel` is set, and QueryFailed if the database rejects the query.
        """
        return self.fetch(self.translate(question), max_rows=max_rows, timeout=timeout, cancel=cancel)

    def translate(self, question: str, *, dialect: str | None = None, reading: int = 1) -> Answer:
        """Everything but the rows.

        `dialect` is any of sqlglot's; by default, the source's own. `reading` 2 is the first alternative.
        """
        today = self.today
        hearing = self.hear(question, today)
        verdict = hearing.verdict()
        others = self._other_readings(hearing) if verdict.status is Status.UNSURE else {}
        if verdict.status is not Status.REFUSED and reading != 1:
            if not 2 <= reading <= len(others) + 1:
                raise InputError(f"There is no reading {reading}: this question has {len(others) + 1}.")
            verdict, others = hearing.verdict(list(others.values())[reading - 2]), {}
        answer = Answer(question, verdict.status, verdict.confidence, matches=verdict.matches)
        if verdict.status is Status.REFUSED:
            plain = None if verdict.reading.fault else self.plain_sql(verdict.query, today)
            return replace(answer, notes=verdict.notes, plain_sql=plain)
        alternatives = tuple(
            Alternative(other.query, text, partial(self.sql, other.query, today, dialect))
            for text, other in others.items()
        )
        answer = replace(answer, alternatives=alternatives)
        return self._with_query(answer, verdict.query, verdict.notes, today, dialect)

    def hear(self, question: str, today: date | None = None) -> Hearing:
        """The model's candidates and the verdict on them, with no SQL written yet."""
        check_question(question)
        return Hearing(question, today or self.today, self.context, self.parser, self.calibration)

    def fetch(
        self,
        answer: Answer,
        *,
        max_rows: int | None = MAX_ROWS_IN_MEMORY,
        timeout: float | None = DEFAULT_TIMEOUT,
        cancel: threading.Event | None = None,
    ) -> Answer:
        """A translation, with its rows."""
        if max_rows is not None and max_rows < 0:
            raise InputError(f"max_rows cannot be negative ({max_rows}). None gives all the rows.")
        if answer.query is None or answer.sql is None:
            return answer
        notes = [note for note in answer.notes if not note.startswith((_CUT_SHORT, _NOT_RUN))]
        if not self.database.has_rows:
            return replace(answer, notes=(*notes, _NOT_RUN))
        sql = answer.sql if answer.dialect == self.database.dialect else self.sql(answer.query)
        result = self.database.run(sql, max_rows=max_rows, timeout=timeout, cancel=cancel)
        if result.truncated:
            notes.append(f"{_CUT_SHORT} after row {len(result.rows):,}.")
        return replace(
            answer,
            columns=result.columns,
            rows=result.rows,
            truncated=result.truncated,
            ran=True,
            notes=tuple(notes),
        )

    def run(
        self,
        query: q.Query | str,
        *,
        question: str = "",
        max_rows: int | None = MAX_ROWS_IN_MEMORY,
        timeout: float | None = DEFAULT_TIMEOUT,
        cancel: threading.Event | None = None,
    ) -> Answer:
        """Run another reading's query, or SQL, which is read by `read` and never run as typed."""
        tree = self.read(query) if isinstance(query, str) else query
        answer = self._with_query(Answer(question, Status.ANSWERED, 1.0), tree, (), self.today, None)
        return self.fetch(answer, max_rows=max_rows, timeout=timeout, cancel=cancel)

    def read(self, sql: str) -> q.Query:
        """The Query for one SELECT in the source's dialect. Raises Unsayable if there is none."""
        from sketchsql.query.reader import read_sql

        return read_sql(sql, self.context.graph, self.database.dialect, self.today, exact_joins=True)

    def stream(
        self,
        query: Answer | q.Query,
        *,
        timeout: float | None = DEFAULT_TIMEOUT,
        cancel: threading.Event | None = None,
    ) -> AbstractContextManager[RowStream]:
        """All the rows, as they come: `with connection.stream(answer) as result: ... result.rows`."""
        if isinstance(query, Answer):
            if query.query is None:
                raise InputError(" ".join(("A refused question has no rows.", *query.notes)))
            query = query.query
        return self.database.stream(self.sql(query), timeout=timeout, cancel=cancel)

    def sql(self, query: q.Query, today: date | None = None, dialect: str | None = None) -> str:
        """The SQL that would run."""
        expanded = self._expand(query, today)
        return safe_sql(expanded, self.context.graph, dialect or self.database.dialect, self.calendar)

    def plain_sql(self, query: q.Query, today: date | None = None) -> str:
        return plain_sql(self._expand(query, today), self.context.graph)

    def close(self) -> None:
        self.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<sketchsql.Connection to {self.database.identity}>"

    def _expand(self, query: q.Query, today: date | None) -> q.Query:
        return self.context.expanded(query, today or self.today)

    def _describe(self, query: q.Query) -> str:
        return describe(query, self.schema, self.calendar)

    def _other_readings(self, hearing: Hearing) -> dict[str, Reading]:
        """By their English, since a user cannot choose between two that read alike."""
        found = {self._describe(hearing.best.query): hearing.best}
        for other in hearing.others():
            found.setdefault(self._describe(other.query), other)
            if len(found) > MOST_ALTERNATIVES:
                break
        return dict(list(found.items())[1:])

    def _with_query(
        self, answer: Answer, query: q.Query, notes: tuple[str, ...], today: date, dialect: str | None
    ) -> Answer:
        path = join_path(self._expand(query, today), self.context.graph)
        return replace(
            answer,
            query=query,
            dialect=dialect or self.database.dialect,
            sql=self.sql(query, today, dialect),
            plain_sql=self.plain_sql(query, today),
            reading=self._describe(query),
            notes=(*notes, *path.notes(), *self.database.notes),
            tables=path.tables,
            joins=path.keys,
        )


def check_question(question: str) -> None:
    if not question.strip():
        raise InputError("The question is empty.")
    check_question_length(question)
    if any("\ud800" <= character <= "\udfff" or character == "\0" for character in question):
        raise InputError("The question holds bytes that are not UTF-8 text.")


def _as_date(today: date | str | None) -> date | None:
    try:
        day = date.fromisoformat(today) if isinstance(today, str) else today
    except ValueError:
        raise InputError(f"today must be a date such as 2025-03-31, not {today!r}.") from None
    return day.date() if isinstance(day, datetime) else day
