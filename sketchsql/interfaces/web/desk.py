"""What each request does, apart from HTTP. Every method blocks."""

from __future__ import annotations

import threading
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from tempfile import SpooledTemporaryFile
from typing import IO, Any

import sqlglot
from sqlglot.errors import SqlglotError

from sketchsql.asking.answer import Answer
from sketchsql.asking.cells import shown_text
from sketchsql.asking.connection import DEFAULT_MAX_ROWS, Connection, check_question
from sketchsql.asking.csv_text import csv_chunks
from sketchsql.data.database import DEFAULT_TIMEOUT
from sketchsql.data.errors import InputError
from sketchsql.interfaces.web.charts import chart_for
from sketchsql.interfaces.web.messages import Ask, Choice
from sketchsql.interfaces.web.pairs import PairFile
from sketchsql.query import tree as q
from sketchsql.query.reader import Unsayable, read_sql

MAX_CSV_BYTES = 1 << 30
CSV_TIME_FACTOR = 10
HEALTH_SECONDS = 5.0
_CSV_BYTES_IN_MEMORY = 1 << 22


@dataclass(frozen=True)
class Desk:
    connection: Connection
    pairs: PairFile
    max_rows: int = DEFAULT_MAX_ROWS
    timeout: float = DEFAULT_TIMEOUT

    def ask(self, asked: Ask, cancel: threading.Event) -> Answer:
        max_rows = self.max_rows if asked.max_rows is None else asked.max_rows
        if max_rows > self.max_rows:
            raise InputError(f"max_rows is over this server's limit of {self.max_rows:,}. See /api/csv.")
        return self.connection.ask(asked.question, max_rows=max_rows, timeout=self.timeout, cancel=cancel)

    def run(self, choice: Choice, cancel: threading.Event) -> Answer:
        if choice.sql is None:
            answer = self._translation(choice)
            return self.connection.fetch(answer, max_rows=self.max_rows, timeout=self.timeout, cancel=cancel)
        query = self._query(choice)
        return self.connection.run(
            query, question=choice.question, max_rows=self.max_rows, timeout=self.timeout, cancel=cancel
        )

    def preview(self, question: str) -> Answer:
        """For a keystroke. It shows no other readings, so their SQL is never written."""
        return replace(self.connection.translate(question), alternatives=())

    def view(self, choice: Choice, cancel: threading.Event) -> dict[str, Any]:
        """An answer with what the page needs to draw it."""
        answer = self.run(choice, cancel)
        return answer.to_json() | {
            "shown": [[shown_text(cell) for cell in row] for row in answer.rows],
            "chart": chart_for(answer, self.connection.schema),
            "draft": self._draft(answer),
        }

    def export(self, choice: Choice, cancel: threading.Event) -> IO[bytes]:
        """All the rows, gathered before any is sent, so that a failure cannot pass for a short file."""
        query = self._query(choice)
        if not self.connection.database.has_rows:
            raise InputError("The source is a schema alone, so it has no rows.")
        with ExitStack() as on_failure:
            file = on_failure.enter_context(SpooledTemporaryFile(_CSV_BYTES_IN_MEMORY))
            with self.connection.stream(
                query, timeout=self.timeout * CSV_TIME_FACTOR, cancel=cancel
            ) as result:
                for chunk in csv_chunks(result.columns, result.rows):
                    file.write(chunk.encode(errors="replace"))
                    if file.tell() > MAX_CSV_BYTES:
                        raise InputError(
                            f"The CSV is over the limit of {MAX_CSV_BYTES:,} bytes. Use sketchsql ask --csv."
                        )
            on_failure.pop_all()
        file.seek(0)
        return file

    def save(self, choice: Choice) -> int:
        check_question(choice.question)
        today = self.connection.today
        sql = self.connection.plain_sql(self._query(choice), today)
        read_sql(sql, self.connection.context.graph, today=today)  # raises if training could not use it
        return self.pairs.save(choice.question.strip(), sql, today)

    def check_health(self) -> None:
        if self.connection.database.has_rows:
            self.connection.database.run("SELECT 1", timeout=HEALTH_SECONDS)

    def _draft(self, answer: Answer) -> str | None:
        """Where a correction starts: the short plain form, if it means the same in the source's dialect."""
        if answer.query is None or answer.plain_sql is None:
            return None
        connection = self.connection
        with suppress(Unsayable, SqlglotError):
            (sql,) = sqlglot.transpile(answer.plain_sql, "sqlite", connection.database.dialect, pretty=True)
            if connection.read(sql) == read_sql(answer.plain_sql, connection.context.graph):
                return sql
        return answer.sql

    def _query(self, choice: Choice) -> q.Query:
        if choice.sql is not None:
            if choice.reading is not None:
                raise InputError('Give "reading" or "sql", not both.')
            return self.connection.read(choice.sql)
        answer = self._translation(choice)
        if answer.query is None:
            raise InputError(" ".join(("The question was refused.", *answer.notes)))
        return answer.query

    def _translation(self, choice: Choice) -> Answer:
        """A reading goes by its words and not its place, so that what is run or saved is what was shown."""
        best = self.connection.translate(choice.question)
        if choice.reading in (None, best.reading):
            return best
        for number, other in enumerate(best.alternatives, 2):
            if other.reading == choice.reading:
                return self.connection.translate(choice.question, reading=number)
        raise InputError("That is not one of this question's readings now. Ask it again.")
