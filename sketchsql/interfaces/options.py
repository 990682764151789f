"""Options that several commands share."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

Command = TypeVar("Command", bound=Callable[..., Any])


def data_options(command: Command) -> Command:
    """Adds the keyword arguments db, db_dir and tables, which `Catalog` takes."""
    path = click.Path(path_type=Path)
    for option in (
        click.option(
            "--tables", type=path, metavar="FILE", help="Schemas and keys, as Spider's tables.json."
        ),
        click.option("--db-dir", type=path, metavar="DIR", help="Databases, as DIR/<db_id>/<db_id>.sqlite."),
        click.option("--db", metavar="SOURCE", help="The one source that every question is about."),
    ):
        command = option(command)
    return command
