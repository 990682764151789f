"""`sketchsql predict`: writes the SQL for a file of questions."""

from __future__ import annotations

import json
import os
import re
import sys
from collections import Counter
from contextlib import nullcontext
from pathlib import Path
from typing import Unpack

import click

from sketchsql.asking.answer import Status
from sketchsql.asking.batch import NO_CANDIDATE, Job, Line, translate_all
from sketchsql.data.errors import InputError
from sketchsql.data.examples import read_examples
from sketchsql.data.files import write_atomically
from sketchsql.data.hints import read_hints
from sketchsql.interfaces.asking_options import Asking, asking_options
from sketchsql.interfaces.options import data_options
from sketchsql.interfaces.printable import printable
from sketchsql.interfaces.progress import progress_bar

_MOST_FAILURES_SHOWN = 5


@click.command("predict")
@click.argument("questions", type=click.Path(path_type=Path))
@data_options
@asking_options
@click.option(
    "-o", "--output", type=click.Path(path_type=Path), metavar="FILE", help="By default, standard output."
)
@click.option(
    "--format",
    "form",
    type=click.Choice(["jsonl", "spider"]),
    default="jsonl",
    show_default=True,
    help="A JSON object a line, or just the plain SQL.",
)
@click.option(
    "--workers",
    type=click.IntRange(1, 64),
    metavar="N",
    help="Processes to use. By default, up to 4 for a long file. The answers are the same.",
)
def command(
    questions: Path,
    db: str | None,
    db_dir: Path | None,
    tables: Path | None,
    output: Path | None,
    form: str,
    workers: int | None,
    **asking: Unpack[Asking],
) -> None:
    """Write the SQL for a file of questions, a line each, in order.

    QUESTIONS is Spider's JSON, JSON Lines, or plain text with a question a line. No query is run.
    """
    examples = read_examples(questions)
    if examples and all(example.query and not example.question for example in examples):
        raise InputError(f"{questions} holds SQL but no questions.")
    if output and output.exists():
        databases = db_dir.glob("*/*.sqlite") if db_dir else ()
        for given in (questions, db, tables, asking["hints"], *databases):
            if given and os.path.exists(given) and output.samefile(given):  # noqa: PTH110 (--db may be a URL)
                raise InputError(f"{output} is one of the inputs. Write the predictions to another file.")
    hints = read_hints(asking["hints"]) if asking["hints"] else None
    job = Job(db, db_dir, tables, asking["model"], asking["head"], hints, asking["today"])
    with write_atomically(output) if output else nullcontext(sys.stdout) as file:
        with progress_bar("Predicting", len(examples)) as advance:
            lines = translate_all(examples, job, workers, advance)
        for line in lines:
            text = json.dumps(line._asdict()) if form == "jsonl" else re.sub(r"[^\S ]", " ", line.plain_sql)
            print(printable(text) if file.isatty() else text, file=file)
    _summarise(lines)


def _summarise(lines: list[Line]) -> None:
    failed = [(number, line) for number, line in enumerate(lines, 1) if line.plain_sql == NO_CANDIDATE]
    for number, line in failed[:_MOST_FAILURES_SHOWN]:
        click.echo(printable(f"Question {number}: {line.notes[0]}"), err=True)
    if len(failed) > _MOST_FAILURES_SHOWN:
        click.echo(f"{len(failed) - _MOST_FAILURES_SHOWN:,} more questions could not be read.", err=True)
    counts = Counter(line.status for line in lines)
    click.echo(", ".join(f"{counts[status]:,} {status}" for status in Status) + ".", err=True)
