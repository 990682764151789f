"""The options of every command that takes questions."""

from __future__ import annotations

from datetime import date
from pathlib import Path
from typing import TypedDict

import click

from sketchsql.interfaces.options import Command
from sketchsql.interfaces.understood import hints_option


class Asking(TypedDict):
    """The keyword arguments of `sketchsql.connect`."""

    model: str
    head: str | None
    hints: Path | None
    today: date | None


model_option = click.option(
    "--model", default="default", metavar="DIR", help="A model folder, in place of the one in the package."
)
head_option = click.option(
    "--head", type=click.Choice(["sketch", "semql", "both"]), help="By default, all that the model has."
)
today_option = click.option(
    "--today",
    type=click.DateTime(["%Y-%m-%d"]),
    callback=lambda _context, _option, moment: moment and moment.date(),
    metavar="DATE",
    help='The day that "last month" counts from, as 2025-03-31.',
)


def asking_options(command: Command) -> Command:
    """Adds the keyword arguments that `Asking` lists."""
    for option in (today_option, hints_option, head_option, model_option):
        command = option(command)
    return command
