"""The `sketchsql` command. Each subcommand is imported only when it runs, to keep start-up short."""

from __future__ import annotations

import atexit
import gc
import os
from importlib import import_module
from typing import Any

import click

from sketchsql.data.errors import SketchSQLError
from sketchsql.interfaces.printable import printable_lines

COMMANDS = (
    "ask",
    "schema",
    "join",
    "serve",
    "mcp",
    "predict",
    "evaluate",
    "train",
    "calibrate",
    "synthesize",
    "cache",
)
YOUNG_OBJECTS = 50_000
"""Python's default of 700 has the collector sweep the libraries' objects again and again as they load."""


class BadInput(click.ClickException):
    exit_code = 2


class LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # numpy's spare threads spin, and slow the start
        gc.set_threshold(YOUNG_OBJECTS)
        atexit.register(gc.freeze)  # a last sweep would only delay the exit
        command: click.Command = import_module(f"sketchsql.interfaces.commands.{cmd_name}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except SketchSQLError as error:
            raise BadInput(printable_lines(str(error))) from None


@click.group(cls=LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sketchsql")
def main() -> None:
    """Ask a database in English. Everything runs on this machine."""
