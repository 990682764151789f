"""`sketchsql synthesize`: writes training examples for a source."""

from __future__ import annotations

from contextlib import suppress
from datetime import date
from pathlib import Path

import click
from rich.console import Console
from rich.progress import track

from sketchsql.context import Context
from sketchsql.data.errors import InputError
from sketchsql.data.examples import Example, write_examples
from sketchsql.data.hints import Hints, read_hints
from sketchsql.data.source import open_source
from sketchsql.interfaces.asking_options import today_option
from sketchsql.interfaces.printable import printable
from sketchsql.interfaces.understood import hints_option
from sketchsql.query.plain import plain_sql
from sketchsql.synthesis import Pair, synthesize

MAX_PAIRS = 1_000_000


@click.command("synthesize")
@click.argument("source")
@click.option(
    "-n",
    "--count",
    type=click.IntRange(1, MAX_PAIRS),
    default=1000,
    show_default=True,
    help="Pairs to write.",
)
@click.option(
    "-o",
    "--output",
    required=True,
    type=click.Path(path_type=Path),
    metavar="FILE",
    help="JSON Lines to write.",
)
@click.option("--seed", type=int, default=0, show_default=True, help="The same seed gives the same pairs.")
@today_option
@hints_option
@click.option("--held-out", is_flag=True, help="Use wordings that are otherwise never used, to test on.")
def command(
    source: str, count: int, output: Path, seed: int, today: date | None, hints: Path | None, held_out: bool
) -> None:
    """Write questions about a source, with their SQL, for `train`.

    Each query is checked by running it. The questions quote values from the source.
    """
    _refuse_other_files(output)
    known = read_hints(hints) if hints else Hints()
    console = Console(stderr=True)
    with open_source(source, known.hidden) as database:
        context = Context(database, known)
        pairs = synthesize(context, count, seed, today or date.today(), held_out=held_out)
        shown = track(
            pairs, "Synthesizing", count, console=console, transient=True, disable=not console.is_terminal
        )
        examples = [_example(pair, context) for pair in shown]
    write_examples(output, examples)
    shortfall = "" if len(examples) == count else " The schema gives no more different ones."
    unchecked = "" if database.has_rows else " The source has no rows, so no query was run."
    click.echo(printable(f"Wrote {len(examples):,} pairs to {output}.{shortfall}{unchecked}"), err=True)


def _refuse_other_files(output: Path) -> None:
    """So that a slip cannot destroy the source, the hints or the page's pairs, which have no db_id."""
    with suppress(OSError):  # writing reports these
        if output.is_file():
            with output.open("rb") as file:
                first = file.readline(1 << 16)
            if first and not (first.startswith(b"{") and b'"db_id":' in first):
                raise InputError(f"{output} exists, and synthesize did not write it. Choose another name.")


def _example(pair: Pair, context: Context) -> Example:
    sql = plain_sql(pair.query, context.graph, pair.today) if pair.query else None
    return Example(pair.question, context.schema.name, sql, pair.today, answerable=sql is not None)
