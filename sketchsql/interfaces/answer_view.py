"""An answer in a terminal. Results go to standard output, and the rest to standard error."""

from __future__ import annotations

import sys

import click

from sketchsql.asking.answer import Answer, Status
from sketchsql.asking.cells import is_number, shown_text
from sketchsql.interfaces.printable import printable, printable_lines

_NARROWEST_COLUMN = 12
_LONGEST_CELL = 1_000
_UNLIMITED = 1_000_000


def show_caveats(answer: Answer) -> None:
    """What must be read before the rows."""
    if answer.status is Status.REFUSED:
        _say(f"Refused: {answer.notes[0]}", fg="red")
    elif answer.status is Status.UNSURE:
        _say("Unsure: check the reading before you rely on this answer.", fg="yellow", bold=True)
    for note in answer.notes[answer.status is Status.REFUSED :]:
        _say(f"Note: {note}", fg="yellow")
    if answer.reading:
        _say(f"Reading: {answer.reading}", bold=True)


def show_alternatives(answer: Answer, how_to_pick: str) -> None:
    if answer.alternatives:
        _say(f"Other readings ({how_to_pick}):")
    for number, other in enumerate(answer.alternatives, 2):
        _say(f"  {number}. {other.reading}")


def show_error(message: str) -> None:
    click.secho(f"Error: {printable_lines(message)}", err=True, fg="red")


def show_sql(answer: Answer) -> None:
    _say(f"SQL: {answer.sql}", dim=True)


def show_table(answer: Answer) -> None:
    """In a terminal, long cells wrap. A pipe gets one line a row."""
    from rich import box
    from rich.cells import cell_len
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    console = Console(width=None if sys.stdout.isatty() else _UNLIMITED, highlight=False)
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    names = [printable(name) for name in answer.columns]
    rows = [[_cell_text(cell) for cell in row] for row in answer.rows]
    least_width = 0
    for place, name in enumerate(names):
        is_numeric = any(is_number(row[place]) for row in answer.rows)
        widest = max(map(cell_len, (name, *(row[place] for row in rows))))
        least_width += 3 + (widest if is_numeric else min(widest, _NARROWEST_COLUMN))
        table.add_column(
            Text(name), justify="right" if is_numeric else "left", overflow="fold", no_wrap=is_numeric
        )
    if least_width > console.width:  # squeezed any further, columns would vanish
        console.width = _UNLIMITED
    for cells, texts in zip(answer.rows, rows, strict=True):
        table.add_row(*(Text(t, "dim" if c is None else "") for c, t in zip(cells, texts, strict=True)))
    console.print(table)
    count = f"{len(rows):,} row" + "s" * (len(rows) != 1)
    _say(f"({count}, and more: --csv gives them all)" if answer.truncated else f"({count})", dim=True)


def _cell_text(cell: object) -> str:
    text = shown_text(cell)
    rest = len(text) - _LONGEST_CELL
    return printable(text[:_LONGEST_CELL]) + (f"... ({rest:,} more characters)" if rest > 0 else "")


def _say(text: str, fg: str | None = None, bold: bool | None = None, dim: bool | None = None) -> None:
    click.secho(printable(text), err=True, fg=fg, bold=bold, dim=dim)
