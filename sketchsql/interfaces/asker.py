"""Asking one question from the command line, and printing its answer in the chosen form."""

from __future__ import annotations

import json
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import click

from sketchsql.asking.answer import Answer, Status
from sketchsql.asking.connection import DEFAULT_MAX_ROWS, Connection
from sketchsql.asking.csv_text import csv_chunks
from sketchsql.data.database import DEFAULT_TIMEOUT
from sketchsql.data.errors import SketchSQLError
from sketchsql.interfaces.answer_view import show_alternatives, show_caveats, show_error, show_sql, show_table
from sketchsql.interfaces.printable import printable, printable_lines

Form = Literal["table", "json", "csv", "sql"]
MAX_ROWS = {"table": 100, "json": DEFAULT_MAX_ROWS}
CSV_TIMEOUT = 600.0


@dataclass(frozen=True)
class Asker:
    connection: Connection
    form: Form = "table"
    dialect: str | None = None
    max_rows: int | None = None
    """None for the form's own limit."""
    timeout: float | None = None
    """None for the form's own limit; 0 for none."""
    how_to_pick: str = "run one with --reading N"

    def ask(self, question: str, reading: int = 1) -> Answer:
        answer = self.connection.translate(question, dialect=self.dialect, reading=reading)
        if self.form == "json":
            answer = self._fetched(answer)
            click.echo(json.dumps(answer.to_json()))
            return answer
        if self.form == "table" and self.connection.database.has_rows:
            answer = self._fetched(answer)
        show_caveats(answer)
        if answer.status is not Status.REFUSED:
            self._show_result(answer)
            show_alternatives(answer, self.how_to_pick)
        return answer

    def ask_each(self, lines: Iterable[bytes]) -> int:
        """Answers a question a line, and returns the worst exit code. In JSON, each gets one line."""
        worst = 0
        for number, line in enumerate(lines, 1):
            if question := line.decode("utf-8-sig", "surrogateescape").strip():
                try:
                    worst = max(worst, self.ask(question).status is Status.REFUSED)
                except SketchSQLError as error:
                    worst = 2
                    show_error(f"line {number}: {error}")
                    if self.form == "json":
                        failed = Answer(question, Status.REFUSED, 0.0, notes=(str(error),))
                        click.echo(json.dumps(failed.to_json()))
        return worst

    def _fetched(self, answer: Answer) -> Answer:
        max_rows = MAX_ROWS[self.form] if self.max_rows is None else self.max_rows
        return self.connection.fetch(answer, max_rows=max_rows, timeout=self._seconds)

    @property
    def _seconds(self) -> float | None:
        if self.timeout is None:
            return CSV_TIMEOUT if self.form == "csv" else DEFAULT_TIMEOUT
        return self.timeout or None

    def _show_result(self, answer: Answer) -> None:
        if self.form == "csv":
            self._stream_csv(answer)
        elif answer.ran:
            show_sql(answer)
            show_table(answer)
        else:
            # A pipe gets the values exactly, or the SQL would mean something else.
            click.echo(printable(answer.sql or "") if sys.stdout.isatty() else answer.sql, color=True)

    def _stream_csv(self, answer: Answer) -> None:
        with self.connection.stream(answer, timeout=self._seconds) as result:
            for chunk in csv_chunks(result.columns, result.rows):
                text = printable_lines(chunk.replace("\r\n", "\n")) if sys.stdout.isatty() else chunk
                click.echo(text.encode(errors="replace"), nl=False)
