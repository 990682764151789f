"""`sketchsql ask`: answers a question, or one question after another."""

from __future__ import annotations

import math
import os
import re
import sys
from typing import Unpack

import click

from sketchsql.asking.answer import Status
from sketchsql.asking.connection import check_question, connect
from sketchsql.data.errors import InputError
from sketchsql.interfaces.asker import Asker, Form
from sketchsql.interfaces.asking_options import Asking, asking_options
from sketchsql.interfaces.printable import printable
from sketchsql.query.writer.render import find_dialect

_EXAMPLE = 'sketchsql ask demo "how many orders"'
_SENTENCE = re.compile(r"[^/\\.]+ [^/\\.]+\.?")


@click.command("ask", context_settings={"allow_extra_args": True})
@click.argument("source")
@click.argument("question", required=False)
@asking_options
@click.option("--json", "as_json", is_flag=True, help="Print the whole answer as JSON.")
@click.option("--csv", "as_csv", is_flag=True, help="Print all the rows as CSV.")
@click.option("--sql", "as_sql", is_flag=True, help="Print the SQL, and do not run it.")
@click.option("--dialect", metavar="NAME", help="Write the SQL for another engine, such as snowflake.")
@click.option(
    "--reading",
    type=click.IntRange(1),
    default=1,
    metavar="N",
    help="Take another of an unsure answer's readings.",
)
@click.option(
    "--max-rows",
    type=click.IntRange(0, 10**9),
    metavar="N",
    help="Rows to show.  [default: 100 in a table, 1000 in JSON]",
)
@click.option(
    "--timeout",
    type=click.FloatRange(0, 10**6),
    metavar="SECONDS",
    help="Stop a query after this long; 0 for never.  [default: 30, or 600 with --csv]",
)
def command(
    source: str,
    question: str | None,
    as_json: bool,
    as_csv: bool,
    as_sql: bool,
    dialect: str | None,
    reading: int,
    max_rows: int | None,
    timeout: float | None,
    **asking: Unpack[Asking],
) -> None:
    """Answer a question about a database.

    SOURCE is a SQLite or DuckDB file, a database URL, a CSV, Excel or Parquet file or a folder of them, a
    .sql schema, or "demo". With no QUESTION, takes one after another, from a prompt or a pipe.

    Exits 0 with an answer, 1 on a refusal and 2 on bad input.
    """
    _check_arguments(source, question, click.get_current_context().args)
    if as_json + as_csv + as_sql > 1:
        raise click.UsageError("Give only one of --json, --csv and --sql.")
    if max_rows is not None and (as_csv or as_sql):
        raise click.UsageError(
            "--max-rows is for a table or --json. --csv gives all the rows, and --sql none."
        )
    if timeout is not None and math.isnan(timeout):
        raise click.UsageError("--timeout must be a number of seconds.")
    if question is not None:
        check_question(question)
    elif reading != 1:
        raise click.UsageError("--reading needs a question.")
    if dialect is not None:
        find_dialect(dialect)
    form: Form = "json" if as_json else "csv" if as_csv else "sql" if as_sql else "table"
    try:
        with connect(source, **asking) as connection:
            code = _answer(Asker(connection, form, dialect, max_rows, timeout), question, reading)
    except KeyboardInterrupt:  # click would exit 1, which here means a refusal
        click.echo("\nStopped.", err=True)
        code = 130
    sys.exit(code)


def _check_arguments(source: str, question: str | None, extra: list[str]) -> None:
    # Loose words are not joined up, since the shell may have taken "> 5" or "*" out of them.
    if extra:
        raise click.UsageError(f"Put the question in quotes, as in: {_EXAMPLE}")
    if question is None and _SENTENCE.fullmatch(source) and not os.path.exists(source):  # noqa: PTH110
        raise click.UsageError(
            f'"{printable(source)}" does not exist. Name a source first, as in: {_EXAMPLE}'
        )


def _answer(asker: Asker, question: str | None, reading: int) -> int:
    database = asker.connection.database
    if asker.form == "csv" and not database.has_rows:
        raise InputError(f"{database.identity} is a schema with no rows. Use --sql, not --csv.")
    if question is not None:
        return int(asker.ask(question, reading).status is Status.REFUSED)
    if not sys.stdin.isatty():
        return asker.ask_each(sys.stdin.buffer)
    from sketchsql.interfaces.prompt import run_prompt

    run_prompt(asker)
    return 0
